"""Detect damaged items. An item's files are immutable, so a manifest records their sizes and checksums."""

import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path

from embedlab.base.errors import CorruptFileError
from embedlab.workspace.files import read_typed_json, write_json
from embedlab.workspace.marker import is_read_only
from embedlab.workspace.syncing import sync_directory, sync_file

MANIFEST, DAMAGE_MARK = "manifest.json", "damaged.json"
MAX_CHECKSUM_BYTES = 2**26  # reading a larger file at every load would be a noticeable delay
_UNSAVED_MARKS: dict[Path, tuple[str, int]] = {}  # for item directories that are read-only


@dataclass(frozen=True)
class Manifest:
    job: str | None = None  # the id of the job that stored the item
    files: dict[str, tuple[int, int]] = field(default_factory=dict)  # each file's size and CRC-32


def seal_item(directory: Path, job_id: str | None) -> None:
    """Write the manifest of the new item in `directory`, and sync its files and its name to the disk."""
    paths = [path for path in directory.iterdir() if _is_content_file(path)]
    for path in paths:
        with path.open("r+b") as file:
            sync_file(file)
    manifest = Manifest(job_id, {path.name: _compute_fingerprint(path) for path in paths})
    write_json(directory / MANIFEST, asdict(manifest))
    for parent in directory.parents[:2]:
        sync_directory(parent)


def load_manifest(directory: Path) -> Manifest:
    """Return the manifest of the item in `directory`, or an empty one if it is missing or damaged."""
    try:
        return read_typed_json(directory / MANIFEST, Manifest)
    except FileNotFoundError, CorruptFileError:  # the item itself may be intact
        return Manifest()


def verify_item(directory: Path, checksums: bool = True) -> str | None:
    """Return the name of a file in `directory` that is missing or has the wrong size or checksum, or None.

    The item is then marked as damaged until that file changes.
    """
    for name, (size, checksum) in load_manifest(directory).files.items():
        path = directory / name
        has_size = path.exists() and path.stat().st_size == size
        if not has_size or (checksums and _compute_fingerprint(path) != (size, checksum)):
            _mark_damaged(directory, name)
            return name
    return None


def read_damage_mark(directory: Path) -> str | None:
    """Return the name of the file that `verify_item` found damaged in `directory`, unless it has changed since."""
    try:
        name, change_time = read_typed_json(directory / DAMAGE_MARK, tuple[str, int])
    except FileNotFoundError, CorruptFileError:
        name, change_time = _UNSAVED_MARKS.get(directory, ("", 0))
    return name if name and _get_change_time(directory / name) == change_time else None


def _mark_damaged(directory: Path, name: str) -> None:
    mark = name, _get_change_time(directory / name)
    if is_read_only(directory):
        _UNSAVED_MARKS[directory] = mark
    else:
        write_json(directory / DAMAGE_MARK, mark, sync=False)


def _is_content_file(path: Path) -> bool:
    return path.suffix in (".npy", ".json") and path.name not in ("record.json", MANIFEST, DAMAGE_MARK)


def _compute_fingerprint(path: Path) -> tuple[int, int]:
    size, checksum = path.stat().st_size, 0
    with path.open("rb") as file:
        while size <= MAX_CHECKSUM_BYTES and (block := file.read(2**20)):
            checksum = zlib.crc32(block, checksum)
    return size, checksum


def _get_change_time(path: Path) -> int:
    return path.stat().st_ctime_ns if path.exists() else 0
