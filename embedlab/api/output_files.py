"""Write the files that a user names: exports, reports and tables.

A regular file is replaced atomically. An open descriptor, a pipe or a device is appended to.
"""

import os
import re
import signal
import stat
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from embedlab.api.paths import AnyPath, expand_path
from embedlab.base.errors import EmbedlabError, explain_error
from embedlab.base.paths import get_default_home
from embedlab.base.suffixes import COMPRESSORS, split_compression
from embedlab.workspace.files import generate_id
from embedlab.workspace.syncing import sync_directory, sync_file
from embedlab.workspace.workspace import Workspace

_DESCRIPTOR_PATH = re.compile(r"(?:/dev|/proc/(?P<pid>\d+)(?:/task/\d+)?)/fd/(?P<descriptor>\d{1,9})")
_MAX_SYMLINK_DEPTH = 40


@dataclass(frozen=True)
class OutputFile:
    path: Path  # as the user named it
    target: Path | int  # with symlinks resolved, or a descriptor of this process
    is_stream: bool


def check_output_file(path: AnyPath, workspace: Workspace | None) -> OutputFile:
    """Resolve `path`, where "-" is stdout. Raise EmbedlabError if it cannot or must not be written."""
    with _explain_errors(path):
        output = _resolve_output(path)
        if isinstance(target := output.target, int):
            os.write(target, b"")  # fails unless the descriptor is open for writing
            return output
        if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise EmbedlabError(f"Cannot write {path}: it is a directory. Give a file name.")
        for root in (get_default_home().expanduser().resolve(), *([workspace.host.root] if workspace else [])):
            if root.exists() and any(parent.exists() and parent.samefile(root) for parent in target.parents):
                raise EmbedlabError(f"Cannot write {path}: it is inside the workspace {root}. Give a path outside it.")
        with suppress(FileNotFoundError):
            if not target.stat().st_mode & 0o222 or not os.access(target, os.W_OK):  # access() is always true for root
                raise EmbedlabError(f"Cannot write {path}: it is read-only.")
        if not output.is_stream:
            with _defer_signals(), _StagedFile(target):  # only an attempt proves that the directory is writable
                pass
        return output


def is_standard_output(path: AnyPath) -> bool:
    """Return True if `path` is a stream that shares its destination with stdout."""
    with suppress(OSError):
        output = _resolve_output(path)
        return output.is_stream and os.path.samestat(os.stat(output.target), os.fstat(1))  # noqa: PTH116
    return False


def write_output_files(contents: Mapping[OutputFile, Iterable[bytes]]) -> None:
    """Write each file's chunks, compressed as its suffix says. Either all regular files are replaced, or none."""
    for output, chunks in contents.items():
        if output.is_stream:
            with _explain_errors(output.path), _open_stream(output.target) as stream:
                _write_chunks(stream, output, chunks, ())
    with _defer_signals() as pending_signals, ExitStack() as stack:
        staged_files = {}
        for output, chunks in contents.items():
            if not output.is_stream and isinstance(output.target, Path):
                with _explain_errors(output.path):
                    staged = staged_files[output] = stack.enter_context(_StagedFile(output.target))
                    _write_chunks(staged.file, output, chunks, pending_signals)
                    sync_file(staged.file)
        if not pending_signals:
            with _explain_errors(" and ".join(str(output.path) for output in staged_files)):
                _publish_files(list(staged_files.values()))


def _resolve_output(path: AnyPath) -> OutputFile:
    if path == "-":
        return OutputFile(Path(path), 1, is_stream=True)
    target = named_path = expand_path(path)
    for _ in range(_MAX_SYMLINK_DEPTH):  # resolve() would follow /dev/stdout on to the file that it is redirected to
        target = target.parent.resolve() / target.name
        if match := _DESCRIPTOR_PATH.fullmatch(str(target)):
            is_own = match["pid"] in (None, str(os.getpid()))
            return OutputFile(named_path, int(match["descriptor"]) if is_own else target, is_stream=True)
        if not target.is_symlink():
            break
        target = target.parent / target.readlink()
    return OutputFile(named_path, target, is_stream=target.exists() and not target.is_file())


def _open_stream(target: Path | int) -> IO[bytes]:
    if isinstance(target, Path):
        return target.open("ab")
    if sys.stdout and target == 1:
        sys.stdout.flush()  # earlier prints come first
    return os.fdopen(os.dup(target), "wb")


def _write_chunks(file: IO[bytes], output: OutputFile, chunks: Iterable[bytes], pending_signals: Sequence[int]) -> None:
    with COMPRESSORS.get(split_compression(output.path.name)[1], nullcontext)(file) as writer:
        for chunk in chunks:
            if pending_signals:
                return
            writer.write(chunk)


class _StagedFile:
    """The next content of `target`. With O_TMPFILE it has no name until it is published, so SIGKILL leaves nothing."""

    def __init__(self, target: Path) -> None:
        self.target, self._temporary_path = target, _make_temporary_path(target)
        self._is_unnamed = False

    def __enter__(self) -> _StagedFile:
        if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
            with suppress(OSError):  # not every file system supports it
                self.file = os.fdopen(os.open(self.target.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
                self._is_unnamed = True
        if not self._is_unnamed:
            self.file = self._temporary_path.open("xb")
        with suppress(OSError):  # a new target, or a file system without permissions
            status = self.target.stat()
            if sys.platform != "win32":
                for owner in ((-1, status.st_gid), (status.st_uid, -1)):
                    with suppress(OSError):
                        os.fchown(self.file.fileno(), *owner)
            os.fchmod(self.file.fileno(), stat.S_IMODE(status.st_mode))
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # it retries a flush whose failure is already being raised
            self.file.close()
        with suppress(FileNotFoundError):
            self._temporary_path.unlink()

    def publish(self) -> None:
        if self._is_unnamed:
            source = f"/proc/self/fd/{self.file.fileno()}"
            with suppress(FileExistsError):
                return os.link(source, self.target, follow_symlinks=True)
            os.link(source, self._temporary_path, follow_symlinks=True)  # link() cannot replace a file
        self.file.close()  # Windows cannot rename an open file
        self._temporary_path.replace(self.target)
        return None


def _publish_files(staged_files: Sequence[_StagedFile]) -> None:
    """Several targets are first renamed to backups, so that an old file never appears beside a new one."""
    backups = []
    with ExitStack() as rollback:
        for target in (staged.target for staged in staged_files if len(staged_files) > 1):
            if target.exists():
                backups.append(target.rename(_make_temporary_path(target)))
                rollback.callback(backups[-1].replace, target)
            else:
                rollback.callback(target.unlink, missing_ok=True)
        for staged in staged_files:
            staged.publish()
        rollback.pop_all()
    for backup in reversed(backups):
        backup.unlink()
    for directory in {staged.target.parent for staged in staged_files}:
        sync_directory(directory)


def _make_temporary_path(target: Path) -> Path:
    return target.with_name(f".embedlab-{generate_id()}.tmp")


@contextmanager
def _defer_signals() -> Iterator[Sequence[int]]:
    """Collect the terminating signals that have their default handlers, and deliver them after the block."""
    pending_signals: list[int] = []
    try:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():  # no other thread may set a handler
                for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                    number = getattr(signal, name, None)
                    if number and signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                        handler = signal.signal(number, lambda received, _: pending_signals.append(received))
                        stack.callback(signal.signal, number, handler)
            yield pending_signals
    finally:
        for number in pending_signals:
            signal.raise_signal(number)
            raise SystemExit(128 + number)  # the kernel ignores a default action for PID 1, as in a container


@contextmanager
def _explain_errors(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader closed the pipe, which is not a failure
    except OSError as error:
        error.filename = None  # it may be the temporary file
        raise EmbedlabError(f"Cannot write {path}: {explain_error(error) or error}") from error
