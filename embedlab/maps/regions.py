"""Cluster a map's words into regions, and give each region label words and a colour."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array, normalise_rows

COLOUR_COUNT, MAX_REGIONS = 8, 14
_SAMPLE_SIZE, _ITERATIONS = 6000, 15
_POSITION_WEIGHT = 3  # of a word's coordinates relative to its vector: large enough that regions are contiguous


class Region(NamedTuple):
    words: list[str]  # its label
    code: int  # an index into the palette
    row: int  # the point nearest to its median


def cluster_words(unit: Array, points: Array | None = None) -> Array:
    """Return each word's cluster, by k-means on the frequent rows of `unit` and, if given, their `points` on a map."""
    size = min(len(unit), _SAMPLE_SIZE)
    k = int(np.clip(size // 18, 1, COLOUR_COUNT if points is None or size < 2000 else MAX_REGIONS))
    scaled: Array = np.zeros((len(unit), 0), np.float32)
    if points is not None:
        scaled = (points - points[:size].mean(axis=0)) * _POSITION_WEIGHT / (points[:size].std(axis=0) * 1.4 + 1e-9)
    sample = np.hstack([unit[:size], scaled[:size]], dtype=np.float32)
    centroids = _initialise_centroids(sample, k)
    for _ in range(_ITERATIONS):
        one_hot = np.eye(k, dtype=np.float32)[(sample @ centroids.T - (centroids**2).sum(axis=1) / 2).argmax(axis=1)]
        centroids = one_hot.T @ sample / np.maximum(1, one_hot.sum(axis=0))[:, None]
    vector_weights, position_weights = np.split(centroids.T, [unit.shape[1]])
    return (unit @ vector_weights + scaled @ position_weights - (centroids**2).sum(axis=1) / 2).argmax(axis=1)


def _initialise_centroids(sample: Array, k: int) -> Array:
    """Choose `k` rows by k-means++: each with probability proportional to its squared distance from earlier ones."""
    rng, distances, centroids = np.random.default_rng(0), np.full(len(sample), 1e9), []
    for _ in range(k):
        centroids.append(sample[rng.choice(len(sample), p=distances / distances.sum())])
        distances = np.minimum(distances, ((sample - centroids[-1]) ** 2).sum(axis=1) + 1e-9)
    return np.array(centroids)


def describe_regions(words: Sequence[str], unit: Array, points: Array, clusters: Array) -> tuple[Array, list[Region]]:
    """Return each word's colour code, and a Region for each cluster, largest first.

    A region takes the colour whose nearest earlier use is farthest away, so that adjacent regions differ.
    """
    sampled, mean = clusters[:_SAMPLE_SIZE], unit[:_SAMPLE_SIZE].mean(axis=0)
    codes, result = np.zeros(clusters.max() + 1, np.uint8), list[Region]()
    for cluster in sorted(np.unique(sampled), key=lambda cluster: -np.count_nonzero(sampled == cluster)):
        rows = np.flatnonzero(sampled == cluster)
        centre = int(rows[np.linalg.norm(points[rows] - np.median(points[rows], axis=0), axis=1).argmin()])
        distances = np.full(COLOUR_COUNT, np.inf)
        for other in result:
            distances[other.code] = min(distances[other.code], np.linalg.norm(points[other.row] - points[centre]))
        codes[cluster] = distances.argmax()
        result.append(Region(_choose_label_words(words, unit[rows] - mean, rows), int(codes[cluster]), centre))
    return codes[clusters], result


def _choose_label_words(words: Sequence[str], vectors: Array, rows: Array) -> list[str]:
    """Return two frequent words near the centroid. The second is penalised for resembling the first."""
    vectors = normalise_rows(vectors)
    scores = vectors @ normalise_rows(vectors.mean(axis=0, keepdims=True))[0] - 0.06 * np.log(rows + 200)
    scores -= [len(word) < (4 if word.isascii() else 2) or not word.isalpha() for word in (words[row] for row in rows)]
    first = scores.argmax()
    scores -= 0.35 * vectors @ vectors[first]
    scores[[words[row][:4] == words[rows[first]][:4] for row in rows]] -= 1
    scores[first] = -np.inf
    return [words[rows[index]] for index in dict.fromkeys([first, scores.argmax()])]
