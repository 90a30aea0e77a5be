"""What the reader of a graph format declares, and what it is given."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import IO, Self

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.decoding import check_encoding, decode_stream
from embedlab.corpus.documents import FileReport
from embedlab.corpus.tables import parse_delimiter
from embedlab.kinds.contract import Options
from embedlab.kinds.graph.rows import Table, read_table

MAX_LINE_CHARACTERS = 10_000_000
MAX_DOCUMENT_BYTES = 50_000_000  # of a file that is parsed as a whole, which takes up to 30 times its size in memory
MAX_DEPTH = 100
PREVIEW_CHARACTERS = 500_000
MAX_PREVIEW_BYTES = 2_000_000
NO_WEIGHTS = "none"

type Edge = tuple[str, str, float | None]  # with "" as the target, it only declares the source node


@dataclass(frozen=True)
class GraphOptions:
    """The options for reading a graph. None selects automatic detection. The field names are keys of stored jobs."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    bipartite: bool | None = None
    weight_column: str | None = None  # a name, a number from 1, or NO_WEIGHTS
    label_column: str | None = None

    @classmethod
    def from_mapping(cls, options: Options) -> Self:
        """Return the validated `options`, ignoring other keys. Raise EmbedlabError if a value is invalid."""
        values = {each.name: value for each in fields(cls) if (value := options.get(each.name)) not in (None, "")}
        if "encoding" in values:
            check_encoding(values["encoding"])
        if "delimiter" in values:
            parse_delimiter(values["delimiter"])
        if "weight_column" in values:
            values["weight_column"] = str(values["weight_column"]).strip()
        return cls(**values)

    @property
    def ignores_weights(self) -> bool:
        return (self.weight_column or "").lower() == NO_WEIGHTS


@dataclass
class GraphFile:
    """One decompressed file. A reader takes its content once, by one of the methods, which enforce the size limits.

    Attributes:
        head: The start of the text, decoded only well enough to recognise its format.
        is_preview: Whether only the start of a long file is read.
        is_truncated: Whether a preview left some of the file unread.
        sides: The names of the two node sets, if sources and targets have separate ids. Set before the first edge.
        labels: The label of each node, if the file has any.
        names_by_id: The name of each node that has both an id and a name. A label file may use either.
    """

    stream: IO[bytes]
    suffix: str
    head: str
    report: FileReport
    options: GraphOptions
    is_preview: bool = False
    is_truncated: bool = False
    sides: tuple[str, str] | None = None
    labels: dict[str, str] = field(default_factory=dict)
    names_by_id: dict[str, str] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        return read_table(self.decode_blocks(), self.report, self.options.delimiter, self.suffix)

    def decode_blocks(self) -> Iterator[str]:
        """Yield the text in blocks of whole lines, with "\\n" for every line break."""
        remainder = ""
        for block in decode_stream(self.stream, self.report, self.options.encoding):
            if len(remainder) + len(block.partition("\n")[0]) > MAX_LINE_CHARACTERS:
                raise EmbedlabError(f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
            text = remainder + block
            if self.is_preview and (end := text.find("\n", PREVIEW_CHARACTERS) + 1):
                self.is_truncated = True
                yield text[:end]
                return
            end = text.rfind("\n") + 1
            remainder = text[end:]
            if end:
                yield text[:end]
        if remainder:
            yield remainder + "\n"

    def read_bytes(self) -> bytes:
        """Return the whole content, for a format that cannot be read in part."""
        limit = MAX_PREVIEW_BYTES if self.is_preview else MAX_DOCUMENT_BYTES
        if len(data := self.stream.read(limit + 1)) <= limit:
            return data
        if self.is_preview:
            raise PreviewUnavailableError
        raise EmbedlabError(
            f"it exceeds the limit of {limit / 1e6:g} MB for {self.report.format}. Save the graph as an edge list"
        )

    def read_text(self) -> str:
        return "".join(decode_stream(io.BytesIO(self.read_bytes()), self.report, self.options.encoding))

    def note_directions(self) -> None:
        self.report.add_note("Edge directions were ignored")


class PreviewUnavailableError(Exception):
    """The format cannot be read in part, and the file is too long to read for a preview."""


@dataclass(frozen=True)
class GraphReader:
    """A graph format.

    Attributes:
        title: Its name in the file report.
        read_edges: Yields the edges, including parallel ones and self-loops. A weight is None if there is none.
        suffixes: In lower case, with the dot. They decide if no reader's `matches` does.
        matches: Returns True if the start of a file's text is certainly in this format.
        matches_table: Returns True if the file's `table` is in this format, and raises EmbedlabError if it may be.
    """

    title: str
    read_edges: Callable[[GraphFile], Iterator[Edge]]
    suffixes: tuple[str, ...] = ()
    matches: Callable[[str], object] | None = None
    matches_table: Callable[[GraphFile], bool] | None = None


def check_edge_count(edge_count: int) -> None:
    if edge_count > limits.MAX_EDGES:
        raise limits.CorpusTooLargeError(f"The graph has more edges than the limit of {limits.MAX_EDGES:,}.")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise EmbedlabError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
