"""An input file that is read once from its start, and decompressed as it is read."""

import bz2
import codecs
import errno
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.embedding.reading.raw_vectors import prefix_errors

MAX_LINE_BYTES = 2**20
_HEAD_BYTES = 2**13
_MAX_PEEK_BYTES, _MAX_PEEK_LINES = 2**18, 10_000
_DECOMPRESSORS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\(\xb5/\xfd": zstd.open,
}
_CORRUPTION_ERRORS = (
    EOFError,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    UnicodeError,
    NotImplementedError,
)


@dataclass(eq=False)
class Source:
    name: str
    raw_stream: io.BufferedReader
    byte_count: int
    progress: ProgressReporter
    encoding: str | None = None  # of its words, when that is not UTF-8
    row: int = 0  # the reader's position, for error messages
    _text: io.TextIOWrapper | None = None  # referenced here, since a collected wrapper closes its stream
    _peeked_lines: list[tuple[int, bytes]] = field(default_factory=list)

    @cached_property
    def stream(self) -> io.BufferedReader:
        head = self.raw_stream.peek(8)
        streams = (decompress(self.raw_stream) for magic, decompress in _DECOMPRESSORS.items() if re.match(magic, head))
        return next(streams, self.raw_stream)

    @cached_property
    def head(self) -> bytes:
        return self.stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]

    @cached_property
    def head_text(self) -> str:
        """The start of the file as text, for recognising its format."""
        return io.TextIOWrapper(io.BytesIO(self.head), self._get_encoding() or "utf-8-sig", "replace").read()

    def open_text(self) -> io.TextIOWrapper:
        self._text = io.TextIOWrapper(self.stream, self._get_encoding() or "utf-8-sig", "surrogateescape")
        return self._text

    def peek_lines(self, count: int) -> list[bytes]:
        """Return the first lines up to the `count`th that is not blank, or fewer long ones, without consuming them."""
        lines: list[bytes] = []
        byte_count = 0
        while count and len(lines) < _MAX_PEEK_LINES and (byte_count < _MAX_PEEK_BYTES or len(lines) < 3):
            if len(lines) == len(self._peeked_lines):
                if (numbered_line := next(self._unread_lines, None)) is None:
                    break
                self._peeked_lines.append(numbered_line)
            lines.append(line := self._peeked_lines[len(lines)][1])
            count, byte_count = count - bool(line.strip()), byte_count + len(line)
        return lines

    def iter_lines(self) -> Iterator[tuple[int, bytes]]:
        """Yield (number, line) in UTF-8, with the line ending. Lines stay bytes, since str.split splits at U+0085."""
        return chain(self._peeked_lines, self._unread_lines)

    def _get_encoding(self) -> str | None:
        if self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
        return "utf-8-sig" if self.encoding == "utf-8" else self.encoding

    @cached_property
    def _unread_lines(self) -> Iterator[tuple[int, bytes]]:
        encoding = self._get_encoding()
        newline = "\r" if b"\r" in self.head[:-2] and b"\n" not in self.head else "\n"
        lines = iter(partial(self.stream.readline, MAX_LINE_BYTES), b"")
        if encoding or newline != "\n":
            text = self._text = io.TextIOWrapper(self.stream, encoding or "utf-8", "surrogateescape", newline=newline)
            text_lines = iter(partial(text.readline, MAX_LINE_BYTES), "")
            lines = (line.encode(errors="surrogateescape") for line in text_lines)
        for self.row, line in enumerate(lines, 1):
            if len(line) >= MAX_LINE_BYTES:
                raise EmbedlabError(f"line {self.row:,} exceeds the limit of {MAX_LINE_BYTES:,} bytes.")
            yield self.row, line.removeprefix(codecs.BOM_UTF8) if self.row == 1 else line

    def report_progress(self, row_count: int, read_count: int | None) -> None:
        byte_fraction = self.raw_stream.tell() / self.byte_count if self.byte_count else 0
        row_fraction = row_count / read_count if read_count else 0
        self.progress(ProgressUpdate("Reading the vectors", max(byte_fraction, row_fraction), row_count))

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        """Report read and decompression errors as an EmbedlabError that is prefixed with this file's name."""
        with prefix_errors(self.name):
            try:
                yield
            except (*_CORRUPTION_ERRORS, OSError) as error:
                # Corruption raises an OSError without an errno in bz2, and EINVAL from an invalid seek in zipfile.
                if getattr(error, "errno", None) not in (None, errno.EINVAL):
                    raise
                raise EmbedlabError(f"it is corrupt or truncated near row {self.row + 1:,}.") from None


def decode_text(content: bytes, encoding: str | None = None) -> str:
    """Decode `content`. Undecodable bytes become surrogates, which screening counts."""
    return content.decode(encoding or "utf-8", "surrogateescape")


@contextmanager
def open_source(name: str, path: Path, progress: ProgressReporter, encoding: str | None) -> Iterator[Source]:
    with path.open("rb", buffering=2**18) as file:
        yield Source(name, file, path.stat().st_size, progress, encoding)  # type: ignore[arg-type]
