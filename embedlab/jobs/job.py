"""Job requests, outcomes and records."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from embedlab.workspace.files import compute_digest


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"  # for its dependencies; it occupies no worker meanwhile
    CANCELLING = "cancelling"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class JobQueue(StrEnum):
    """Each queue has its own workers, because a running job is never preempted."""

    QUICK = "quick"
    MAPS = "maps"  # separate from QUICK, because UMAP compiles for a minute on a new install
    LONG = "long"


@dataclass(frozen=True)
class JobRequest:
    """A request to call the function of the job kind `kind` with the JSON data `params`."""

    kind: str
    params: dict[str, Any]
    title: str
    queue: JobQueue = JobQueue.LONG
    priority: int = 0  # a higher priority runs first

    @property
    def key(self) -> str:
        return compute_digest([self.kind, self.params])


@dataclass(frozen=True)
class PendingDependencies:
    """A job function's outcome that asks for `requests` to be run in order, and to be called again after each."""

    requests: Sequence[JobRequest]
    fraction: float  # the completed fraction of the requesting job


JobResult = dict[str, Any]
# Maps a job kind to its function, which takes (workspace, progress, **params).
JobFunctionLookup = Callable[[str], Callable[..., JobResult | PendingDependencies]]


@dataclass(kw_only=True)
class Job:
    """A job's stored record, which is authoritative: a queue message holds only its id. Field names are JSON keys."""

    kind: str
    params: dict[str, Any]
    title: str
    queue: str
    priority: int
    key: str
    id: str  # OWNER-ID
    owner: str
    turn: int = 0  # the round in which it runs; owners alternate within the queue
    automatic: bool = False  # submitted by a page, not by the user's action
    parent: str | None = None
    state: JobState = JobState.QUEUED
    attempt: int = 0
    worker: str | None = None
    woken: bool = False  # a child finished while this job was running
    created: float = field(default_factory=time.time)
    heartbeat: float = 0
    cancelled_at: float = 0
    cancelled_by: str | None = None  # the owner of the workspace that cancelled it
    stage: str = ""
    stage_began: float = 0
    fraction: float = 0
    words: int = 0  # tokens processed in this stage
    loss: Sequence[tuple[float, float]] = ()
    result: JobResult = field(default_factory=dict)
    error: str = ""

    @property
    def is_active(self) -> bool:
        return self.state not in (JobState.DONE, JobState.FAILED, JobState.CANCELLED)

    @property
    def is_cancelled_by_host(self) -> bool:
        """True for a visitor's job that the host has cancelled."""
        return self.state == JobState.CANCELLED and self.cancelled_by not in (None, self.owner)

    @property
    def needs_notice(self) -> bool:
        """True if the job ended without a result, and its owner did not cancel it."""
        return self.state == JobState.FAILED or self.is_cancelled_by_host

    @property
    def words_per_second(self) -> float | None:
        return self.words / self._stage_seconds if self.words and self._stage_seconds > 0.2 else None

    @property
    def remaining_seconds(self) -> float | None:
        """The estimated remaining time of the current stage, or None if it is too early to estimate."""
        if self.fraction <= 0 or self._stage_seconds < 0.2:
            return None
        return self._stage_seconds * (1 - self.fraction) / self.fraction

    @property
    def _stage_seconds(self) -> float:
        return self.heartbeat - self.stage_began

    def update_progress(self, stage: str, fraction: float) -> None:
        """Record that `fraction` of `stage` is complete, and refresh the heartbeat."""
        self.heartbeat, self.fraction = time.time(), float(fraction)
        if stage != self.stage:
            self.stage, self.stage_began = stage, self.heartbeat
