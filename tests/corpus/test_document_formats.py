"""What holds for every reader of documents: the examples, recognition by content, limits and arbitrary input."""

import bz2
from contextlib import suppress

import pytest
from helpers import add_files, create_zip, list_tokens
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import TEXT_INPUTS, read_directly, read_file

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.samples import SAMPLES_DIRECTORY

EXAMPLES = {  # the format, the tokens and some metadata
    "novel-tei.xml": (
        "xml",
        "the miller walked to the pond before dawn his daughter followed with a lantern",
        {"title": ["The Mill Pond"], "author": ["Anonymous"], "date": ["1871"]},
    ),
    "records.xml": (
        "xml",
        "river floods farmers moved their cattle bridge opens crowds crossed at noon",
        {"headline": ["river floods", "bridge opens"]},
    ),
    "wiki_00": (
        "wikiextractor",
        "granite granite is a coarse rock basalt basalt is a fine rock",
        {"title": ["Granite", "Basalt"]},
    ),
    "talk.srt": ("subtitles", "the harbour was quiet until the boats came home", {}),
    "chat.txt": (
        "chat",
        "shall we meet at the library yes after lunch bring the notes running late",
        {"sender": ["Member A", "Member B", "Member A"], "date": ["03/02/2026"] * 3},
    ),
    "letter.rtf": ("rtf", "the café opens early today", {}),
    "letter.odt": ("odt", "the café opens early today", {}),
    "mail.eml": ("mail", "the café needs more wheat today", {"sender": ["a@example.org"], "subject": ["Harvest"]}),
}
TEXT_EXAMPLES = [name for name in EXAMPLES if name != "letter.odt"]


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("is_compressed", [False, True])
def test_an_example_gives_its_tokens_and_metadata(tmp_path, name, is_compressed):
    content = (TEXT_INPUTS / name).read_bytes()
    corpus, _ = add_files(tmp_path, {f"{name}.bz2": bz2.compress(content)} if is_compressed else {name: content})
    _, tokens, metadata = EXAMPLES[name]
    assert list_tokens(corpus) == tokens.split()
    assert {field: corpus.metadata[field] for field in metadata} == metadata


@pytest.mark.parametrize("name", TEXT_EXAMPLES)
def test_a_format_is_recognised_without_its_suffix_and_as_windows_saves_it(tmp_path, name):
    content = (TEXT_INPUTS / name).read_bytes()
    resaved = b"\xef\xbb\xbf\r\n" + content.replace(b"\n", b"\r\n")
    assert read_file(tmp_path, "a.txt", resaved).texts == read_file(tmp_path, name, content).texts


@pytest.mark.parametrize(
    "text",
    [
        (SAMPLES_DIRECTORY / "kingdom.txt").read_text("utf-8"),
        "From the hills came rain.\nSubject: weather\n",
        "From: The manager\nTo: All staff\nSubject: Lunch\n\nLunch is at noon.\n",
        "03/02/2026, 9:14 - Walked to the mill.\n04/02/2026, 9:30 - Rain all day.\n",
        "2026-02-03 09:14:00 - server: started\n2026-02-03 09:15:00 - server: stopped\n",
        "[2026-02-03 09:14:00] app.INFO: started\n[2026-02-03 09:15:00] app.ERROR: stopped\n",
        "1\nIn the beginning --> a word.\n",
        "WEBVTT is a format for captions.\nIt has cues.\n",
        "<unk> said the <unk> was late\n",
    ],
    ids=range(9),
)
def test_prose_and_logs_stay_plain_text(tmp_path, text):
    assert read_file(tmp_path, "a.txt", text).report.format == "text"


LONG_TEXT = "word " * 4000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", f"<p>{LONG_TEXT}"),
        ("a.xml", f"<a>{LONG_TEXT}</a>"),
        ("a.xml", f"<a b='{LONG_TEXT * 9}'/>"),
        ("a.xml", f"<TEI><text><p>{LONG_TEXT}</p></text></TEI>"),
        ("wiki_00", f'<doc id="1" url="" title="A">\n{LONG_TEXT}\n</doc>'),
        ("a.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{LONG_TEXT}"),
        ("a.txt", f"1/1/26, 9:14 - A: hi\n1/1/26, 9:15 - A: {LONG_TEXT}"),
        ("a.eml", f"From: a@example.org\n\n{LONG_TEXT}"),
        ("a.rtf", f"{{\\rtf1 {LONG_TEXT}}}"),
        ("a.odt", create_zip({"content.xml": f"<p>{LONG_TEXT}</p>"})),
    ],
    ids=range(10),
)
def test_text_that_is_held_in_memory_has_a_size_limit(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr("embedlab.corpus.limits.MAX_LOADED_SIZE", 10_000)
    monkeypatch.setattr("embedlab.corpus.limits.MAX_SUBTITLE_SIZE", 10_000)
    monkeypatch.setattr("embedlab.corpus.reading.xml_events.MAX_TAG_BYTES", 10_000)
    with pytest.raises(EmbedlabError, match=r"limit of (0\.01 MB|10,000 characters)"):
        read_file(tmp_path, name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", "<a>" * 300),
        ("a.rtf", "{\\rtf1 " + "{" * 300),
        ("a.odt", create_zip({"content.xml": "<a>" * 300})),
        ("a.docx", create_zip({"_rels/.rels": "<a>" * 300})),
        ("a.epub", create_zip({"META-INF/container.xml": "<a>" * 300})),
    ],
    ids=range(5),
)
def test_deep_nesting_is_refused(tmp_path, name, content):
    with pytest.raises(EmbedlabError, match="nesting limit of 256"):
        read_file(tmp_path, name, content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.html", "<div>" * 6000, "nesting limit of 5,000"),
        ("a.html", "<p>" * 2_000_001, "tags exceed the limit of 2,000,000"),
        ("a.xml", "<a>" + "".join(f"<a{index}/>" for index in range(10_001)), "names exceed the limit of 10,000"),
        ("a.eml", "Content-Type: multipart/mixed; boundary=a\n\n" + "--a\n\n" * 300, "parts exceed the limit of 256"),
    ],
    ids=range(4),
)
def test_too_many_elements_are_refused(tmp_path, name, content, message):
    with pytest.raises(EmbedlabError, match=message):
        read_file(tmp_path, name, content)


FRAGMENTS = [
    *(
        b"<a>",
        b"</a>",
        b"<a/>",
        b"<note>",
        b"</note>",
        b"&x;",
        b"&",
        b"<![CDATA[",
        b"]]>",
        b"\n",
        b"\n\n",
        b"\r",
        b"\0",
    ),
    *(b"{", b"}", b"{\\footnote ", b"\\'8f", b"\\u-1", b"\\bin9 ", b"-->", b"99:99", b": ", b"\xff", b"\xe2\x80\x8e"),
    *(b"Content-Type: multipart/mixed; boundary=a\n", b"=?x?b?=?=", b"\nFrom a Sat Jan  3 01:05:34 2026\n", b"\n> "),
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 20), st.sampled_from(FRAGMENTS) | st.binary(max_size=8)), max_size=5
)


@pytest.mark.parametrize("name", TEXT_EXAMPLES)
@settings(max_examples=60)
@given(edits=EDITS)
def test_any_edit_gives_a_result_or_an_embedlab_error(name, edits):
    data = (TEXT_INPUTS / name).read_bytes()
    for fraction, length, replacement in edits:
        start = int(fraction * len(data))
        data = data[:start] + replacement + data[start + length :]
    with suppress(EmbedlabError):
        read_directly(EXAMPLES[name][0], data)
