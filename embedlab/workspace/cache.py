"""The cache of derived results. Nothing else builds a path under `derived/` or `experiments/`.

An entry's key holds everything that its content depends on, so it may be deleted at any time and computed again.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.evaluation import get_metric_versions
from embedlab.workspace.charges import charge_path
from embedlab.workspace.files import compute_digest, read_json, write_atomically, write_json
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.workspace import Workspace

RESULT_FILE_NAME = "result.json"


@dataclass(frozen=True)
class CacheEntry:
    """A directory of files. Each is written atomically, and counts against the quota of whoever wrote it."""

    directory: Path
    workspace: Workspace = field(compare=False)

    def has_file(self, name: str = RESULT_FILE_NAME) -> bool:
        return (self.directory / name).exists()

    def has_files(self, *names: str) -> bool:
        """Return True if all exist. Any one file may have been evicted, or discarded as damaged."""
        return all(map(self.has_file, names))

    def read_json(self, name: str = RESULT_FILE_NAME) -> Any:
        """Return the stored value, or None if there is none."""
        try:
            return read_json(self.directory / name)
        except FileNotFoundError:
            return None

    def write_json(self, value: Any, name: str = RESULT_FILE_NAME) -> None:
        with self._prepare_write(name) as path:
            write_json(path, value)

    def write_array(self, array: Any, name: str) -> None:
        with self._open_file(name) as file:
            np.save(file, array, allow_pickle=False)

    def write_arrays(self, arrays: Mapping[str, Array], name: str) -> None:
        with self._open_file(name) as file:
            np.savez(file, allow_pickle=False, **arrays)

    def claim_directory(self) -> Path:
        """Return the directory, for code that writes there itself. Whoever creates it is charged for all of it."""
        if not self.directory.exists():
            charge_path(self.workspace.root, self.workspace.host.root, self.directory)
            self._create_directory()
        return self.directory

    @contextmanager
    def _open_file(self, name: str) -> Iterator[IO[bytes]]:
        with self._prepare_write(name) as path, write_atomically(path) as file:
            yield file

    @contextmanager
    def _prepare_write(self, name: str) -> Iterator[Path]:
        charge_path(self.workspace.root, self.workspace.host.root, self.directory / name)
        self._create_directory()
        yield self.directory / name
        self.workspace.check_disk_quota()

    def _create_directory(self) -> None:
        for directory in (self.directory.parent, self.directory):  # but never the directory of a removed item
            directory.mkdir(exist_ok=True)


def get_cache_entry(
    workspace: Workspace,
    item: CorpusRecord | ModelRecord | None,
    function: str,
    inputs: Any = None,
    *,
    version: int = 1,
    methods: Sequence[str] = (),
    scored: bool = False,
    private: bool = False,
) -> CacheEntry:
    """Return the entry for one result, which may not exist yet.

    Args:
        workspace: The requester's workspace.
        item: The stored item that the result is derived from and removed with, or None if there is none.
        function: The name of the computation.
        inputs: Every other input, as JSON data.
        version: Raise it when the computation's result changes.
        methods: The methods that the computation trains, whose versions join the key.
        scored: Whether the result holds scores, so that the metrics' versions join the key.
        private: Keep it in the requester's workspace even if others see `item`.
    """
    key = [version, inputs, _get_method_versions(methods), get_metric_versions() if scored else None]
    if item is None:
        parent = workspace.host.root / "experiments"
    elif private:
        parent = workspace.get_private_directory(item) / "derived"
    else:
        parent = workspace.get_store(item).get_directory(item) / "derived"
    return CacheEntry(parent / f"{function}-{compute_digest(key)}", workspace)


def _get_method_versions(names: Sequence[str]) -> dict[str, int]:
    from embedlab.methods import get_method  # importing a method loads numba

    return {name: get_method(name).version for name in names}
