"""Extract the text of a PDF, without page numbers, running headers or footers."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import IO

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import Document, FileReport
from embedlab.corpus.reading.contract import InputFile, Reader, create_document

_LINE_END_HYPHEN = re.compile("[\x02\ufffe]\n?")  # PDFium's markers, which may replace the line break
_PAGE_NUMBER = re.compile(r"\W*(?:page|seite|第)?\W*0(?:\W*(?:of|/)\W*0)?\W*页?\W*")
_MIN_REPEATS = 3


def read_documents(file: InputFile) -> Iterator[Document]:
    with file.open_seekable() as stream:
        return create_document(file.unwrap_lines([extract_pdf_text(stream, file.report)], is_typeset=True))


def extract_pdf_text(file: IO[bytes], report: FileReport) -> str:
    """Return the text of the PDF `file` with its printed line breaks, and note pages without text in `report`."""
    pages = [[line for line in map(str.strip, text.split("\n")) if line] for text in _extract_pages(file)]
    if not any(pages):
        raise EmbedlabError("it has no text layer, only page images; run it through OCR first")
    if empty_count := pages.count([]):
        report.add_note(f"pages with no text, perhaps scanned: {empty_count:,} of {len(pages):,}")
    min_repeats = max(_MIN_REPEATS, len(pages) / 4)
    for edge in (0, -1, 0, -1):  # two passes, since a page may have both a running header and a number
        line_counts = Counter(_mask_numbers(page[edge]) for page in pages if len(page) > 1)
        for page in pages:
            if len(page) > 1:
                line = _mask_numbers(page[edge])
                is_running = line_counts[line] >= min_repeats and len(line) < 0.8 * max(map(len, page))
                if is_running or _PAGE_NUMBER.fullmatch(line):
                    del page[edge]
    return "\n".join(line for page in pages for line in page)


def _extract_pages(file: IO[bytes]) -> list[str]:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise EmbedlabError("it is password-protected") from None
        raise
    texts = []
    with closing(document):
        for page in document:
            with closing(page):
                texts.append(_LINE_END_HYPHEN.sub("-\n", page.get_textpage().get_text_range().replace("\r", "")))
    return texts


def _mask_numbers(line: str) -> str:
    return re.sub(r"\d+", "0", line.lower())


READER = Reader("PDF", (".pdf",), read_documents)
