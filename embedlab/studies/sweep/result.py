"""A sweep's curves and verdicts."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from embedlab.base.progress import ignore_progress
from embedlab.dimension.curve import CurvePoint, ScoredModel, compute_curve
from embedlab.dimension.rule import compute_rule_dim, suggest_dim
from embedlab.dimension.verdict import Outcome, Verdict, is_above_chance, recommend_dimension
from embedlab.evaluation import get_metric
from embedlab.evaluation.score import Score
from embedlab.kinds import get_kind
from embedlab.reports.figures.style import Figure
from embedlab.reports.report import Report
from embedlab.reports.tables import Rows, format_text_table
from embedlab.studies.predictions import Prediction, plan_prediction
from embedlab.studies.result import StudyResult
from embedlab.studies.sweep import report
from embedlab.studies.sweep.figure import create_sweep_figure
from embedlab.training.scoring import explain_unavailable_metrics, get_short_name
from embedlab.workspace.records import CorpusRecord

if TYPE_CHECKING:
    from embedlab.studies.sweep.study import Sweep

BYTES_PER_VALUE = 4


class ModelCost(NamedTuple):
    megabytes: float  # of the vectors
    seconds: float  # to train on one core


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult(StudyResult):
    """Quality against dimension, with a recommended dimension.

    Attributes:
        corpus: The corpus that was swept.
        primary_metric: The key of the metric that the recommendation follows.
        points: The models that have been trained and scored.
        dims: The grid, as far as it is planned.
        missing: The dimensions and seeds that are still to be trained.
        has_curve: Whether the whole initial grid has a point. Without that there is no recommendation.
        baseline: The score of TF-IDF on the probe, if there is one.
    """

    study: Sweep = field(kw_only=True)
    corpus: CorpusRecord
    primary_metric: str
    points: list[ScoredModel]
    dims: list[int]
    missing: list[tuple[int, int]]
    has_curve: bool
    baseline: Score | None

    @cached_property
    def curves(self) -> dict[str, list[CurvePoint]]:
        """Each metric's scores at each dimension, by the metric's key."""
        return {key: compute_curve(self.points, key) for key in self.study.scores}

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """What each metric would recommend, by its key."""
        verdicts = {key: recommend_dimension(steps, self.study.tolerance) for key, steps in self.curves.items()}
        for key, steps in self.curves.items():
            if get_metric(key).predicts_label and steps and not is_above_chance(self._get_best_step(key)):
                verdicts[key] = replace(verdicts[key], outcome=Outcome.UNPREDICTABLE)
        return verdicts

    @property
    def steps(self) -> list[CurvePoint]:
        """The curve of the primary metric."""
        return self.curves[self.primary_metric]

    @property
    def verdict(self) -> Verdict:
        """The verdict of the primary metric."""
        return self.verdicts[self.primary_metric]

    @property
    def recommended(self) -> int | None:
        """The recommended dimension, or None if the scores cannot tell."""
        return self.verdict.recommended if self.has_curve else None

    @property
    def rule(self) -> float:
        """8.33 ln N for the corpus's vocabulary size N."""
        return compute_rule_dim(self.study.vocabulary)

    @property
    def rejected_probe(self) -> str | None:
        """The key of the default probe, if it gave no verdict and another metric is primary."""
        return None if self.study.default_probe == self.primary_metric else self.study.default_probe

    @property
    def is_complete(self) -> bool:
        return not self.missing

    @property
    def warnings(self) -> list[str]:
        return [reason] if (reason := explain_unavailable_metrics(self.corpus)) else []

    @property
    def versions(self) -> str:
        return "; ".join(sorted({point.versions for point in self.points}))

    @property
    def remarks(self) -> list[str]:
        """Sentences beside the verdict: the score behind it, the range that is as good, and the costs."""
        if (probe := self.rejected_probe) is None:
            return self._describe_verdict()
        is_unpredictable = self.verdicts[probe].outcome == Outcome.UNPREDICTABLE
        reason = "cannot be predicted above chance" if is_unpredictable else "gives too noisy a score"
        explanation = f"The label {reason}, so {get_metric(self.primary_metric).phrase} decides."
        return [explanation, *self._compare_with_chance(probe), *self._describe_verdict()]

    @property
    def disagreements(self) -> list[str]:
        """A sentence for each metric on which the recommended dimension falls short by more than the margin."""
        sentences = {}
        for key, verdict in self.verdicts.items():
            score = self.get_score(key, self.recommended)
            if score is not None and verdict.recommended and score < verdict.best_score - verdict.margin:
                sentences[key] = (
                    f"{get_metric(key).title} would choose {verdict.recommended}: "
                    f"{self.get_score(key, verdict.recommended):.3f} there, against {score:.3f} at {self.recommended}."
                )
        return [sentence for key, sentence in sentences.items() if get_metric(key).parent not in sentences]

    def get_score(self, key: str, dim: int | None) -> float | None:
        """Return the mean over the seeds of the metric `key` at `dim`, or None if it has no value there."""
        return next((step.score for step in self.curves[key] if step.dim == dim), None)

    def get_coverage(self, key: str) -> Score | None:
        """Return any point's score on the metric `key`, for its item counts, which all points share."""
        return next((point.scores[key] for point in self.points), None)

    def compute_cost(self, dim: int) -> ModelCost:
        """Return the size and the mean training time of the models at `dim`, which must have a point."""
        seconds = [point.seconds for point in self.points if point.dim == dim]
        return ModelCost(self.study.vocabulary * dim * BYTES_PER_VALUE / 1e6, sum(seconds) / len(seconds))

    def compute_prediction(self, **options: Any) -> Prediction:
        """Return the dimension that is predicted without training. `options` are its study's, such as `weight`."""
        prediction = plan_prediction(self.workspace, self.corpus, **options).run_study(self.workspace, ignore_progress)
        assert isinstance(prediction, Prediction)
        return prediction

    def __str__(self) -> str:
        kind = get_kind(self.corpus.kind)
        answer = self.verdict.format_sentence(kind.nouns.corpus, kind.too_little_message)
        return f"{answer} The rule says {suggest_dim(self.study.vocabulary)}."

    def list_rows(self, **view: Any) -> Rows:
        names = {key: name for key, name in self._short_names.items() if self.curves[key]}
        return [
            {"dim": dim}
            | {name: self.get_score(key, dim) for key, name in names.items()}
            | self.compute_cost(dim)._asdict()
            for dim in sorted({point.dim for point in self.points})
        ]

    def create_figure(self, **view: Any) -> Figure | None:
        return create_sweep_figure([self], self.primary_metric, self.compute_prediction(**view)) if self.steps else None

    def collect_data(self, **view: Any) -> dict[str, Any]:
        points = [
            {"dim": step.dim, "score": step.score, "seeds": step.values, **self.compute_cost(step.dim)._asdict()}
            | {"scores": {name: self.get_score(key, step.dim) for key, name in self._short_names.items()}}
            for step in self.steps
        ]
        scores = {
            name: {**score.describe_coverage(), "recommended": self.verdicts[key].recommended}
            for key, name in self._short_names.items()
            if (score := self.get_coverage(key))
        }
        return asdict(self.verdict) | {
            "rule": self.rule,
            "score": self._short_names[self.primary_metric],
            "disagreements": self.disagreements,
            "tf-idf": self.baseline and self.baseline.value,
            "points": points,
            "scores": scores,
        }

    def format_text(self, **view: Any) -> str:
        rows = [row | {name: f"{row[name]:.1f}" for name in ModelCost._fields} for row in self.list_rows()]
        coverages = {name: self.get_coverage(key) for key, name in self._short_names.items() if self.curves[key]}
        counts = {name: f"{score.used:,}/{score.total:,}" for name, score in coverages.items() if score}
        table = [format_text_table([*rows, {"dim": "items", **counts}]), ""] if counts else []
        return "\n".join([*table, *self.remarks, *self.disagreements, str(self)])

    def list_csv_rows(self, **view: Any) -> Rows:
        return report.list_csv_rows(self)

    def create_report(self, *others: Any, **view: Any) -> Report:
        return report.create_report([self, *others], self.compute_prediction(**view))

    @cached_property
    def _short_names(self) -> dict[str, str]:
        return {key: get_short_name(key, self.study.scores) for key in self.study.scores}

    def _get_best_step(self, key: str) -> CurvePoint:
        return max(self.curves[key], key=lambda step: step.score)

    def _compare_with_chance(self, probe: str) -> list[str]:
        if not self.curves[probe]:
            return []
        best, tf_idf = self._get_best_step(probe), self.baseline and self.baseline.value
        ending = "." if tf_idf is None else f", and TF-IDF gets {tf_idf:.3f}."
        return [f"{get_metric(probe).title} is {best.score:.3f} at best, where chance is {best.chance:.3f}{ending}"]

    def _describe_verdict(self) -> list[str]:
        verdict, metric, dim = self.verdict, get_metric(self.primary_metric), self.recommended
        if dim is None:
            if (score := self.get_coverage(metric.key)) and score.value is None:
                return [f"{metric.title} has too few usable items: {metric.format_coverage(score)}."]
            if self.has_curve and verdict.outcome == Outcome.UNPREDICTABLE:
                return self._compare_with_chance(metric.key)
            return [f"{metric.title} is too noisy, or too close to chance."] if self.has_curve else []
        cost, sentences = self.compute_cost(dim), [f"{metric.title} is {self.get_score(metric.key, dim):.3f} at {dim}."]
        if verdict.as_good_up_to != dim:
            sentences.append(f"Any dimension from {dim} to {verdict.as_good_up_to} is as good.")
        if verdict.noise:
            sentences.append(f"The noise is ±{verdict.noise:.3f}.")
        if metric.has_baseline and self.baseline and self.baseline.value is not None:
            sentences.append(f"TF-IDF gets {self.baseline.value:.3f}.")
        return [*sentences, f"The vectors take {cost.megabytes:.1f} MB, and {cost.seconds:.1f} s to train."]
