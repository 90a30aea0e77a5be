"""What the reader of a file format declares, and what it is given."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.decoding import check_encoding, decode_stream
from embedlab.corpus.documents import Document, FileReport
from embedlab.corpus.reading.streams import ByteCounter, open_seekable
from embedlab.corpus.reading.unwrap import unwrap_lines
from embedlab.corpus.tables import parse_delimiter

type Record = dict[str, str]
type Table = tuple[str, Iterator[Record]]  # a sheet's name, or "", and its rows by column name

DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadingOptions:
    """The options for reading files. None selects automatic detection. The field names are keys of stored jobs."""

    text_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    delimiter: str | None = None  # a value that `parse_delimiter` accepts
    header: bool | None = None  # whether a table has a header row
    date_order: str | None = None  # one of DATE_ORDERS
    keep_lines: bool = False  # never join wrapped lines
    lemmas: bool = False  # of CoNLL-U files, in place of the word forms
    format: str | None = None  # a reader's name in the registry

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise EmbedlabError(f"date_order must be one of {', '.join(DATE_ORDERS)}, not {self.date_order!r}.")
        if self.encoding is not None:
            check_encoding(self.encoding)
        if self.delimiter is not None:
            parse_delimiter(self.delimiter)


@dataclass(frozen=True)
class InputFile:
    """One decompressed file. A reader takes its content once, by one of these methods, which enforce the size limit."""

    stream: IO[bytes]
    report: FileReport
    options: ReadingOptions
    byte_counter: ByteCounter
    suffix: str = ""  # in lower case, after decompression

    def open_bytes(self) -> IO[bytes]:
        """Return a stream that has only `read` and `readline`."""
        return self.byte_counter.wrap_stream(self.stream)

    def open_seekable(self) -> AbstractContextManager[IO[bytes]]:
        return open_seekable(self.stream, self.byte_counter)

    def decode_blocks(self) -> Iterator[str]:
        """Yield the text in blocks, with "\\n" for every line break, and record the encoding in the report."""
        return decode_stream(self.open_bytes(), self.report, self.options.encoding)

    def unwrap_lines(self, blocks: Iterable[str], is_typeset: bool = False) -> Iterable[str]:
        return blocks if self.options.keep_lines else unwrap_lines(blocks, self.report, is_typeset)


@dataclass(frozen=True)
class Reader:
    """A file format. It has either `read_documents` or `read_tables`. Any exception leaves only that file out.

    Attributes:
        title: Its name in the file report.
        suffixes: In lower case, with the dot.
        read_documents: Yields documents. One whose metadata is None continues the previous one.
        read_tables: Yields tables, of which each row becomes a document. The text column is chosen for it.
        matches: Returns True if the start of a file's text is certainly in this format. It is asked about the files
            that would otherwise be read as plain text.
    """

    title: str
    suffixes: tuple[str, ...] = ()
    read_documents: Callable[[InputFile], Iterable[Document]] | None = None
    read_tables: Callable[[InputFile], Iterable[Table]] | None = None
    matches: Callable[[str], bool] | None = None


def create_document(blocks: Iterable[str], metadata: Record | None = None) -> Iterator[Document]:
    """Yield `blocks` as the parts of one document."""
    yield Document("", metadata or {})
    yield from map(Document, blocks)
