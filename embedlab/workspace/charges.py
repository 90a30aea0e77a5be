"""Track the cached files outside a visitor's workspace that count against that visitor's quota."""

import shutil
from contextlib import suppress
from pathlib import Path

from embedlab.base.errors import CorruptFileError, is_cache_path
from embedlab.workspace.files import compute_digest, is_id, read_typed_json, remove_file, write_json
from embedlab.workspace.marker import require_writable
from embedlab.workspace.quota import count_directory_bytes

CHARGES = "charges"


def charge_path(root: Path, host_root: Path, path: Path) -> None:
    """Record that the workspace at `root` caused `path`, unless `path` is inside it and so is counted anyway.

    Raises:
        EmbedlabError: The workspace is read-only.
    """
    require_writable(root)
    if not path.is_relative_to(root):
        relative = path.relative_to(host_root).as_posix()
        (root / CHARGES).mkdir(exist_ok=True)
        write_json(root / CHARGES / f"{compute_digest(relative)}.json", relative, sync=False)


def count_charged_bytes(root: Path, host_root: Path) -> int:
    """Return the total size of the files under `host_root` that are charged to the workspace at `root`."""
    total = 0
    for path in _list_charges(root, host_root).values():
        with suppress(FileNotFoundError):
            total += count_directory_bytes(path) if path.is_dir() else path.stat().st_size
    return total


def evict_cache(root: Path, host_root: Path) -> None:
    """Delete the cached results that count against the workspace at `root`."""
    charges = _list_charges(root, host_root)
    entries = [path for path in root.glob("*/*/derived/*-*") if is_id(path.name.rpartition("-")[2])]
    for path in (*filter(is_cache_path, (*charges.values(), *entries)), *charges):
        if path.is_symlink() or path.parent.is_symlink():
            continue
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            remove_file(path)


def _list_charges(root: Path, host_root: Path) -> dict[Path, Path]:
    charges = {}
    for charge in root.glob(f"{CHARGES}/*.json"):
        with suppress(FileNotFoundError, CorruptFileError):
            if is_id(charge.stem):
                charges[charge] = host_root / read_typed_json(charge, str)
    return charges
