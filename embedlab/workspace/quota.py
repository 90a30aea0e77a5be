"""The resource limits of each visitor to a classroom."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from embedlab.workspace.files import read_typed_json, write_json

_QUOTA_FILE = "allowance.json"


@dataclass(frozen=True)
class Quota:
    upload_mb: int = 50
    disk_mb: int = 500
    jobs: int = 3  # the maximum number of active jobs


def load_quota(host_root: Path) -> Quota:
    """Return the quota that is stored in the workspace at `host_root`, or the default."""
    return read_typed_json(path, Quota) if (path := host_root / _QUOTA_FILE).exists() else Quota()


def save_quota(host_root: Path, quota: Quota) -> None:
    write_json(host_root / _QUOTA_FILE, asdict(quota))


def count_directory_bytes(directory: Path) -> int:
    """Return the total size of the files under `directory`, which other processes may be modifying."""
    total = 0
    for parent, _, names in os.walk(directory):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total
