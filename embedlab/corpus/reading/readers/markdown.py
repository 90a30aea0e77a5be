"""Markdown, without the syntax that would become tokens. The rest is punctuation, which tokenising drops."""

import re
from collections.abc import Iterator

from embedlab.corpus.documents import Document
from embedlab.corpus.reading.contract import InputFile, Reader, create_document

_MARKDOWN_SYNTAX = re.compile(
    r"(?s:\A---\n\w+:.{0,5000}?\n---\n)|(?s:<!--.{0,5000}?-->)"  # front matter and comments
    r"|(?<=\])\([^()\n]{0,2000}\)|^ {0,3}\[[^\]\n]+\]: +\S+.*$"  # link targets
    r"|</?[a-z][^<>\n]{0,500}>|^ {0,3}(?:```|~~~).*$",  # HTML tags and code fences
    re.MULTILINE,
)


def read_documents(file: InputFile) -> Iterator[Document]:
    return create_document(file.unwrap_lines(_MARKDOWN_SYNTAX.sub("", block) for block in file.decode_blocks()))


READER = Reader("Markdown", (".md", ".markdown"), read_documents)
