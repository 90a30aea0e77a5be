"""Byte streams from files and archives, with the corpus size limit enforced."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Self, cast

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits

_READ_BYTES = 2**22
_MAX_TRUSTED_RATIO = 100  # the compression ratio of text is about 4
_MIN_SAMPLE_BYTES = 2**28  # decompress this much before rejecting a file on an estimate


class ByteCounter:
    """Counts the bytes that are actually read for a corpus, since archives may declare false sizes."""

    def __init__(self) -> None:
        self.total = 0

    def wrap_stream(self, stream: IO[bytes]) -> IO[bytes]:
        """Return a wrapper of `stream` whose reads count towards the corpus size limit."""
        return cast(IO[bytes], _CountingStream(stream, self))


class _CountingStream:
    def __init__(self, stream: IO[bytes], counter: ByteCounter) -> None:
        self._stream, self._counter = stream, counter

    def read(self, size: int) -> bytes:
        return self._count_bytes(self._stream.read(size))

    def readline(self, size: int) -> bytes:
        return self._count_bytes(self._stream.readline(size))

    def _count_bytes(self, data: bytes) -> bytes:
        self._counter.total += len(data)
        limits.check_byte_count(self._counter.total)
        return data


class _PrefixedStream(io.RawIOBase):
    def __init__(self, prefix: bytes, stream: IO[bytes]) -> None:
        self._prefix, self._stream = io.BytesIO(prefix), stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._prefix.read(len(buffer)) or self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def peek_stream(stream: IO[bytes], size: int) -> tuple[bytes, IO[bytes]]:
    """Return the first `size` bytes of `stream`, and a stream that still has them."""
    head = stream.read(size)
    if type(stream) is io.BufferedReader and stream.seekable():
        stream.seek(0)
        return head, stream
    return head, io.BufferedReader(_PrefixedStream(head, stream))


@contextmanager
def open_seekable(stream: IO[bytes], counter: ByteCounter) -> Iterator[IO[bytes]]:
    """Yield `stream` itself if it is a regular file, and otherwise a temporary copy of it."""
    if type(stream) is io.BufferedReader and stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(counter.wrap_stream(stream), copy)
        counter.total -= copy.tell()  # the content is counted again when it is read
        copy.seek(0)
        yield copy


class DeferredStreams:
    """Copies streams to temporary files, so that they can be read later."""

    def __init__(self) -> None:
        self._directory = tempfile.TemporaryDirectory()
        self._files: list[tuple[str, Path]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._directory.cleanup()

    def add_stream(self, name: str, stream: IO[bytes]) -> None:
        path = Path(self._directory.name, str(len(self._files)))
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        self._files.append((name, path))

    def __iter__(self) -> Iterator[tuple[str, Callable[[], IO[bytes]]]]:
        return ((name, partial(_open_binary, path)) for name, path in self._files)


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def check_zip_size(members: Iterable[zipfile.ZipInfo]) -> None:
    """Raise EmbedlabError if `members` exceed the size limit. zipfile never reads past a member's declared size."""
    if (size := sum(member.file_size for member in members)) > limits.MAX_BYTES:
        raise EmbedlabError(f"it expands to {size / 1e9:.3g} GB, over {limits.format_size_limit()}")


@dataclass
class _ShortReadStream:
    """Limits the size of each read, so that a decompressor's read-ahead does not distort the compression ratio."""

    stream: IO[bytes]
    max_read_size: int

    def read(self, size: int) -> bytes:
        return self.stream.read(min(size, self.max_read_size))


def check_decompressed_size(compressed: IO[bytes], decompressor: Callable[..., Any]) -> None:
    """Raise EmbedlabError if `compressed` would exceed the size limit after decompression.

    The stream does not declare its size, so it is decompressed and discarded until the extrapolated size is reliable.
    """
    size, total_read = compressed.seek(0, io.SEEK_END), 0
    compressed.seek(0)
    with decompressor(_ShortReadStream(compressed, size // 1000 + 16)) as stream:
        while count := len(stream.read(_READ_BYTES)):
            total_read += count
            ratio = total_read / compressed.tell()
            estimate = ratio * size
            if estimate > limits.MAX_BYTES and total_read > min(_MIN_SAMPLE_BYTES, limits.MAX_BYTES):
                raise EmbedlabError(f"it expands to about {estimate / 1e9:.3g} GB, over {limits.format_size_limit()}")
            if estimate <= limits.MAX_BYTES and ratio < _MAX_TRUSTED_RATIO:
                break
    compressed.seek(0)


def explain_read_error(error: Exception) -> str:
    """Return the reason to report for a file whose reading raised `error`. Re-raise errors that abort the corpus.

    Any exception type is accepted: each library has its own, and one damaged file must not stop the others.
    """
    if isinstance(error, limits.CorpusTooLargeError | MemoryError):
        raise error
    if isinstance(error, EmbedlabError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be read ({error.strerror})"
    return f"it is damaged, or its format does not match its suffix ({str(error)[:100] or type(error).__name__})"
