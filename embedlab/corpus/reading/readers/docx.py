"""Word documents, with tables, text boxes and notes, and with tracked changes accepted."""

import posixpath
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import Document, FileReport
from embedlab.corpus.reading.buffers import merge_fragments
from embedlab.corpus.reading.contract import InputFile, Reader, create_document
from embedlab.corpus.reading.streams import check_zip_size
from embedlab.corpus.reading.xml_events import START, TEXT, Event, iter_member_events, skip_elements

_CHARACTERS = {"p": "\n", "tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# The first three duplicate other text: a text box's fallback, the origin of moved text, and ruby annotations.
_SKIPPED = {"Fallback", "moveFrom", "rt", "oMath", "pPr"}


def read_documents(file: InputFile) -> Iterator[Document]:
    with file.open_seekable() as stream, zipfile.ZipFile(stream) as archive:
        check_zip_size(archive.infolist())
        parts = _list_text_parts(archive, file.report)
        events = chain.from_iterable(iter_member_events(archive, part, file.report) for part in parts)
        yield from create_document(file.unwrap_lines(merge_fragments(_iter_text(skip_elements(events, _SKIPPED)))))


def _list_text_parts(archive: zipfile.ZipFile, report: FileReport) -> list[str]:
    """Return the names of the main part, which is not always document.xml, and of the footnotes and endnotes."""
    main_part = ""
    for _, _, attributes in iter_member_events(archive, "_rels/.rels", report):
        if attributes.get("Type", "").endswith("/officeDocument"):
            main_part = attributes["Target"].lstrip("/")
    if not main_part.startswith("word/"):
        raise EmbedlabError(f"it is not a Word document: its main part is {main_part!r}")
    notes = [name for name in archive.namelist() if posixpath.dirname(name) == "word" and name.endswith("notes.xml")]
    return [main_part, *dict.fromkeys(notes)]


def _iter_text(events: Iterable[Event]) -> Iterator[str]:
    is_text = False
    for kind, value, _ in events:
        if kind != TEXT:
            is_text = kind == START and value == "t"
            if kind == START and value in _CHARACTERS:
                yield _CHARACTERS[value]
        elif is_text:
            yield value


READER = Reader("Word", (".docx",), read_documents)
