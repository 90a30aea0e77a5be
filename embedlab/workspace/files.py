"""Atomic writes, JSON files and ids. A reader sees a complete file or none, even after a kill or a power loss."""

import hashlib
import json
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import IO, Any

import msgspec

from embedlab.base.errors import detect_corruption, is_cache_path
from embedlab.workspace.syncing import sync_file, sync_name

_MAX_RETRIES, _RETRY_SECONDS = 100, 0.01


def retry_file_operation[T](operation: Callable[[], T]) -> T:
    """Return `operation()`, retrying a PermissionError for about a second before raising it.

    Windows raises it for replacing or deleting a file that is open, and for opening one that is being replaced.
    """
    for _ in range(_MAX_RETRIES):
        try:
            return operation()
        except PermissionError:
            time.sleep(_RETRY_SECONDS)
    return operation()


def remove_file(path: Path) -> None:
    """Delete `path` if it exists."""
    retry_file_operation(lambda: path.unlink(missing_ok=True))


def generate_id() -> str:
    return uuid.uuid4().hex[:16]


def is_id(name: str) -> bool:
    """Return True if `name` has the form of a generated id or a digest. Cleanup deletes no other name."""
    return bool(re.fullmatch(r"[0-9a-f]{16}|[0-9a-f]{20}", name))


def is_temporary_name(name: str) -> bool:
    """Return True if `name` has the form of a temporary file of `write_atomically`."""
    return bool(re.fullmatch(r"\.[0-9a-f]{16}\.draft", name))


def compute_digest(inputs: Any) -> str:
    """Return 20 hexadecimal digits of the SHA-256 of the JSON data `inputs`, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:20]


@contextmanager
def write_atomically(path: Path, *, sync: bool = True) -> Iterator[IO[bytes]]:
    """Yield a temporary file that atomically replaces `path` unless the block raises.

    With `sync`, its content reaches the disk before the rename, and its name before this returns. Cached JSON and .npz
    files are never synced, since their readers detect lost blocks. In an .npy file those would be read as zeros.
    """
    sync = sync and (path.suffix == ".npy" or not is_cache_path(path))
    temporary_path = path.with_name(f".{generate_id()}.draft")
    try:
        with temporary_path.open("wb") as file:
            yield file
            if sync:
                sync_file(file)
        retry_file_operation(lambda: temporary_path.replace(path))
        if sync:
            sync_name(path)
    except OSError as error:
        if error.filename:
            error.filename, error.filename2 = str(path), None  # name the target, not the temporary file
        raise
    finally:
        remove_file(temporary_path)


def write_json(path: Path, value: Any, secret: bool = False, *, sync: bool = True) -> None:
    """Atomically write `value` to `path`. If `secret`, only the file's owner can read it."""
    with write_atomically(path, sync=sync) as file:
        if secret:
            Path(file.name).chmod(0o600)
        file.write(json.dumps(value).encode())


def read_json(path: Path) -> Any:
    """Return the JSON data in `path`. Raise Damaged if it cannot be parsed."""
    with detect_corruption(path):
        return json.loads(retry_file_operation(path.read_bytes))


def read_typed_json[T](path: Path, value_type: type[T]) -> T:
    """Return the JSON in `path` as a `value_type`. Raise Damaged if it has another shape, or an unknown key."""
    value = read_json(path)  # msgspec's own parser rejects NaN and lone surrogates, which stored files may hold
    with detect_corruption(path):
        result = msgspec.convert(value, value_type, strict=False)
        if is_dataclass(result) and value.keys() - {field.name for field in fields(result)}:
            raise ValueError("unknown key")  # msgspec would ignore it, and the next save would drop it
        return result
