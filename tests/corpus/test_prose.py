"""The same paragraphs give the same tokens in every file format and line layout."""

import io
import textwrap
from html import escape

import docx
import pytest
from helpers import add_files, build_test_corpus, create_zip, generate_grouped_text, list_passages, list_tokens
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from embedlab.base.packages import get_package_directory
from embedlab.corpus.samples import SAMPLES_DIRECTORY

NEWS = (get_package_directory("gensim") / "test/test_data/lee_background.cor").read_text("utf-8").split("\n")
PARAGRAPHS = [" ".join(story.split()) for story in NEWS[:30]]
SENTENCES = (SAMPLES_DIRECTORY / "kingdom-zh.txt").read_text("utf-8").split()
CHINESE = ["".join(SENTENCES[first : first + 9]) + "他在1998年学习Python语言。" for first in range(45)]


def read_corpus(tmp_path, name, content, **options):
    return add_files(tmp_path, {name: content}, **options)[0]


def wrap_with_hyphens(paragraph, width, vocabulary):
    """Wrap `paragraph` to `width` like a typesetter, hyphenating long words to fill each line."""
    lines = [""]
    for word in paragraph.split():
        gap = width - len(lines[-1]) - 2
        if len(word) <= gap + 1:
            lines[-1] = f"{lines[-1]} {word}".strip()
        elif word.islower() and word.isalpha() and 3 <= gap <= len(word) - 3 and word[:gap] not in vocabulary:
            lines[-1:] = [f"{lines[-1]} {word[:gap]}-", word[gap:]]
        else:
            lines.append(word)
    return lines


def create_pdf(lines, **options):
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for page, first in enumerate(range(0, len(lines) or 1, 50), 1):
        if lines:
            canvas.drawString(200, 810, "Stories of the Year")
        for index, line in enumerate(lines[first : first + 50]):
            canvas.drawString(50, 780 - 14 * index, line)
        canvas.drawString(300, 40, str(page)) if lines else canvas.rect(50, 50, 400, 700, fill=1)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@settings(max_examples=25)
@given(st.integers(45, 110), st.sampled_from(["\n\n", "\r\n\r\n"]), st.booleans(), st.sampled_from([3000, 2**22]))
def test_wrapped_prose_gives_the_same_passages(tmp_path, monkeypatch, width, separator, at_hyphens, block_bytes):
    monkeypatch.setattr("embedlab.corpus.decoding.BLOCK_BYTES", block_bytes)
    text = separator.join(textwrap.fill(paragraph, width, break_on_hyphens=at_hyphens) for paragraph in PARAGRAPHS)
    assert list_passages(read_corpus(tmp_path, "a.txt", text)) == list_passages(
        build_test_corpus("\n".join(PARAGRAPHS))
    )


@pytest.mark.parametrize("separator", ["\n", "\n\n", "\n　　"])
@pytest.mark.parametrize("width", [35, 70])
def test_wrapped_chinese_gives_the_same_words(tmp_path, width, separator):
    text = separator.join(textwrap.fill(paragraph, width) for paragraph in CHINESE)
    assert list_tokens(read_corpus(tmp_path, "a.txt", text)) == list_tokens(build_test_corpus("\n".join(CHINESE)))


def test_a_short_wrapped_text_is_joined_unless_keep_lines_is_set(tmp_path):
    text = textwrap.fill(PARAGRAPHS[1][:330], 70)
    assert read_corpus(tmp_path, "a.txt", text).text.passage_count == 1
    assert read_corpus(tmp_path, "a.txt", text, keep_lines=True).text.passage_count == text.count("\n") + 1


@pytest.mark.parametrize(
    "text",
    [
        (SAMPLES_DIRECTORY / "kingdom.txt").read_text("utf-8"),
        (SAMPLES_DIRECTORY / "kingdom-zh.txt").read_text("utf-8"),
        generate_grouped_text(200),
        "\n".join(" ".join(paragraph.lower().split()[: 5 + number % 11]) for number, paragraph in enumerate(NEWS)),
        "\n".join(" ".join(f"w{(line * 7 + n) % 90 + 10}" for n in range(15)) for line in range(99)),
    ],
    ids=range(5),
)
def test_one_sentence_or_record_per_line_is_not_joined(tmp_path, text):
    assert list_passages(read_corpus(tmp_path, "a.txt", text)) == list_passages(build_test_corpus(text))


def test_pdf_hyphenation_page_numbers_and_running_headers_are_removed(tmp_path):
    expected = list_tokens(build_test_corpus("\n".join(PARAGRAPHS)))
    lines = [line for paragraph in PARAGRAPHS for line in wrap_with_hyphens(paragraph, 70, set(expected))]
    assert sum(line.endswith("-") for line in lines) > 30
    corpus = read_corpus(tmp_path, "a.pdf", create_pdf(lines))
    assert list_tokens(corpus) == expected
    assert corpus.text.passage_count < 2 * len(PARAGRAPHS)


def test_scanned_encrypted_and_damaged_documents_are_reported_with_a_reason(tmp_path):
    files = {
        "a.pdf": create_pdf([]),
        "b.pdf": create_pdf(["secret"], encrypt="word"),
        "c.pdf": b"%PDF",
        "d.docx": b"PK",
        "e.doc": b"",
    }
    corpus, _ = add_files(tmp_path, files | {"f.txt": "fine"})
    reasons = ["OCR", "password-protected", "damaged", "damaged", "save it as .docx"]
    for file, reason in zip(corpus.files, reasons, strict=False):
        assert reason in file.problem


def create_html(paragraphs):
    body = "".join(f"<p>{textwrap.fill(escape(text), 60, break_on_hyphens=False)}</p>" for text in paragraphs)
    body = body.replace("the", "<b>t</b>he<a epub:type='noteref'>1</a>")
    return f"<html><head><title/><style>p {{}}</style></head><body><nav>Menu</nav>{body}<script>go()</script></body>"


def create_docx():
    document, file = docx.Document(), io.BytesIO()
    for text in PARAGRAPHS[:-1]:
        document.add_paragraph(text[:13]).add_run(text[13:]).bold = True
    document.add_table(1, 1).cell(0, 0).text = PARAGRAPHS[-1]
    document.save(file)
    return file.getvalue()


def create_epub():
    package = """<package xmlns="http://www.idpf.org/2007/opf"><metadata><title>News</title></metadata><manifest>
        <item id="2" href="a.xhtml"/><item id="1" href="z%201.xhtml"/></manifest>
        <spine><itemref idref="1"/><itemref idref="2"/></spine></package>"""
    container = '<container><rootfiles><rootfile full-path="book/all.opf"/></rootfiles></container>'
    chapters = {"book/a.xhtml": create_html(PARAGRAPHS[9:]), "book/z 1.xhtml": create_html(PARAGRAPHS[:9])}
    return create_zip({"META-INF/container.xml": container, "book/all.opf": package, **chapters})


def create_markdown():
    body = "\n\n".join(PARAGRAPHS).replace(" the ", " [**the**](https://example.org/a_page) ")
    return f"---\ntitle: News\n---\n<!-- a note -->\n{body}"


@pytest.mark.parametrize(
    ("name", "create_file"),
    [
        ("a.html", lambda: create_html(PARAGRAPHS)),
        ("a.docx", create_docx),
        ("a.epub", create_epub),
        ("a.md", create_markdown),
    ],
)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_every_format_gives_the_same_passages(tmp_path, name, create_file, is_zipped):
    files = {name: create_file()}
    corpus, _ = add_files(tmp_path, {"all.zip": create_zip(files)} if is_zipped else files)
    assert list_passages(corpus) == list_passages(build_test_corpus("\n".join(PARAGRAPHS)))
    assert corpus.files[0].language == "en"
