"""EPUB books. The chapters are read in the order of the spine, and the title and author are metadata."""

import posixpath
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.decoding import decode_bytes
from embedlab.corpus.documents import Document, FileReport
from embedlab.corpus.reading.contract import InputFile, Reader, Record, create_document
from embedlab.corpus.reading.readers.html import extract_html_text
from embedlab.corpus.reading.streams import check_zip_size
from embedlab.corpus.reading.xml_events import START, TEXT, Attributes, iter_member_events

_MAX_PACKAGE_BYTES = 5 * 10**6
_ENCRYPTION = "META-INF/encryption.xml"  # it also lists obfuscated fonts, which are harmless
_FIELDS = {"title": "title", "creator": "author"}


def read_documents(file: InputFile) -> Iterator[Document]:
    with file.open_seekable() as stream, zipfile.ZipFile(stream) as book:
        check_zip_size(book.infolist())
        chapters, metadata = _read_package(book, file.report)
        if _ENCRYPTION in book.namelist():
            elements = _list_elements(book, _ENCRYPTION, file.report)
            if {unquote(attributes.get("URI", "")).lstrip("/") for _, attributes, _ in elements} & set(chapters):
                raise EmbedlabError("it is encrypted (DRM)")
        yield from create_document((_read_chapter(book, chapter) for chapter in chapters), metadata)


def _read_package(book: zipfile.ZipFile, report: FileReport) -> tuple[list[str], Record]:
    """Return the paths of the chapters, and the metadata."""
    container = _list_elements(book, "META-INF/container.xml", report)
    path = next(attributes["full-path"] for name, attributes, _ in container if name == "rootfile")
    package = _list_elements(book, path, report)
    items = {attributes.get("id"): attributes for name, attributes, _ in package if name == "item"}
    spine = [items[attributes.get("idref")] for name, attributes, _ in package if name == "itemref"]
    chapters = [
        posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item["href"])))
        for item in spine
        if "nav" not in item.get("properties", "").split() and "html" in item.get("media-type", "html")
    ]
    metadata = {_FIELDS[name]: "".join(text).strip() for name, _, text in reversed(package) if name in _FIELDS}
    return list(dict.fromkeys(chapters)), {field: metadata.get(field, "") for field in _FIELDS.values()}


def _list_elements(book: zipfile.ZipFile, path: str, report: FileReport) -> list[tuple[str, Attributes, list[str]]]:
    """Return the name, the attributes and the following text of each element of the XML file `path`."""
    limits.check_loaded_size(book.getinfo(path).file_size, f"its part {path}", _MAX_PACKAGE_BYTES)
    elements: list[tuple[str, Attributes, list[str]]] = []
    for kind, value, attributes in iter_member_events(book, path, report):
        if kind == START:
            elements.append((value, attributes, []))
        elif kind == TEXT:
            elements[-1][2].append(value)
    return elements


def _read_chapter(book: zipfile.ZipFile, path: str) -> str:
    size = book.getinfo(path).file_size
    limits.check_loaded_size(size, f"its chapter {path}")
    with book.open(path) as chapter:  # without a size, `read` decompresses everything before it checks the declared one
        return extract_html_text(decode_bytes(chapter.read(size + 1))) + "\n"


READER = Reader("EPUB", (".epub",), read_documents)
