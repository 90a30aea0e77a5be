"""Aligned 2-D maps of the same words in several models, on which a word moves only where the models differ.

Each map is a t-SNE (van der Maaten and Hinton 2008) that is initialised from another map. Independent initialisations
would arrange the same clusters differently, which no rotation can undo.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from embedlab.analysis.alignment import rotate_onto
from embedlab.analysis.comparison import find_neighbour_rows
from embedlab.base.arrays import Array
from embedlab.base.resources import limit_blas_threads
from embedlab.maps.nearest import compute_knn
from embedlab.maps.projections import project_pca

MAX_MAPPED_WORDS = 1000
_RADIUS = 20  # about the RMS radius of a converged t-SNE of so many words, so an initialised one keeps its scale


def compute_aligned_layout(unit_vectors: Array, reference: Array | None = None) -> Array:
    """Return 2-D points for the first MAX_MAPPED_WORDS of `unit_vectors`, aligned with the map `reference` if any."""
    from sklearn.manifold import TSNE

    vectors = np.pad(unit_vectors[:MAX_MAPPED_WORDS], ((0, 0), (0, max(0, 2 - unit_vectors.shape[1]))))
    initial = _standardise(project_pca(vectors)) * 1e-4 if reference is None else reference
    # Add jitter, because coincident points exert no repulsive force on each other.
    jitter = np.random.default_rng(0).normal(0, 1e-3 * initial.std() + 1e-9, initial.shape).astype(np.float32)
    tsne = TSNE(
        perplexity=min(20, (len(vectors) - 1) / 3),
        early_exaggeration=4 if reference is None else 1,
        max_iter=450 if reference is None else 300,
        angle=0.8,
        init=initial + jitter,
        random_state=0,
    )
    with limit_blas_threads():
        points = _standardise(tsne.fit_transform(vectors))
    return points if reference is None else rotate_onto(points, reference)


def _standardise(points: Array) -> Array:
    points = points - points.mean(axis=0)
    return (points * _RADIUS / (np.sqrt(np.square(points).sum(axis=1).mean()) or 1)).astype(np.float32)


class MapPoints(NamedTuple):
    """The points to draw: the mapped words, followed by any selected words that are too rare to be mapped."""

    words: list[str]
    points: Array
    groups: Array
    selected: list[int]  # the indices of the selected word and then of its neighbours


@dataclass(frozen=True, eq=False)
class AlignedMaps:
    words: list[str]
    unit_vectors: list[Array]  # one array per model, with a row for every word
    points: Array  # one array per model, with a row for each mapped word
    groups: Array  # each mapped word's cluster, which is the same in every model

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def find_neighbours(self, model: int, word: str) -> list[tuple[str, float]]:
        """Return the nearest neighbours of `word` in the model with index `model`, each with its cosine."""
        vectors, row = self.unit_vectors[model], self.rows[word]
        neighbour_rows = find_neighbour_rows(vectors, np.array([row]))[0]
        return [(self.words[other], min(1.0, float(vectors[other] @ vectors[row]))) for other in neighbour_rows]

    def get_map_points(self, model: int, word: str | None) -> MapPoints:
        """Return the map of the model with index `model`. An unmapped word is drawn beside its nearest mapped one."""
        vectors, points, map_size = self.unit_vectors[model], self.points[model], len(self.groups)
        words = [word, *(neighbour for neighbour, _ in self.find_neighbours(model, word))] if word else []
        selected_rows = [self.rows[word] for word in words]
        unmapped = [row for row in selected_rows if row >= map_size]
        anchors = compute_knn(vectors[unmapped], vectors[:map_size], 1)[0][:, 0] if unmapped else np.zeros(0, int)
        angles = 2.4 * np.arange(len(unmapped))  # the golden angle, which separates words that share an anchor
        extra_points = points[anchors] + _RADIUS / 16 * np.column_stack([np.cos(angles), np.sin(angles)])
        # The first words get labels, so move the most frequent to the end: function words describe no region.
        order = np.roll(np.arange(map_size), -(map_size // 7))
        rows = [*order.tolist(), *unmapped]
        return MapPoints(
            [self.words[row] for row in rows],
            np.concatenate([points[order], extra_points]),
            self.groups[np.concatenate([order, anchors])],
            [rows.index(row) for row in selected_rows],
        )
