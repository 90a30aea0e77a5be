"""XML. The root element selects the mapping to documents: XHTML, TEI, a MediaWiki dump, or records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.decoding import decode_head
from embedlab.corpus.documents import Document
from embedlab.corpus.reading.charsets import find_xml_encoding
from embedlab.corpus.reading.contract import InputFile, Reader
from embedlab.corpus.reading.readers import html, wikiextractor
from embedlab.corpus.reading.readers.xml.mediawiki import read_wiki_pages
from embedlab.corpus.reading.readers.xml.records import read_records
from embedlab.corpus.reading.readers.xml.tei import TEI_ROOTS, read_tei
from embedlab.corpus.reading.streams import peek_stream
from embedlab.corpus.reading.xml_events import XmlSyntaxError, iter_xml_events

_HEAD_BYTES = 8192
_XML_START = re.compile(r"\s*<(?:\?xml\s+version\s*=|(?:TEI|teiCorpus|mediawiki|feed|rss)\s+(?:xmlns|version))")


def read_documents(file: InputFile) -> Iterator[Document]:
    head, stream = peek_stream(file.stream, _HEAD_BYTES)
    options = replace(file.options, encoding=file.options.encoding or find_xml_encoding(head))
    file = replace(file, stream=stream, options=options)
    for reader in (html.READER, wikiextractor.READER):  # neither needs to be well-formed
        if reader.matches and reader.read_documents and reader.matches(decode_head(head)):
            file.report.format = reader.title
            yield from reader.read_documents(file)
            return
    try:
        yield from _read_elements(file)
    except XmlSyntaxError as error:
        raise EmbedlabError(f"{error}; correct it, or set --format html to keep all its text") from None
    file.report.language = ""  # it was detected from the markup


def _read_elements(file: InputFile) -> Iterator[Document]:
    events = iter_xml_events(file.decode_blocks(), file.report)
    first_event = next(events)
    root, events = first_event[1], chain([first_event], events)
    if root in TEI_ROOTS:
        file.report.format = "TEI"
        return read_tei(events)
    if root == "mediawiki":
        file.report.format = "MediaWiki"
        return read_wiki_pages(events, file.report)
    return read_records(events, file)


def is_xml(head: str) -> bool:
    return bool(_XML_START.match(head))


READER = Reader("XML", (".xml", ".tei", ".rss", ".atom", ".nxml"), read_documents, matches=is_xml)
