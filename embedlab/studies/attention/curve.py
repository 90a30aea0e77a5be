"""How well one head fits a pattern, at each head size."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter
from embedlab.dimension.attention import (
    MIN_OVERLAP,
    compute_overlap,
    create_pattern,
    create_target_matrix,
    fit_head,
)
from embedlab.reports.figures.attention import (
    create_overlap_figure,
)
from embedlab.reports.figures.heatmaps import Heatmap, create_heatmap_figure
from embedlab.reports.figures.style import Figure
from embedlab.reports.tables import Rows
from embedlab.studies.attention.common import (
    HEAD_SIZE,
    HEAD_SIZES,
    KEY_COUNT,
    LENGTH,
    LENGTHS,
    MAX_HEATMAP_SIZE,
    PATTERN_NAME,
    SCALED,
    SingleJobStudy,
    check_choice,
    get_size_index,
    resolve_key_count,
    scale_progress,
)
from embedlab.studies.result import StudyResult
from embedlab.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False, repr=False)
class OverlapCurveResult(StudyResult):
    """`overlaps` and `heatmaps` have one item for each of HEAD_SIZES."""

    study: OverlapCurveStudy = field(kw_only=True)
    target: list[list[float]]
    overlaps: list[float]
    heatmaps: list[list[list[float]]]

    def __str__(self) -> str:
        return self.format_sentence()

    def format_sentence(self, head_size: int = HEAD_SIZE.default) -> str:
        """Return the overlap at `head_size` and, if that is too low, the smallest size that is enough."""
        value = self.overlaps[get_size_index(head_size)]
        sentence = f"A head of size {head_size} puts {value:.0%} of its attention on the target."
        if value >= MIN_OVERLAP:
            return sentence
        min_size = next((row["head_size"] for row in self.list_rows() if row["overlap"] >= MIN_OVERLAP), None)
        return sentence + (f" Size {min_size} is enough." if min_size else f" Even {HEAD_SIZES[-1]} is too small.")

    def list_rows(self, **view: Any) -> Rows:
        return [{"head_size": size, "overlap": value} for size, value in zip(HEAD_SIZES, self.overlaps, strict=True)]

    def create_figure(self, head_size: int = HEAD_SIZE.default, **view: Any) -> Figure:
        check_choice("head_size", head_size, HEAD_SIZES)
        return create_overlap_figure(dict(zip(HEAD_SIZES, self.overlaps, strict=True)), head_size, self.study.length)

    def create_attention_figure(self, head_size: int) -> Figure:
        """Return the target pattern beside the attention that was fitted at `head_size`."""
        fitted, max_value = self.heatmaps[get_size_index(head_size)], 1 / self.study.key_count
        matrices = {"The target": self.target, f"Fitted, at size {head_size}": fitted}
        heatmaps = [Heatmap(np.array(matrix), title, max_value=max_value) for title, matrix in matrices.items()]
        return create_heatmap_figure(heatmaps)


@dataclass(frozen=True)
class OverlapCurveStudy(SingleJobStudy[OverlapCurveResult]):
    """The overlap of one head with one pattern, at each of HEAD_SIZES."""

    name = "attention-curve"
    pattern_name: str
    key_count: int

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [PATTERN_NAME, KEY_COUNT, LENGTH, SCALED]

    @classmethod
    def list_view_options(cls) -> Sequence[Option]:
        return [HEAD_SIZE]

    @classmethod
    def plan(
        cls,
        workspace: Workspace,
        pattern_name: str = PATTERN_NAME.default,
        key_count: int = KEY_COUNT.default,
        length: int = LENGTH.default,
        scaled: bool = SCALED.default,
    ) -> Self:
        check_choice("length", length, LENGTHS)
        return cls(length, scaled, pattern_name, resolve_key_count(pattern_name, key_count))

    def compute_values(self, progress: ProgressReporter) -> dict[str, Any]:
        target, overlaps, heatmaps = create_pattern(self.pattern_name, self.length, self.key_count), [], []
        for index, head_size in enumerate(HEAD_SIZES):
            head = fit_head(target, head_size, self.scaled, progress=scale_progress(progress, index, len(HEAD_SIZES)))
            overlaps.append(compute_overlap(head.attention, target))
            heatmaps.append(_max_pool(head.attention))
        return {"target": _max_pool(create_target_matrix(target)), "overlaps": overlaps, "heatmaps": heatmaps}

    def create_result(self, workspace: Workspace, values: dict[str, Any]) -> OverlapCurveResult:
        return OverlapCurveResult(**values, study=self, workspace=workspace)


def _max_pool(matrix: Array) -> list[list[float]]:
    """Reduce `matrix` to at most MAX_HEATMAP_SIZE cells on each side, by taking the maximum of each block."""
    size = min(MAX_HEATMAP_SIZE, len(matrix))
    return matrix.reshape(size, -1, size, len(matrix) // size).max(axis=(1, 3)).astype(float).round(3).tolist()
