"""How the needed head size grows with the sequence length."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import product
from types import MappingProxyType
from typing import Any, Self

from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter
from embedlab.base.resources import limit_blas_threads
from embedlab.dimension.attention import (
    compute_overlap,
    create_pattern,
    find_min_head_size,
    fit_head,
)
from embedlab.dimension.fit import fit_line
from embedlab.jobs.job import JobRequest, JobResult, PendingDependencies
from embedlab.reports.figures.attention import (
    GrowthSeries,
    create_growth_figure,
)
from embedlab.reports.figures.style import Figure
from embedlab.reports.tables import Rows
from embedlab.studies.attention.common import (
    JOB_TITLE,
    KEY_COUNT,
    LENGTHS,
    MAX_LENGTH,
    MAX_SMALL_LENGTH,
    PATTERN_NAME,
    check_choice,
    compute_in_memory,
    resolve_key_count,
    scale_progress,
)
from embedlab.studies.contract import Study
from embedlab.studies.result import StudyResult
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.workspace import Workspace


@dataclass(frozen=True)
class GrowthPoint:
    """One search for the needed head size. It is cached on its own, so that studies share their common lengths."""

    length: int
    scaled: bool
    pattern_name: str
    key_count: int

    def get_entry(self, workspace: Workspace) -> CacheEntry:
        return get_cache_entry(workspace, None, HeadGrowthStudy.name, asdict(self), version=HeadGrowthStudy.version)

    def load_values(self, workspace: Workspace) -> dict[str, Any] | None:
        """Return the result of `compute_values`, or None if a job has yet to compute it."""
        if self.length <= MAX_SMALL_LENGTH:
            return compute_in_memory(GrowthPoint.compute_values, self)
        return self.get_entry(workspace).read_json()

    def compute_values(self, progress: ProgressReporter) -> dict[str, Any]:
        target, expected_fits = create_pattern(self.pattern_name, self.length, self.key_count), 12

        @cache
        def measure_overlap(head_size: int) -> float:
            index = min(expected_fits - 1, measure_overlap.cache_info().currsize)
            head = fit_head(target, head_size, self.scaled, progress=scale_progress(progress, index, expected_fits))
            return compute_overlap(head.attention, target)

        return {"head_size": find_min_head_size(measure_overlap)}


def run_growth_point(workspace: Workspace, progress: ProgressReporter, **params: Any) -> JobResult:
    """Compute and cache the GrowthPoint with `params`."""
    point = GrowthPoint(**params)
    if not point.load_values(workspace):
        with limit_blas_threads():
            point.get_entry(workspace).write_json(point.compute_values(progress))
    return {}


@dataclass(frozen=True, eq=False, repr=False)
class HeadGrowthResult(StudyResult):
    study: HeadGrowthStudy = field(kw_only=True)
    head_sizes: dict[GrowthPoint, int | None]  # None if even the largest size is too small
    pending: list[GrowthPoint]

    def __str__(self) -> str:
        scaled, unscaled = self.fit_series(scaled=True).trend, self.fit_series(scaled=False).trend
        if not (scaled and unscaled):
            return "There are too few sequence lengths to fit a slope."
        slopes = f"{scaled.slope:.1f} ln N with the 1/√d scaling, and {unscaled.slope:.1f} ln N without"
        return f"The needed size grows as {slopes}."

    @property
    def is_complete(self) -> bool:
        return not self.pending

    def fit_series(self, scaled: bool) -> GrowthSeries:
        """Return the needed sizes with or without the 1/√d scaling, and their least-squares line against ln N."""
        sizes = {point.length: size for point, size in self.head_sizes.items() if size and point.scaled == scaled}
        return GrowthSeries(sizes, fit_line(list(map(math.log, sizes)), list(sizes.values()), through_origin=False))

    def list_rows(self, **view: Any) -> Rows:
        return [
            {"length": point.length, "scaled": point.scaled, "head_size": size}
            for point, size in self.head_sizes.items()
        ]

    def create_figure(self, **view: Any) -> Figure:
        series = {"With 1/√d": self.fit_series(scaled=True), "Without": self.fit_series(scaled=False)}
        return create_growth_figure(self.study.lengths, series)


@dataclass(frozen=True)
class HeadGrowthStudy(Study[HeadGrowthResult]):
    """The smallest head size that fits a pattern at each of `lengths`, with and without the 1/√d scaling."""

    name = "attention-growth"
    subtasks = MappingProxyType({"attention-point": run_growth_point})
    lengths: list[int]
    pattern_name: str
    key_count: int

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [PATTERN_NAME, KEY_COUNT, MAX_LENGTH]

    @classmethod
    def plan(
        cls,
        workspace: Workspace,
        pattern_name: str = PATTERN_NAME.default,
        key_count: int = KEY_COUNT.default,
        max_length: int = MAX_LENGTH.default,
    ) -> Self:
        check_choice("max_length", max_length, LENGTHS)
        lengths = [length for length in LENGTHS if length <= max_length]
        return cls(lengths, pattern_name, resolve_key_count(pattern_name, key_count))

    def format_title(self, workspace: Workspace) -> str:
        return JOB_TITLE

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> HeadGrowthResult | PendingDependencies:
        if (result := self.load_partial_result(workspace)).is_complete:
            return result
        job_count = 2 * sum(length > MAX_SMALL_LENGTH for length in self.lengths)
        requests = [JobRequest("attention-point", asdict(point), JOB_TITLE) for point in result.pending]
        return PendingDependencies(requests, 1 - len(requests) / job_count)

    def load_partial_result(self, workspace: Workspace) -> HeadGrowthResult:
        head_sizes, pending = {}, []
        for length, scaled in product(self.lengths, (True, False)):
            point = GrowthPoint(length, scaled, self.pattern_name, self.key_count)
            if values := point.load_values(workspace):
                head_sizes[point] = values["head_size"]
            else:
                pending.append(point)
        return HeadGrowthResult(head_sizes, pending, study=self, workspace=workspace)
