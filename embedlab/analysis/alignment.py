"""Orthogonal Procrustes alignment (Schönemann 1966): the orthogonal matrix R that minimises ‖XR − Y‖."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from embedlab.base.arrays import Array, normalise_rows


def rotate_onto(source: Array, target: Array) -> Array:
    """Return `source`, rotated to lie as close as possible to `target`, which has the same shape."""
    rotation, _ = orthogonal_procrustes(source.astype(np.float64), target)
    return source @ rotation.astype(source.dtype)


def align_vectors(first: Array, second: Array) -> tuple[Array, Array]:
    """Return `first` and `second`, whose rows are the same words, as unit vectors in one space.

    The one of lower dimension is padded with zeros, which keeps its cosines. Both are centred first, because a
    direction that all words share would make any two models look alike.
    """
    dim = max(first.shape[1], second.shape[1])
    first, second = (np.pad(_centre(vectors), ((0, 0), (0, dim - vectors.shape[1]))) for vectors in (first, second))
    return first, rotate_onto(second, first)


def compute_aligned_distances(first: Array, second: Array) -> Array:
    """Return 1 − cosine between each word's rows in `first` and `second`, after alignment."""
    return 1 - np.einsum("ij,ij->i", *align_vectors(first, second))


def _centre(vectors: Array) -> Array:
    unit_vectors = normalise_rows(np.asarray(vectors, np.float32))
    return normalise_rows(unit_vectors - unit_vectors.mean(axis=0))
