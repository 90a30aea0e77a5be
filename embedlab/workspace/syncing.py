"""Flush files and directory entries to the disk, so that they survive a power loss."""

import errno
import itertools
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

_UNSUPPORTED_ERRNOS = {errno.EINVAL, errno.ENOTSUP, errno.ENOSYS, errno.EBADF}


def sync_file(file: IO[bytes]) -> None:
    """Flush the content of `file`, which is open for writing. Its name is flushed by `sync_directory`."""
    file.flush()
    _sync_descriptor(file.fileno())


def sync_directory(directory: Path) -> None:
    """Flush the names in `directory`, unless it cannot be opened: on Windows, or without read permission."""
    with suppress(PermissionError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            _sync_descriptor(descriptor)
        finally:
            os.close(descriptor)


def sync_name(path: Path) -> None:
    """Flush the name of `path`, and of each ancestor that has a single entry and so may be new as well."""
    for directory in path.absolute().parents:
        sync_directory(directory)
        if not _has_single_entry(directory):
            return


def _has_single_entry(directory: Path) -> bool:
    with suppress(PermissionError), os.scandir(directory) as entries:
        return len(list(itertools.islice(entries, 2))) == 1
    return False


def _sync_descriptor(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # its fsync leaves the data in the drive's cache
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        if error.errno not in _UNSUPPORTED_ERRNOS:
            raise
