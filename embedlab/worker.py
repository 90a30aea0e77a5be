"""The worker process: `python -m embedlab.worker WORKSPACE QUEUE SUPERVISOR_PID`."""

import sys
from functools import partial

import numpy as np

from embedlab.base.arrays import normalise_rows
from embedlab.jobs.job import JobQueue
from embedlab.jobs.scheduler import JobScheduler
from embedlab.jobs.worker import run_worker
from embedlab.maps.projections import project_umap
from embedlab.methods import get_method
from embedlab.studies.job_functions import get_job_function
from embedlab.workspace.workspace import Workspace


def warm_up(queue: str) -> None:
    """Pay for imports and compiling before anyone is waiting."""
    if queue == JobQueue.MAPS:
        project_umap(normalise_rows(np.random.default_rng(0).standard_normal((100, 8), np.float32)))
        return
    get_job_function("sweep")
    if queue == JobQueue.LONG:
        get_method("skipgram").warm_up()


if __name__ == "__main__":
    root, queue, supervisor_pid = sys.argv[1:]
    run_worker(JobScheduler(Workspace(root)), queue, get_job_function, partial(warm_up, queue), int(supervisor_pid))
