"""Neighbour stability: retrain a model on bootstrap samples of its passages, and count how often neighbours recur.

Each run is cached as a replica of the whole vocabulary, so one study answers for every word.
"""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from embedlab.analysis.stability import (
    TOP_K,
    NeighbourStability,
    choose_top_k,
    compute_neighbour_stability,
    create_replica,
    resample_passages,
)
from embedlab.base.arrays import Array, load_memmap
from embedlab.base.errors import EmbedlabError
from embedlab.base.formatting import format_list
from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.embedding.embedding import Embedding, Neighbour
from embedlab.embedding.lists import MAX_CANDIDATE_WORDS, require_rows
from embedlab.jobs.job import JobRequest, JobResult, PendingDependencies
from embedlab.methods import METHODS, get_method
from embedlab.queries.examples import choose_examples
from embedlab.queries.unknown_words import explain_missing_corpus
from embedlab.reports.figures.style import BLUE, GREY, SKY, Figure, assemble_figure, create_axis
from embedlab.reports.figures.words import create_word_axis
from embedlab.reports.tables import Rows
from embedlab.studies.contract import Study
from embedlab.studies.options import MODEL
from embedlab.studies.result import StudyResult
from embedlab.training.scoring import use_single_thread
from embedlab.training.train import can_train_again, time_training
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

RUN_COUNT = 20  # enough to tell "nearly always" from "half the time"
MIN_RUNS = 3  # for a partial result
MIN_PASSAGES = 20  # bootstrap samples of fewer are so similar that noise would appear stable
_VERDICT_COLOURS = {"firm": BLUE, "likely": SKY, "shaky": GREY}


@dataclass(frozen=True, eq=False, repr=False)
class StabilityResult(StudyResult, Mapping[str, NeighbourStability]):
    """A mapping from each neighbour of `word`, nearest first, to its stability. `select_word` changes the word.

    Attributes:
        embedding: The model's vectors.
        replicas: The finished runs.
        word: The query. By default it is the model's first example word.
        k: The maximum number of neighbours.
        candidate_rows: The vocabulary rows from which neighbours are chosen, or None for all.
    """

    embedding: Embedding
    replicas: Sequence[Array]
    word: str
    k: int = TOP_K
    candidate_rows: Sequence[int] | None = None

    def select_word(self, word: str, k: int = TOP_K, among: str | Iterable[str] | None = None) -> Self:
        """Return the result for another word, from the same runs.

        Args:
            word: The query.
            k: The maximum number of neighbours.
            among: The candidate words, or None for the whole vocabulary.

        Raises:
            EmbedlabError: `word` or a word in `among` is out of vocabulary or has a zero vector.
        """
        rows = None if among is None else require_rows(self.embedding, among, MAX_CANDIDATE_WORDS)
        return replace(
            self, word=self.embedding.words[self.embedding.require_nonzero_row(word)], k=k, candidate_rows=rows
        )

    @cached_property
    def neighbours(self) -> list[Neighbour]:
        """The neighbours of `word` in the model itself."""
        return self.embedding.find_neighbours(self.word, self.k, self.candidate_rows)

    @property
    def top_k(self) -> int:
        """The lowest rank in a run at which a neighbour counts as staying."""
        rows = self.candidate_rows
        return TOP_K if rows is None else choose_top_k(len(set(rows) - {self.embedding.require_row(self.word)}))

    @property
    def is_complete(self) -> bool:
        return len(self.replicas) == RUN_COUNT

    @cached_property
    def _scores(self) -> dict[str, NeighbourStability]:
        words = [neighbour.word for neighbour in self.neighbours]
        rows = [self.embedding.row_by_word[word] for word in words]
        scores = compute_neighbour_stability(
            self.replicas, self.embedding.require_row(self.word), rows, self.candidate_rows
        )
        return dict(zip(words, scores, strict=True))

    def __getitem__(self, neighbour: str) -> NeighbourStability:
        return self._scores[neighbour]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def __str__(self) -> str:
        subject = f"{'' if self.candidate_rows is None else 'Of this list, '}“{self.word[:40]}”"
        if firm_words := [word[:40] for word, score in self.items() if score.verdict == "firm"]:
            return f"{subject} stays near {format_list(firm_words[:3])} when the model is retrained."
        return f"{subject} has no firm neighbour when the model is retrained."

    def list_rows(self, **view: Any) -> Rows:
        result, rows = self._apply_view(view), []
        for neighbour, score in zip(result.neighbours, result.values(), strict=True):
            values = {name: None if math.isnan(value) else value for name, value in score._asdict().items()}
            rows.append(neighbour._asdict() | values | {"top": result.top_k, "verdict": score.verdict})
        return rows

    def collect_data(self, **view: Any) -> dict[str, Any]:
        result = self._apply_view(view)
        return {"sentence": str(result), "word": result.word, "rows": result.list_rows()}

    def create_figure(self, **view: Any) -> Figure | None:
        if not (result := self._apply_view(view)):
            return None
        traces = []
        for verdict, colour in _VERDICT_COLOURS.items():
            if stays := {index: score.stays for index, score in enumerate(result.values()) if score.verdict == verdict}:
                bars = {"type": "bar", "orientation": "h", "x": list(stays.values()), "y": list(stays)}
                traces.append(bars | {"name": verdict, "marker": {"color": colour}, "hoverinfo": "x"})
        run_count = len(self.replicas)
        x = create_axis(f"Runs, of {run_count}, with the neighbour in the top {result.top_k}", range=[0, run_count])
        return assemble_figure(
            traces, x, create_word_axis(list(result), autorange="reversed"), barmode="overlay", showlegend=True
        )

    def _apply_view(self, view: dict[str, Any]) -> Self:
        """Return the result for `view`, which is empty or holds the arguments of `select_word`."""
        return self.select_word(**dict[str, Any](word=self.word) | view) if view else self


def run_replica(workspace: Workspace, progress: ProgressReporter, model: str, run: int) -> JobResult:
    """Train and cache the replica with the index `run`, for the model whose id is `model`."""
    record = workspace.models.get(model)
    entry = _get_entry(workspace, record)
    if entry.has_file(f"{run}.npy"):
        return {}
    progress(ProgressUpdate("Resampling", 0))
    text = workspace.load_corpus(workspace.corpora.get(record.corpus_id or "")).text
    rng = np.random.default_rng([record.settings["seed"], run + 1])
    view = resample_passages(text.drop_rare_words(record.min_count or 1), rng)
    dim = min(record.dim, get_method(record.method).get_max_dim(len(view.words)))
    settings = use_single_thread(record.settings) | {"dim": dim, "seed": int(rng.integers(2**32))}
    trained, _ = time_training(record.method, view, settings, progress)
    rows = workspace.load_embedding(record).row_by_word
    replica = create_replica(trained.vectors, np.array([rows[word] for word in view.words]), record.words)
    entry.write_array(replica, f"{run}.npy")
    return {}


@dataclass(frozen=True)
class StabilityStudy(Study[StabilityResult]):
    name = "stability"
    version = 2
    subtasks: ClassVar[Mapping[str, Callable[..., JobResult | PendingDependencies]]] = {"replica": run_replica}
    model: str

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [MODEL]

    @classmethod
    def plan(cls, workspace: Workspace, model: ModelRecord) -> Self:
        if len(list_finished_runs(workspace, model)) < RUN_COUNT and (reason := explain_unavailable(workspace, model)):
            raise EmbedlabError(reason)
        return cls(model.id)

    def format_title(self, workspace: Workspace) -> str:
        return f"Retraining {workspace.models.get(self.model).name}"

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> StabilityResult | PendingDependencies:
        if (result := self.load_partial_result(workspace)) is not None and result.is_complete:
            return result
        record = workspace.models.get(self.model)
        self.plan(workspace, record)  # the corpus may have been removed since the job was queued
        missing = sorted(set(range(RUN_COUNT)) - set(list_finished_runs(workspace, record)))
        if not missing:  # the last run has just finished
            return self.run_study(workspace, progress)
        workspace.check_disk_quota(size := len(missing) * compute_replica_size(record))
        if size > (free := shutil.disk_usage(workspace.root).free):
            raise EmbedlabError(f"The runs need {size / 1e6:,.0f} MB, and the disk has {free / 1e6:,.0f} MB free.")
        requests = [
            JobRequest("replica", self.to_params() | {"run": run}, f"Run {run + 1}", priority=-1) for run in missing
        ]
        return PendingDependencies(requests, 1 - len(missing) / RUN_COUNT)

    def load_partial_result(self, workspace: Workspace) -> StabilityResult | None:
        record = workspace.models.get(self.model)
        if not (replicas := load_replicas(workspace, record)):
            return None
        word = choose_examples(workspace, record).words[0]
        return StabilityResult(workspace.load_embedding(record), replicas, word, study=self, workspace=workspace)


def explain_unavailable(workspace: Workspace, model: ModelRecord) -> str | None:
    """Return why `model` cannot be retrained on bootstrap samples, or None if it can."""
    if (corpus := workspace.find_training_corpus(model)) is None:
        return explain_missing_corpus(model, "Testing stability")
    if not can_train_again(workspace, model):
        return f"{model.name} was made from another model, so it cannot be retrained from its corpus alone."
    if (passage_count := workspace.load_corpus(corpus).text.passage_count) < MIN_PASSAGES:
        return f"Resampling needs at least {MIN_PASSAGES} passages, and this corpus has {passage_count}."
    return None


def load_neighbour_stability(
    workspace: Workspace, model: ModelRecord, word: str, neighbours: Sequence[str], among: Sequence[str] | None = None
) -> list[NeighbourStability] | None:
    """Return the stability of `neighbours` of `word`, or None before MIN_RUNS. Words are as in `embedding.words`."""
    if not (replicas := load_replicas(workspace, model)):
        return None
    rows = workspace.load_embedding(model).row_by_word
    candidate_rows = None if among is None else [rows[candidate] for candidate in among]
    return compute_neighbour_stability(
        replicas, rows[word], [rows[neighbour] for neighbour in neighbours], candidate_rows
    )


def load_replicas(workspace: Workspace, model: ModelRecord) -> list[Array]:
    """Return the finished runs of `model`, memory-mapped, or an empty list if they are fewer than MIN_RUNS."""
    runs = list_finished_runs(workspace, model)
    return _open_replicas(_get_entry(workspace, model).directory, tuple(runs)) if len(runs) >= MIN_RUNS else []


def list_finished_runs(workspace: Workspace, model: ModelRecord) -> list[int]:
    return sorted(int(path.stem) for path in _get_entry(workspace, model).directory.glob("*.npy"))


def compute_replica_size(model: ModelRecord) -> int:
    return model.words * model.dim


def delete_replicas(workspace: Workspace, model: ModelRecord) -> None:
    """Delete the runs of `model`. Raises EmbedlabError if other workspaces share the model."""
    if not workspace.models.is_exclusive(model):
        raise EmbedlabError(f"The runs of {model.name} cannot be deleted, because others in the class use them.")
    _open_replicas.cache_clear()
    shutil.rmtree(_get_entry(workspace, model).directory, ignore_errors=True)


def _get_entry(workspace: Workspace, model: ModelRecord) -> CacheEntry:
    """Return the runs' entry. The model is the study's only input, so the key needs no settings."""
    methods = [model.method] if model.method in METHODS else []
    return get_cache_entry(workspace, model, StabilityStudy.name, version=StabilityStudy.version, methods=methods)


@lru_cache(maxsize=2)
def _open_replicas(directory: Path, runs: tuple[int, ...]) -> list[Array]:
    return [load_memmap(directory / f"{run}.npy") for run in runs]
