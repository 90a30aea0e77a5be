import errno
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import BadZipFile

DISK_FULL_MESSAGE = "The disk is full. Free some space and try again. Stored data is unaffected."
_CACHE_PATH = re.compile(
    r"/((corpora|models|common)/[0-9a-f]{16,20}/derived/[^/]+|experiments/[^/]+-[0-9a-f]{20})(/[^/]+)?$"
)


class EmbedlabError(Exception):
    """An error that the user can correct. Its message names the cause and is displayed verbatim."""


class NotFoundError(EmbedlabError):
    """The requested item does not exist."""


class CorruptFileError(EmbedlabError):
    """A stored file cannot be parsed. It has been marked as damaged, or deleted if it can be recomputed."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def is_cache_path(path: Path) -> bool:
    """Return True if `path` is an entry of a workspace's cache of derived results, or a file in one."""
    return bool(_CACHE_PATH.search(path.as_posix()))


@contextmanager
def detect_corruption(path: Path) -> Iterator[None]:
    """Raise CorruptFileError if parsing `path`, which embedlab wrote, fails. A cached file is deleted first."""
    try:
        yield
    except ValueError, EOFError, BadZipFile:
        if not is_cache_path(path):
            raise CorruptFileError(f"The file {path} is damaged.") from None
        # The JSON file that is written after an array is what marks that array as computed.
        markers = [] if path.suffix == ".json" else [path.with_name("result.json"), path.with_suffix(".json")]
        for stale_path in (*markers, path):
            with suppress(OSError):
                stale_path.unlink()
        raise CorruptFileError("A cached result was damaged, and has been discarded. Try again.") from None


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_WRITE)
    # numpy reports a short write without an errno.
    is_short_write = bool(re.search("requested and|problem writing element", str(error)))
    return isinstance(error, OSError) and (error.errno in (errno.ENOSPC, errno.EDQUOT) or is_short_write)


def explain_error(error: BaseException) -> str | None:
    """Return a user-facing message for `error`, or None if it indicates a bug in embedlab."""
    if isinstance(error, EmbedlabError):
        return str(error)
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return "There is not enough memory. Lower the dimension, or raise the minimum count."
    if is_disk_full(error):
        return DISK_FULL_MESSAGE
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    return None
