"""The contract of a study: a measurement that runs as a job, is cached, and returns a `StudyResult`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import msgspec

from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter
from embedlab.base.settings import Setting
from embedlab.jobs.job import JobQueue, JobRequest, JobResult, PendingDependencies
from embedlab.studies.result import StudyResult
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.workspace import Workspace


@dataclass(frozen=True)
class Study[R: StudyResult](ABC):
    """A planned study. A subclass's fields are its resolved settings and the ids of its inputs, as JSON data.

    The fields are the job's parameters and the cache key, so the result must depend on nothing else.

    Attributes:
        name: The key in the registry, and the job's kind.
        version: Raise it when the result changes, so that cached results are computed again.
        queue: Where `run_study` runs. One that only waits for other jobs belongs in the quick queue.
        priority: Of its job. Higher runs first.
        subtasks: By job kind, the functions `(workspace, progress, **params)` of the jobs that it depends on.
        form_settings: By option name, the numeric settings for which a page draws a field.
        max_threads: How many of those may run at once in the foreground. None means one for each core.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    queue: ClassVar[JobQueue] = JobQueue.QUICK
    priority: ClassVar[int] = 0
    subtasks: ClassVar[Mapping[str, Callable[..., JobResult | PendingDependencies]]] = {}
    form_settings: ClassVar[Mapping[str, Setting]] = {}
    max_threads: ClassVar[int | None] = None

    @classmethod
    @abstractmethod
    def list_options(cls) -> Sequence[Option]:
        """Return the inputs and settings that `plan` takes. They become the command's arguments."""

    @classmethod
    def list_view_options(cls) -> Sequence[Option]:
        """Return the options that choose what the result shows, such as a word. They start no work."""
        return ()

    @classmethod
    @abstractmethod
    def plan(cls, workspace: Workspace, *args: Any, **kwargs: Any) -> Self:
        """Check the options, fill in the defaults, and return the study. This must be quick and store nothing.

        Args:
            workspace: The requester's.
            *args: The options of `list_options`, with a record for each stored item.
            **kwargs: The same, by name.

        Raises:
            EmbedlabError: An option is invalid, or the study does not apply to its input.
        """

    @abstractmethod
    def format_title(self, workspace: Workspace) -> str:
        """Return the title of the job's progress bar."""

    @abstractmethod
    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> R | PendingDependencies:
        """Compute and cache whatever is missing.

        Args:
            workspace: The requester's.
            progress: Call it several times a second. It raises `Cancelled` to stop the study.

        Returns:
            The complete result, or the jobs that must run first. It is then called again as each of them ends.

        Raises:
            EmbedlabError: The study cannot be done. The message names the cause.
        """

    @abstractmethod
    def load_partial_result(self, workspace: Workspace) -> R | None:
        """Return the result so far, or None if there is nothing to show. This writes nothing and starts no job."""

    def load_inputs(self, workspace: Workspace) -> list[CorpusRecord | ModelRecord]:
        """Return the stored items that the study reads: by default, those whose ids are in `corpus` and `model`."""
        stores: dict[str, Any] = {"corpus": workspace.corpora, "model": workspace.models}
        return [store.get(getattr(self, name)) for name, store in stores.items() if hasattr(self, name)]

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        return msgspec.convert(params, cls)

    def to_params(self) -> dict[str, Any]:
        return asdict(self)

    def create_request(self, workspace: Workspace) -> JobRequest:
        return JobRequest(self.name, self.to_params(), self.format_title(workspace), self.queue, self.priority)

    def get_cache_entry(self, workspace: Workspace, inputs: Any = None, **options: Any) -> CacheEntry:
        """Return the study's cache entry, which is kept with its first input.

        Args:
            workspace: The requester's.
            inputs: Anything besides the fields that the result depends on, as JSON data.
            **options: `methods`, `scored` and `private`, as in `workspace.cache.get_cache_entry`.
        """
        item = next(iter(self.load_inputs(workspace)), None)
        return get_cache_entry(workspace, item, self.name, [self.to_params(), inputs], version=self.version, **options)
