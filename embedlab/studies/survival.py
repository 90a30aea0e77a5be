"""Reduce a stored model by PCA, and find the smallest dimension that preserves its neighbours and scores."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from html import escape
from itertools import cycle
from typing import Any, Self

from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.dimension.curve import CurvePoint, ScoredModel, compute_curve, parse_scored_model
from embedlab.dimension.grid import GRID_DIMS
from embedlab.dimension.reduction import PcaReduction
from embedlab.dimension.verdict import recommend_dimension
from embedlab.evaluation import get_metric
from embedlab.jobs.job import JobQueue
from embedlab.reports.figures.style import (
    GREY,
    PALETTE,
    Figure,
    assemble_figure,
    create_axis,
    create_dimension_axis,
    create_line,
)
from embedlab.reports.tables import Rows
from embedlab.studies.contract import Study
from embedlab.studies.options import MODEL
from embedlab.studies.result import StudyResult
from embedlab.training.scoring import compute_scores, get_short_name, list_model_metric_keys
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

MIN_NEIGHBOUR_RECALL = 0.7
MIN_VOCABULARY_SIZE = 100  # in a smaller vocabulary, any two sets of ten neighbours overlap by chance


@dataclass(frozen=True, eq=False, repr=False)
class SurvivalResult(StudyResult):
    """Neighbour recall, explained variance and scores for each PCA dimension. The last is the model's own.

    Attributes:
        points: The scores at each dimension.
        neighbours: At each dimension, the fraction of the model's ten nearest neighbours that are still among them.
        variance: At each dimension, the fraction of the variance that is explained.
        words: The model's vocabulary size.
    """

    points: list[ScoredModel]
    neighbours: list[float]
    variance: list[float]
    words: int

    @property
    def dims(self) -> list[int]:
        """The dimensions that were measured, in ascending order."""
        return [point.dim for point in self.points]

    @cached_property
    def curves(self) -> dict[str, list[CurvePoint]]:
        """By metric key, the curves of the scores that can tell dimensions apart."""
        curves = {key: compute_curve(self.points, key) for key in self.points[-1].scores}
        return {key: steps for key, steps in curves.items() if recommend_dimension(steps).recommended}

    @cached_property
    def recommended(self) -> int:
        """The smallest dimension with 70% neighbour recall at which no score falls by more than 1% or its noise."""
        passing = [dim for index, dim in enumerate(self.dims) if self._explain_rejection(index) is None]
        return passing[0] if passing and self.words >= MIN_VOCABULARY_SIZE else self.dims[-1]

    def _explain_rejection(self, index: int) -> str | None:
        if self.neighbours[index] < MIN_NEIGHBOUR_RECALL:
            return f"only {self.neighbours[index]:.0%} of the neighbours survive"
        for key, steps in self.curves.items():
            if steps[index].score < steps[-1].score - recommend_dimension(steps).margin:
                return f"{get_metric(key).title} falls from {steps[-1].score:.3f} to {steps[index].score:.3f}"
        return None

    def __str__(self) -> str:
        if self.words < MIN_VOCABULARY_SIZE:
            return f"With fewer than {MIN_VOCABULARY_SIZE} words, there are too few to tell."
        full_dim, index = self.dims[-1], self.dims.index(self.recommended)
        if self.recommended == full_dim:
            return f"No: already at {self.dims[-2]}, {self._explain_rejection(-2)}." if index else "No."
        preserved = f"{self.neighbours[index]:.0%} of the neighbours{', and every score' if self.curves else ''}"
        return f"Yes: {self.recommended} of its {full_dim} dimensions keep {preserved}."

    def list_rows(self, **view: Any) -> Rows:
        columns: dict[str, Sequence[float]] = {"dim": self.dims, "neighbours": self.neighbours}
        columns["variance"] = self.variance
        for key, steps in self.curves.items():
            columns[get_short_name(key, list(self.curves))] = [step.score for step in steps]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def collect_data(self, **view: Any) -> dict[str, Any]:
        return {"recommended": self.recommended, "points": self.list_rows()}

    def format_text(self, **view: Any) -> str:
        return f"{super().format_text().removesuffix(str(self))}Too wide? {self}"

    def create_figure(self, dim: int | None = None, **view: Any) -> Figure:
        """Return each measure as a fraction of the full model's, with a marker at `dim` or the recommended one."""
        series = [("Neighbour recall", self.neighbours, 4), ("Explained variance", self.variance, 4)]
        for key, steps in self.curves.items():
            if not (metric := get_metric(key)).parent and steps[-1].score > 0:
                series.append((escape(metric.title), [step.score / steps[-1].score for step in steps], 2))
        traces = [
            create_line(
                name, self.dims, fractions, colour, width=width, mode="lines+markers", hovertemplate="%{x}: %{y:.0%}"
            )
            for (name, fractions, width), colour in zip(series, cycle(PALETTE))
        ]
        x, y_axis = dim or self.recommended, create_axis("Fraction preserved", tickformat=".0%")
        marker = {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
        shapes = [marker | {"line": {"color": GREY, "dash": "dash"}}]
        return assemble_figure(traces, create_dimension_axis(self.dims), y_axis, shapes=shapes)


@dataclass(frozen=True)
class SurvivalStudy(Study[SurvivalResult]):
    name = "survival"
    queue = JobQueue.LONG
    max_threads = 1
    model: str
    keys: list[str]

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [MODEL]

    @classmethod
    def plan(cls, workspace: Workspace, model: ModelRecord) -> Self:
        """The held-out metric is left out, because the model has seen its test items."""
        keys = list_model_metric_keys(workspace, model)
        return cls(model.id, [key for key in keys if not get_metric(key).needs_held_out])

    def format_title(self, workspace: Workspace) -> str:
        return f"Reducing {workspace.models.get(self.model).name} by PCA"

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> SurvivalResult:
        if result := self.load_partial_result(workspace):
            return result
        model = workspace.models.get(self.model)
        progress(ProgressUpdate("Computing the principal components", 0))
        reduction, corpus = PcaReduction(workspace.load_embedding(model)), workspace.find_training_corpus(model)
        dims = [*(dim for dim in GRID_DIMS if model.dim / 32 <= dim < model.dim), model.dim]
        points, recalls = [], []
        for index, dim in enumerate(dims):
            progress(ProgressUpdate("Scoring each dimension", index / len(dims)))
            reduced = reduction.reduce_to(dim)
            points.append(ScoredModel(dim, 0, 0, compute_scores(workspace, corpus, reduced, self.keys)))
            recalls.append(reduction.compute_neighbour_recall(reduced))
        data: dict[str, Any] = {"points": list(map(asdict, points)), "neighbours": recalls, "words": model.words}
        data["variance"] = [reduction.compute_explained_variance(dim) for dim in dims]
        self.get_cache_entry(workspace, scored=True).write_json(data)
        return self._create_result(workspace, data)

    def load_partial_result(self, workspace: Workspace) -> SurvivalResult | None:
        cached = self.get_cache_entry(workspace, scored=True).read_json()
        return self._create_result(workspace, cached) if cached else None

    def _create_result(self, workspace: Workspace, data: dict[str, Any]) -> SurvivalResult:
        points = [parse_scored_model(point) for point in data["points"]]
        return SurvivalResult(
            points, data["neighbours"], data["variance"], data["words"], study=self, workspace=workspace
        )
