"""Prevent two jobs from computing the same result concurrently."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.workspace.files import compute_digest
from embedlab.workspace.marker import require_writable
from embedlab.workspace.workspace import Workspace


@contextmanager
def lock_computation(workspace: Workspace, key: object, progress: ProgressReporter) -> Iterator[None]:
    """Hold the cross-process lock for the JSON data `key`. Waiting calls `progress`, so it can be cancelled."""
    require_writable(workspace.host.root)
    lock = FileLock(workspace.host.root / "locks" / compute_digest(key))
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
        if not lock.is_locked:
            progress(ProgressUpdate("Waiting for an identical job that is running", 0))
    try:
        yield
    finally:
        lock.release()
