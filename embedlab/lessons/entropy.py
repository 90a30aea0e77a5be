"""A simulation of the entropy from which the rule is derived, and the rule's constant for other vector norms."""

import math
from functools import lru_cache

import numpy as np

from embedlab.base.arrays import normalise_rows


def compute_rule_constant(scale: float) -> float:
    """Return c in n > c ln N, for ⟨u, v⟩ = `scale` · n cos θ."""
    rho = (math.sqrt(1 + 4 * scale**2) - 1) / (2 * scale)
    return -4 / math.log(1 - rho**2)


@lru_cache(maxsize=512)
def simulate_entropy(vocabulary_size: int, dim: int, scale: float, seed: int = 0) -> float:
    """Return the entropy of p(i, j) ∝ exp⟨uᵢ, vⱼ⟩, for random u and v of squared norm `scale` · `dim`."""
    u, v = map(
        normalise_rows, np.random.default_rng([seed, dim]).standard_normal((2, vocabulary_size, dim), np.float32)
    )
    logits = np.float32(scale * dim) * u @ v.T
    logits = np.maximum(logits - logits.max(), -60)
    weights = np.exp(logits)
    return float(np.log(weights.sum()) - (weights * logits).sum() / weights.sum())
