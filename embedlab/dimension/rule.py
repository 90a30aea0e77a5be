"""The rule n > 8.33 ln N (Su Jianlin, spaces.ac.cn/archives/7695).

Let p(i, j) ∝ exp⟨uᵢ, vⱼ⟩ over N × N pairs, with vectors drawn uniformly from the sphere of radius √n.
Its entropy is about 2 ln N + hₙ, where hₙ ≈ -0.24 n. The rule is the n at which that reaches zero.

Only the standard library is used, so that `embedlab rule` starts quickly.
"""

import math

from embedlab.base.errors import EmbedlabError

RULE_CONSTANT = 8.33


def compute_rule_dim(size: float) -> float:
    """Return 8.33 ln N for N = `size` words, positions or nodes. Raise EmbedlabError if `size` is out of range."""
    if not 1 <= size <= 1e100:
        raise EmbedlabError(f"N must be from 1 to 1e100, not {size}.")
    return RULE_CONSTANT * math.log(size)


def suggest_dim(size: float) -> int:
    """Return the smallest integer dimension above the rule for N = `size`."""
    return math.floor(compute_rule_dim(size)) + 1


def compute_max_size(dim: float) -> int:
    """Return the largest N for which `dim` satisfies the rule."""
    return math.floor(math.exp(dim / RULE_CONSTANT))


def compute_entropy_offset(dim: float, scale: float = 1) -> float:
    """Return hₙ = ln Z - s Z'/Z, where Z(s) = E exp(s cos θ) at n = `dim` and s = `scale` · n.

    Z is the series Σₖ (s²/4)ᵏ / (k! (n/2)ₖ), summed in logarithms so that no size overflows.
    """
    log_terms = [0.0]
    for k in range(1, int(dim * scale) + 40):
        log_terms.append(log_terms[-1] + math.log((dim * scale) ** 2 / 4 / (k * (dim / 2 + k - 1))))
    max_log = max(log_terms)
    terms = [math.exp(log - max_log) for log in log_terms]
    return max_log + math.log(sum(terms)) - sum(2 * k * term for k, term in enumerate(terms)) / sum(terms)


def solve_exact_dim(size: float, scale: float = 1) -> float:
    """Return the n at which 2 ln N + hₙ is zero for N = `size`, without the linear approximation of hₙ."""
    low, high = 0.0, compute_rule_dim(size) / min(1, scale) ** 2 + 1
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if 2 * math.log(size) + compute_entropy_offset(middle, scale) > 0 else (low, middle)
    return low
