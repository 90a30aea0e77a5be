"""Submit, cancel and recover the jobs of a workspace. Every change of a job's state is made through this module."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from filelock import FileLock, Timeout

from embedlab.base.errors import EmbedlabError
from embedlab.jobs.job import Job, JobRequest, JobResult, JobState, PendingDependencies
from embedlab.jobs.queues import QueueUnavailable, is_queue_empty, send_message
from embedlab.jobs.store import JobStore
from embedlab.workspace.files import generate_id
from embedlab.workspace.workspace import Workspace

MAX_ATTEMPTS = 2
MAX_FINISHED_JOBS = 12
MAX_AUTOMATIC_JOBS = 6  # in addition to a visitor's quota, for the maps and scores that pages request


class JobScheduler:
    """The jobs of `workspace`'s owner. The host's scheduler can also get, edit and cancel any visitor's job."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._directory = workspace.host.root / "jobs"
        self._store = JobStore(self._directory)
        self._lock = FileLock(self._directory / "board.lock")

    def list_jobs(self) -> list[Job]:
        """Return the owner's active and finished jobs, oldest first."""
        return self._store.list_jobs(f"{self.workspace.owner}-", include_finished=True)

    def list_active_jobs(self) -> list[Job]:
        """Return the owner's active jobs, oldest first."""
        return self._store.list_jobs(f"{self.workspace.owner}-")

    def list_visible_jobs(self) -> list[Job]:
        """Return the active jobs that the owner may see and cancel, which for the host are those of all owners."""
        return self.list_active_jobs() if self.workspace.is_visitor else self._store.list_jobs()

    def get(self, job_id: str) -> Job | None:
        """Return the job `job_id`, or None if it does not exist or is hidden from the owner."""
        is_hidden = self.workspace.is_visitor and not job_id.startswith(f"{self.workspace.owner}-")
        return None if is_hidden else self._store.load_job(job_id)

    def find_latest_job(self, request: JobRequest) -> Job | None:
        """Return the owner's most recent job for `request`, or None."""
        return next((job for job in reversed(self.list_jobs()) if job.key == request.key), None)

    def submit(self, request: JobRequest, automatic: bool = False) -> Job:
        """Queue a job for `request`, or return the active job that has its key, as after a double click.

        Raises:
            EmbedlabError: A visitor has too many active jobs (`automatic` allows more), or the queue is unusable.
        """
        with self._lock:
            top_level_jobs = [job for job in self.list_jobs() if job.parent is None]
            for expired_job in [job for job in top_level_jobs if not job.is_active][:-MAX_FINISHED_JOBS]:
                self.delete_job(expired_job.id)
            if self.workspace.is_visitor:
                other_jobs = [job for job in top_level_jobs if job.is_active and job.key != request.key]
                max_jobs = self.workspace.quota.jobs + MAX_AUTOMATIC_JOBS * automatic
                if sum(automatic or not job.automatic for job in other_jobs) >= max_jobs:
                    raise EmbedlabError(f"You may have {max_jobs} active jobs. Wait for one to finish, or cancel one.")
            self._store.reserve_disk_space()
            return self._create_job(request, self._store.list_jobs(), self.workspace.owner, automatic=automatic)

    def ensure_job(self, request: JobRequest) -> Job:
        """Submit `request` as an automatic job, or return its latest job if that is active, failed or cancelled."""
        job = self.find_latest_job(request)
        return job if job and job.state != JobState.DONE else self.submit(request, automatic=True)

    def cancel(self, job_id: str) -> None:
        """Cancel the job `job_id` if it is active. A running job is CANCELLING until its worker stops it."""
        with self.edit_job(job_id) as job:
            if job is None or not job.is_active or job.state == JobState.CANCELLING:
                return
            job.cancelled_at, job.cancelled_by = time.time(), self.workspace.owner
            if job.state == JobState.RUNNING:
                job.state = JobState.CANCELLING
            else:
                self.finish_job(job, JobState.CANCELLED)

    def delete_job(self, job_id: str) -> None:
        """Delete the record of the job `job_id`."""
        if self.get(job_id):
            self._store.delete_job(job_id)

    @contextmanager
    def edit_job(self, job_id: str) -> Iterator[Job | None]:
        """Hold the scheduler's lock, yield the job `job_id` or None, and save the block's changes to it."""
        with self._lock:
            job = self.get(job_id)
            yield job
            if job and (job.is_active or job.parent is None):
                self._store.save_job(job)
            elif job:
                self.delete_job(job.id)  # a finished child's outcome has been passed to its parent

    def get_run_lock(self, job_id: str) -> FileLock:
        """Return the lock that a worker holds while it runs `job_id`. If it is free, that worker has died."""
        return FileLock(self._directory / f"{job_id}.lock")

    def record_outcome(self, job: Job, outcome: JobResult | PendingDependencies) -> None:
        """Finish `job`, which is being edited, with the result `outcome`, or submit the dependencies that it lists."""
        if not isinstance(outcome, PendingDependencies):
            job.result = outcome
            self.finish_job(job, JobState.DONE)
        elif job.state == JobState.CANCELLING:
            self.finish_job(job, JobState.CANCELLED)
        else:
            job.state, job.attempt = JobState.WAITING, 0
            job.update_progress("Working", outcome.fraction)
            if job.woken:  # `outcome` is already stale
                self._requeue_job(job)
            active_jobs = self._store.list_jobs()
            with suppress(QueueUnavailable):  # the job requests the rest when it is next requeued
                for request in outcome.requests:
                    self._create_job(request, active_jobs, job.owner, job.id)

    def finish_job(self, job: Job, state: JobState, error: str = "") -> None:
        """End `job`, which is being edited, with `state` and `error`. Cancel its children and notify its parent."""
        job.state, job.error = state, error
        self._store.save_job(job)
        for child in self._store.list_jobs(job.owner):
            if child.parent == job.id:
                self.cancel(child.id)
        if job.parent and (parent := self.get(job.parent)) and parent.is_active:
            if state != JobState.DONE:
                self.finish_job(parent, state, error)
            elif parent.state == JobState.WAITING:
                self._requeue_job(parent)
            else:
                parent.woken = True
            self._store.save_job(parent)

    def recover_jobs(self, jobs: list[Job]) -> bool:
        """Requeue, fail or finish cancelling each of `jobs` whose worker has died. Return True if there was one."""
        has_recovered, started_states = False, (JobState.RUNNING, JobState.CANCELLING)
        for job_id in [job.id for job in jobs if job.state in started_states]:
            with suppress(Timeout), self.get_run_lock(job_id).acquire(blocking=False), self.edit_job(job_id) as job:
                if job is None or job.state not in started_states:
                    continue
                has_recovered = True
                if job.state == JobState.CANCELLING:
                    self.finish_job(job, JobState.CANCELLED)
                elif job.attempt < MAX_ATTEMPTS:
                    job.update_progress("", 0)
                    self._requeue_job(job)
                else:
                    self.finish_job(job, JobState.FAILED, "Its worker stopped twice, perhaps for lack of memory.")
        return has_recovered

    def reconcile_jobs(self) -> None:
        """Repair what a kill between two steps leaves: an orphaned child, an unnotified parent or a lost message."""
        with self._lock:
            jobs, root = self._store.list_jobs(), self.workspace.host.root
            job_ids, parent_ids = {job.id for job in jobs}, {job.parent for job in jobs}
            empty_queues = {queue for queue in {job.queue for job in jobs} if is_queue_empty(root, queue)}
            for job in jobs:
                if job.parent and job.parent not in job_ids:
                    self.cancel(job.id)
                elif job.state == JobState.WAITING and job.id not in parent_ids:
                    self._requeue_job(job)
                    self._store.save_job(job)
                elif job.state == JobState.QUEUED and job.queue in empty_queues:
                    self._enqueue_job(job)

    def _create_job(
        self,
        request: JobRequest,
        active_jobs: list[Job],
        owner: str,
        parent: str | None = None,
        automatic: bool = False,
    ) -> Job:
        key = request.key
        for job in active_jobs:
            if (job.key, job.parent, job.owner) == (key, parent, owner) and job.state != JobState.CANCELLING:
                return job
        # Round robin: after the owner's own queued jobs, but no earlier than the head of the queue.
        queued_jobs = [job for job in active_jobs if job.state == JobState.QUEUED and job.queue == request.queue]
        next_turns = [job.turn + 1 for job in queued_jobs if job.owner == owner and job.priority >= request.priority]
        turn = max([min((job.turn for job in queued_jobs), default=0), *next_turns])
        ids: dict[str, Any] = {"id": f"{owner}-{generate_id()}", "owner": owner, "parent": parent, "key": key}
        job = Job(**asdict(request), **ids, turn=turn, automatic=automatic)
        self._store.save_job(job)
        try:
            self._enqueue_job(job)
        except Exception:
            self._store.delete_job(job.id)
            raise
        active_jobs.append(job)
        return job

    def _enqueue_job(self, job: Job) -> None:
        """Send the workers a message. A duplicate is harmless, since only one worker can claim the job."""
        send_message(self.workspace.host.root, job.queue, job.id, job.priority / 100 - job.turn)

    def _requeue_job(self, job: Job) -> None:
        job.state = JobState.QUEUED
        with suppress(QueueUnavailable):  # reconcile_jobs sends the message after the outage
            self._enqueue_job(job)
