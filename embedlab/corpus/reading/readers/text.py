"""Plain text, which is one document."""

from collections.abc import Iterator

from embedlab.corpus.documents import Document
from embedlab.corpus.reading.contract import InputFile, Reader, create_document


def read_documents(file: InputFile) -> Iterator[Document]:
    return create_document(file.unwrap_lines(file.decode_blocks()))


READER = Reader("text", (), read_documents)
