"""Store a user's choices for an item, such as a lasso's words or a sweep's settings. They are never evicted."""

from typing import Any

from embedlab.base.arrays import load_memmap
from embedlab.workspace.files import compute_digest, read_json, write_json
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.workspace import Workspace


def save_choice(workspace: Workspace, item: CorpusRecord | ModelRecord, value: Any, key: str | None = None) -> str:
    """Store the JSON data `value` for this user alone. Return `key`, which by default is the value's hash."""
    path = workspace.get_private_directory(item) / "choices" / f"{key or compute_digest(value)}.json"
    if key or not path.exists():
        workspace.check_disk_quota()
        path.parent.mkdir(exist_ok=True)
        write_json(path, value)
    return path.stem


def load_choice(workspace: Workspace, item: CorpusRecord | ModelRecord, key: str) -> Any:
    """Return the value that was saved under `key`, which may come from a URL, or None."""
    if not (key.isascii() and key.isalnum() and len(key) < 50):
        return None
    directory = workspace.get_private_directory(item)
    # Version 0.1.0 stored sweeps' settings and lassos under derived/.
    for path in (directory / f"choices/{key}.json", directory / f"derived/{compute_digest({'sweeps': key})}.json"):
        if path.exists():
            return read_json(path)
    return load_memmap(path).tolist() if (path := directory / f"derived/{key}.npy").exists() else None
