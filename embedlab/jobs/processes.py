"""Start, identify and kill worker processes.

In a Windows virtual environment `sys.executable` is a launcher, and the interpreter is its child. A worker's pid
therefore need not be `Popen.pid`, nor its parent the supervisor.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from embedlab.jobs.hosts import HOST_NAME_VARIABLE, get_host_name

WorkerProcess = subprocess.Popen[bytes]

_SUPERVISOR_POLL_SECONDS = 0.1
# Windows' equivalents of process_group=0 and os.nice.
if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _CREATION_FLAGS = 0


def start_worker(module: str, root: Path, queue: str) -> WorkerProcess:
    """Run `python -m module WORKSPACE QUEUE SUPERVISOR_PID`. multiprocessing would run the Streamlit script again."""
    return subprocess.Popen(
        [sys.executable, "-m", module, str(root), queue, str(os.getpid())],
        cwd=Path(__file__).parents[2],  # -m imports from here, and the user's directory may hold anything
        env=os.environ | {HOST_NAME_VARIABLE: get_host_name()},
        stdin=subprocess.DEVNULL,
        process_group=0,  # Ctrl-C is for the parent. In a session of its own, Linux would ignore its niceness
        creationflags=_CREATION_FLAGS,
    )


def format_worker_name(pid: int) -> str:
    """Return the value of `Job.worker` for the process `pid` on this host."""
    return f"{pid}@{get_host_name()}"


def list_worker_names(worker: WorkerProcess) -> set[str]:
    """Return the names of `worker` and its descendants, one of which runs the jobs."""
    return {format_worker_name(process.pid) for process in (worker, *_list_descendants(worker))}


def kill_worker(worker: WorkerProcess) -> None:
    """Kill `worker` and its descendants, and reap it."""
    for process in _list_descendants(worker):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    worker.kill()
    worker.wait()


def exit_with_supervisor(supervisor_pid: int) -> None:
    """Block until the process `supervisor_pid` has exited, then exit this process."""
    # Polled: on Windows, a thread that blocks on a stdin pipe deadlocks the loading of SciPy's DLLs.
    with suppress(psutil.NoSuchProcess):
        supervisor = psutil.Process(supervisor_pid)
        while supervisor.is_running() and supervisor.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SUPERVISOR_POLL_SECONDS)
    os._exit(0)


def _list_descendants(worker: WorkerProcess) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        if worker.poll() is None:  # once it is reaped, its pid may be reused
            return psutil.Process(worker.pid).children(recursive=True)
    return []
