"""MinGE: a dimension that is predicted from a graph's structural entropy, without training."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter
from embedlab.dimension.minge import LAMBDA, compute_minge
from embedlab.kinds.graph.graph import load_graph
from embedlab.reports.figures.style import PINK, Figure, assemble_figure, create_axis, create_line
from embedlab.reports.tables import Rows
from embedlab.studies.contract import Study
from embedlab.studies.options import CORPUS
from embedlab.studies.predictions import Prediction
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False, repr=False)
class MingeResult(Prediction):
    study: MingeStudy = field(kw_only=True)

    def __str__(self) -> str:
        return f"MinGE, with λ = {self.study.weight:g}, says {self.dim:.1f}."

    @property
    def explanation(self) -> str:
        return "Luo et al. (2021). MinGE adds the graph's structural entropy, weighted by λ, to the rule."

    def list_rows(self, **view: Any) -> Rows:
        weights = sorted({0.0, 0.5, 1.0, 2.0, self.study.weight})
        return [{"lambda": weight, "dim": self.study.compute_dim(self.workspace, weight)} for weight in weights]

    def create_figure(self, **view: Any) -> Figure:
        weights, dims = zip(*(row.values() for row in self.list_rows()), strict=True)
        return assemble_figure(
            [create_line("MinGE", weights, dims, PINK, hovertemplate="%{x}: %{y:.1f}")],
            create_axis("λ"),
            create_axis("Dimension"),
        )


@dataclass(frozen=True)
class MingeStudy(Study[MingeResult]):
    """It takes milliseconds, so it is not cached."""

    name = "minge"
    form_settings = {"weight": LAMBDA}

    corpus: str
    weight: float

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [CORPUS, Option("weight", "MinGE's λ, for a graph (default: 1)", float, 1.0, flag="--lambda")]

    @classmethod
    def plan(cls, workspace: Workspace, corpus: CorpusRecord, weight: float = 1) -> Self:
        return cls(corpus.id, LAMBDA.validate_value(weight))

    def format_title(self, workspace: Workspace) -> str:
        return "Computing MinGE"

    def compute_dim(self, workspace: Workspace, weight: float) -> float:
        return compute_minge(load_graph(workspace.load_corpus(workspace.corpora.get(self.corpus))), weight)

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> MingeResult:
        return self.load_partial_result(workspace)

    def load_partial_result(self, workspace: Workspace) -> MingeResult:
        label, dim = f"MinGE (λ = {self.weight:g})", self.compute_dim(workspace, self.weight)
        return MingeResult(label, dim, study=self, workspace=workspace)
