"""A model's word maps. Each is computed by a job, and cached."""

from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from embedlab.base.arrays import Array, load_npz
from embedlab.base.caches import SharedLruCache
from embedlab.base.errors import NotFoundError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.embedding.embedding import Embedding
from embedlab.jobs.job import JobQueue, JobRequest, JobResult
from embedlab.jobs.scheduler import JobScheduler
from embedlab.maps import projections
from embedlab.maps.recall import compute_neighbour_recall
from embedlab.maps.regions import Region, cluster_words, describe_regions
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.choices import load_choice, save_choice
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

MAP_FILE = "map.npz"
MAX_POINTS = 200_000
PROJECTION_TITLES = {"umap": "UMAP", "tsne": "t-SNE", "pca": "PCA"}
DEFAULT_FIT_COUNTS = {"umap": 10_000, "tsne": 3_000, "pca": 10_000}
_CACHE_KEYS = "method", "dims", "laid_out", "neighbours", "min_dist", "only"  # the stored names of MapConfig's fields


@dataclass(frozen=True)
class MapConfig:
    """The settings that identify one map of a model."""

    projection: str = "umap"
    dims: int = 2
    fit_count: int = DEFAULT_FIT_COUNTS["umap"]  # the most frequent words are fitted, and the others interpolated
    neighbour_count: int = projections.N_NEIGHBOURS  # for t-SNE, the perplexity
    min_dist: float = projections.MIN_DIST
    selection: str = ""  # the key from `save_selection`, or "" for the whole vocabulary

    @property
    def slug(self) -> str:
        """The settings as one string, for URLs and job parameters."""
        return "_".join(map(str, astuple(self)))

    @staticmethod
    def parse(slug: str) -> MapConfig:
        """Return the settings that `slug` encodes. Raises NotFound if it is invalid."""
        with suppress(ValueError):
            projection, dims, fit_count, neighbour_count, min_dist, selection = slug.split("_")
            config = MapConfig(projection, int(dims), int(fit_count), int(neighbour_count), float(min_dist), selection)
            is_canonical = projection != "pca" or config == config.to_pca()
            if projection in PROJECTION_TITLES and config.dims in (2, 3) and is_canonical:
                return config
        raise NotFoundError(f"The map settings {slug[:80]!r} are invalid.")

    def to_pca(self) -> MapConfig:
        return MapConfig("pca", self.dims, selection=self.selection)


@dataclass(frozen=True, eq=False)
class WordMap:
    embedding: Embedding
    config: MapConfig
    rows: Array  # each point's row in the vocabulary
    points: Array
    clusters: Array
    recall: float  # neighbour recall among the fitted words, or NaN if they are too few

    @cached_property
    def words(self) -> list[str]:
        return [self.embedding.spellings[row] for row in self.rows.tolist()]

    @cached_property
    def colours_and_regions(self) -> tuple[Array, list[Region]]:
        return describe_regions(self.words, self._anchor_vectors, self.points, self.clusters)

    @cached_property
    def point_indices(self) -> Array:
        """For each row of the vocabulary, the index of its point, or -1 if it is not on the map."""
        indices = np.full(len(self.embedding.words), -1)
        indices[self.rows] = np.arange(len(self.rows))
        return indices

    def locate_rows(self, rows: list[int]) -> list[list[float] | None]:
        """Return the coordinates of `rows`: interpolated beyond MAX_POINTS, and None outside the map's selection."""
        points = {row: self.points[index] for row in rows if (index := self.point_indices[row]) >= 0}
        if not self.config.selection and (unmapped := [row for row in rows if row not in points]):
            anchors = self.points[: len(self._anchor_vectors)], self._anchor_vectors
            points |= zip(
                unmapped, projections.interpolate_points(*anchors, self.embedding.unit_vectors[unmapped]), strict=True
            )
        return [points[row].astype(float).round(4).tolist() if row in points else None for row in rows]

    @cached_property
    def _anchor_vectors(self) -> Array:
        return self.embedding.unit_vectors[self.rows[: max(self.config.fit_count, DEFAULT_FIT_COUNTS["umap"])]]


_MAP_CACHE = SharedLruCache[WordMap](12)


def save_selection(workspace: Workspace, model: ModelRecord, rows: Array) -> str:
    """Store `rows` of the vocabulary in their order, and return the key for `MapConfig.selection`."""
    return save_choice(workspace, model, rows.tolist())


def load_mapped_rows(workspace: Workspace, model: ModelRecord, selection: str) -> Array:
    """Return the vocabulary rows on a map of `selection`. Raises NotFound if `model` has no such selection."""
    if not selection:
        return workspace.load_embedding(model).ranked_rows[:MAX_POINTS]
    # The host's link to a map of a shared model works for the class.
    owners = [workspace] if workspace.models.is_own(model) else [workspace, workspace.host]
    if rows := next(filter(None, (load_choice(owner, model, selection) for owner in owners)), None):
        return np.array(rows)
    raise NotFoundError(f"The model {model.name} has no selection of words with the key {selection[:40]!r}.")


def is_map_ready(workspace: Workspace, model: ModelRecord, config: MapConfig) -> bool:
    """Return True if `load_map` can return the map without a job."""
    return _get_entry(workspace, model, config).has_file(MAP_FILE)


def load_map(workspace: Workspace, model: ModelRecord, config: MapConfig) -> WordMap:
    """Return the map of `model` with `config`. Raises NotFound if its job has not finished."""
    if not is_map_ready(workspace, model, config):
        raise NotFoundError(f"The map {config.slug[:80]!r} of {model.name} has not been computed.")
    directory = _get_entry(workspace, model, config).directory

    def build_map() -> WordMap:
        embedding, rows = workspace.load_embedding(model), load_mapped_rows(workspace, model, config.selection)
        arrays = load_npz(directory / MAP_FILE)
        return WordMap(embedding, config, rows, arrays["points"], arrays["groups"], float(arrays["kept"]))

    return _MAP_CACHE.get(directory, build_map)


def list_fallbacks(config: MapConfig) -> list[MapConfig]:
    """Return `config`, and then the maps that may be shown until it is ready, the most similar first."""
    default = MapConfig(dims=config.dims, selection=config.selection)
    fit_count, neighbour_count = DEFAULT_FIT_COUNTS["tsne"], projections.PERPLEXITY
    tsne = replace(default, projection="tsne", fit_count=fit_count, neighbour_count=neighbour_count)
    similar = [tsne] * (config.projection == "tsne") + [default, config.to_pca()]
    return [config, *similar, *(replace(other, dims=2) for other in similar)]


def ensure_default_maps(scheduler: JobScheduler, model: ModelRecord) -> None:
    """Submit the jobs for the default map of `model`, and for the PCA map that is shown until then."""
    if not is_map_ready(scheduler.workspace, model, MapConfig()):
        for config in (MapConfig().to_pca(), MapConfig()):
            if request := create_map_request(scheduler.workspace, model, config):
                scheduler.ensure_job(request)


def create_map_request(workspace: Workspace, model: ModelRecord, config: MapConfig) -> JobRequest | None:
    """Return the job request for a map, or None if it is ready or has too few words or dimensions."""
    if is_map_ready(workspace, model, config):
        return None
    params, title = {"model": model.id, "plan": config.slug}, f"Mapping {model.name}"
    if config.projection == "pca":  # it is shown while UMAP compiles and runs, so it must not wait behind that
        return JobRequest("map", params, title, JobQueue.QUICK, priority=1)
    nonzero_count = model.words - model.odd_rows.get("zero", 0)
    word_count = len(load_mapped_rows(workspace, model, config.selection)) if config.selection else nonzero_count
    if not projections.can_project_nonlinearly(word_count, model.dim):
        return None
    return JobRequest("map", params, title, JobQueue.MAPS)


def run_map(workspace: Workspace, progress: ProgressReporter, model: str, plan: str) -> JobResult:
    """Compute and cache a map. `model` is an id, and `plan` is a `MapConfig.slug`."""

    def report_interpolation(update: ProgressUpdate) -> None:
        progress(replace(update, stage="Interpolating rare words"))

    with suppress(NotFoundError):  # the map of a deleted model is not needed
        record, config = workspace.models.get(model), MapConfig.parse(plan)
        if is_map_ready(workspace, record, config):
            return {}
        unit = _get_unit_vectors(
            workspace.load_embedding(record), load_mapped_rows(workspace, record, config.selection)
        )
        frequent, rare, k = unit[: config.fit_count], unit[config.fit_count :], config.neighbour_count
        if config.projection == "pca":
            points, rare = projections.project_pca(unit, config.dims), unit[:0]
        elif config.projection == "umap":
            points = projections.project_umap(frequent, progress, dims=config.dims, k=k, min_dist=config.min_dist)
        else:
            points = projections.project_tsne(frequent, progress, dims=config.dims, perplexity=k)
        interpolated = projections.interpolate_points(points, frequent, rare, report_interpolation)
        arrays = _compute_map_arrays(unit, np.concatenate([points, interpolated], dtype=np.float32), config)
        _get_entry(workspace, workspace.models.get(model), config).write_arrays(arrays, MAP_FILE)
    return {}


def _compute_map_arrays(unit: Array, points: Array, config: MapConfig) -> dict[str, Any]:
    recall = compute_neighbour_recall(unit[: config.fit_count], points[: config.fit_count])
    clusters = cluster_words(unit, points).astype(np.uint8)
    return {"points": points, "groups": clusters, "kept": np.nan if recall is None else recall}


def _get_unit_vectors(embedding: Embedding, rows: Array) -> Array:
    """Return the unit vectors of `rows`, without a copy if they are a prefix of the vocabulary."""
    return (
        embedding.unit_vectors[: len(rows)]
        if np.array_equal(rows, np.arange(len(rows)))
        else embedding.unit_vectors[rows]
    )


def _get_entry(workspace: Workspace, model: ModelRecord, config: MapConfig) -> CacheEntry:
    inputs = dict(zip(_CACHE_KEYS, astuple(config), strict=True))
    return get_cache_entry(workspace, model, "map", inputs, private=bool(config.selection))
