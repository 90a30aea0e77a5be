"""The result of every reader, and the size limits that they all enforce."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.metadata import Metadata, MetadataValue

MAX_DIM = 16_384
MAX_WORDS = 10_000_000
MAX_VALUES = 2_000_000_000
MAX_DEPTH = 32
MAX_METADATA_COLUMNS = 2000
MAX_TEXT_CELLS = 50_000_000
MAX_TEXT_CHARACTERS = 500_000_000
_LIMIT_HINT = "Keep only the first words (--limit)."


@dataclass(frozen=True)
class RawVectors:
    """Words and vectors as they were read, before screening."""

    format: str
    words: list[str] | None  # None if the input has no words
    vectors: Array
    row_count: int | None = None  # of the whole input, if it is known
    notes: list[str] = field(default_factory=list)
    metadata: Metadata = field(default_factory=dict)


class TextCounter:
    """Enforces the limits on a table's words and metadata, which are held in memory."""

    def __init__(self) -> None:
        self._cell_count = self._character_count = 0

    def add_values(self, row: Sequence[MetadataValue]) -> None:
        self.add_cells(len(row), len(row), sum(len(value) for value in row if isinstance(value, str)))

    def add_cells(self, cell_count: int, column_count: int, character_count: int = 0) -> None:
        self._cell_count += cell_count
        self._character_count += character_count
        if column_count > MAX_METADATA_COLUMNS:
            raise EmbedlabError(f"it exceeds the limit of {MAX_METADATA_COLUMNS:,} columns beside the vectors.")
        if self._cell_count > MAX_TEXT_CELLS or self._character_count > MAX_TEXT_CHARACTERS:
            raise EmbedlabError(
                f"its words and metadata exceed the limit of {MAX_TEXT_CELLS:,} values or {MAX_TEXT_CHARACTERS:,} "
                f"characters. {_LIMIT_HINT}"
            )


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Prefix the message of an EmbedlabError with `name`. Readers write their messages to follow that prefix."""
    try:
        yield
    except EmbedlabError as error:
        raise EmbedlabError(f"{name}: {error}") from None


def check_size(row_count: int, dim: int) -> None:
    """Raise EmbedlabError if `row_count`, `dim` or their product exceeds its limit."""
    if not 1 <= dim <= MAX_DIM:
        raise EmbedlabError(f"its vectors have dimension {dim:,}, and the limit is 1 to {MAX_DIM:,}.")
    if row_count > MAX_WORDS:
        raise EmbedlabError(f"it exceeds the limit of {MAX_WORDS:,} words. {_LIMIT_HINT}")
    if row_count * dim > MAX_VALUES:
        raise EmbedlabError(f"it exceeds the limit of {MAX_VALUES:,} numbers (words × dimension). {_LIMIT_HINT}")


def count_rows_to_read(row_count: int, dim: int, limit: int | None) -> int:
    """Return how many of the declared `row_count` rows to read, after checking that many against the size limits."""
    read_count = min(row_count, limit or row_count)
    check_size(read_count, dim)
    return read_count


def create_depth_error() -> EmbedlabError:
    return EmbedlabError(f"it exceeds the limit of {MAX_DEPTH} levels of nesting.")


def create_eof_error(row: int, row_count: int) -> EmbedlabError:
    return EmbedlabError(f"it is truncated at row {row:,} of the {row_count:,} that its header declares.")


def create_overrun_error(row_count: int) -> EmbedlabError:
    return EmbedlabError(f"its header declares {row_count:,} rows, but there is a row {row_count + 1:,}.")
