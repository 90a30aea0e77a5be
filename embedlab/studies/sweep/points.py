"""The points of a sweep: models that are trained without the held-out data, scored, and cached with the corpus."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from embedlab.base.errors import CorruptFileError
from embedlab.base.packages import describe_versions
from embedlab.base.progress import ProgressReporter
from embedlab.base.settings import Settings
from embedlab.dimension.curve import ScoredModel, parse_scored_model
from embedlab.jobs.job import JobRequest, JobResult
from embedlab.methods import get_method
from embedlab.training.scoring import HeldOutSplit, load_held_out_split, train_and_score, use_single_thread
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.files import read_json
from embedlab.workspace.workspace import Workspace

CACHED_SEED, MAX_CACHED_WORDS = 0, 10_000  # whose vectors are cached, for the dimension slider
_FORMAT_1_KEYS = {"share": "text_fraction", "deciding": "primary_metric"}


def migrate_params(params: Any) -> Any:
    """Return a sweep's stored `params` with the keys of workspace format 1 renamed, at any depth."""
    if isinstance(params, dict):
        return {_FORMAT_1_KEYS.get(key, key): migrate_params(value) for key, value in params.items()}
    return list(map(migrate_params, params)) if isinstance(params, list) else params


@dataclass(frozen=True)
class Series:
    """Everything about a model but its dimension and seed. Studies of the same series share their points."""

    corpus: str
    min_count: int
    method: str
    settings: Settings
    text_fraction: float = 1.0  # of the training data
    max_dim: int | None = None  # of a nested method: a truncated SVD's first columns vary slightly with it

    @classmethod
    def from_model_settings(
        cls, corpus: str, min_count: int, method: str, settings: Settings, text_fraction: float = 1.0
    ) -> Series:
        """Return the series of a model with `settings`, on one thread so that every point is reproducible."""
        shared = {name: value for name, value in use_single_thread(settings).items() if name not in ("dim", "seed")}
        return cls(corpus, min_count, method, shared, text_fraction)

    def limit_to(self, max_dim: int) -> Series:
        """Return the series whose points are prefixes of one decomposition at `max_dim`, if the method is nested."""
        return replace(self, max_dim=max_dim) if get_method(self.method).is_nested else self

    def get_entry(self, workspace: Workspace) -> CacheEntry:
        corpus = workspace.corpora.get(self.corpus)
        return get_cache_entry(workspace, corpus, "points", asdict(self), methods=[self.method], scored=True)

    def load_points(self, workspace: Workspace) -> list[ScoredModel]:
        """Return every cached point, including those that other studies asked for."""
        return list(filter(None, map(_read_point, sorted(self.get_entry(workspace).directory.glob("*.json")))))

    def load_point(self, workspace: Workspace, dim: int, seed: int) -> ScoredModel | None:
        return _read_point(self.get_entry(workspace).directory / f"{dim}-{seed}.json")

    def get_vectors_path(self, workspace: Workspace, dim: int) -> Path:
        return self.get_entry(workspace).directory / f"{dim}-{CACHED_SEED}.npy"

    def load_split(self, workspace: Workspace) -> HeldOutSplit:
        return load_held_out_split(workspace, workspace.corpora.get(self.corpus), self.min_count, self.text_fraction)

    def create_request(self, dims: list[int], seed: int, scores: Sequence[str], priority: int) -> JobRequest:
        """Return the job that trains one model. Only a nested method takes several `dims`."""
        params = {"series": asdict(self), "dims": dims, "seed": seed, "scores": list(scores)}
        return JobRequest("point", params, f"Dimension {max(dims)}", priority=priority)


def run_point(
    workspace: Workspace,
    progress: ProgressReporter,
    series: dict[str, Any],
    dims: list[int],
    seed: int,
    scores: list[str],
) -> JobResult:
    """Train and cache the points at `dims`. Too few vectors are cached to score, so a missing score means training."""
    plan = msgspec.convert(migrate_params(series), Series).limit_to(max(dims))
    caches_vectors, entry = seed == CACHED_SEED and plan.text_fraction == 1, plan.get_entry(workspace)

    def is_cached(dim: int) -> bool:
        has_scores = (point := plan.load_point(workspace, dim, seed)) is not None and point.scores.keys() >= set(scores)
        return has_scores and (not caches_vectors or plan.get_vectors_path(workspace, dim).exists())

    if not (missing_dims := [dim for dim in dims if not is_cached(dim)]):
        return {}
    split, settings = plan.load_split(workspace), {**plan.settings, "dim": max(dims), "seed": seed}
    for model in train_and_score(workspace, split, plan.method, settings, progress, keys=scores, dims=missing_dims):
        dim, versions = model.embedding.dim, describe_versions()
        cached = plan.load_point(
            workspace, dim, seed
        )  # its other scores are kept only if `versions` is true of them too
        all_scores = (cached.scores if cached and cached.versions == versions else {}) | model.scores
        entry.write_json(asdict(ScoredModel(dim, seed, model.seconds, all_scores, versions)), f"{dim}-{seed}.json")
        if caches_vectors and not plan.get_vectors_path(workspace, dim).exists():
            entry.write_array(model.embedding.vectors[:MAX_CACHED_WORDS].astype(np.float16), f"{dim}-{seed}.npy")
    return {}


def _read_point(path: Path) -> ScoredModel | None:
    try:
        return parse_scored_model(read_json(path))
    except FileNotFoundError, CorruptFileError:  # it is then trained again
        return None
