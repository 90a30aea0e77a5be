"""Run a job in this process, with the same functions that the workers call."""

import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from embedlab.base.errors import Cancelled
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.jobs.job import JobFunctionLookup, JobRequest, JobResult, PendingDependencies
from embedlab.workspace.workspace import Workspace


def run_in_foreground(
    workspace: Workspace,
    get_function: JobFunctionLookup,
    request: JobRequest,
    progress: ProgressReporter,
    max_threads: int,
) -> JobResult:
    """Run `request` and return its result. Its dependencies run first, on up to `max_threads` threads."""
    stop, has_single_child = threading.Event(), False

    def forward_progress(update: ProgressUpdate) -> None:
        if stop.is_set():
            raise Cancelled
        if has_single_child:  # its progress is then the parent's
            progress(update)

    running: dict[str, Future[JobResult]] = {}
    pool = ThreadPoolExecutor(max_threads)
    try:
        while isinstance(
            outcome := get_function(request.kind)(workspace, progress, **request.params), PendingDependencies
        ):
            has_single_child = len(outcome.requests) == 1 and not outcome.fraction
            progress(ProgressUpdate(request.title, outcome.fraction))
            for child in outcome.requests:
                if child.key not in running and len(running) < max_threads:
                    running[child.key] = pool.submit(
                        run_in_foreground, workspace, get_function, child, forward_progress, 1
                    )
            finished, _ = wait(running.values(), return_when=FIRST_COMPLETED)
            for future in finished:
                future.result()
            running = {key: future for key, future in running.items() if future not in finished}
        return outcome
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
