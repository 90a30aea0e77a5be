import csv
import gzip
import io
import json
import shlex
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from helpers import add_files, list_tokens

import embedlab
from embedlab.kinds import get_kind

INPUTS = Path(__file__).parents[1] / "inputs" / "text"
ROWS = [("pos", 'A fine, "moving" film; see it.'), ("neg", "Dull.\nToo long, by far."), ("pos", "null NA nan")]


def format_csv(rows, delimiter=",", header=("label", "text")):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header, *rows] if header else rows)
    return text.getvalue()


def read_table(workspace, path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    record = embedlab.add(path, name=f"c{len(workspace.corpora.all())}", **options)
    corpus = workspace.load_corpus(record)
    spans = pairwise(corpus.document_starts)
    texts = ["\n".join(map(corpus.get_passage_text, range(first, last))) for first, last in spans]
    return list(zip(corpus.metadata.get(record.label, [None] * len(texts)), texts, strict=True))


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.csv", format_csv(ROWS)),
        ("a.CSV", format_csv(ROWS, ";").encode("utf-16")),
        ("a.tsv", format_csv(ROWS, "\t")),
        ("a.csv.gz", gzip.compress(format_csv(ROWS).encode())),
        ("a.csv", "Film reviews,\r\n,\r\n" + format_csv(ROWS) + ",\r\n\r\n"),
        ("a.csv", "sep=;\r\nFilm reviews\r\n" + format_csv(ROWS, ";")),
        (
            "a.csv",
            format_csv([(n, text, label) for n, (label, text) in enumerate(ROWS)], header=("", "Body", " Sentiment")),
        ),
    ],
    ids=range(7),
)
def test_csv_dialects_give_the_same_documents(workspace, tmp_path, file, content):
    assert read_table(workspace, tmp_path / file, content) == ROWS


@pytest.mark.parametrize("header", [("text",), None])
def test_a_one_column_table_is_read_with_or_without_a_header(workspace, tmp_path, header):
    texts = [text for _, text in ROWS]
    content = format_csv([[text] for text in texts], header=header)
    assert read_table(workspace, tmp_path / "a.csv", content) == [(None, text) for text in texts]


def test_unquoted_tsv_may_contain_quotes_and_a_megabyte_cell(workspace, tmp_path):
    content = f'label\ttext\na\t"Stop, he said\nb\t{"word " * 200_000}\nc\tThe 5" nail'
    documents = read_table(workspace, tmp_path / "a.tsv", content)
    assert [label for label, _ in documents] == ["a", "b", "c"]


def test_text_and_label_columns_can_be_specified(workspace, tmp_path):
    content = format_csv([("short", "a much longer text", "5")], header=("title", "body", "stars"))
    documents = read_table(workspace, tmp_path / "a.csv", content, text_column="Title", label_column="stars")
    assert documents == [("5", "short")]


@pytest.mark.parametrize(
    ("file", "content", "options", "cause"),
    [
        ("a.csv", format_csv(ROWS), {"text_column": "review"}, "no column “review”, only: label, text"),
        ("a.csv", format_csv(ROWS) + "neg,unquoted, with a comma", {}, "line 6 has more cells"),
        ("a.csv", format_csv(ROWS) + 'neg,"never closed\npos,lost', {}, "line 6 do not pair up"),
        ("a.csv", "label,text", {}, "no rows"),
        ("a.csv.gz", gzip.compress(format_csv(ROWS).encode())[:-12], {}, "damaged"),
    ],
    ids=range(5),
)
def test_a_malformed_table_is_rejected_with_the_cause(workspace, tmp_path, file, content, options, cause):
    with pytest.raises(embedlab.EmbedlabError, match=cause):
        read_table(workspace, tmp_path / file, content, **options)


FRAME = pd.DataFrame(ROWS, columns=["label", "text"]).assign(
    year=[1990, None, 2001], url="https://a.example/" + "x" * 90
)
RECORDS = json.loads(FRAME.to_json(orient="records"))


def write_to_bytes(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.xlsx", write_to_bytes(FRAME.to_excel, index=False)),
        ("a.xlsx", write_to_bytes(FRAME.to_excel, startrow=3, startcol=2)),
        ("a.parquet", write_to_bytes(FRAME.to_parquet)),
        ("a.parquet.gz", gzip.compress(write_to_bytes(FRAME.to_parquet))),
        ("a.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("a.json", FRAME.to_json(orient="records", lines=True)),
        *(("a.json", FRAME.to_json(orient=orient)) for orient in ("records", "columns", "split", "table")),
        ("a.json", json.dumps(FRAME.to_dict("list"))),
        ("a.json", json.dumps({"version": 2, "tags": ["a"], "data": {"items": RECORDS}}, indent=2)),
        ("a.json", json.dumps(dict(zip(["x", "y", "z"], RECORDS, strict=True)))),
        ("a.json", FRAME.to_json(orient="index")),
        ("a.csv", "Exported,2024\n" + FRAME.astype({"year": "Int64"}).to_csv(index=False)),
    ],
    ids=range(15),
)
def test_every_table_format_gives_the_same_documents_and_metadata(workspace, tmp_path, file, content):
    assert read_table(workspace, tmp_path / file, content) == ROWS
    assert workspace.load_corpus(workspace.corpora.all()[0]).metadata["year"] == ["1990", "", "2001"]


def test_a_table_without_a_header_keeps_its_first_row(workspace, tmp_path):
    assert read_table(workspace, tmp_path / "a.csv", format_csv(ROWS, header=None), label_column="column 1") == ROWS


def test_a_malformed_last_row_rolls_back_only_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr("embedlab.corpus.decoding.BLOCK_BYTES", 500)
    damaged_jsonl = '{"text": "lost words", "only_here": 1}\n' * 999 + "{oops"
    corpus, _ = add_files(tmp_path, {"a.jsonl": damaged_jsonl, "b.csv": format_csv(ROWS * 200)})
    assert "not valid JSON at line 1000" in corpus.files[0].problem
    assert "lost" not in corpus.text.words
    assert corpus.metadata == {"file": ["b.csv"] * 600, "label": ["pos", "neg", "pos"] * 200}


@pytest.mark.parametrize("names", [["emma.txt", "books/kim.txt"], ["Emma", "kim"]])
def test_a_metadata_table_is_joined_and_not_read(tmp_path, names):
    table = format_csv(zip(names, ["Austen", "Kipling"], strict=True), header=("file", "author"))
    files = {"about.csv": table, "books/emma.txt": "one", "books/kim.txt": "two", "z.txt": "three"}
    corpus, record = add_files(tmp_path, files, label_column="author")
    assert list_tokens(corpus) == ["one", "two", "three"]
    assert corpus.metadata[record.label] == ["Austen", "Kipling", ""]
    assert record.files_left_out == 0


def test_a_table_whose_labels_are_also_file_names_is_still_text(tmp_path):
    assert add_files(tmp_path, {"a.csv": format_csv(ROWS * 3), "pos.txt": "good", "neg.txt": "bad"})[1].documents == 11


def test_the_text_column_can_be_changed_and_changed_back(workspace, tmp_path):
    content = format_csv([("", "first body"), ("a title", ""), ("other", "last body")], header=("title", "body"))
    original, record = add_files(tmp_path, {"a.csv": content})
    titles = embedlab.prepare(record, name="titles", text_column="title")
    assert list_tokens(workspace.load_corpus(titles)) == ["a", "title", "other"]
    assert list_tokens(workspace.load_corpus(embedlab.prepare(titles, name="b", text_column="body"))) == list_tokens(
        original
    )


def test_html_fragments_in_a_cell_are_stripped(workspace, tmp_path):
    content = format_csv([("a", "Good.<br /><br />Tom &amp; <i>Jerry</i>"), ("b", "If a <b and c> d")])
    expected = [("a", "Good.\nTom & Jerry"), ("b", "If a <b and c> d")]
    assert read_table(workspace, tmp_path / "a.csv", content) == expected


def test_sheets_without_the_text_column_are_skipped_and_reported(tmp_path):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as workbook:
        for name, sheet in {"About": pd.DataFrame({"Notes": ["Made in May"]}), "A": FRAME, "B": FRAME[:1]}.items():
            sheet.to_excel(workbook, sheet_name=name, index=False)
    corpus, _ = add_files(tmp_path, {"a.xlsx": file.getvalue()})
    assert corpus.metadata["sheet"] == ["A", "A", "A", "B"]
    assert "sheet “About” left out" in corpus.files[0].remarks


@pytest.mark.parametrize(
    ("name", "columns", "document_count", "token_count", "word"),
    [
        ("semicolons-in-cells.csv", ["id", "text"], 3, 18, "slow"),
        ("html-in-cells.csv", ["id", "review"], 2, 10, "it's"),
    ],
)
def test_semicolons_in_cells_do_not_split_a_comma_separated_file(
    tmp_path, name, columns, document_count, token_count, word
):
    corpus, record = add_files(tmp_path, {name: (INPUTS / name).read_bytes()})
    assert (record.documents, record.tokens) == (document_count, token_count)
    assert word in list_tokens(corpus)
    assert (corpus.files[0].delimiter, corpus.files[0].columns, corpus.files[0].notes) == ("comma", columns, [])


def test_the_header_of_a_spreadsheet_can_be_switched_off(tmp_path):
    content = write_to_bytes(
        pd.DataFrame([["pos", "good film"], ["neg", "bad film"]]).to_excel, header=False, index=False
    )
    corpus, _ = add_files(tmp_path, {"a.xlsx": content}, header=False)
    assert list_tokens(corpus) == ["good", "film", "bad", "film"]
    assert corpus.files[0].columns == ["column 1", "column 2"]


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        (
            "a.dat",
            {"format": "csv", "delimiter": ";", "header": False},
            ["--delimiter", ";", "--no-header", "--format", "csv"],
        ),
        ("a.csv", {}, []),
    ],
)
def test_the_setup_commands_repeat_the_reading_options(tmp_path, name, options, flags):
    corpus, record = add_files(tmp_path, {name: "pos;good film\nneg;bad film"}, **options)
    arguments = shlex.split(get_kind().format_setup_commands(record, corpus, 1, None))
    assert arguments[5 : arguments.index("--text-column")] == flags
