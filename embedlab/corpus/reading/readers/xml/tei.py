"""TEI. Each `<TEI>` is a document, whose header is its metadata."""

from collections.abc import Iterable, Iterator

from embedlab.corpus.documents import Document
from embedlab.corpus.reading.buffers import TextBuffer, merge_fragments
from embedlab.corpus.reading.contract import Record, create_document
from embedlab.corpus.reading.unwrap import collapse_whitespace
from embedlab.corpus.reading.xml_events import END, START, TEXT, Attributes, Event, skip_elements

TEI_ROOTS = ("TEI", "TEI.2", "tei", "teiCorpus", "teiCorpus.2")
_BLOCKS = {
    *("p", "ab", "head", "l", "lg", "u", "sp", "stage", "item", "label", "cell", "row", "div", "div1", "div2", "div3"),
    *("front", "body", "back", "titlePart", "byline", "docAuthor", "docImprint", "dateline", "salute", "signed"),
    *("trailer", "epigraph", "argument", "opener", "closer", "castItem", "entry", "sense", "addrLine", "figure"),
}
_TOKENS = {"w", "pc", "s", "space", "gap", "pause", "forename", "surname", "roleName", "role", "roleDesc", "def"}
_BREAKS = {"lb", "pb", "cb"}
_SKIPPED = {"fw", "del", "surplus", "speaker", "desc", "figDesc", "fs", "binaryObject", "formula", "rt", "standOff"}
_ALTERNATIVES = {"choice", "app", "subst"}
_PREFERRED = {"corr", "expan", "reg", "lem"}
# For each field, (section, element) pairs in order of preference. The file's own date is the last resort.
_HEADER_FIELDS = {
    "title": [("titleStmt", "title"), ("sourceDesc", "title")],
    "author": [("titleStmt", "author"), ("sourceDesc", "author")],
    "date": [("creation", "date"), ("sourceDesc", "date"), ("publicationStmt", "date")],
}
_HEADER_SOURCES = {source for sources in _HEADER_FIELDS.values() for source in sources}
_JOINER, _BREAK = "\0", "\1"  # XML cannot contain either
_HYPHENS, _SOFT_HYPHENS = "-\u2010", "\u00ad¬"


def read_tei(events: Iterable[Event]) -> Iterator[Document]:
    events = skip_elements(events, _SKIPPED)
    metadata: Record = {}
    for kind, name, _ in events:
        if kind == START and name in TEI_ROOTS:
            metadata = {}
        elif kind == START and name == "teiHeader":
            metadata = _read_header(_iter_content(events))
        elif kind == START and name in ("text", "sourceDoc"):
            yield from create_document(merge_fragments(_iter_paragraphs(_iter_content(events))), metadata)


def _iter_content(events: Iterator[Event]) -> Iterator[Event]:
    """Yield the events inside the element that has just started, and consume its end."""
    depth = 1
    for event in events:
        depth += (event[0] == START) - (event[0] == END)
        if not depth:
            return
        yield event


def _read_header(events: Iterator[Event]) -> Record:
    values: dict[tuple[str, str], str] = {}
    path: list[str] = []
    for kind, name, attributes in events:
        sources = [(section, name) for section in path if (section, name) in _HEADER_SOURCES] if kind == START else []
        if sources:
            text = _read_header_value(_iter_content(events))
            if value := attributes.get("when") or text:
                values.setdefault(sources[-1], value)
        elif kind == START:
            path.append(name)
        elif kind == END:
            path.pop()
    return {field: next(filter(None, map(values.get, sources)), "") for field, sources in _HEADER_FIELDS.items()}


def _read_header_value(events: Iterable[Event]) -> str:
    value = TextBuffer("a field of its header")
    for paragraph in _iter_paragraphs(skip_elements(events, ("idno", "note"))):
        value.append(paragraph)
    return collapse_whitespace(value.pop_text())


def _iter_paragraphs(events: Iterable[Event]) -> Iterator[str]:
    """Yield the lines of text in `events`. A note follows its paragraph, so that it interrupts no sentence."""
    buffers, notes = [TextBuffer("one of its paragraphs")], TextBuffer("the notes of one paragraph")
    path = [""]
    choices: list[str | None] = []  # the best reading so far of each open alternative
    token_depth = 0
    for kind, value, attributes in events:
        if kind == TEXT:
            if path[-1] not in _ALTERNATIVES:
                buffers[-1].append(value)
            continue
        if kind == END:
            path.pop()
        is_reading = path[-1] in _ALTERNATIVES and value not in _BREAKS
        if value == "w":
            token_depth += 1 if kind == START else -1
        if kind == START:
            path.append(value)
            if value == "note" or is_reading:
                buffers.append(TextBuffer("one of its paragraphs"))
            if value in _ALTERNATIVES:
                choices.append(None)
        elif value in _ALTERNATIVES:
            buffers[-1].append(choices.pop() or "")
        if kind == END and value == "note":
            notes.append(_format_paragraph(buffers.pop().pop_text()))
        elif kind == END and is_reading:
            reading = buffers.pop().pop_text()
            if value in _PREFERRED or choices[-1] is None:
                choices[-1] = reading
        elif value in _BREAKS and kind == START:
            buffers[-1].append(_JOINER if token_depth or _is_inside_word(attributes) else _BREAK)
        elif value in _BLOCKS and len(buffers) == 1:
            yield _format_paragraph(buffers[0].pop_text()) + notes.pop_text()
        elif (value in _TOKENS or value in _BLOCKS) and token_depth <= (value == "w" and kind == START):
            buffers[-1].append(" ")
    yield _format_paragraph(buffers[0].pop_text()) + notes.pop_text()


def _is_inside_word(attributes: Attributes) -> bool:
    return attributes.get("break") == "no" or attributes.get("type") in ("inWord", "worddiv")


def _format_paragraph(text: str) -> str:
    """Return `text` as one line, with the words that a line or page break divides joined."""
    if _BREAK in text:
        lines = list(filter(None, map(str.strip, text.split(_BREAK))))
        text = "".join(
            line[:-1] + _JOINER if line[-1] in _SOFT_HYPHENS else line if _is_hyphenated(line) else line + "\n"
            for line in lines
        )
    if _JOINER in text:
        *parts, last_part = map(str.strip, text.split(_JOINER))
        text = "".join(part.rstrip(_HYPHENS + _SOFT_HYPHENS).rstrip() for part in parts) + last_part
    text = collapse_whitespace(text)
    return text and text + "\n"


def _is_hyphenated(line: str) -> bool:
    return line[-1] in _HYPHENS and line[-2:-1].isalpha()
