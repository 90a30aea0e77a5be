"""High-dimensional geometry: the angles between random vectors, and the distortion of random projections."""

import math
from functools import lru_cache

import numpy as np
from scipy.optimize import brentq

from embedlab.base.arrays import Array, normalise_rows
from embedlab.methods.random_projection import compute_jl_bound

DIMS = [2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048]
PAIR_COUNT = 3000


@lru_cache(maxsize=16)
def sample_angles(dim: int) -> Array:
    """Return the angles, in degrees, of PAIR_COUNT pairs of random directions in `dim` dimensions."""
    directions = normalise_rows(np.random.default_rng(0).standard_normal((PAIR_COUNT + 1, dim), np.float32))
    return np.degrees(np.arccos(np.einsum("ij,ij->i", directions[:-1], directions[1:]).clip(-1, 1)))


@lru_cache(maxsize=8)
def measure_distortions(point_count: int) -> dict[int, tuple[float, float]]:
    """Return, for each of DIMS, the maximum and median relative change of a squared distance under projection.

    The `point_count` points are one-hot vectors, so the projection of each is a row of the random matrix.
    """
    matrix, distortions = np.random.default_rng(0).standard_normal((point_count, DIMS[-1]), np.float32), {}
    pair_indices = np.triu_indices(point_count, 1)
    for dim in DIMS:
        gram = matrix[:, :dim] @ matrix[:, :dim].T / dim
        changes = abs((gram.diagonal()[:, None] + gram.diagonal() - 2 * gram)[pair_indices] / 2 - 1)
        distortions[dim] = float(changes.max()), float(np.median(changes))
    return distortions


def compute_distortion_bound(point_count: int, dim: float) -> float:
    """Return the Johnson-Lindenstrauss ε for `point_count` points, or NaN if `dim` is too small for any ε below 1."""
    if compute_jl_bound(point_count, 1) >= dim:
        return math.nan
    return brentq(lambda epsilon: compute_jl_bound(point_count, epsilon) - dim, 1e-6, 1)
