"""The same words at 2, 4, ... 256 dimensions. The models are a sweep's points, so neither study trains one twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import msgspec
import numpy as np

from embedlab.analysis.aligned_maps import MAX_MAPPED_WORDS, AlignedMaps, compute_aligned_layout
from embedlab.analysis.comparison import Neighbourhoods, find_neighbour_rows
from embedlab.base.arrays import Array, load_memmap, normalise_rows
from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.corpus.preparation import Preparation
from embedlab.dimension.grid import POWERS_OF_TWO
from embedlab.embedding.embedding import Embedding
from embedlab.jobs.job import JobRequest, JobResult, PendingDependencies
from embedlab.maps.regions import cluster_words
from embedlab.methods import DEFAULT_METHOD, get_method
from embedlab.studies.across.result import AcrossResult
from embedlab.studies.compare.result import MIN_SHARED_WORDS
from embedlab.studies.contract import Study
from embedlab.studies.options import CORPUS, METHOD
from embedlab.studies.sweep.points import CACHED_SEED, MAX_CACHED_WORDS, Series, migrate_params
from embedlab.training.budget import check_memory
from embedlab.training.scoring import get_held_out_key, load_held_out_split
from embedlab.training.train import resolve_training_settings
from embedlab.workspace.cache import RESULT_FILE_NAME, CacheEntry
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

MAX_DIM = 256
POINTS_FILE = "points.npy"


def run_maps(workspace: Workspace, progress: ProgressReporter, **params: Any) -> JobResult:
    """Cache the overlaps and the maps of the study with `params`, whose models are trained already."""
    study = AcrossStudy.from_params(params)
    if (entry := study.get_entry(workspace)).has_files(RESULT_FILE_NAME, POINTS_FILE):
        return {}
    series, dims, corpus = study.series, study.dims, workspace.corpora.get(study.series.corpus)
    units = [_load_unit_vectors(series.get_vectors_path(workspace, dim)) for dim in dims]
    points = [series.load_point(workspace, dim, CACHED_SEED) for dim in dims]
    scores = [point and point.scores[get_held_out_key(corpus)] for point in points]
    values = [score.value if score else None for score in scores]
    best = max(range(len(dims)), key=lambda index: (values[index] or 0, index))
    entry.write_array(_compute_maps(units, best, progress) if study.maps else [], POINTS_FILE)
    models = [
        Neighbourhoods(unit, find_neighbour_rows(unit, np.arange(min(MAX_MAPPED_WORDS, len(unit))))) for unit in units
    ]
    summary = {
        "dims": dims,
        "scores": values,
        "chance": next((score.chance for score in scores if score), 0.0),
        "overlaps": [float(model.count_overlap(models[best]).mean()) for model in models],
        "best_dim": dims[best],
    }
    words = load_held_out_split(workspace, corpus, series.min_count).training.words[:MAX_CACHED_WORDS]
    groups = cluster_words(units[best][:MAX_MAPPED_WORDS]).tolist() if study.maps else []
    entry.write_json({"summary": summary, "words": words, "groups": groups})
    return {}


@dataclass(frozen=True)
class AcrossStudy(Study[AcrossResult]):
    name = "slider"
    version = 2
    subtasks = MappingProxyType({"slider_maps": run_maps})

    series: Series
    dims: list[int]
    maps: bool  # whether to compute the aligned maps, which on a small corpus take longer than the models

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [CORPUS, METHOD]

    @classmethod
    def list_view_options(cls) -> Sequence[Option]:
        return [Option("word", "whose neighbours to list", metavar="WORD", arity="positional")]

    @classmethod
    def plan(cls, workspace: Workspace, corpus: CorpusRecord, method: str = DEFAULT_METHOD, maps: bool = False) -> Self:
        """Plan the default settings of `method`, so that a default sweep shares the points."""
        settings = resolve_training_settings(corpus, method, {})
        if corpus.vocabulary < MIN_SHARED_WORDS:
            requirement = f"Comparing neighbours takes {MIN_SHARED_WORDS} words"
            raise EmbedlabError(f"{requirement}, and {corpus.name} has {corpus.vocabulary}.")
        # Holding text out loses some rare words, and a decomposition has no more dimensions than words.
        max_dim = min(MAX_DIM, get_method(method).get_max_dim(corpus.vocabulary * 3 // 4))
        dims = [dim for dim in POWERS_OF_TWO if dim <= max_dim]
        check_memory(corpus, method, settings | {"dim": max(dims)})
        return cls(
            Series.from_model_settings(corpus.id, corpus.min_count, method, settings).limit_to(max(dims)), dims, maps
        )

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        study = msgspec.convert(migrate_params(params), cls)
        return replace(study, series=study.series.limit_to(max(study.dims)))

    def load_inputs(self, workspace: Workspace) -> list[Any]:
        return [workspace.corpora.get(self.series.corpus)]

    def format_title(self, workspace: Workspace) -> str:
        return f"{get_method(self.series.method).title} from {self.dims[0]} to {self.dims[-1]} dimensions"

    def get_entry(self, workspace: Workspace) -> CacheEntry:
        return self.get_cache_entry(workspace, methods=[self.series.method], scored=True)

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> AcrossResult | PendingDependencies:
        series, dims = self.series, self.dims
        if missing := [dim for dim in reversed(dims) if not self._has_point(workspace, dim)]:
            batches = [dims] if get_method(series.method).is_nested else [[dim] for dim in missing]
            keys = [get_held_out_key(workspace.corpora.get(series.corpus))]
            requests = [series.create_request(batch, CACHED_SEED, keys, -1) for batch in batches]
            return PendingDependencies(requests, (len(dims) - len(missing)) / (len(dims) + 3))
        # At a fraction of 0, the page shows the subtask's progress.
        return self.load_partial_result(workspace) or PendingDependencies(
            [JobRequest("slider_maps", self.to_params(), "Maps")], 0
        )

    def load_partial_result(self, workspace: Workspace) -> AcrossResult | None:
        entry, paths = (
            self.get_entry(workspace),
            tuple(self.series.get_vectors_path(workspace, dim) for dim in self.dims),
        )
        if not (entry.has_files(RESULT_FILE_NAME, POINTS_FILE) and all(path.exists() for path in paths)):
            return None
        preparation = Preparation(**workspace.corpora.get(self.series.corpus).preparation)
        return AcrossResult(**_load_fields(entry, paths, preparation), study=self, workspace=workspace)

    def _has_point(self, workspace: Workspace, dim: int) -> bool:
        has_vectors = self.series.get_vectors_path(workspace, dim).exists()
        return has_vectors and self.series.load_point(workspace, dim, CACHED_SEED) is not None


def _compute_maps(units: list[Array], best: int, progress: ProgressReporter) -> list[Array]:
    """Map `units[best]` first, and initialise each other map from the adjacent one."""
    maps: dict[int, Array] = {}
    for index in sorted(range(len(units)), key=lambda index: abs(index - best)):
        progress(ProgressUpdate("Aligning", len(maps) / len(units)))
        maps[index] = compute_aligned_layout(units[index], maps.get(index + (1 if index < best else -1)))
    return [maps[index] for index in range(len(units))]


def _load_unit_vectors(path: Path) -> Array:
    return normalise_rows(load_memmap(path).astype(np.float32))


@lru_cache(maxsize=3)
def _load_fields(entry: CacheEntry, paths: tuple[Path, ...], preparation: Preparation) -> dict[str, Any]:
    """Return the fields of an AcrossResult. `paths` has the vectors of each dimension."""
    stored, units = entry.read_json(), list(map(_load_unit_vectors, paths))
    maps = AlignedMaps(stored["words"], units, load_memmap(entry.directory / POINTS_FILE), np.array(stored["groups"]))
    summary = stored["summary"]
    vectors = load_memmap(paths[summary["dims"].index(summary["best_dim"])]).astype(np.float32)
    return summary | {"maps": maps, "embedding": Embedding(maps.words, vectors, None, preparation)}
