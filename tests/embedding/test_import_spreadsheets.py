"""Tables as spreadsheets and statistics programs save them are imported like clean ones."""

import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import embedlab
from embedlab.base.progress import ignore_progress
from embedlab.cli import main
from embedlab.embedding.reading.contract import ReadOptions
from embedlab.embedding.reading.formats import read_files

EXAMPLES = Path(__file__).parents[1] / "inputs/vectors"
SMALL = [[0.5, 0.1, 0.2], [0.4, 0.2, 0.1], [-0.3, 0.9, 0.4], [-0.2, 0.8, 0.5]]
EXPECTED = {
    "total-row.csv": SMALL,
    "two-row-header.csv": SMALL,
    "thousands.csv": [[1250.5, 3.5, 20], [980.25, 4.5, 2100], [12.5, 7400.75, 30], [14.5, 600.5, 40]],
    "padded-cells.csv": [[0.11, 0.25, -0.31], [0.12, 0.27, -0.35], [0.91, -0.15, 0.02], [0.83, -0.22, 0.14]],
}
BODY = "cat,1250.5,-0.25\ndog,3.5,2100\n"


def import_text(tmp_path, text, **options):
    (tmp_path / "v").write_text(text, "utf-8")
    return embedlab.import_vectors(tmp_path / "v", **options)


@pytest.mark.parametrize("name", EXPECTED)
def test_example_has_four_words(name):
    model = embedlab.import_vectors(EXAMPLES / name)
    assert (model.words, list(model.metadata)) == (["cat", "dog", "car", "bus"], [])
    np.testing.assert_allclose(model.vectors, EXPECTED[name])
    expected_notes = ["Row 5 “Total” is the sum of the others, and was dropped."] * (name == "total-row.csv")
    assert model.record.notes == expected_notes


@pytest.mark.parametrize(
    "text",
    [
        "word;x;y\ncat;1.250,5;-0,25\ndog;3,5;2.100\n",
        "word;x;y\ncat;1\u202f250,5;−0,25\ndog;3,5;2 100\n",
        "word;x;y\ncat;1'250.5;–0.25\ndog;3.5;2'100\n",
        "word\tx\ty\ncat\t1,250.50\t(0.25)\ndog\t3.50\t2,100.00\n",
        'word,x,y\ncat,"1250,5","-0,25"\ndog,"3,5",2100\n',
        'word , x , y\n "cat" , 1250.5 , -0.25\ndog\u00a0,   3.5 , 2100 \n',
        ",word,x,,y,\n,cat,1250.5,,-0.25,\n,dog,3.5,,2100,\n",
        "sep=,\nword,x,y\n" + BODY,
        ",dimension,\nword,1,2\n" + BODY,
        ",dim,dim\nItem,1,2\n" + BODY,
        ",dim,dim\n,0,1\nword,,\n" + BODY,
        "word,1990,2000\n" + BODY,
        "word,x,y\n" + BODY.replace("\n", "\nword,x,y\n", 1),
        "word,x,y\n" + BODY + "Summe,1254,2099.75\nAverage,627,1049.875\n",
        "word,x,y\nGrand Total,1254,2099.75\n" + BODY,
        "word,x,y\n" + BODY + ",1254,2099.75\n",
        '"V1","V2"\n' + BODY,
        '"V1" "V2"\n"cat" 1250.5 -0.25\n"dog" 3.5 2100\n',
        "0,cat,1250.5,-0.25\n1,dog,3.5,2100\n",
        "word,vector\ncat,1250.5 -0.25\ndog,3.5 2100\n",
        'word,vector\ncat,"{1250.5,-0.25}"\ndog,"{3.5,2100}"\n',
        'vector,word\n"[1250.5\n -0.25]",cat\n"[3.5\n 2100]",dog\n',
    ],
)
def test_table_is_read_like_a_clean_one(tmp_path, text):
    model = import_text(tmp_path, text)
    assert (model.words, model.vectors.tolist()) == (["cat", "dog"], [[1250.5, -0.25], [3.5, 2100]])
    assert model.metadata.columns.empty


def test_total_of_rounded_cells_is_dropped_but_the_word_total_stays(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), [*(f"w{row}" for row in range(199)), "total"])
    assert import_text(tmp_path, frame.to_csv(float_format="%.3f")).words == list(frame.index)
    frame.loc["TOTAL"] = frame.sum()
    assert import_text(tmp_path, frame.to_csv(float_format="%.3f")).words == list(frame.index[:-1])
    model = import_text(tmp_path, frame.rename({"TOTAL": "king"}).to_csv())
    assert model.words[-1] == "king"
    assert "is the sum of the others, and was kept" in model.record.notes[0]


def test_ambiguous_comma_needs_the_decimal_option(tmp_path):
    text = 'word,x,y\ncat,"1,250",3\ndog,4,"2,100"\n'
    with pytest.raises(embedlab.EmbedlabError, match=r"“1,250” may separate thousands or decimals\. Pass --decimal"):
        import_text(tmp_path, text)
    assert import_text(tmp_path, text, decimal="point")["cat"].tolist() == [1250, 3]
    main(["import", str(tmp_path / "v"), "--decimal", "comma", "--name", "commas"])
    assert embedlab.load("commas")["cat"].tolist() == [1.25, 3]


def test_mixed_decimal_separators_are_rejected(tmp_path):
    with pytest.raises(embedlab.EmbedlabError, match=re.escape("row 2 (line 3) has “0,5” where a number")):
        import_text(tmp_path, "word;x;y\ncat;0.5;0.25\ndog;0,5;1\n")


def test_tsv_may_quote_tabs_and_line_breaks(tmp_path):
    frame = pd.DataFrame({"text": ["a\nb", "c\td", "e"], "x": [0.5, 1, 2], "y": [3, 4, 5.5]})
    assert import_text(tmp_path, frame.to_csv(sep="\t", index=False)).words == ["a␊b", "c␉d", "e"]


def test_first_row_without_numbers_is_not_a_header(tmp_path):
    model = import_text(tmp_path, "word,x,y\nlost,NA,NA\n" + BODY)
    assert (model.words, model.record.odd_rows["not_finite"]) == (["cat", "dog"], 1)


def test_spaces_that_distinguish_tokens_are_kept(tmp_path):
    assert import_text(tmp_path, "token,x,y\n the,0.5,1\nthe,1.5,2\n").words == [" the", "the"]


@pytest.mark.parametrize(
    "text", ["0.5,1\n2,3.5\n", "0,1\n0.5,1\n2,3.5\n", "x;y\n0,5;1\n2;3,5\n", "0.5 1\n2 3.5\n", "# x y\n0.5 1\n2 3.5\n"]
)
def test_rows_of_a_bare_matrix_are_named_by_number(tmp_path, text):
    model = import_text(tmp_path, text)
    assert (model.words, model.vectors.tolist()) == (["0", "1"], [[0.5, 1], [2, 3.5]])
    assert "named by number" in model.record.notes[0]


def test_quoted_empty_corner_of_a_tsv_marks_its_header(tmp_path):
    assert import_text(tmp_path, '""\t"0"\t"1"\n"a"\t"0.5"\t"1.5"\n"b"\t"2.5"\t"3.5"\n').words == ["a", "b"]


def test_axes_are_the_only_dimensions(tmp_path):
    model = import_text(tmp_path, "x,y,score\n1,0.5,7.5\n2,1.5,8.5\n")
    assert (model.vectors.tolist(), model.metadata["score"].tolist()) == ([[1, 0.5], [2, 1.5]], [7.5, 8.5])


def test_integer_matrix_needs_the_word_column(tmp_path):
    text = "7,2,3\n8,5,6\n"
    with pytest.raises(embedlab.EmbedlabError, match="--word-column 1 or --word-column none"):
        import_text(tmp_path, text)
    assert import_text(tmp_path, text, word_column="1")["8"].tolist() == [5, 6]
    assert import_text(tmp_path, text, word_column="none")["1"].tolist() == [8, 5, 6]


@given(
    st.lists(st.from_regex(r'[a-z][a-z0-9,;"| é]{0,6}[a-z]', fullmatch=True), min_size=2, max_size=8, unique=True),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(2, 5),
)
def test_pandas_table_reads_back_in_any_dialect(tmp_path, words, delimiter, decimal, quoting, newline, dim):
    frame = pd.DataFrame(np.random.default_rng(dim).normal(size=(len(words), dim)).astype(np.float32), words)
    frame.to_csv(tmp_path / "v", sep=delimiter, decimal=decimal, quoting=quoting, lineterminator=newline)
    raw = read_files([("v", tmp_path / "v")], ReadOptions(), ignore_progress)
    assert raw.words == words
    np.testing.assert_array_equal(raw.vectors, frame.to_numpy())
