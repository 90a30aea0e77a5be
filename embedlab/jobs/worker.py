"""A worker process: it takes jobs from one queue, and exits with its supervisor."""

import logging
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import Timeout

from embedlab.base.errors import Cancelled, explain_error
from embedlab.base.progress import ProgressUpdate
from embedlab.jobs.job import Job, JobFunctionLookup, JobState
from embedlab.jobs.locks import lock_computation
from embedlab.jobs.processes import exit_with_supervisor, format_worker_name
from embedlab.jobs.queues import QueueUnavailable, receive_message
from embedlab.jobs.scheduler import JobScheduler
from embedlab.workspace.workspace import Workspace

REPORT_SECONDS = 0.09
POLL_SECONDS, RETRY_SECONDS = 0.025, 0.5


def run_worker(
    scheduler: JobScheduler,
    queue: str,
    get_function: JobFunctionLookup,
    warm_up: Callable[[], None],
    supervisor_pid: int,
) -> None:
    """Call `warm_up`, then run the jobs in `queue` one at a time until the process `supervisor_pid` exits."""
    if sys.platform != "win32":
        os.nice(10)  # the dashboard has priority
    threading.Thread(target=exit_with_supervisor, args=(supervisor_pid,), daemon=True).start()
    try:
        warm_up()
    except Exception:  # the job that needs it will fail with the reason
        logging.exception("Warming up failed")
    for job_id in _poll_queue(scheduler.workspace.root, queue):
        try:
            run_job(scheduler, get_function, job_id)
        except Exception as error:  # its lock is free, so the supervisor recovers it
            logging.error("Running the job %s: %s", job_id, explain_error(error), exc_info=explain_error(error) is None)


def _poll_queue(root: Path, queue: str) -> Iterator[str]:
    previous_error = None
    while True:
        try:
            job_id = receive_message(root, queue)
        except Exception as error:
            # The supervisor reports an outage. Any other error is logged once while it lasts.
            if not isinstance(error, QueueUnavailable) and repr(error) != previous_error:
                logging.error("Reading the %s queue: %s", queue, explain_error(error) or repr(error))
            previous_error = repr(error)
            time.sleep(RETRY_SECONDS)
            continue
        previous_error = None
        if job_id:
            yield job_id
        else:
            time.sleep(POLL_SECONDS)


def run_job(scheduler: JobScheduler, get_function: JobFunctionLookup, job_id: str) -> None:
    """Run the job `job_id` if it is still queued, and record its outcome."""
    if scheduler.get(job_id) is None:
        return
    try:
        _claim_and_run_job(scheduler, get_function, job_id)
    except (OSError, sqlite3.Error) as error:  # its record could not be written
        with scheduler.edit_job(job_id) as job:
            if job and job.is_active:
                scheduler.finish_job(job, JobState.FAILED, _format_error(error))


def _claim_and_run_job(scheduler: JobScheduler, get_function: JobFunctionLookup, job_id: str) -> None:
    with suppress(Timeout), scheduler.get_run_lock(job_id).acquire(timeout=1):
        with scheduler.edit_job(job_id) as job:
            if job is None or job.state != JobState.QUEUED:
                return
            has_run_before = bool(job.heartbeat)
            job.state, job.worker, job.woken = JobState.RUNNING, format_worker_name(os.getpid()), False
            job.attempt += 1
            job.heartbeat = time.time()
        record_outcome = _call_job_function(scheduler, get_function, job, has_run_before)
        with scheduler.edit_job(job_id) as job:
            if job and job.is_active:
                record_outcome(job)


def _call_job_function(
    scheduler: JobScheduler, get_function: JobFunctionLookup, job: Job, has_run_before: bool
) -> Callable[[Job], None]:
    """Run `job`, and return a callback that writes the outcome to its record."""
    try:
        workspace = scheduler.workspace.open_owner_workspace(job.owner).bind_job(job.id)
        if has_run_before and (stored := workspace.find_job_output(job.id)):  # it was killed after saving
            return partial(scheduler.record_outcome, outcome=stored)
        progress = _ProgressReporter(scheduler, workspace, job.id)
        with lock_computation(workspace, job.key, progress):
            outcome = get_function(job.kind)(workspace, progress, **job.params)
        return partial(scheduler.record_outcome, outcome=outcome)
    except Cancelled:
        return partial(scheduler.finish_job, state=JobState.CANCELLED)
    except FileNotFoundError:
        message = "The corpus or model that it was using has been removed."
    except Exception as error:
        if explain_error(error) is None:
            logging.exception("The job %r failed", job.title)
        message = _format_error(error)
    return partial(scheduler.finish_job, state=JobState.FAILED, error=message)


def _format_error(error: Exception) -> str:
    return explain_error(error) or f"Something went wrong: {error!r}"


class _ProgressReporter:
    """A progress callback that updates the job's record, and raises Cancelled if the job is no longer RUNNING."""

    def __init__(self, scheduler: JobScheduler, workspace: Workspace, job_id: str) -> None:
        self._scheduler, self._workspace, self._job_id = scheduler, workspace, job_id
        self._stage, self._next_report_time, self._last_quota_check = "", 0.0, time.monotonic()

    def __call__(self, update: ProgressUpdate) -> None:
        if update.stage == self._stage and time.monotonic() < self._next_report_time:
            return
        self._stage, self._next_report_time = update.stage, time.monotonic() + REPORT_SECONDS
        if time.monotonic() > self._last_quota_check + 1:  # a small archive may expand beyond the quota
            self._last_quota_check = time.monotonic()
            self._workspace.check_disk_quota()
        with self._scheduler.edit_job(self._job_id) as job:
            if job is None or job.state != JobState.RUNNING:
                raise Cancelled
            job.update_progress(update.stage, update.fraction)
            job.words, job.loss = int(update.words), update.loss
