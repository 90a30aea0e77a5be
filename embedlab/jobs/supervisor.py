"""Keep worker processes running, kill one that ignores a cancellation, and recover the jobs of dead ones."""

import itertools
import logging
import threading
import time
from contextlib import suppress
from typing import Self

from embedlab.base.errors import explain_error
from embedlab.base.resources import count_cores
from embedlab.jobs.job import Job, JobQueue, JobState
from embedlab.jobs.processes import WorkerProcess, kill_worker, list_worker_names, start_worker
from embedlab.jobs.queues import QueueUnavailable, check_queue
from embedlab.jobs.scheduler import JobScheduler
from embedlab.workspace.cleanup import remove_stale_files

WORKER_MODULE = "embedlab.worker"
TICK_SECONDS, CLEANUP_INTERVAL_TICKS = 0.1, 3000
RECONCILE_SECONDS, ERROR_BACKOFF_SECONDS = 1.0, 2.0
CANCEL_GRACE_SECONDS = 0.5
RESTART_SECONDS = 1.0  # so that a worker that cannot start does not spin
FIRST_SPARE_SECONDS, NEXT_SPARE_SECONDS = 4.0, 2.5  # warm-up is CPU-intensive, and the first page needs the cores

_logger = logging.getLogger(__name__)


class Supervisor:
    """A context whose workers run the jobs of `scheduler`. Entering raises EmbedlabError if the queue is unusable."""

    def __init__(self, scheduler: JobScheduler, long_workers: int | None = None, eager: bool = True) -> None:
        """Unless `eager`, the maps worker, which is slow to warm up, starts only when a map is requested."""
        self._scheduler, self._long_workers, self._eager = scheduler, long_workers, eager
        self._workers: dict[JobQueue, list[WorkerProcess]] = {queue: [] for queue in JobQueue}
        self._last_start_times = dict.fromkeys(JobQueue, 0.0)
        self._next_spare_time = time.time() + FIRST_SPARE_SECONDS
        self._stop = threading.Event()
        # Two threads, so that a Redis timeout does not delay a cancel.
        loops = self._monitor_workers, self._monitor_queue
        self._threads = [threading.Thread(target=loop, daemon=True) for loop in loops]

    def __enter__(self) -> Self:
        check_queue(self._scheduler.workspace.root)
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        stopped_names: set[str] = set()
        for worker in self._list_workers():
            stopped_names |= list_worker_names(worker)
            kill_worker(worker)
        for active_job in self._scheduler.list_visible_jobs():
            with suppress(OSError), self._scheduler.edit_job(active_job.id) as job:
                if job and job.state == JobState.RUNNING and job.worker in stopped_names:
                    job.attempt -= 1  # a shutdown does not count as a failed attempt

    def _list_workers(self) -> list[WorkerProcess]:
        return [worker for workers in self._workers.values() for worker in workers]

    def _monitor_workers(self) -> None:
        for tick in itertools.count():
            if self._stop.is_set():
                return
            try:
                jobs = self._scheduler.list_visible_jobs()
                for queue in JobQueue:
                    self._scale_workers(queue, [job for job in jobs if job.queue == queue])
                self._force_cancel(jobs)
                if self._scheduler.recover_jobs(jobs) or tick % CLEANUP_INTERVAL_TICKS == 0:
                    remove_stale_files(self._scheduler.workspace)
            except Exception as error:
                self._log_and_back_off(error)
            self._stop.wait(TICK_SECONDS)

    def _monitor_queue(self) -> None:
        """Reconcile the queue with the records, and log each Redis outage once for all the workers."""
        is_available = True
        while not self._stop.wait(RECONCILE_SECONDS):
            try:
                check_queue(self._scheduler.workspace.root)
                if not is_available:
                    _logger.warning("Redis is available again, and jobs continue.")
                is_available = True
                self._scheduler.reconcile_jobs()
            except QueueUnavailable as error:
                if is_available:
                    _logger.warning("Jobs wait until Redis is available. %s", error)
                is_available = False
            except Exception as error:
                self._log_and_back_off(error)

    def _log_and_back_off(self, error: Exception) -> None:
        _logger.error("Supervising the workers: %s", explain_error(error), exc_info=explain_error(error) is None)
        self._stop.wait(ERROR_BACKOFF_SECONDS)

    def _force_cancel(self, jobs: list[Job]) -> None:
        cutoff = time.time() - CANCEL_GRACE_SECONDS
        overdue_names = {job.worker for job in jobs if job.state == JobState.CANCELLING and job.cancelled_at < cutoff}
        for worker in self._list_workers():
            if overdue_names and overdue_names & list_worker_names(worker):
                kill_worker(worker)

    def _scale_workers(self, queue: JobQueue, jobs: list[Job]) -> None:
        """Keep one worker per queue, or up to one per core for long jobs. Spare workers start one at a time."""
        workers = self._workers[queue] = [worker for worker in self._workers[queue] if worker.poll() is None]
        target_count = int(self._eager or bool(jobs)) if queue == JobQueue.MAPS else 1
        if queue == JobQueue.LONG:
            target_count = min(self._long_workers or count_cores(), max(2, len(jobs)))
        if len(workers) >= target_count or time.time() < self._last_start_times[queue] + RESTART_SECONDS:
            return
        if len(workers) < len(jobs):
            target_count = min(target_count, len(jobs))
        elif time.time() < self._next_spare_time:
            return
        else:
            self._next_spare_time, target_count = time.time() + NEXT_SPARE_SECONDS, len(workers) + 1
        self._last_start_times[queue] = time.time()
        for _ in range(target_count - len(workers)):
            workers.append(start_worker(WORKER_MODULE, self._scheduler.workspace.root, queue))
