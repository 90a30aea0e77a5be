"""Parse XML as a stream of events. No declared entity is expanded, and no DTD or other file is opened."""

import io
import re
import zipfile
from collections.abc import Container, Iterable, Iterator
from html.entities import html5
from xml.parsers import expat

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.documents import FileReport
from embedlab.corpus.reading.charsets import find_xml_encoding

START, TEXT, END = range(3)
type Attributes = dict[str, str]
type Event = tuple[int, str, Attributes]  # the kind, then a name without its prefix or the text

MAX_NAMES = 10_000  # expat keeps every distinct name of an element or attribute
MAX_TAG_BYTES = 10**7
_CHUNK_LENGTH = 2**13  # characters; each further root copies the rest of its chunk
_MAX_REFERENCE_LENGTH = 200
_MAX_REPORTED_ENTITIES = 3
_NO_ATTRIBUTES: Attributes = {}
_ENTITY_REFERENCE = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([^\s&;#<>\"'=]+);")
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # forbidden in XML, but common in exports
_SECOND_ROOT = expat.errors.codes[expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT]


class XmlSyntaxError(EmbedlabError):
    """The text is not well-formed XML."""


def iter_xml_events(blocks: Iterable[str], report: FileReport) -> Iterator[Event]:
    """Yield the events of the XML in `blocks`, which may have several roots. Note unknown entities in `report`."""
    parser = _Parser()
    for chunk in _replace_entities(blocks, report):
        yield from parser.parse_chunk(chunk.encode(errors="replace"), is_final=False)
    yield from parser.parse_chunk(b"", is_final=True)


def iter_member_events(archive: zipfile.ZipFile, name: str, report: FileReport) -> Iterator[Event]:
    """Yield the events of the XML file `name` in `archive`."""
    with archive.open(name) as member:
        head = member.read(200)
    encoding = "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else find_xml_encoding(head) or "utf-8-sig"
    with io.TextIOWrapper(archive.open(name), encoding) as text:
        yield from iter_xml_events(iter(lambda: text.read(2**20), ""), report)


def skip_elements(events: Iterable[Event], names: Container[str]) -> Iterator[Event]:
    """Yield `events`, without the elements called one of `names` and their content."""
    depth = 0
    for event in events:
        if depth:
            depth += (event[0] == START) - (event[0] == END)
        elif event[0] == START and event[1] in names:
            depth = 1
        else:
            yield event


def _replace_entities(blocks: Iterable[str], report: FileReport) -> Iterator[str]:
    """Yield `blocks` in chunks, with HTML's entities as character references and any other entity as a space.

    Expat would drop an undeclared entity in an attribute without calling any handler.
    """
    unknown_names: set[str] = set()

    def replace_reference(match: re.Match[str]) -> str:
        if characters := html5.get(f"{match[1]};"):
            return "".join(f"&#{ord(character)};" for character in characters)
        if len(unknown_names) < _MAX_REPORTED_ENTITIES:
            unknown_names.add(match[0][:40])
        return " "

    remainder = ""
    for block in blocks:
        for start in range(0, len(block), _CHUNK_LENGTH):
            chunk, remainder = remainder + block[start : start + _CHUNK_LENGTH], ""
            if (index := chunk.rfind("&", -_MAX_REFERENCE_LENGTH)) >= 0:  # the reference may be incomplete
                chunk, remainder = chunk[:index], chunk[index:]
            yield _ENTITY_REFERENCE.sub(replace_reference, _CONTROL_CHARACTER.sub(" ", chunk))
    yield _ENTITY_REFERENCE.sub(replace_reference, _CONTROL_CHARACTER.sub(" ", remainder))
    if unknown_names:
        report.add_note(f"entities not expanded, such as {' '.join(sorted(unknown_names))}")


class _LocalNames(dict[str, str]):
    """Maps names to their local parts. Namespaces are not resolved, so an undeclared prefix is no error."""

    def __missing__(self, name: str) -> str:
        if len(self) >= MAX_NAMES:
            raise EmbedlabError(f"its distinct XML names exceed the limit of {MAX_NAMES:,}")
        self[name] = "xmlns" if name.startswith("xmlns") else name.rpartition(":")[2]
        return self[name]


class _Parser:
    def __init__(self) -> None:
        self._events: list[Event] = []
        self._names = _LocalNames()
        self._depth = self._line_offset = 0
        self._start_document()

    def _start_document(self) -> None:
        self._unparsed, self._parsed_count, self._has_started = bytearray(), 0, False
        self._expat = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = self._start_element, self._end_element
        parser.CharacterDataHandler = lambda text: self._events.append((TEXT, text, _NO_ATTRIBUTES))
        parser.EntityDeclHandler = self._check_entity

    def parse_chunk(self, data: bytes, is_final: bool) -> list[Event]:
        while True:
            if not self._has_started:  # expat accepts nothing before the declaration
                stripped = data.lstrip()
                self._line_offset += data.count(b"\n", 0, len(data) - len(stripped))
                data, self._has_started = stripped, bool(stripped)
            self._unparsed += data
            try:
                self._expat.Parse(data, is_final)
                break
            except expat.ExpatError as error:
                line = self._line_offset + error.lineno
                if error.code != _SECOND_ROOT:
                    reason = expat.ErrorString(error.code)
                    raise XmlSyntaxError(f"it is not well-formed XML at line {line:,} ({reason})") from None
                data = bytes(self._unparsed[self._expat.ErrorByteIndex - self._parsed_count :])
                self._line_offset = line - 1
                self._start_document()
        if (count := self._expat.CurrentByteIndex - self._parsed_count) > 0:
            del self._unparsed[:count]
            self._parsed_count += count
        limits.check_loaded_size(len(self._unparsed), "one of its XML tags or comments", MAX_TAG_BYTES)
        events, self._events = self._events, []
        return events

    def _start_element(self, name: str, attributes: Attributes) -> None:
        self._depth += 1
        limits.check_depth(self._depth, "XML elements")
        if attributes:
            attributes = {self._names[key]: value for key, value in attributes.items()}
            attributes.pop("xmlns", None)
        self._events.append((START, self._names[name], attributes))

    def _end_element(self, name: str) -> None:
        self._depth -= 1
        self._events.append((END, self._names[name], _NO_ATTRIBUTES))

    def _check_entity(self, name: str, *_: object) -> None:
        """A reference to a longer name could span two chunks, and so reach expat."""
        if len(name) >= _MAX_REFERENCE_LENGTH - 1:
            raise EmbedlabError(f"it declares an entity whose name has {len(name):,} characters")
        self._names[name]  # declarations count towards MAX_NAMES
