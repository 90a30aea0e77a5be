"""How well a fixed model dimension fits several patterns, when it is split into more heads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter
from embedlab.dimension.attention import (
    MIN_OVERLAP,
    compute_multihead_overlap,
    create_mixed_patterns,
)
from embedlab.reports.figures.attention import (
    create_split_figure,
)
from embedlab.reports.figures.style import Figure
from embedlab.reports.numbers import format_count
from embedlab.reports.tables import Rows
from embedlab.studies.attention.common import (
    LENGTH,
    LENGTHS,
    MAX_SMALL_MODEL_DIM,
    MODEL_DIM,
    MODEL_DIMS,
    PATTERN_COUNT,
    PATTERN_COUNTS,
    SCALED,
    SingleJobStudy,
    check_choice,
    scale_progress,
)
from embedlab.studies.result import StudyResult
from embedlab.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False, repr=False)
class HeadSplitResult(StudyResult):
    study: HeadSplitStudy = field(kw_only=True)
    overlaps: dict[int, float]  # by head count

    def __str__(self) -> str:
        model_dim, counts = (
            self.study.model_dim,
            [count for count, value in self.overlaps.items() if value >= MIN_OVERLAP],
        )
        if not counts:
            best = max(self.overlaps.values())
            return f"{model_dim} dimensions are too few for these patterns: the best overlap is {best:.0%}."
        heads = f"{counts[0]} to {counts[-1]} heads" if len(counts) > 1 else format_count(counts[0], "head")
        limit = f" At size {model_dim // counts[-1] // 2}, heads are too small." * (counts[-1] < max(self.overlaps))
        return f"Split {model_dim} dimensions into {heads}.{limit}"

    def list_rows(self, **view: Any) -> Rows:
        return [
            {"head_count": count, "head_size": self.study.model_dim // count, "overlap": value}
            for count, value in self.overlaps.items()
        ]

    def create_figure(self, **view: Any) -> Figure:
        return create_split_figure(self.study.model_dim, self.overlaps, self.study.pattern_count)


@dataclass(frozen=True)
class HeadSplitStudy(SingleJobStudy[HeadSplitResult]):
    """The mean overlap with `pattern_count` patterns, for each number of heads that `model_dim` can be split into."""

    name = "attention-split"
    model_dim: int
    pattern_count: int

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [MODEL_DIM, PATTERN_COUNT, LENGTH, SCALED]

    @classmethod
    def plan(
        cls,
        workspace: Workspace,
        model_dim: int = MODEL_DIM.default,
        pattern_count: int = PATTERN_COUNT.default,
        length: int = LENGTH.default,
        scaled: bool = SCALED.default,
    ) -> Self:
        check_choice("model_dim", model_dim, MODEL_DIMS)
        check_choice("pattern_count", pattern_count, PATTERN_COUNTS)
        check_choice("length", length, LENGTHS)
        return cls(length, scaled, model_dim, pattern_count)

    @property
    def head_counts(self) -> list[int]:
        return [count for count in (1, 2, 4, 8, 16, 32) if self.model_dim // count >= 2]

    @property
    def is_small(self) -> bool:
        return super().is_small and self.model_dim <= MAX_SMALL_MODEL_DIM

    def compute_values(self, progress: ProgressReporter) -> dict[str, Any]:
        targets, overlaps = create_mixed_patterns(self.pattern_count, self.length), []
        for index, head_count in enumerate(self.head_counts):
            step_progress = scale_progress(progress, index, len(self.head_counts))
            overlaps.append(compute_multihead_overlap(targets, self.model_dim, head_count, self.scaled, step_progress))
        return {"overlaps": overlaps}

    def create_result(self, workspace: Workspace, values: dict[str, Any]) -> HeadSplitResult:
        overlaps = dict(zip(self.head_counts, values["overlaps"], strict=True))
        return HeadSplitResult(overlaps, study=self, workspace=workspace)
