"""The visible text of HTML, with one paragraph on each line."""

import re
from collections.abc import Iterator

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import Document
from embedlab.corpus.reading.buffers import join_blocks
from embedlab.corpus.reading.contract import InputFile, Reader, create_document
from embedlab.corpus.reading.unwrap import collapse_whitespace

MAX_TAGS = 2_000_000
MAX_HTML_DEPTH = 5000  # real pages leave hundreds of elements unclosed
_CONTAINER_TAG = re.compile(r"<(/?)(?:div|[uod]l|blockquote|table|section|article|center)[\s>]", re.IGNORECASE)
_NON_TEXT_SELECTOR = (
    "head, script, style, noscript, template, nav, svg, rt, rp, select, teiheader, [hidden], "
    r"[role=doc-noteref], [epub\:type~=noteref]"  # a footnote's number would join the word before it
)
_BLOCK_SELECTOR = (
    "p, div, br, hr, li, dt, dd, tr, td, th, caption, h1, h2, h3, h4, h5, h6, blockquote, pre, section, article, "
    "header, footer, aside, figcaption, summary, address, button, l"
)
_PARAGRAPH_SEPARATOR = "\u2029"
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|noscript)\b[^<>]*/>", re.IGNORECASE)  # XHTML only
_HTML_START = re.compile(r"\s*(?:<\?[^<>]*>\s*|<!--[^<>]*>\s*)*+<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE)
_HTML_FRAGMENT = re.compile(
    r"<br ?/?>|</(?:p|b|i|a|em|strong|div|span|li|h\d)>|&(?:amp|quot|nbsp|lt|gt|#\d+);", re.IGNORECASE
)


def read_documents(file: InputFile) -> Iterator[Document]:
    html = join_blocks(file.decode_blocks())
    file.report.language = ""  # it was detected from the markup
    return create_document([extract_html_text(html)])


def strip_cell_html(cell: str) -> str:
    """Return the text of `cell` without the HTML fragments, such as <br />, that scraped reviews and posts contain."""
    if ("<" in cell or "&" in cell) and _HTML_FRAGMENT.search(cell):
        return extract_html_text(cell.replace("\n", "<br>"))
    return cell


def extract_html_text(html: str, excluded_selector: str = "") -> str:
    """Return the visible body text of `html`, without navigation or the elements that match `excluded_selector`."""
    from selectolax.lexbor import LexborHTMLParser

    _check_tags(html)
    page = LexborHTMLParser(_SELF_CLOSED.sub("", html))
    for selector in filter(None, [_NON_TEXT_SELECTOR, excluded_selector]):
        for node in reversed(page.css(f":is({selector})")):  # descendants first; :is lists each node once
            node.decompose()
    for node in page.css(_BLOCK_SELECTOR):
        node.insert_before(_PARAGRAPH_SEPARATOR)
        node.insert_after(_PARAGRAPH_SEPARATOR)
    paragraphs = (page.body.text() if page.body else "").split(_PARAGRAPH_SEPARATOR)
    return "\n".join(filter(None, map(collapse_whitespace, paragraphs)))


def _check_tags(html: str) -> None:
    """The parser holds every node in memory, and searches all the open elements for each block."""
    tag_count, depth = html.count("<"), 0
    if tag_count > MAX_TAGS:
        raise EmbedlabError(f"its {tag_count:,} HTML tags exceed the limit of {MAX_TAGS:,}")
    for slash in _CONTAINER_TAG.findall(html) if tag_count > MAX_HTML_DEPTH else ():
        depth = max(0, depth - 1) if slash else depth + 1
        if depth > MAX_HTML_DEPTH:
            raise EmbedlabError(f"its HTML elements exceed the nesting limit of {MAX_HTML_DEPTH:,} levels")


def is_html(head: str) -> bool:
    return bool(_HTML_START.match(head))


READER = Reader("HTML", (".html", ".htm", ".xhtml"), read_documents, matches=is_html)
