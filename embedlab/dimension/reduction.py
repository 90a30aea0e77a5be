"""Reduce an embedding's dimension by PCA, and measure the explained variance and the neighbour recall."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from embedlab.base.arrays import Array
from embedlab.embedding.embedding import Embedding
from embedlab.maps.nearest import compute_knn

NEIGHBOUR_COUNT = 10
QUERY_COUNT, QUERY_POOL_SIZE = 500, 10_000  # the queries are a sample of the most frequent words
CANDIDATE_COUNT = 50_000  # the most frequent words, among which neighbours are searched


class PcaReduction:
    """PCA without centring, which alone changes most of BERT's neighbours and does nothing to a centred model."""

    def __init__(self, embedding: Embedding) -> None:
        self.embedding, vectors = embedding, embedding.vectors
        _, directions = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
        self._components = vectors @ directions[:, ::-1].astype(np.float32)
        self._variances = self._components.var(axis=0, dtype=np.float64)

    def reduce_to(self, dim: int) -> Embedding:
        """Return the projection onto the first `dim` components, or the embedding itself at its full dimension."""
        if dim >= self.embedding.dim:
            return self.embedding
        return replace(self.embedding, vectors=np.ascontiguousarray(self._components[:, :dim]))

    def compute_explained_variance(self, dim: int) -> float:
        """Return the fraction of the variance in the first `dim` components."""
        return float(self._variances[:dim].sum() / (self._variances.sum() or 1))

    def compute_neighbour_recall(self, reduced: Embedding) -> float:
        """Return the mean fraction of a word's ten nearest neighbours that are also its ten nearest in `reduced`."""
        pairs = zip(self._original_neighbours, _find_neighbours(reduced), strict=True)
        return float(np.mean([len(expected & actual) / len(expected) for expected, actual in pairs]))

    @cached_property
    def _original_neighbours(self) -> list[set[int]]:
        return _find_neighbours(self.embedding)


def _find_neighbours(embedding: Embedding) -> list[set[int]]:
    vectors = embedding.unit_vectors[embedding.ranked_rows[:CANDIDATE_COUNT]]
    queries: Array = np.random.default_rng(0).permutation(min(len(vectors), QUERY_POOL_SIZE))[:QUERY_COUNT]
    k = min(NEIGHBOUR_COUNT, len(vectors) - 1)
    matches = compute_knn(vectors[queries], vectors, k + 1)[0].tolist()
    return [set([row for row in rows if row != query][:k]) for query, rows in zip(queries, matches, strict=True)]
