"""MediaWiki dumps. Each article is a document, without its wiki markup."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from embedlab.corpus import limits
from embedlab.corpus.documents import Document, FileReport
from embedlab.corpus.reading.buffers import TextBuffer
from embedlab.corpus.reading.xml_events import END, START, Event

MAX_PAGE_LENGTH = 4 * 10**6  # characters; MediaWiki's own limit is 2 MiB
_PAGE_FIELDS = {("page", "title"), ("page", "ns"), ("page", "id"), ("revision", "timestamp"), ("revision", "text")}
_FILE_AND_CATEGORY_KEYS = ("6", "14")
_SKIPPED_TAGS = {
    *("ref", "references", "table", "gallery", "imagemap", "math", "chem", "score", "timeline", "graph", "mapframe"),
    *("source", "syntaxhighlight", "templatedata", "inputbox", "includeonly"),
}
_BLOCK_TAGS = {"br", "hr", "p", "div", "li", "dt", "dd", "blockquote", "poem", "center"}
_FILE_OR_LANGUAGE_LINK = re.compile(r"(?i:.*\.(?:jpe?g|png|svg|gif|tiff?|og[agv]|webm)$)|[a-z]{2,3}(?:-[a-z]+)*:")
_STYLE_OR_SWITCH = re.compile(r"'{2,5}|__[A-Z]+__")
_DELIMITER = re.compile(r"[{}\[\]]|<!--|-->|<(?!(?:br|hr|li|dt|dd|td|th|tr)\b)/?[a-z]|/>", re.IGNORECASE)
_OPENER_BY_CLOSER = {"}": "{", "]": "[", "-->": "<!--", "/>": "<", "</": "<"}


def read_wiki_pages(events: Iterable[Event], report: FileReport) -> Iterator[Document]:
    """Yield the last revision of each article. Redirects and the pages of other namespaces are counted in `report`."""
    import mwparserfromhell

    hidden_namespaces = {"file", "image", "category"}
    skipped = Counter[str]()
    for page in _iter_pages(events, hidden_namespaces):
        text = page.get("text", "")
        if "redirect" in page or page.get("ns", "0") != "0" or text[:9].upper() == "#REDIRECT":
            skipped["redirects and pages that are not articles"] += 1
        elif len(text) > MAX_PAGE_LENGTH or _is_too_deep(text):
            skipped["pages over the size or nesting limit"] += 1
        else:
            code = mwparserfromhell.parse(text, skip_style_tags=True)
            metadata = {
                "title": page.get("title", ""),
                "id": page.get("id", ""),
                "date": page.get("timestamp", "")[:10],
            }
            yield Document(_STYLE_OR_SWITCH.sub("", "".join(_iter_text(code, hidden_namespaces))).strip(), metadata)
    for reason, count in skipped.items():
        report.add_note(f"{reason} left out: {count:,}")


def _iter_pages(events: Iterable[Event], hidden_namespaces: set[str]) -> Iterator[dict[str, str]]:
    """Yield the fields of each page, and add the wiki's own names for files and categories to `hidden_namespaces`."""
    path, page, text, key = [""], {}, TextBuffer("one of its pages"), ""
    for kind, value, attributes in events:
        if kind == START:
            path.append(value)
            key = attributes.get("key", "")
            text.pop_text()
        elif kind == END:
            path.pop()
            if (path[-1], value) in _PAGE_FIELDS or value == "redirect":
                page[value] = text.pop_text()
            elif value == "namespace" and key in _FILE_AND_CATEGORY_KEYS:
                hidden_namespaces.add(text.pop_text().lower())
            elif value == "page":
                yield page
                page = {}
        else:
            text.append(value)


def _is_too_deep(text: str) -> bool:
    """The parser scans to the end of the page for each unclosed delimiter, which takes quadratic time."""
    if text.count("<") - text.count(">") > limits.MAX_DEPTH:
        return True
    depths = Counter[str]()
    for match in _DELIMITER.finditer(text):
        delimiter = match[0][:-1] if match[0][-1].isalpha() else match[0]
        if opener := _OPENER_BY_CLOSER.get(delimiter):
            depths[opener] = max(0, depths[opener] - 1)
        else:
            depths[delimiter] += 1
            if depths[delimiter] > limits.MAX_DEPTH:
                return True
    return False


def _iter_text(code: Any, hidden_namespaces: set[str]) -> Iterator[str]:
    """Yield the running text of `code`. The library's `strip_code` would keep references, tables and file options."""
    from mwparserfromhell import nodes

    for node in code.nodes if code else []:
        match node:
            case nodes.Text():
                yield node.value
            case nodes.HTMLEntity():
                yield node.normalize()
            case nodes.Heading():
                yield from _iter_text(node.title, hidden_namespaces)
            case nodes.ExternalLink():
                yield from _iter_text(node.title, hidden_namespaces)
            case nodes.Wikilink():
                title = str(node.title).strip()
                prefix, colon, _ = title.partition(":")
                if not (colon and (prefix.lower() in hidden_namespaces or _FILE_OR_LANGUAGE_LINK.match(title))):
                    yield from _iter_text(node.text or node.title, hidden_namespaces)
            case nodes.Tag() if (name := str(node.tag).lower()) not in _SKIPPED_TAGS:
                separator = "\n" if name in _BLOCK_TAGS else ""
                yield separator
                yield from _iter_text(node.contents, hidden_namespaces)
                yield separator
