"""What a reader of one vector format receives and provides."""

from collections.abc import Callable
from dataclasses import dataclass

from embedlab.embedding.reading.raw_vectors import RawVectors
from embedlab.embedding.reading.source import Source

NO_COLUMN = "none"  # the value of `word_column` that names the rows by number


@dataclass(frozen=True)
class ReadOptions:
    limit: int | None = None
    encoding: str | None = None
    format: str | None = None  # a name in READERS, which turns detection off
    word_column: str | None = None  # a heading, a number from 1, or NO_COLUMN
    vector_column: str | None = None  # selects one of several columns of lists
    decimal: str | None = None  # "." or ","
    has_word_list: bool = False

    @property
    def is_confirmed(self) -> bool:
        """Whether the user has described the file, so that it need not resemble typical vectors."""
        return bool(self.format or self.word_column or self.vector_column or self.has_word_list)


@dataclass(frozen=True)
class Reader:
    """A vector format. Compression, zip archives, word lists and screening are handled for it.

    Attributes:
        is_match: Return True if the source has this format. It may use `head`, and `peek_lines` if every later reader
            in the registry reads lines.
        read: Return up to `options.limit` rows, within the limits in `raw_vectors`. The message of its EmbedlabError
            follows the file's name.
    """

    is_match: Callable[[Source, ReadOptions], bool]
    read: Callable[[Source, ReadOptions], RawVectors]
