"""How well a projection preserves nearest neighbours."""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.maps.nearest import compute_knn

RECALL_K = 10


def compute_neighbour_recall(unit: Array, points: Array, sample_size: int = 500) -> float | None:
    """Return the mean fraction of a word's RECALL_K neighbours in `unit` that are also its neighbours in `points`.

    The mean is over `sample_size` random words. The result is None if the vocabulary is too small to measure it.
    """
    from scipy.spatial import KDTree

    if len(unit) <= 2 * RECALL_K:
        return None
    queries = np.random.default_rng(0).permutation(len(unit))[:sample_size]
    expected = compute_knn(unit[queries], unit, RECALL_K + 1)[0]
    projected = KDTree(points).query(points[queries], RECALL_K + 1)[1]
    hits = (expected[:, :, None] == projected[:, None, :]).any(axis=2) & (expected != queries[:, None])
    return float(np.minimum(hits.sum(axis=1), RECALL_K).mean() / RECALL_K)
