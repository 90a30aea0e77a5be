"""OpenDocument text, with tables, text boxes and notes, and with tracked changes accepted."""

import re
import zipfile
from collections.abc import Iterable, Iterator

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import Document
from embedlab.corpus.reading.buffers import TextBuffer, merge_fragments
from embedlab.corpus.reading.contract import InputFile, Reader, create_document
from embedlab.corpus.reading.streams import check_zip_size
from embedlab.corpus.reading.xml_events import START, TEXT, Event, iter_member_events, skip_elements

_SKIPPED = {
    *("tracked-changes", "annotation", "note-citation", "ruby-text", "number", "title", "desc", "binary-data"),
    *("table-of-content", "forms", "object"),
}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_WHITESPACE = re.compile(r"[ \t\r\n]+")


def read_documents(file: InputFile) -> Iterator[Document]:
    with file.open_seekable() as stream, zipfile.ZipFile(stream) as archive:
        check_zip_size(archive.infolist())
        if "META-INF/manifest.xml" in archive.namelist():
            manifest = iter_member_events(archive, "META-INF/manifest.xml", file.report)
            if sum(event[:2] == (START, "encryption-data") for event in manifest):
                raise EmbedlabError("it is password-protected")
        events = skip_elements(iter_member_events(archive, "content.xml", file.report), _SKIPPED)
        yield from create_document(file.unwrap_lines(merge_fragments(_iter_paragraphs(events))))


def _iter_paragraphs(events: Iterable[Event]) -> Iterator[str]:
    """Yield each paragraph when it ends, so that a note or text box inside it interrupts no sentence."""
    paragraphs: list[TextBuffer] = []
    nested = TextBuffer("the notes of one paragraph")
    for kind, value, _ in events:
        if kind != TEXT and value in ("p", "h"):
            if kind == START:
                paragraphs.append(TextBuffer("one of its paragraphs"))
            elif len(paragraphs) > 1:
                nested.append(paragraphs.pop().pop_text() + "\n")
            else:
                yield paragraphs.pop().pop_text() + "\n" + nested.pop_text()
        elif paragraphs and kind == TEXT:
            paragraphs[-1].append(_WHITESPACE.sub(" ", value).replace("\u00ad", ""))
        elif paragraphs and kind == START and value in _CHARACTERS:
            paragraphs[-1].append(_CHARACTERS[value])


READER = Reader("OpenDocument", (".odt", ".ott"), read_documents)
