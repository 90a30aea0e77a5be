"""WikiExtractor's output: `<doc>` elements, which are not well-formed XML, or the lines of `--json`."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.documents import Document
from embedlab.corpus.reading.buffers import TextBuffer
from embedlab.corpus.reading.contract import InputFile, Reader, Record
from embedlab.corpus.reading.lines import iter_limited_lines

_FIELDS = ("title", "id", "url")
_DOC_START = re.compile(
    r'\s*<doc id="(?P<id>[^"]*)"(?: revid="[^"]*")? url="(?P<url>[^"]*)" title="(?P<title>.*)">\s*$'
)
_JSON_START = re.compile(r'\s*\{"(?:id|url)": ?"[^"]*", ?(?:"(?:id|revid|url)": ?"[^"]*", ?)+"title": ?".*?", ?"text":')
_LEFTOVER_MARKUP = re.compile(r"</?[a-z]+(?: [a-z]+=[^<>\n]{0,500})? ?/?>|__[A-Z]+__")  # such as the tags of --links
_LINE_BREAK = re.compile("<br ?/?>")


def read_documents(file: InputFile) -> Iterator[Document]:
    numbered_lines = enumerate(iter_limited_lines(file.decode_blocks(), limits.MAX_LOADED_SIZE), 1)
    lines = ((number, line) for number, line in numbered_lines if line.strip())
    empty_count = 0
    if first_line := next(lines, None):
        iter_articles = _iter_json_articles if first_line[1].lstrip().startswith("{") else _iter_doc_articles
        for text, metadata in iter_articles(chain([first_line], lines)):
            text = html.unescape(text).strip()
            if text in ("", metadata["title"]):
                empty_count += 1
            else:
                yield Document(_LEFTOVER_MARKUP.sub("", _LINE_BREAK.sub("\n", text)), metadata)
    if empty_count:
        file.report.add_note(f"pages with only a title left out: {empty_count:,}")
    file.report.language = ""  # it was detected from the markup


def _iter_doc_articles(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[str, Record]]:
    text, metadata = TextBuffer("one of its articles"), None
    for number, line in lines:
        start = _DOC_START.match(line)
        if metadata is not None and (start or line.strip() == "</doc>"):
            yield text.pop_text(), metadata
            metadata = None
        elif metadata is not None:
            text.append(line)
        elif not start:
            raise EmbedlabError(f"line {number:,} is outside any <doc> element: {line[:40]!r}")
        if start:
            metadata = {name: html.unescape(start[name]) for name in _FIELDS}
    if metadata is not None:  # as in a sample that was cut with `head`
        yield text.pop_text(), metadata


def _iter_json_articles(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[str, Record]]:
    for number, line in lines:
        try:
            article = json.loads(line)
            text, metadata = str(article["text"]), {name: str(article.get(name, "")) for name in _FIELDS}
        except ValueError, KeyError, TypeError, RecursionError:
            raise EmbedlabError(f"line {number:,} is not a JSON object with a “text”: {line[:40]!r}") from None
        yield text, metadata


def is_wikiextractor_output(head: str) -> bool:
    first_line = head.lstrip().partition("\n")[0]
    return bool(_DOC_START.match(first_line) or _JSON_START.match(first_line))


READER = Reader("WikiExtractor", (), read_documents, matches=is_wikiextractor_output)
