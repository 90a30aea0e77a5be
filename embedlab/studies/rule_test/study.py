"""Does the rule hold on a corpus? Sweeps measure the needed dimension as N varies, and as the amount of text does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter
from embedlab.dimension.verdict import TOLERANCE, Outcome, interpolate_dimension
from embedlab.jobs.job import JobRequest, PendingDependencies
from embedlab.kinds import get_kind
from embedlab.methods import DEFAULT_METHOD
from embedlab.studies.contract import Study
from embedlab.studies.options import CORPUS, METHOD
from embedlab.studies.rule_test.result import Measurement, RuleTestResult
from embedlab.studies.sweep.points import Series, migrate_params
from embedlab.studies.sweep.study import Sweep
from embedlab.training.scoring import get_held_out_key
from embedlab.training.train import resolve_training_settings
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

HALVING_COUNT = 4
MIN_WORDS = 200
TEXT_FRACTIONS = [0.125, 0.25, 0.5, 1.0]


@dataclass(frozen=True)
class RuleTest(Study[RuleTestResult]):
    name = "trial"

    by_words: list[Sweep]
    by_text: list[Sweep]
    tokens: int
    corpus: str

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [CORPUS, METHOD]

    @classmethod
    def plan(cls, workspace: Workspace, corpus: CorpusRecord, method: str = DEFAULT_METHOD) -> Self:
        """N is lowered by the minimum count. The text is reduced at a middle N, whose words a small fraction has."""
        get_kind(corpus.kind).require_text(corpus.name, "This test")
        text, key = workspace.load_corpus(corpus).text, get_held_out_key(corpus)
        sizes = (corpus.vocabulary >> halving for halving in range(1, HALVING_COUNT + 1))
        min_counts = sorted({corpus.min_count, *(int(text.counts[size]) + 1 for size in sizes if size >= MIN_WORDS)})
        min_counts = [count for count in min_counts if text.count_vocabulary(count) >= MIN_WORDS]

        def plan_sweep(min_count: int, fraction: float) -> Sweep:
            resized = replace(
                corpus, tokens=round(corpus.tokens * fraction), vocabulary=text.count_vocabulary(min_count)
            )
            settings = resolve_training_settings(resized, method, {})
            series = Series.from_model_settings(corpus.id, min_count, method, settings, fraction)
            return Sweep(series, resized.vocabulary, None, [settings["seed"]], [key], key, TOLERANCE)

        by_text = [plan_sweep(min_counts[len(min_counts) // 2], each) for each in TEXT_FRACTIONS] if min_counts else []
        return cls([plan_sweep(count, 1.0) for count in min_counts], by_text, corpus.tokens, corpus.id)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        corpus = params.get("corpus") or params["by_words"][0]["series"]["corpus"]  # format 1 has only the latter
        return super().from_params({**migrate_params(params), "corpus": corpus})

    def format_title(self, workspace: Workspace) -> str:
        return f"Testing the rule on {workspace.corpora.get(self.corpus).name}"

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> RuleTestResult | PendingDependencies:
        result = self.load_partial_result(workspace)
        return result if result.is_complete else result.pending

    def load_partial_result(self, workspace: Workspace) -> RuleTestResult:
        measurements, requests, finished_text, total_text = [], list[JobRequest](), 0.0, 0.0
        for sweep in self.by_words + self.by_text:
            result, text_fraction = sweep.load_partial_result(workspace), sweep.series.text_fraction
            is_settled = result.is_complete and result.verdict.outcome == Outcome.SETTLED
            dim = interpolate_dimension(result.steps, result.verdict) if is_settled else None
            measurements.append(Measurement(sweep.vocabulary, round(self.tokens * text_fraction), dim))
            pending = sweep.list_pending_points(result)
            requests += pending.requests
            finished_text, total_text = finished_text + text_fraction * pending.fraction, total_text + text_fraction
        by_words, by_text = measurements[: len(self.by_words)], measurements[len(self.by_words) :]
        pending = PendingDependencies(requests, finished_text / (total_text or 1))
        return RuleTestResult(by_words, by_text, pending, study=self, workspace=workspace)
