"""Delimited text, from bytes to records."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from embedlab import EmbedlabError
from embedlab.corpus.decoding import decode_stream
from embedlab.corpus.documents import FileReport
from embedlab.corpus.reading.columns import iter_records
from embedlab.corpus.reading.contract import ReadingOptions
from embedlab.corpus.tables import parse_delimiter, stream_rows

FRAGMENTS = ["word", "café", "7", " ", ",", ", ", ";", "; ", "\t", "|", ":", '"', "'", "\n", "&amp;", "C:\\dir"]
CELLS = st.lists(st.sampled_from(FRAGMENTS), max_size=5).map(lambda fragments: "".join(fragments))
QUOTE_ALL_TEXT = [csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, csv.QUOTE_STRINGS, csv.QUOTE_NOTNULL]


def read_records(content, suffix=".csv", **options):
    report, options = FileReport("a"), ReadingOptions(**options)
    blocks = decode_stream(io.BytesIO(content if isinstance(content, bytes) else content.encode()), report)
    return list(iter_records(stream_rows(blocks, options.delimiter, suffix, report), options, report)), report


def read_cells(content, suffix=".csv", **options):
    return [list(record.values()) for record in read_records(content, suffix, **options)[0]]


@st.composite
def draw_dialect(draw):
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONE, *QUOTE_ALL_TEXT]))
    doublequote = draw(st.booleans())
    return {
        "delimiter": draw(st.sampled_from(",;\t| :")),
        "quoting": quoting,
        "quotechar": draw(st.sampled_from("\"'" if quoting in QUOTE_ALL_TEXT else '"')),
        "doublequote": doublequote,
        "escapechar": draw(st.sampled_from([None, "\\"])) if doublequote and quoting != csv.QUOTE_NONE else "\\",
        "lineterminator": draw(st.sampled_from(["\n", "\r\n", "\r"])),
    }


@st.composite
def draw_table(draw):
    header = draw(st.sampled_from([["text"], ["label", "text"], ["stars", "remark"], ["who", "text", "notes; other"]]))
    row = st.lists(CELLS, min_size=len(header), max_size=len(header)).filter(lambda cells: "".join(cells).strip())
    return header, draw(st.lists(row, min_size=1, max_size=6))


@settings(max_examples=300)
@given(draw_table(), draw_dialect(), st.sampled_from(["csv", "pandas", "index"]), st.booleans(), st.booleans())
def test_a_table_in_any_dialect_reads_back_exactly(table, dialect, writer, has_bom, has_tab_suffix):
    (header, rows), file = table, io.StringIO(newline="")
    assume(dialect["delimiter"] != " " or "notes; other" not in header)  # a semicolon in every row outranks spaces
    if writer == "csv":
        csv.writer(file, **dialect).writerows([header, *rows])
    else:
        options = {"sep" if name == "delimiter" else name: value for name, value in dialect.items()}
        pd.DataFrame(rows, columns=header).to_csv(file, index=writer == "index", **options)
    if writer == "index":
        header, rows = ["column 1", *header], [[str(index), *cells] for index, cells in enumerate(rows)]
    content = file.getvalue().encode("utf-8-sig" if has_bom else "utf-8")
    suffix = ".tsv" if has_tab_suffix and dialect["delimiter"] == "\t" else ".csv"
    options = {} if "text" in header else {"header": True}
    try:
        records, _ = read_records(content, suffix, **options)
    except EmbedlabError as error:
        assert "choose one with --delimiter" in str(error)
        assert dialect["delimiter"] in " :" or "notes; other" in header  # otherwise the header settles it
        records, _ = read_records(content, suffix, delimiter=dialect["delimiter"], **options)
    assert records == [dict(zip(header, map(str.strip, cells), strict=True)) for cells in rows]


@settings(max_examples=300)
@given(
    st.binary() | st.lists(st.sampled_from([*FRAGMENTS, "\\", "\r", "\0", "text", "0", "sep="])).map("".join),
    st.sampled_from([".csv", ".tsv", ".txt", ""]),
    st.sampled_from([None, None, "none", "space", "'", "\\", "a"]),
    st.sampled_from([None, True, False]),
)
def test_any_bytes_give_records_or_an_embedlab_error(content, suffix, delimiter, header):
    try:
        assert isinstance(read_records(content, suffix, delimiter=delimiter, header=header)[0], list)
    except EmbedlabError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("content", "suffix", "delimiter", "expected"),
    [
        ("1,slow; good\n2,weak; long", ".csv", "comma", [["1", "slow; good"], ["2", "weak; long"]]),
        ("1;slow, good\n2;weak, long", ".csv", "semicolon", [["1", "slow, good"], ["2", "weak, long"]]),
        ("1,a &amp;b\n2,c &amp;d", ".csv", "comma", [["1", "a &amp;b"], ["2", "c &amp;d"]]),
        ("cat;7,5\ndog;6,5", ".csv", "semicolon", [["cat", "7,5"], ["dog", "6,5"]]),
        ('1,"a;b"\n2,c;d', ".csv", "comma", [["1", "a;b"], ["2", "c;d"]]),
        ("1,a|b\n2,c|d", ".csv", "comma", [["1", "a|b"], ["2", "c|d"]]),
        ("1\ta,b\n2\tc,d", ".tsv", "tab", [["1", "a,b"], ["2", "c,d"]]),
        ("sep=;\n1;a,b\n2;c,d", ".csv", "semicolon", [["1", "a,b"], ["2", "c,d"]]),
        ('id, text\n1, "a, b"\n2, c', ".csv", "comma", [["1", "a, b"], ["2", "c"]]),
        ('1|"Stop, he said\n2|"No" twice', ".csv", "pipe", [["1", '"Stop, he said'], ["2", '"No" twice']]),
        ('id,text\n\\N,"a \\"b\\", c"', ".csv", "comma", [["\\N", 'a "b", c']]),
        ('id,text\n1,"C:\\dir\\"', ".csv", "comma", [["1", "C:\\dir\\"]]),
        ("id,text\n1,'tis so\n2,the dogs'", ".csv", "comma", [["1", "'tis so"], ["2", "the dogs'"]]),
        ('"label" "text"\n"1" "a" "b c"\n"2" "d" "e"', ".csv", "space", [["1", "a", "b c"], ["2", "d", "e"]]),
        ('"text"\n"a\tb"', ".csv", "none", [["a\tb"]]),
        ("'text'\n'a,b'", ".csv", "none", [["a,b"]]),
        ("id;text\n1;a writer \\ actor", ".csv", "semicolon", [["1", "a writer \\ actor"]]),
        ("text\na writer \\ actor", ".csv", "none", [["a writer \\ actor"]]),
        ("'text'\n'a,\"b'", ".csv", "none", [['a,"b']]),
        ("id:text:a;b\n1:c:d;e", ".csv", ":", [["1", "c", "d;e"]]),
        ('remark\n"a,b"\n"c,d"', ".csv", "none", [["remark"], ["a,b"], ["c,d"]]),
        ("text\na;b|c", ".csv", "none", [["a;b|c"]]),
        ("review\nslow; good\nweak; long", ".csv", "none", [["slow; good"], ["weak; long"]]),
        ("Tom &amp; Jerry\nslow &amp; very long", ".csv", "none", [["Tom &amp; Jerry"], ["slow &amp; very long"]]),
        ("So, it goes\nIt ends\nNo, not yet", ".csv", "none", [["So, it goes"], ["It ends"], ["No, not yet"]]),
    ],
)
def test_the_header_quoting_and_suffix_settle_the_delimiter(content, suffix, delimiter, expected):
    records, report = read_records(content, suffix)
    assert (report.delimiter, [list(record.values()) for record in records]) == (delimiter, expected)


@pytest.mark.parametrize(
    ("content", "candidates", "delimiter", "last_row"),
    [
        ("a,b;c\nd,e;f", "comma or semicolon", "semicolon", ["d,e", "f"]),
        ("a,b\tc\nd,e\tf", "comma or tab", r"\t", ["d,e", "f"]),
        ("So, it goes\nNo, not yet", r"comma or none \(one column\)", "none", ["No, not yet"]),
        ("notes\na;b\nc;d", "semicolon or none", ";", ["c", "d"]),
        ("pos good\nneg bad", "space or none", "space", ["neg", "bad"]),
    ],
)
def test_an_ambiguous_delimiter_must_be_specified(content, candidates, delimiter, last_row):
    with pytest.raises(EmbedlabError, match=f"may be {candidates}.*--delimiter"):
        read_records(content)
    assert read_cells(content, delimiter=delimiter)[-1] == last_row


@pytest.mark.parametrize("value", ["", "tabs", '"', "\n"])
def test_an_invalid_delimiter_is_rejected(value):
    with pytest.raises(EmbedlabError, match="delimiter must be comma, semicolon"):
        parse_delimiter(value)


@pytest.mark.parametrize("content", ["id,text\n1,a, b\n2,c, d", "id,text\n1,a, b, c\n2,d\n3,e, f"])
def test_unquoted_delimiters_do_not_turn_the_header_into_a_title(content):
    with pytest.raises(EmbedlabError, match="line 2 has more cells than the header"):
        read_records(content)


@pytest.mark.parametrize(
    ("content", "suffix", "row_count", "note"),
    [
        ("Film reviews\nid,text\n1,good", ".csv", 1, "rows skipped as titles above line 2: 1"),
        ("pos,good film\nneg,bad film", ".csv", 1, "line 1 was taken for the header; if it is data, use --no-header"),
        ("id,text\n1,good\nfilm\n2,bad", ".csv", 3, "rows with fewer than 2 cells: 1, the first at line 3"),
        ('id\ttext\n1\t"a\n2\tb"', ".tsv", 1, "lines 2 to 3 are one row, since quotation marks enclose them"),
    ],
)
def test_a_row_that_may_be_lost_is_reported(content, suffix, row_count, note):
    records, report = read_records(content, suffix)
    assert (len(records), report.notes) == (row_count, [note])


@pytest.mark.parametrize(
    ("content", "header", "expected"),
    [
        ("1,pos,good film\n2,neg,bad film", None, {"column 1": "1", "column 2": "pos", "column 3": "good film"}),
        ("comment,good film\ncomment,bad film", None, {"column 1": "comment", "column 2": "good film"}),
        (",remark\n0,good film\n1,bad film", None, {"column 1": "0", "remark": "good film"}),
        ("0,1\n1,1", None, {"column 1": "0", "column 2": "1"}),
        ("a,it was a fine film\nb,dull", None, {"column 1": "a", "column 2": "it was a fine film"}),
        ("0,1\npos,good film", None, {"0": "pos", "1": "good film"}),
        ("good film,\nbad film,neg", False, {"column 1": "good film", "column 2": ""}),
        ("remark\ngood film", True, {"remark": "good film"}),
        ("a 3,a,a,text\n1,2,3,b", None, {"a 3": "1", "a": "2", "a 3 3": "3", "text": "b"}),
    ],
)
def test_the_header_is_detected_or_specified(content, header, expected):
    assert read_records(content, header=header)[0][0] == expected


def test_a_quoted_cell_may_cross_the_end_of_the_sample():
    cell = "a line\twith a tab\n" * 30_000 + "end"
    assert read_cells(f'id\ttext\n1\t"{cell}"\n2\tb', ".tsv") == [["1", cell], ["2", "b"]]


def test_too_many_columns_are_rejected():
    with pytest.raises(EmbedlabError, match="line 1 exceeds the limit of 2,000 columns"):
        read_records("a," * 100_000)


def test_a_huge_line_is_rejected_before_it_is_split():
    with pytest.raises(EmbedlabError, match="line 2 exceeds the limit of 1,000,000 delimiters"):
        read_records("id,text\n" + "," * 1_000_001, delimiter="comma")
