"""PIP loss: a dimension that is predicted from a text's PMI matrix, without training."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter
from embedlab.corpus.near_duplicates.groups import VERSION as GROUPS_VERSION
from embedlab.dimension.pip import PipEstimate, estimate_pip
from embedlab.reports.figures.style import PINK, Figure, assemble_figure, create_axis, create_line
from embedlab.reports.tables import Rows
from embedlab.studies.contract import Study
from embedlab.studies.options import CORPUS
from embedlab.studies.predictions import Prediction
from embedlab.training.passage_groups import load_passage_groups
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False, repr=False)
class PipResult(Prediction):
    estimate: PipEstimate

    def __str__(self) -> str:
        return f"PIP loss says {self.dim}." if self.dim else "There is too little text for PIP loss."

    @property
    def explanation(self) -> str:
        return (
            "Yin and Shen (2018). Two halves of the corpus show the noise in the PMI matrix of its "
            f"{self.estimate.words:,} frequent words. Past the minimum, each new dimension adds more noise than signal."
        )

    def list_rows(self, **view: Any) -> Rows:
        return [{"dim": dim, "loss": loss} for dim, loss in enumerate(self.estimate.loss, 1)]

    def create_figure(self, **view: Any) -> Figure | None:
        if not self.estimate.dim:
            return None
        losses = self.estimate.loss[: max(16, 3 * self.estimate.dim)]
        curve = create_line("PIP loss", range(1, len(losses) + 1), losses, PINK, hovertemplate="%{x}: %{y:.4g}")
        minimum = {"name": f"Minimum at {self.dim}", "x": [self.dim], "y": [min(losses)], "mode": "markers"}
        return assemble_figure(
            [curve, minimum | {"marker": {"size": 13, "color": PINK}}],
            create_axis("Dimension"),
            create_axis("PIP loss"),
        )


@dataclass(frozen=True)
class PipStudy(Study[PipResult]):
    name = "pip"
    version = 2
    corpus: str

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [CORPUS]

    @classmethod
    def plan(cls, workspace: Workspace, corpus: CorpusRecord) -> Self:
        return cls(corpus.id)

    def format_title(self, workspace: Workspace) -> str:
        return "Estimating PIP loss"

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> PipResult:
        if result := self.load_partial_result(workspace):
            return result
        corpus = workspace.corpora.get(self.corpus)
        estimate = estimate_pip(workspace.load_corpus(corpus).text, progress, load_passage_groups(workspace, corpus))
        self.get_cache_entry(workspace, GROUPS_VERSION).write_json(asdict(estimate))
        return self._create_result(workspace, estimate)

    def load_partial_result(self, workspace: Workspace) -> PipResult | None:
        cached = self.get_cache_entry(workspace, GROUPS_VERSION).read_json()
        return self._create_result(workspace, PipEstimate(**cached)) if cached else None

    def _create_result(self, workspace: Workspace, estimate: PipEstimate) -> PipResult:
        return PipResult("PIP loss", estimate.dim, estimate, study=self, workspace=workspace)
