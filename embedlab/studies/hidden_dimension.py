"""The sweep of the last lesson, on a synthetic corpus whose true dimension is known. It reads no stored item."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter
from embedlab.base.resources import limit_blas_threads
from embedlab.dimension.curve import CurvePoint, ScoredModel, compute_curve, parse_scored_model
from embedlab.dimension.rule import suggest_dim
from embedlab.dimension.verdict import recommend_dimension
from embedlab.jobs.job import JobQueue
from embedlab.lessons.hidden_dimension import (
    METHOD_NAME,
    METRIC_KEY,
    SWEEP_DIMS,
    VOCABULARY_SIZE,
    get_true_dim,
    sweep_puzzle,
)
from embedlab.reports.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Figure,
    assemble_figure,
    create_axis,
    create_dimension_axis,
    create_line,
)
from embedlab.reports.tables import Rows
from embedlab.studies.contract import Study
from embedlab.studies.result import StudyResult
from embedlab.workspace.cache import CacheEntry
from embedlab.workspace.workspace import Workspace

PUZZLE = Option("puzzle", "the number that seeds the synthetic corpus", int, 1)
RULE_DIM = suggest_dim(VOCABULARY_SIZE)


@dataclass(frozen=True, eq=False, repr=False)
class HiddenDimensionResult(StudyResult):
    study: HiddenDimensionStudy = field(kw_only=True)
    points: list[CurvePoint]

    @cached_property
    def recommended(self) -> int | None:
        return recommend_dimension(self.points).recommended

    @property
    def true_dim(self) -> int:
        return get_true_dim(self.study.puzzle)

    def __str__(self) -> str:
        return f"The sweep says {self.recommended}."

    def list_rows(self, **view: Any) -> Rows:
        return [{"dim": point.dim, "score": point.score} for point in self.points]

    def create_figure(self, guess: int | None = None, reveal: bool = False, **view: Any) -> Figure:
        scores = {point.dim: point.score for point in self.points}
        traces = [create_line("Masked-word prediction", scores, scores.values(), BLUE, mode="lines+markers")]
        y_limits = [min(scores.values()) - 0.01, max(scores.values()) + 0.02]
        true_dim = self.true_dim if reveal else None
        markers = [("The class", guess, GREY), ("The rule", RULE_DIM, ORANGE), ("True dimension", true_dim, GREEN)]
        traces += [
            create_line(f"{name}: {dim}", [dim] * 2, y_limits, colour, "dash") for name, dim, colour in markers if dim
        ]
        if dim := self.recommended:
            ring = {"symbol": "circle-open", "size": 22, "color": BLUE, "line": {"width": 3}}
            traces.append(create_line(f"The sweep: {dim}", [dim], [scores[dim]], BLUE, mode="markers", marker=ring))
        return assemble_figure(traces, create_dimension_axis(SWEEP_DIMS), create_axis("Held-out score"))


@dataclass(frozen=True)
class HiddenDimensionStudy(Study[HiddenDimensionResult]):
    name = "hidden-dimension"
    queue = JobQueue.LONG
    puzzle: int

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [PUZZLE]

    @classmethod
    def list_view_options(cls) -> Sequence[Option]:
        return [Option("guess", "a dimension to mark", int), Option("reveal", "mark the true dimension", bool, False)]

    @classmethod
    def plan(cls, workspace: Workspace, puzzle: int = PUZZLE.default) -> Self:
        if puzzle < 1:
            raise EmbedlabError(f"puzzle must be at least 1, not {puzzle}.")
        return cls(puzzle)

    def format_title(self, workspace: Workspace) -> str:
        return "Sweeping the synthetic corpus"

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> HiddenDimensionResult:
        if result := self.load_partial_result(workspace):
            return result
        with limit_blas_threads():
            models = sweep_puzzle(self.puzzle, progress)
        self._get_entry(workspace).write_json(list(map(asdict, models)))
        return self._create_result(workspace, models)

    def load_partial_result(self, workspace: Workspace) -> HiddenDimensionResult | None:
        cached = self._get_entry(workspace).read_json()
        return self._create_result(workspace, list(map(parse_scored_model, cached))) if cached else None

    def _get_entry(self, workspace: Workspace) -> CacheEntry:
        return self.get_cache_entry(workspace, methods=[METHOD_NAME], scored=True)

    def _create_result(self, workspace: Workspace, models: list[ScoredModel]) -> HiddenDimensionResult:
        return HiddenDimensionResult(compute_curve(models, METRIC_KEY), study=self, workspace=workspace)
