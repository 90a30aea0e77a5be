"""The bootstrap stability of nearest neighbours (Antoniak and Mimno 2018, "Evaluating the Stability of Embedding-based
Word Similarities").

A replica repeats the training with a new seed, on as many passages sampled with replacement. It keeps the model's
vocabulary: applying the minimum count again would remove candidates, and overstate the stability of the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array, compute_offsets, normalise_rows
from embedlab.corpus.view import CorpusView, reindex_by_frequency
from embedlab.embedding.groups import compute_mean_similarities

TOP_K = 10
MIN_FIRM_FRACTION, MAX_SHAKY_FRACTION = 0.75, 0.4  # of the runs


class NeighbourStability(NamedTuple):
    """The stability of one neighbour of a word, across the bootstrap runs."""

    stays: int  # runs with this neighbour in the top ten. A run that lacks either word counts against it
    runs: int
    low: float  # the minimum cosine in the runs that have both words, or NaN if none has
    high: float  # the maximum cosine
    absent: int = 0  # runs that lack either word

    @property
    def span(self) -> str:
        """The range of the cosine, formatted for display."""
        return "not drawn" if self.absent == self.runs else f"{self.low:.2f} to {self.high:.2f}".replace("-", "−")

    @property
    def verdict(self) -> str:
        """One of "firm", "likely" and "shaky", by the fraction of runs that keep the neighbour."""
        fraction = self.stays / self.runs
        return "firm" if fraction >= MIN_FIRM_FRACTION else "shaky" if fraction < MAX_SHAKY_FRACTION else "likely"


def resample_passages(view: CorpusView, rng: np.random.Generator) -> CorpusView:
    """Return a bootstrap sample of the passages of `view`. Its vocabulary omits the words that were not sampled."""
    sample = np.sort(rng.integers(view.passage_count, size=view.passage_count))
    ids = np.concatenate([view.ids[view.starts[passage] : view.starts[passage + 1]] for passage in sample.tolist()])
    return CorpusView(*reindex_by_frequency(view.words, ids), ids, compute_offsets(np.diff(view.starts)[sample]))


def create_replica(vectors: Array, rows: Array, word_count: int) -> Array:
    """Return a direction for each of a model's `word_count` words, from a run's `vectors` for the model's `rows`.

    int8 takes a quarter of the disk, and changes a cosine by about 0.001. Neighbours are found at each query, since
    finding every word's would take time that grows with the square of `word_count`.
    """
    replica, is_nonzero = np.zeros((word_count, vectors.shape[1]), np.int8), vectors.any(axis=1)
    vectors = vectors[is_nonzero]
    replica[rows[is_nonzero]] = np.rint(127 * (vectors / np.abs(vectors).max(axis=1, keepdims=True)))
    return replica


def decode_unit_vectors(replica: Array, rows: Sequence[int]) -> Array:
    """Return the unit vectors of `rows` in `replica`, with zeros for the words that it lacks."""
    return normalise_rows(replica[list(rows)].astype(np.float32))


def choose_top_k(candidate_count: int) -> int:
    """Return the rank that a neighbour must keep: the top ten, or the top third if there are few candidates."""
    return max(1, min(TOP_K, candidate_count // 3))


def find_top_rows(replica: Array, row: int, candidates: Sequence[int] | None = None) -> list[int]:
    """Return the rows that count as the neighbours of `row` in `replica`, unordered. `candidates` excludes `row`."""
    from embedlab.analysis.kernels import compute_quantised_cosines

    if candidates is None:
        cosines, k = compute_quantised_cosines(replica, replica[row]), TOP_K
        cosines[row] = -np.inf
    else:
        cosines, k = compute_quantised_cosines(replica[candidates], replica[row]), choose_top_k(len(candidates))
    top = np.argpartition(cosines, -k)[-k:].tolist() if len(cosines) > k else list(range(len(cosines)))
    return top if candidates is None else [candidates[index] for index in top]


def compute_neighbour_stability(
    replicas: Sequence[Array], row: int, neighbours: Sequence[int], among: Sequence[int] | None = None
) -> list[NeighbourStability]:
    """Return the stability of the `neighbours` of `row`. `among`, which includes them, limits the candidates."""
    hit_counts, cosines = np.zeros(len(neighbours), int), np.full((len(replicas), len(neighbours)), np.nan)
    candidates = None if among is None else sorted(set(among) - {row})
    for run, replica in enumerate(replicas):
        cosines[run], top = _compute_cosines(replica, row, neighbours), find_top_rows(replica, row, candidates)
        hit_counts += np.array([other in top for other in neighbours], bool) & ~np.isnan(cosines[run])
    columns = hit_counts, np.fmin.reduce(cosines), np.fmax.reduce(cosines), np.isnan(cosines).sum(axis=0)
    return [
        NeighbourStability(int(hit_count), len(replicas), float(low), float(high), int(absent))
        for hit_count, low, high, absent in zip(*columns, strict=True)
    ]


def find_odd_ones_out(replicas: Sequence[Array], rows: Sequence[int]) -> list[int | None]:
    """Return each replica's odd one out, as an index into `rows`, or None if it lacks one of the words."""
    groups = (decode_unit_vectors(replica, rows) for replica in replicas)
    return [
        int(np.argmin(compute_mean_similarities(vectors))) if vectors.any(axis=1).all() else None for vectors in groups
    ]


def _compute_cosines(replica: Array, row: int, others: Sequence[int]) -> Array:
    vectors = decode_unit_vectors(replica, [row, *others])
    is_present = np.count_nonzero(vectors, axis=1) > 0
    cosines = np.clip(np.einsum("ij,j->i", vectors[1:], vectors[0]), -1, 1)
    return np.where(is_present[0] & is_present[1:], cosines, np.nan)
