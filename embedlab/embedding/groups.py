"""Pairwise similarities within a small group of words, and the group's outlier."""

from collections.abc import Sequence

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.embedding import Embedding

MAX_GROUP_SIZE = 30


def compute_similarities(embedding: Embedding, rows: Sequence[int]) -> Array:
    """Return the matrix of cosines between the `rows` of `embedding`."""
    unit_vectors = embedding.unit_vectors[list(rows)]
    return np.clip(unit_vectors @ unit_vectors.T, -1, 1)


def compute_mean_similarities(unit_vectors: Array) -> Array:
    """Return the mean cosine of each of `unit_vectors` with the others. The lowest is farthest from the centroid."""
    if len(unit_vectors) < 3:
        raise EmbedlabError(f"An odd one out needs at least three different words, not {len(unit_vectors)}.")
    return (unit_vectors @ unit_vectors.sum(axis=0) - 1) / (len(unit_vectors) - 1)


def compute_cluster_order(cosines: Array) -> list[int]:
    """Return the leaf order of an average-linkage clustering of `cosines`, which shows clusters as blocks."""
    from scipy.cluster import hierarchy

    if len(cosines) < 3:
        return list(range(len(cosines)))
    distances = 1 - cosines[np.triu_indices(len(cosines), 1)].astype(np.float64)
    return hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True)).tolist()
