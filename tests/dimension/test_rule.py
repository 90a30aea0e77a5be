import numpy as np
import pytest
from scipy.special import gammaln, ive

from embedlab.dimension.rule import (
    compute_entropy_offset,
    compute_max_size,
    compute_rule_dim,
    solve_exact_dim,
    suggest_dim,
)


@pytest.mark.parametrize(
    ("size", "linear_dim", "exact_dim"),
    [
        (512, 51.96524, 51.54429),
        (10_000, 76.72214, 76.24987),
        (100_000, 95.90267, 95.39024),
        (5e6, 128.48982, 127.90883),
    ],
)
def test_rule_matches_reference_values(size, linear_dim, exact_dim):
    assert (compute_rule_dim(size), solve_exact_dim(size)) == pytest.approx((linear_dim, exact_dim), abs=1e-5)


@pytest.mark.parametrize("n", [3, 32, 64.5, 512, 3000])
def test_entropy_offset_matches_bessel_functions(n):
    order = n / 2 - 1
    log_partition = gammaln(n / 2) + order * np.log(2 / n) + np.log(ive(order, n)) + n
    expected = log_partition - n * ive(order + 1, n) / ive(order, n)
    assert compute_entropy_offset(n) == pytest.approx(expected)


def test_suggested_dim_and_max_size_are_consistent():
    assert (suggest_dim(512), compute_max_size(64)) == (52, 2171)
    assert (suggest_dim(2171), suggest_dim(2172)) == (64, 65)
