"""The options and the base class that the attention studies share."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.base.resources import limit_blas_threads
from embedlab.dimension.attention import (
    PATTERNS,
)
from embedlab.jobs.job import JobQueue
from embedlab.studies.contract import Study
from embedlab.studies.result import StudyResult
from embedlab.workspace.workspace import Workspace

HEAD_SIZES = [2, 4, 8, 16, 32, 64, 128, 256]
LENGTHS = [16, 32, 64, 128, 256, 512, 1024]
MODEL_DIMS = [32, 64, 128, 256, 512, 1024]
KEY_COUNTS, PATTERN_COUNTS = [1, 2, 4, 8], [1, 2, 4, 8, 16]
MAX_HEATMAP_SIZE = 64  # cells on each side
MAX_SMALL_LENGTH, MAX_SMALL_MODEL_DIM = 64, 256
JOB_TITLE = "Fitting attention heads"

PATTERN_NAME = Option("pattern_name", f"the target pattern: {', '.join(PATTERNS)}", default="previous")
KEY_COUNT = Option("key_count", "the target keys per query; the previous token is always 1", int, 4)
LENGTH = Option("length", "the sequence length", int, 32)
MAX_LENGTH = Option("max_length", "the longest sequence", int, 512)
SCALED = Option("scaled", "divide the scores by √d", bool, True)
MODEL_DIM = Option("model_dim", "the dimension that is split into heads", int, 256)
PATTERN_COUNT = Option("pattern_count", "the number of patterns to fit at once", int, 4)
HEAD_SIZE = Option("head_size", "the head size to show", int, 8)


@dataclass(frozen=True)
class SingleJobStudy[R: StudyResult](Study[R]):
    """A study whose fits are all computed and cached together."""

    queue = JobQueue.LONG
    length: int
    scaled: bool

    @property
    def is_small(self) -> bool:
        return self.length <= MAX_SMALL_LENGTH

    @abstractmethod
    def compute_values(self, progress: ProgressReporter) -> dict[str, Any]:
        """Return the result's own fields, as JSON data."""

    @abstractmethod
    def create_result(self, workspace: Workspace, values: dict[str, Any]) -> R: ...

    def format_title(self, workspace: Workspace) -> str:
        return JOB_TITLE

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> R:
        if result := self.load_partial_result(workspace):
            return result
        with limit_blas_threads():
            self.get_cache_entry(workspace).write_json(values := self.compute_values(progress))
        return self.create_result(workspace, values)

    def load_partial_result(self, workspace: Workspace) -> R | None:
        if self.is_small:
            values = compute_in_memory(type(self).compute_values, self)
        else:
            values = self.get_cache_entry(workspace).read_json()
        return self.create_result(workspace, values) if values else None


@lru_cache(maxsize=128)
def compute_in_memory(compute: Callable[[Any, ProgressReporter], dict[str, Any]], config: Any) -> dict[str, Any]:
    with limit_blas_threads():
        return compute(config, ignore_progress)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise EmbedlabError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def resolve_key_count(pattern_name: str, key_count: int) -> int:
    check_choice("pattern_name", pattern_name, PATTERNS)
    check_choice("key_count", key_count, KEY_COUNTS)
    return 1 if pattern_name == "previous" else key_count


def get_size_index(head_size: int) -> int:
    check_choice("head_size", head_size, HEAD_SIZES)
    return HEAD_SIZES.index(head_size)


def scale_progress(progress: ProgressReporter, index: int, fit_count: int) -> ProgressReporter:
    """Return a callback that reports the fit at `index` as its fraction of all `fit_count` fits."""
    return lambda update: progress(ProgressUpdate("Fitting", (index + update.fraction) / fit_count))
