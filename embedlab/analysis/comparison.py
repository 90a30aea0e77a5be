"""The agreement of two models on each word's neighbours, relative to each model's agreement across seeds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embedlab.analysis.trend import compute_local_median
from embedlab.base.arrays import Array
from embedlab.embedding.embedding import Embedding
from embedlab.maps.nearest import compute_knn

NEIGHBOUR_COUNT = 10


def match_vocabularies(first: Embedding, second: Embedding) -> Array:
    """Return the rows in `first` and `second` of each word that they share, ignoring case, most frequent first."""
    rows = first.ranked_rows.tolist(), second.ranked_rows.tolist()
    pairs: dict[int, int] = {}  # from a rank in `first` to one in `second`
    for normalise in (str, str.lower):  # exact matches first, so that "The" does not take the match of "the"
        matched = set(pairs.values())
        unmatched = [(rank, row) for rank, row in enumerate(rows[1]) if rank not in matched]
        candidates = {normalise(second.spellings[row]): rank for rank, row in reversed(unmatched)}
        for rank, row in enumerate(rows[0]):
            if rank not in pairs and (match := candidates.pop(normalise(first.spellings[row]), None)) is not None:
                pairs[rank] = match
    ranked = sorted(pairs.items(), key=lambda pair: (max(pair), pair[0]))
    return np.array([(rows[0][i], rows[1][j]) for i, j in ranked], np.int64).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """A model's unit vectors, and the rows of each word's nearest neighbours."""

    unit_vectors: Array
    rows: Array

    @classmethod
    def from_vectors(cls, unit_vectors: Array) -> Neighbourhoods:
        return cls(unit_vectors, find_neighbour_rows(unit_vectors, np.arange(len(unit_vectors))))

    def count_overlap(self, other: Neighbourhoods) -> Array:
        """Return, for each word, the number of neighbours that it also has in `other`."""
        return (self.rows[:, :, None] == other.rows[:, None, :]).sum(axis=(1, 2))

    def compute_disagreement(self, other: Neighbourhoods) -> Array:
        """Return, for each word, how much lower each model's mean cosine is to the other's neighbours than to its own.

        Overlap would report disagreement if thirty words were equally near and each model selected a different ten.
        """
        own_cosines, other_cosines = self._average_cosines(self.rows), other._average_cosines(other.rows)
        return (own_cosines - self._average_cosines(other.rows) + other_cosines - other._average_cosines(self.rows)) / 2

    def _average_cosines(self, rows: Array) -> Array:
        return np.mean(
            [np.einsum("ij,ij->i", self.unit_vectors, self.unit_vectors[column]) for column in rows.T], axis=0
        )


def find_neighbour_rows(unit_vectors: Array, rows: Array) -> Array:
    """Return the neighbours of each of `rows`, without the row itself, which among equal vectors may not be first."""
    k = min(NEIGHBOUR_COUNT, len(unit_vectors) - 1)
    matches = compute_knn(unit_vectors[rows], unit_vectors, k + 1)[0]
    return np.take_along_axis(matches, np.argsort(matches == rows[:, None], axis=1, kind="stable")[:, :k], axis=1)


def rank_by_disagreement(models: Sequence[Neighbourhoods], reseeded: Sequence[Neighbourhoods | None]) -> Array:
    """Return the rows by decreasing disagreement of the two `models`, beyond seed noise and the frequency trend.

    The models' rows are in order of frequency. `reseeded` holds each model retrained with another seed, or None.
    """
    excess = models[0].compute_disagreement(models[1])
    if noise := [
        model.compute_disagreement(replica) for model, replica in zip(models, reseeded, strict=True) if replica
    ]:
        excess = excess - np.mean(noise, axis=0)
    rank = np.arange(len(excess))
    excess = excess - compute_local_median(excess, rank)
    spread = compute_local_median(np.abs(excess), rank)
    return np.argsort(-excess / (spread + spread.mean() / 10 + 1e-6), kind="stable")
