"""Compare two models' neighbours. Each is also retrained with another seed, to measure how much differs by chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from embedlab.analysis.aligned_maps import MAX_MAPPED_WORDS, AlignedMaps, compute_aligned_layout
from embedlab.analysis.alignment import align_vectors
from embedlab.analysis.comparison import Neighbourhoods, match_vocabularies, rank_by_disagreement
from embedlab.base.arrays import Array, load_memmap, load_npz, normalise_rows
from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.embedding.embedding import Embedding
from embedlab.jobs.job import JobRequest, JobResult, PendingDependencies
from embedlab.maps.regions import cluster_words
from embedlab.methods.contract import SEED
from embedlab.studies.compare.result import MIN_SHARED_WORDS, CompareResult, select_words
from embedlab.studies.contract import Study
from embedlab.studies.neighbour_lists import TOP, WORD
from embedlab.studies.options import MODEL
from embedlab.training.train import can_train_again, load_training_view, time_training
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

ARRAYS_FILE, VECTORS_FILE = "comparison.npz", "vectors.npy"
MAX_COMPARED_WORDS = 5000  # the most frequent shared words; the neighbours of rarer ones are mostly noise


def rank_related_models(workspace: Workspace, model: ModelRecord) -> list[ModelRecord]:
    """Return the other models: first those of the corpus of `model`, then of its other subsets, then of its language.

    Within each group, the newest is first.
    """

    def get_relatedness(other: ModelRecord) -> tuple[bool, bool, bool]:
        first, second = workspace.find_training_corpus(model), workspace.find_training_corpus(other)
        if first is None or second is None:
            return False, False, True
        has_same_parent = (first.part_of or first.id) == (second.part_of or second.id)
        return first.id == second.id, has_same_parent, first.language == second.language

    others = (other for other in workspace.models.all() if other.id != model.id)
    return sorted(others, key=get_relatedness, reverse=True)


def run_reseed(workspace: Workspace, progress: ProgressReporter, model: str) -> JobResult:
    """Retrain the model whose id is `model` with another seed, and cache its vectors."""
    record = workspace.models.get(model)
    if (entry := _get_reseeded_entry(workspace, record)).has_file(VECTORS_FILE):
        return {}
    corpus = workspace.corpora.get(record.corpus_id or "")
    text = load_training_view(workspace, corpus, record.min_count or 1, record.settings)
    # A large offset, so that the new seed is not also that of the other model in the comparison.
    settings = {**record.settings, "seed": (record.settings["seed"] + 2**31) % (int(SEED.max_value) + 1)}
    trained, _ = time_training(record.method, text, settings, progress)
    entry.write_array(trained.vectors, VECTORS_FILE)
    return {}


@dataclass(frozen=True)
class CompareStudy(Study[CompareResult]):
    name = "compare"
    subtasks = MappingProxyType({"reseed": run_reseed})

    first: str
    second: str | None  # None compares the first model with itself from another seed
    seeds: bool  # whether each model is also compared with itself from another seed
    maps: bool  # whether to compute the aligned maps, which take longer than everything else

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [
            replace(MODEL, name="first"),
            Option("second", "default: MODEL with another seed", metavar="OTHER", arity="optional", item="model"),
            Option("seeds", "retrain each with another seed, to measure chance (default: yes)", bool, default=True),
        ]

    @classmethod
    def list_view_options(cls) -> Sequence[Option]:
        return [WORD, TOP]

    @classmethod
    def plan(
        cls,
        workspace: Workspace,
        first: ModelRecord,
        second: ModelRecord | None = None,
        seeds: bool = True,
        maps: bool = False,
    ) -> Self:
        if second and second.id != first.id:
            can_reseed = any(can_train_again(workspace, model) for model in (first, second))
            return cls(first.id, second.id, seeds and can_reseed, maps)
        if not can_train_again(workspace, first):
            raise EmbedlabError(f"{first.name} cannot be retrained here, so name a second model to compare it with.")
        return cls(first.id, None, False, maps)

    def load_inputs(self, workspace: Workspace) -> list[Any]:
        return [workspace.models.get(model) for model in (self.first, self.second) if model]

    def load_names(self, workspace: Workspace) -> tuple[str, str]:
        first, *others = self.load_inputs(workspace)
        return first.name, others[0].name if others else "another seed"

    def format_title(self, workspace: Workspace) -> str:
        return "Comparing {} with {}".format(*self.load_names(workspace))

    def list_reseeded_models(self, workspace: Workspace) -> list[ModelRecord]:
        """Return the models that the study retrains with another seed."""
        models = self.load_inputs(workspace) if self.seeds or self.second is None else []
        return [model for model in models if can_train_again(workspace, model)]

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> CompareResult | PendingDependencies:
        if result := self.load_partial_result(workspace):
            return result
        reseeded = self.list_reseeded_models(workspace)
        if missing := [model for model in reseeded if not _get_reseeded_entry(workspace, model).has_file(VECTORS_FILE)]:
            requests = [
                JobRequest("reseed", {"model": model.id}, f"{model.name} from another seed") for model in missing
            ]
            return PendingDependencies(requests, (len(reseeded) - len(missing)) / (len(reseeded) + 1))
        progress(ProgressUpdate("Finding neighbours", 0))
        embeddings = self._load_embeddings(workspace)
        baselines: list[Embedding | None] = [None, None]
        if self.second:
            models = self.load_inputs(workspace)
            baselines = [_load_reseeded_embedding(workspace, model) if model in reseeded else None for model in models]
        arrays = _compare_embeddings(embeddings, baselines, self.maps, progress)
        self._get_entry(workspace).write_arrays(arrays, ARRAYS_FILE)
        return self._load_result(workspace)

    def load_partial_result(self, workspace: Workspace) -> CompareResult | None:
        first = workspace.models.get(self.first)
        has_second = self.second is not None or _get_reseeded_entry(workspace, first).has_file(VECTORS_FILE)
        return self._load_result(workspace) if has_second and self._get_entry(workspace).has_file(ARRAYS_FILE) else None

    def _load_result(self, workspace: Workspace) -> CompareResult:
        embeddings = self._load_embeddings(workspace)
        arrays, maps = _load_arrays_and_maps(self._get_entry(workspace).directory / ARRAYS_FILE, embeddings)
        return CompareResult(self.load_names(workspace), embeddings, arrays, maps, study=self, workspace=workspace)

    def _get_entry(self, workspace: Workspace) -> CacheEntry:
        is_private = any(map(workspace.models.is_own, self.load_inputs(workspace)))
        reseeded = self.list_reseeded_models(workspace)
        ids, methods = [model.id for model in reseeded], [model.method for model in reseeded]
        return self.get_cache_entry(workspace, ids, methods=methods, private=is_private)

    def _load_embeddings(self, workspace: Workspace) -> tuple[Embedding, Embedding]:
        first, *others = self.load_inputs(workspace)
        second = workspace.load_embedding(others[0]) if others else _load_reseeded_embedding(workspace, first)
        return workspace.load_embedding(first), second


def _compare_embeddings(
    embeddings: tuple[Embedding, Embedding], baselines: list[Embedding | None], maps: bool, progress: ProgressReporter
) -> dict[str, Array]:
    """Return the arrays of a CompareResult. `baselines` has each embedding from another seed, or None."""

    def find_neighbours(embedding: Embedding, side: int) -> Neighbourhoods:
        return Neighbourhoods.from_vectors(normalise_rows(embedding.vectors[rows[:MAX_COMPARED_WORDS, side]]))

    rows = match_vocabularies(*embeddings)
    arrays = {"rows": rows, "points": np.zeros(0), "groups": np.zeros(0)}
    if len(rows) < MIN_SHARED_WORDS:
        return arrays
    models = [find_neighbours(embedding, side) for side, embedding in enumerate(embeddings)]
    reseeded = [None if each is None else find_neighbours(each, side) for side, each in enumerate(baselines)]
    arrays |= {"overlap": models[0].count_overlap(models[1]), "order": rank_by_disagreement(models, reseeded)}
    arrays |= {f"neighbours{side}": model.rows for side, model in enumerate(models)}
    arrays |= {f"seeds{side}": models[side].count_overlap(other) for side, other in enumerate(reseeded) if other}
    return arrays | _compute_maps(models[0].unit_vectors, models[1].unit_vectors, progress) if maps else arrays


def _compute_maps(first: Array, second: Array, progress: ProgressReporter) -> dict[str, Array]:
    """Initialise both maps from a map of the mean of the aligned models, so that neither is favoured."""
    progress(ProgressUpdate("Drawing the maps", 0))
    mean = normalise_rows(np.add(*align_vectors(first, second)))[:MAX_MAPPED_WORDS]
    initial_points, points = compute_aligned_layout(mean), list[Array]()
    for unit in (first, second):
        progress(ProgressUpdate("Drawing the maps", (len(points) + 1) / 3))
        points.append(compute_aligned_layout(unit, initial_points))
    return {"points": np.array(points), "groups": cluster_words(mean)}


@lru_cache(maxsize=2)
def _load_arrays_and_maps(path: Path, embeddings: tuple[Embedding, Embedding]) -> tuple[dict[str, Array], AlignedMaps]:
    arrays = load_npz(path)
    words, units = select_words(embeddings, arrays["rows"][:MAX_COMPARED_WORDS])
    return arrays, AlignedMaps(words, units, arrays["points"], arrays["groups"])


def _get_reseeded_entry(workspace: Workspace, model: ModelRecord) -> CacheEntry:
    return get_cache_entry(workspace, model, "reseed", methods=[model.method])


def _load_reseeded_embedding(workspace: Workspace, model: ModelRecord) -> Embedding:
    path = _get_reseeded_entry(workspace, model).directory / VECTORS_FILE
    return _replace_vectors(workspace.load_embedding(model), path)


@lru_cache(maxsize=2)
def _replace_vectors(original: Embedding, path: Path) -> Embedding:
    return replace(original, vectors=load_memmap(path))
