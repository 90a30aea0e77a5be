"""Limits on the size of one corpus, and on what a reader holds in memory."""

from embedlab.base.errors import EmbedlabError

MAX_BYTES = 4 * 10**9  # after decompression
MAX_FILES = 500_000
MAX_FIELDS = 2000
MAX_EDGES = 20_000_000
MAX_LOADED_SIZE = 50 * 10**6  # bytes or characters of a file, line, element or message that is held in memory
MAX_SUBTITLE_SIZE = 10 * 10**6  # characters; a film has about 100,000
MAX_DEPTH = 256  # of XML elements, RTF groups and wiki markup


class CorpusTooLargeError(EmbedlabError):
    """A limit is exceeded. This rejects the whole corpus, not only the file that is being read."""


def format_size_limit() -> str:
    return f"the limit of {MAX_BYTES / 1e9:g} GB"


def check_byte_count(byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        raise CorpusTooLargeError(
            f"The uncompressed text exceeds {format_size_limit()} for one corpus. Add a subset of it."
        )


def check_file_count(file_count: int) -> None:
    if file_count > MAX_FILES:
        raise CorpusTooLargeError(
            f"The number of files exceeds the limit of {MAX_FILES:,} for one corpus. Add a subset of them."
        )


def check_loaded_size(size: int, subject: str, limit: int | None = None) -> None:
    """Raise EmbedlabError if `size` exceeds `limit`, or MAX_LOADED_SIZE. `subject` is such as "line 3"."""
    limit = limit or MAX_LOADED_SIZE
    if size > limit:
        raise EmbedlabError(f"{subject} exceeds the size limit of {limit / 1e6:g} MB")


def check_depth(depth: int, subject: str) -> None:
    """Raise EmbedlabError if `depth` exceeds MAX_DEPTH. `subject` is a plural, such as "XML elements"."""
    if depth > MAX_DEPTH:
        raise EmbedlabError(f"its {subject} exceed the nesting limit of {MAX_DEPTH} levels")
