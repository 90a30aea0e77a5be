"""The available CPU cores and memory, and limits on the number of threads."""

import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

_blas_lock, _blas_limit = threading.Lock(), ExitStack()
_blas_holder_count = 0
_is_single_core = ContextVar("is_single_core", default=False)


def count_cores() -> int:
    """Return the number of cores that the current context may use, within any container's CPU quota."""
    return 1 if _is_single_core.get() else _count_available_cores()


@contextmanager
def limit_to_one_core() -> Iterator[None]:
    """Restrict the current context to one core and one BLAS thread, so that timings are comparable."""
    token = _is_single_core.set(True)
    try:
        with limit_blas_threads():
            yield
    finally:
        _is_single_core.reset(token)


@cache
def get_memory_limit() -> int:
    """Return the machine's memory in bytes, or the container's limit if that is lower."""
    import psutil

    cgroup_path = Path("/sys/fs/cgroup/memory.max")
    cgroup_limit = cgroup_path.read_text().strip() if cgroup_path.exists() else ""
    return min(psutil.virtual_memory().total, int(cgroup_limit) if cgroup_limit.isdigit() else sys.maxsize)


@cache
def _count_available_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def open_thread_pool(thread_count: int) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool of `thread_count` threads. Pending tasks are cancelled on exit, so that cancellation is fast."""
    pool = ThreadPoolExecutor(thread_count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread, for code that already runs one task on each core.

    The limit is process-wide, so it is reference-counted: the last thread to exit removes it.
    """
    from threadpoolctl import threadpool_limits

    global _blas_holder_count
    with _blas_lock:
        if not _blas_holder_count:
            _blas_limit.enter_context(threadpool_limits(1))
        _blas_holder_count += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_holder_count -= 1
            if not _blas_holder_count:
                _blas_limit.close()
