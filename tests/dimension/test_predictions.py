"""Tests of the PIP loss estimate and of linear regression."""

import math

import numpy as np
import pytest
from helpers import build_test_corpus
from scipy.stats import linregress, ortho_group

from embedlab.dimension.fit import fit_line
from embedlab.dimension.pip import compute_pip_loss, estimate_pip
from embedlab.evaluation.planted import generate_planted_text


def simulate_loss(signal, noise, rng):
    """Return Yin and Shen's Monte Carlo estimate, at dimensions 0 to 100."""
    size = len(signal)
    u, v = (ortho_group.rvs(size, random_state=rng) for _ in range(2))
    left, values, _ = np.linalg.svd(u * signal @ v.T + rng.normal(0, noise, (size, size)))
    ideal = u * signal @ u.T
    return [np.linalg.norm(ideal - left[:, :k] * values[:k] @ left[:, :k].T) for k in range(101)]


def test_closed_form_pip_loss_matches_monte_carlo():
    rng, size, noise = np.random.default_rng(0), 500, 0.4
    signal = np.maximum(0, 400 * np.arange(1, size + 1) ** -0.7 - 2 * noise * np.sqrt(size))
    simulated = np.mean([simulate_loss(signal, noise, rng) for _ in range(3)], axis=0)
    actual = compute_pip_loss(signal, noise)[:101]
    max_dim = np.argmin(simulated) * 5 // 4
    np.testing.assert_allclose(actual[:max_dim], simulated[:max_dim], rtol=0.05)
    assert np.argmin(actual) == np.count_nonzero(signal > math.sqrt(3) * noise * math.sqrt(size))
    assert abs(np.argmin(actual) - np.argmin(simulated)) <= 3


def test_pip_recovers_planted_dim():
    pip = estimate_pip(build_test_corpus(generate_planted_text(8, words=400, sentences=10_000)).text)
    assert 8 <= pip.dim <= 16
    assert pip.dim == np.argmin(pip.loss) + 1


def test_pip_has_no_dim_for_small_corpus(news):
    assert estimate_pip(news.text).dim is None


def test_fit_line_matches_scipy():
    x, y = [1, 2, 3, 4, 5], [2.1, 3.9, 6.4, 7.7, 10.2]
    line, reference = fit_line(x, y, through_origin=False), linregress(x, y)
    assert (line.slope, line.intercept) == pytest.approx((reference.slope, reference.intercept))
    assert line.high - line.slope == pytest.approx(3.1824 * reference.stderr, rel=1e-4)
    assert fit_line(x, y, through_origin=True).slope == pytest.approx(np.linalg.lstsq(np.c_[x], y)[0][0])
