"""Score a stored model with every metric that applies to it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any, Self

from embedlab.base.formatting import format_list
from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.evaluation import get_metric
from embedlab.evaluation.score import TOO_FEW_ITEMS, Score
from embedlab.jobs.job import JobQueue, PendingDependencies
from embedlab.reports.figures.style import BLUE, ORANGE, Figure, assemble_figure, create_axis
from embedlab.reports.tables import Rows, format_text_table
from embedlab.studies.contract import Study
from embedlab.studies.options import MODEL, TEST_SETS
from embedlab.studies.result import StudyResult
from embedlab.studies.sweep.points import Series
from embedlab.training import scoring
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

BASELINE_NAME = "tf-idf"


@dataclass(frozen=True, eq=False, repr=False)
class EvaluationResult(StudyResult, dict[str, Score]):
    """A model's scores. It is also a dict of them by short name, in which "tf-idf" follows the probe.

    Attributes:
        model: The model that was scored.
        scores: The scores so far, by metric key.
        baselines: The baseline of each metric that has one, by metric key.
    """

    study: EvaluationStudy = field(kw_only=True)
    model: ModelRecord
    scores: dict[str, Score]
    baselines: dict[str, Score]

    def __post_init__(self) -> None:
        for key, score in self.scores.items():
            self[scoring.get_short_name(key, self.study.keys)] = score
            if key in self.baselines:
                self[BASELINE_NAME] = self.baselines[key]

    @property
    def main_values(self) -> dict[str, float]:
        """The value of each score that has one, by metric key, without the subsets of other scores."""
        values = {key: score.value for key, score in self.scores.items() if not get_metric(key).parent}
        return {key: value for key, value in values.items() if value is not None}

    @property
    def is_complete(self) -> bool:
        return len(self.scores) == len(self.study.keys)

    @property
    def warnings(self) -> list[str]:
        return explain_missing_scores(self.workspace, self.model)

    def __str__(self) -> str:
        if phrases := [f"{value:.3f} on {get_metric(key).phrase}" for key, value in self.main_values.items()]:
            return f"{self.model.name} gets {format_list(phrases)}."
        return f"No metric has enough usable items to score {self.model.name}."

    def list_rows(self, **view: Any) -> Rows:
        return [{"score": name, "value": s.value, "used": s.used, "total": s.total} for name, s in self.items()]

    def create_figure(self, **view: Any) -> Figure | None:
        if not (values := self.main_values):
            return None
        labels = [escape(get_metric(key).title) for key in values]
        common = {"y": labels, "hovertemplate": "%{y}: %{x:.3f}"}
        bars = {"name": "Score", "type": "bar", "orientation": "h", "x": list(values.values())}
        chance = {"name": "Chance", "mode": "markers", "x": [self.scores[key].chance for key in values]}
        traces = [common | bars | {"marker": {"color": BLUE}}, common | chance | {"marker": {"color": ORANGE}}]
        return assemble_figure(
            traces, create_axis("Score"), create_axis("", type="category", autorange="reversed", automargin=True)
        )

    def collect_data(self, **view: Any) -> dict[str, Any]:
        return {"scores": self.to_command_json()}

    def to_command_json(self, **view: Any) -> dict[str, Any]:
        return {name: {"score": score.value, **score.describe_coverage()} for name, score in self.items()}

    def format_text(self, **view: Any) -> str:
        values = {name: TOO_FEW_ITEMS if score.value is None else score.value for name, score in self.items()}
        rows = [{"score": n, "value": values[n], "items used": f"{s.used:,} of {s.total:,}"} for n, s in self.items()]
        return format_text_table(rows) or str(self)


@dataclass(frozen=True)
class EvaluationStudy(Study[EvaluationResult]):
    """Each score is cached separately, so adding a test set computes only that one."""

    name = "evaluate"
    queue = JobQueue.LONG
    priority = -1
    max_threads = 1
    model: str
    keys: list[str]

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [MODEL, *TEST_SETS]

    @classmethod
    def plan(cls, workspace: Workspace, model: ModelRecord, test_sets: Sequence[str] = ()) -> Self:
        return cls(model.id, scoring.list_model_metric_keys(workspace, model, test_sets))

    @property
    def needs_training(self) -> bool:
        """Whether a held-out model has to be trained, which takes about as long as the model did."""
        return any(get_metric(key).needs_held_out for key in self.keys)

    def format_title(self, workspace: Workspace) -> str:
        return f"Scoring {workspace.models.get(self.model).name}"

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> EvaluationResult | PendingDependencies:
        model = workspace.models.get(self.model)
        missing = [key for key in self.keys if not _get_score_entry(workspace, model, key).has_file()]
        progress(ProgressUpdate("Scoring", 0))
        if corpus := workspace.find_training_corpus(model):
            for key in self.keys:
                scoring.compute_baseline(workspace, corpus, key)
        for key, score in scoring.compute_scores(workspace, corpus, workspace.load_embedding(model), missing).items():
            _get_score_entry(workspace, model, key).write_json(asdict(score))

        if (key := scoring.get_held_out_key(corpus)) in missing and model.corpus_id and model.min_count:
            # The model has seen the test items, so a held-out model with the same settings is scored in its place.
            series = Series.from_model_settings(
                model.corpus_id, model.min_count, model.method, model.settings
            ).limit_to(model.dim)
            seed = model.settings["seed"]
            if (point := series.load_point(workspace, model.dim, seed)) is None:
                return PendingDependencies([series.create_request([model.dim], seed, [key], self.priority)], 0)
            _get_score_entry(workspace, model, key).write_json(asdict(point.scores[key]))
        return self._load_result(workspace)

    def load_partial_result(self, workspace: Workspace) -> EvaluationResult | None:
        result = self._load_result(workspace)
        return result if result.scores or result.is_complete else None

    def _load_result(self, workspace: Workspace) -> EvaluationResult:
        model = workspace.models.get(self.model)
        cached = {key: _get_score_entry(workspace, model, key).read_json() for key in self.keys}
        scores, corpus = (
            {key: Score(**data) for key, data in cached.items() if data},
            workspace.find_training_corpus(model),
        )
        baselines = {key: s for key in scores if corpus and (s := scoring.load_baseline(workspace, corpus, key))}
        return EvaluationResult(model, scores, baselines, study=self, workspace=workspace)


def explain_missing_scores(workspace: Workspace, model: ModelRecord) -> list[str]:
    """Return why `model` lacks some scores, if that is because a package is missing."""
    return [reason] if (reason := scoring.explain_unavailable_metrics(workspace.find_training_corpus(model))) else []


def _get_score_entry(workspace: Workspace, model: ModelRecord, key: str) -> CacheEntry:
    methods = [model.method] if get_metric(key).needs_held_out else []
    return get_cache_entry(workspace, model, "score", key, methods=methods, scored=True)
