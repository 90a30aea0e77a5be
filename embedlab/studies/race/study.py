"""Compare methods: each trains on one core and on the same text, and is scored on the same held-out items.

Every method trains with one seed. Those that could be level with the best then train with further seeds.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Self

from embedlab.base.arrays import load_memmap
from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option, parse_list
from embedlab.base.progress import ProgressReporter
from embedlab.base.settings import Settings
from embedlab.corpus.preparation import Preparation
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation.score import Score
from embedlab.jobs.job import JobRequest, JobResult, PendingDependencies
from embedlab.methods import DEFAULT_METHOD, METHODS, get_method, get_method_title
from embedlab.studies.contract import Study
from embedlab.studies.options import CORPUS
from embedlab.studies.race.result import MethodResult, RaceResult
from embedlab.training.budget import check_memory, estimate_cost
from embedlab.training.scoring import load_held_out_split, train_and_score, use_single_thread
from embedlab.training.train import resolve_training_settings
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

DEFAULT_METHODS = ("skipgram", "cbow", "ppmi-svd", "glove", "lsa", "random-projection")
SEED_COUNT = 3
REPEAT_GAP = 0.01  # a method is repeated if it trails the best by at most this plus twice the gap's margin
VECTORS_FILE, VOCABULARY_FILE = "vectors.npy", "vocabulary.json"


@dataclass(frozen=True)
class MethodConfig:
    """One training run. It is cached on its own, so that races with a method in common share it."""

    corpus: str
    min_count: int
    method: str
    settings: Settings

    def get_entry(self, workspace: Workspace) -> CacheEntry:
        corpus, inputs, version = workspace.corpora.get(self.corpus), asdict(self), RaceStudy.version
        return get_cache_entry(workspace, corpus, "race", inputs, version=version, methods=[self.method], scored=True)

    def load_result(self, workspace: Workspace) -> dict[str, Any] | None:
        """Return the cached score or error, or None if any file of the run is missing."""
        entry = self.get_entry(workspace)
        result: dict[str, Any] | None = entry.read_json()
        has_vectors = entry.has_files(VECTORS_FILE, VOCABULARY_FILE)
        return result if result and ("error" in result or self.settings["seed"] or has_vectors) else None

    def estimate_seconds(self, workspace: Workspace) -> float:
        return estimate_cost(workspace, workspace.corpora.get(self.corpus), self.method, self.settings).seconds

    def expand_seeds(self, seed_count: int = SEED_COUNT) -> list[Self]:
        return [replace(self, settings={**self.settings, "seed": seed}) for seed in range(seed_count)]


def run_method(workspace: Workspace, progress: ProgressReporter, **params: Any) -> JobResult:
    """Train and score the MethodConfig with `params`. The vectors of seed 0 are cached too."""
    config = MethodConfig(**params)
    if config.load_result(workspace):
        return {}
    entry, corpus = config.get_entry(workspace), workspace.corpora.get(config.corpus)
    split = load_held_out_split(workspace, corpus, config.min_count)
    try:
        [scored] = train_and_score(workspace, split, config.method, config.settings, progress, is_benchmark=True)
    except EmbedlabError as error:  # the method rejects this text or its own result; the others still run
        entry.write_json({"error": str(error)})
        return {}
    if config.settings["seed"] == 0:
        entry.write_array(scored.embedding.vectors, VECTORS_FILE)
        entry.write_json({"words": scored.embedding.words, "preparation": corpus.preparation}, VOCABULARY_FILE)
    entry.write_json({"seconds": scored.seconds, "score": asdict(scored.scores[split.metric.key])})
    return {}


def parse_methods(text: str) -> Sequence[str]:
    names = parse_list(text)
    return list(METHODS) if names == ["all"] else names or DEFAULT_METHODS


@dataclass(frozen=True)
class RaceStudy(Study[RaceResult]):
    name = "race"
    version = 2
    subtasks = MappingProxyType({"runner": run_method})
    max_threads = 1  # threads would contend for the GIL, which would distort the times

    entrants: list[MethodConfig]

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        methods_help = "such as skipgram,glove,lsa, or all (default: six quick ones)"
        methods = Option("methods", methods_help, parse_methods, default=DEFAULT_METHODS)
        return [CORPUS, methods, Option("dim", "of every method (default: the rule's)", int)]

    @classmethod
    def list_view_options(cls) -> Sequence[Option]:
        return [Option("word", "also show each method's neighbours for this word")]

    @classmethod
    def plan(
        cls,
        workspace: Workspace,
        corpus: CorpusRecord,
        methods: Sequence[str] = DEFAULT_METHODS,
        dim: int | None = None,
    ) -> Self:
        """Plan each of `methods` at the dimension `dim`, and otherwise with its own defaults."""
        if not methods:
            raise EmbedlabError("methods must name at least one method.")
        if dim is None:
            max_dim = min(get_method(name).get_max_dim(corpus.vocabulary // 2) for name in methods)
            dim = max(1, min(resolve_training_settings(corpus, DEFAULT_METHOD, {})["dim"], max_dim))
        configs = []
        for method in dict.fromkeys(methods):
            settings = resolve_training_settings(corpus, method, {"dim": dim})
            check_memory(corpus, method, settings)
            configs.append(MethodConfig(corpus.id, corpus.min_count, method, use_single_thread(settings)))
        return cls(configs)

    def load_inputs(self, workspace: Workspace) -> list[Any]:
        return [workspace.corpora.get(self.entrants[0].corpus)]

    def format_title(self, workspace: Workspace) -> str:
        return "Racing the methods"

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> RaceResult | PendingDependencies:
        result = self.load_ranking(workspace)
        if result.error:
            raise EmbedlabError(result.error)
        if result.is_complete:
            return result
        # The fastest go first, so that the page soon has something to show.
        runs = sorted(result.pending, key=lambda run: run.estimate_seconds(workspace))
        total_seconds = SEED_COUNT * sum(config.estimate_seconds(workspace) for config in self.entrants)
        fraction = max(0, 1 - self.estimate_remaining_seconds(workspace, runs) / total_seconds)
        return PendingDependencies(
            [JobRequest("runner", asdict(run), get_method_title(run.method), priority=-1) for run in runs], fraction
        )

    def load_partial_result(self, workspace: Workspace) -> RaceResult | None:
        result = self.load_ranking(workspace)
        return result if result.finished or result.is_complete else None

    def load_ranking(self, workspace: Workspace) -> RaceResult:
        """Return the ranking so far, which may be empty. A cached seed counts only if these scores call for it."""
        repeated: set[str] = set()
        while True:
            result = self._load_runs(workspace, repeated)
            if result.pending or (contenders := _select_contenders(result)) <= repeated:
                return result
            repeated |= contenders

    def estimate_remaining_seconds(self, workspace: Workspace, pending: list[MethodConfig]) -> float:
        """Return an upper estimate of the time on one core, as if every method that `pending` leaves open repeats."""
        if any(run.settings["seed"] == 0 for run in pending):
            runs = (run for config in self.entrants for run in config.expand_seeds())
            pending = [run for run in runs if not run.load_result(workspace)]
        return sum(run.estimate_seconds(workspace) for run in pending)

    def _load_runs(self, workspace: Workspace, repeated: set[str]) -> RaceResult:
        finished, pending, errors = [], [], {}
        for config in self.entrants:
            runs = config.expand_seeds(SEED_COUNT if config.method in repeated else 1)
            cached = [run.load_result(workspace) for run in runs]
            pending += [run for run, result in zip(runs, cached, strict=True) if result is None]
            results = list(filter(None, cached))
            if error := next((result["error"] for result in results if "error" in result), None):
                errors[config.method] = error
            elif cached[0]:
                embedding = _load_embedding(runs[0].get_entry(workspace))
                scores = [Score(**result["score"]) for result in results]
                finished.append(MethodResult(config.method, embedding.dim, cached[0]["seconds"], scores, embedding))
        finished.sort(key=lambda method: -(method.score.value or 0))
        return RaceResult(finished, pending, errors, study=self, workspace=workspace)


def _select_contenders(result: RaceResult) -> set[str]:
    """Return the methods that need every seed: the first two, and any other that could be level with the best."""
    if not result.has_scores:
        return set()
    best = result.finished[0]
    return {
        each.method
        for rank, each in enumerate(result.finished)
        if rank < 2 or (best.score.value or 0) - (each.score.value or 0) <= REPEAT_GAP + 2 * best.compute_margin(each)
    }


@lru_cache(maxsize=16)
def _load_embedding(entry: CacheEntry) -> Embedding:
    vocabulary, vectors = entry.read_json(VOCABULARY_FILE), load_memmap(entry.directory / VECTORS_FILE)
    return Embedding(vocabulary["words"], vectors, preparation=Preparation(**vocabulary["preparation"]))
