"""Project unit vectors, ordered by descending word frequency, to `dims` (2 or 3) coordinates each."""

import warnings

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.maps.nearest import compute_knn

PCA_FIT_COUNT = 5_000
MIN_NONLINEAR_WORDS = 20
N_NEIGHBOURS, MIN_DIST, PERPLEXITY = 10, 0.05, 30


def project_pca(unit: Array, dims: int = 2) -> Array:
    """Project `unit` onto the first `dims` principal components of its PCA_FIT_COUNT most frequent words."""
    frequent = unit[:PCA_FIT_COUNT]
    mean = frequent.mean(axis=0)
    _, eigenvectors = np.linalg.eigh((frequent - mean).T @ (frequent - mean))
    components = np.zeros((unit.shape[1], dims), np.float32)
    components[:, : unit.shape[1]] = eigenvectors[:, ::-1][:, :dims]
    return unit @ components - mean @ components


def can_project_nonlinearly(word_count: int, dim: int) -> bool:
    """Return True if UMAP and t-SNE apply. PCA already shows vectors of `dim` 1 or 2 exactly."""
    return word_count >= MIN_NONLINEAR_WORDS and dim > 2


def project_umap(
    unit: Array,
    progress: ProgressReporter = ignore_progress,
    *,
    dims: int = 2,
    k: int = N_NEIGHBOURS,
    min_dist: float = MIN_DIST,
) -> Array:
    """Project `unit` by seeded UMAP (McInnes, Healy and Melville 2018) on the exact graph of `k` cosine neighbours."""
    rows, cosines = compute_knn(unit, unit, min(k, len(unit) // 4), progress)
    progress(ProgressUpdate("Laying out the map", 0))
    from embedlab.maps.umap_import import import_umap_class  # it loads numba

    reducer = import_umap_class()(
        n_components=dims,
        n_neighbors=rows.shape[1],
        precomputed_knn=(rows, np.maximum(0, 1 - cosines)),
        metric="cosine",
        min_dist=min_dist,
        repulsion_strength=3,  # raises neighbour recall by a third, and spreads the points over the page
        n_epochs=200,
        init="pca",  # has higher recall than the spectral default, and less code to compile
        compatibility_layout=False,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about transform(), which is not used
        return reducer.fit_transform(unit)


def project_tsne(
    unit: Array, progress: ProgressReporter = ignore_progress, *, dims: int = 2, perplexity: int = PERPLEXITY
) -> Array:
    """Project `unit` by seeded t-SNE (van der Maaten and Hinton 2008) on cosine distances."""
    progress(ProgressUpdate("Laying out the map", 0))
    from sklearn.manifold import TSNE

    reducer = TSNE(dims, perplexity=min(perplexity, len(unit) // 4), metric="cosine", max_iter=600, random_state=0)
    return reducer.fit_transform(unit)


def interpolate_points(
    points: Array, fitted: Array, queries: Array, progress: ProgressReporter = ignore_progress
) -> Array:
    """Return coordinates for the out-of-sample vectors `queries`, given the `points` of the `fitted` vectors.

    A query lies between its nearest neighbour and whichever of the next three is closest to that on the map. The mean
    of all four would put a polysemous word in the empty space between its senses.
    """
    anchors = points[compute_knn(queries, fitted, 4, progress)[0]]
    offsets = anchors[:, 1:] - anchors[:, :1]
    offset = offsets[np.arange(len(offsets)), np.linalg.norm(offsets, axis=2).argmin(axis=1)]
    max_length = np.ptp(points, axis=0).max() / 100
    offset *= np.minimum(1, max_length / (np.linalg.norm(offset, axis=1, keepdims=True) + 1e-9))
    return anchors[:, 0] + offset / 2 + np.random.default_rng(0).normal(0, max_length / 3, offset.shape)
