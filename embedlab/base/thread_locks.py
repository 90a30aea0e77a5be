"""Keep tqdm and numba from creating multiprocessing locks, which embedlab never needs.

Under the forkserver start method, such a lock starts a resource tracker process. It runs until the interpreter
exits, and prints a warning about leaked semaphores if the interpreter is killed.
"""

import multiprocessing
import threading
from functools import cache


@cache
def set_tqdm_thread_lock() -> None:
    """Give tqdm a thread lock. Call this before a bar is created, even a disabled one."""
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())


@cache
def start_numba_threads() -> None:
    """Start numba's thread pool. Call this before importing a module that has parallel functions."""
    import numba

    # numba omits its multiprocessing lock only under spawn.
    start_method = multiprocessing.get_start_method(allow_none=True)
    multiprocessing.set_start_method("spawn", force=True)
    try:
        numba.get_num_threads()
    finally:
        multiprocessing.set_start_method(start_method, force=True)
