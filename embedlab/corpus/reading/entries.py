"""Enumerate the files in paths, directories and archives. No member is ever extracted under its own name."""

import bz2
import gzip
import lzma
import os
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.decoding import detect_encoding
from embedlab.corpus.reading import streams
from embedlab.corpus.reading.formats import explain_exclusion, get_read_order, is_table, split_suffix
from embedlab.corpus.reading.streams import ByteCounter, DeferredStreams, explain_read_error, open_seekable

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}
_TAR_SUFFIXES = {".tgz": ".gz", ".tbz2": ".bz2", ".txz": ".xz", ".tzst": ".zst"}
MAX_ARCHIVE_DEPTH = 4

Opener = Callable[[], IO[bytes]]


class Entry(NamedTuple):
    name: str
    suffix: str = ""  # after decompression
    stream: IO[bytes] | None = None  # open until the iterator advances
    skip_reason: str = ""  # the reason that there is no stream


def list_input_files(paths: Iterable[Path]) -> list[tuple[str, Path]]:
    """Return a (name, path) pair for each distinct file in `paths`, expanding directories recursively."""
    paths = list(dict.fromkeys(paths))
    files: dict[str, tuple[str, Path]] = {}
    for path in paths:
        if not path.exists():
            raise EmbedlabError(f"There is no file or directory {path}.")
        prefix = f"{path.resolve().name}/" if len(paths) > 1 and path.is_dir() else ""
        for name, file in _walk_directory(path, prefix) if path.is_dir() else [(path.name, path)]:
            files.setdefault(os.path.abspath(file), (name, file))  # noqa: PTH100 - resolve() makes slow system calls
            limits.check_file_count(len(files))
    return list(files.values())


def _walk_directory(directory: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    """Yield the files under `directory`. A skipped subdirectory is yielded itself, so that it is reported."""
    for child in sorted(os.scandir(directory), key=lambda child: child.name):
        path = directory / child.name
        if child.is_dir(follow_symlinks=False) and not explain_exclusion(child.name) and os.access(path, os.R_OK):
            yield from _walk_directory(path, f"{prefix}{child.name}/")
        else:
            yield prefix + child.name, path


class EntryIterator:
    """An iterable of the entries of `files`. Tables come last, since they may hold metadata for the other files."""

    def __init__(self, files: list[tuple[str, Path]]) -> None:
        self._files = sorted(files, key=lambda file: get_read_order(file[0]))
        self._sizes = [
            path.stat().st_size if path.is_file() and not explain_exclusion(name) else 0 for name, path in self._files
        ]
        self._total_bytes, self._finished_bytes, self._position = sum(self._sizes), 0, 0
        self._current_file: IO[bytes] | None = None
        self.byte_counter = ByteCounter()
        limits.check_byte_count(self._total_bytes)

    def get_progress(self) -> float:
        """Return the fraction of the input bytes that has been read."""
        if self._current_file and not self._current_file.closed and self._current_file.seekable():
            self._position = max(self._position, self._current_file.tell())
        return min(1.0, (self._finished_bytes + self._position) / max(1, self._total_bytes))

    def __iter__(self) -> Iterator[Entry]:
        for (name, path), size in zip(self._files, self._sizes, strict=True):
            yield from self._iter_entries(name, partial(self._open_path, path), 0)
            self._finished_bytes, self._position = self._finished_bytes + size, 0

    def _open_path(self, path: Path) -> IO[bytes]:
        if path.is_dir():
            raise EmbedlabError("it is a link to a directory, or a directory without read permission")
        if len(self._files) > 1 and path.exists() and not path.is_file():
            raise EmbedlabError("it is a pipe or a device")
        self._current_file = path.open("rb")
        return self._current_file

    def _iter_entries(self, name: str, opener: Opener, depth: int) -> Iterator[Entry]:
        name = name.encode(errors="replace").decode()
        try:
            if reason := explain_exclusion(name):
                raise EmbedlabError(reason)
            with ExitStack() as stack:
                stream, (stem, suffix) = stack.enter_context(opener()), split_suffix(name)
                if decompressor := _DECOMPRESSORS.get(_TAR_SUFFIXES.get(suffix, suffix)):
                    compressed = stack.enter_context(open_seekable(stream, self.byte_counter))
                    streams.check_decompressed_size(compressed, decompressor)
                    stream = stack.enter_context(decompressor(compressed))
                    suffix = ".tar" if suffix in _TAR_SUFFIXES else split_suffix(stem)[1]
                if suffix not in (".zip", ".tar"):
                    yield Entry(name, suffix, stream)
                    return
                if depth == MAX_ARCHIVE_DEPTH:
                    raise EmbedlabError(f"it is nested in more than {MAX_ARCHIVE_DEPTH} archives")
                prefix = f"{name}/" if depth or len(self._files) > 1 else ""
                members = (self._iter_zip_members if suffix == ".zip" else self._iter_tar_members)(stream, stack)
                has_members = False
                for member, open_member in members:
                    has_members = True
                    yield from self._iter_entries(prefix + member.removeprefix("./"), open_member, depth + 1)
                if not has_members:
                    raise EmbedlabError("the archive is empty")
        except Exception as error:
            yield Entry(name, skip_reason=explain_read_error(error))

    def _iter_zip_members(self, stream: IO[bytes], stack: ExitStack) -> Iterator[tuple[str, Opener]]:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(open_seekable(stream, self.byte_counter))))
        members = [member for member in archive.infolist() if not member.is_dir()]
        limits.check_file_count(len(members))
        streams.check_zip_size(member for member in members if not explain_exclusion(member.filename))

        def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
            if member.flag_bits & 1:
                raise EmbedlabError("it is password-protected")
            if member.external_attr >> 28 == 0o12:
                raise EmbedlabError("it is a link")
            return archive.open(member)

        named_members = zip(_decode_zip_names(members), members, strict=True)
        for name, member in sorted(named_members, key=lambda pair: get_read_order(pair[0])):
            yield name, partial(open_member, member)

    def _iter_tar_members(self, stream: IO[bytes], stack: ExitStack) -> Iterator[tuple[str, Opener]]:
        archive = stack.enter_context(tarfile.open(fileobj=stream, mode="r|", bufsize=2**16))  # noqa: SIM115

        def open_member(member: tarfile.TarInfo) -> IO[bytes]:
            if not member.isfile() or (content := archive.extractfile(member)) is None:
                raise EmbedlabError("it is a link or a device")
            return content

        tables = stack.enter_context(DeferredStreams())
        for member in archive:
            limits.check_byte_count(member.offset_data + member.size)
            if member.isfile() and is_table(member.name):  # a tar stream cannot be read out of order
                tables.add_stream(member.name, open_member(member))
            elif not member.isdir():
                yield member.name, partial(open_member, member)
        yield from tables


def _decode_zip_names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Return the names of `members`. Windows and macOS use an undeclared encoding, which zipfile decodes as cp437."""
    legacy_names = {
        member.filename: member.orig_filename.encode("cp437")
        for member in members
        if not member.flag_bits & 0x800
        and not member.filename.isascii()
        # The two differ if zipfile found the name in a Unicode extra field.
        and member.filename == member.orig_filename.replace(os.sep, "/")
    }
    try:
        encoding, _ = detect_encoding(b"\n".join(legacy_names.values()))
    except EmbedlabError:
        encoding = "cp437"
    names = {name: data.decode(encoding, "replace") for name, data in legacy_names.items()}
    return [names.get(member.filename, member.filename).replace("\\", "/") for member in members]
