import numpy as np
import pytest
from helpers import compute_numeric_gradient, train_method
from scipy import sparse

from embedlab.base.progress import ignore_progress
from embedlab.methods import cooccurrence
from embedlab.methods.glove import (
    ENTRY_DTYPE,
    MAX_ERROR,
    _collect_shuffled_entries,
    remove_top_components,
    train_entries,
)

DIM, X_MAX, RATE = 6, 10, 0.05


def run_step(count, std):
    """Return the tables before and after a step on one entry, and the loss that the kernel reports."""
    before = np.ones((2, 1, DIM + 3), np.float32)
    before[:, :, : DIM + 1] = np.random.default_rng(0).normal(0, std, (2, 1, DIM + 1))
    after = before.copy()
    return before, after, train_entries(np.array([(0, 0, count)], ENTRY_DTYPE), after[0], after[1], X_MAX, RATE)


@pytest.mark.parametrize("count", [1, 4, 50])
def test_step_matches_numeric_gradient(count):
    before, after, reported_loss = run_step(count, 0.4)
    weights = before[:, 0, : DIM + 1].astype(float)

    def compute_loss():
        error = weights[0, :DIM] @ weights[1, :DIM] + weights[:, DIM].sum() - np.log(count)
        return min(1, count / X_MAX) ** 0.75 * error**2 / 2

    assert reported_loss == pytest.approx(compute_loss(), rel=1e-4)
    gradient = (before - after)[:, 0, : DIM + 1] / RATE
    np.testing.assert_allclose(gradient, compute_numeric_gradient(compute_loss, weights), atol=1e-4)


def test_large_error_is_clipped():
    before, after, _ = run_step(1e30, 0.4)
    assert (after - before)[0, 0, DIM] == pytest.approx(RATE * MAX_ERROR)


def test_high_dim_converges_on_small_corpus(news):
    result = train_method(news.text.drop_rare_words(10), "glove", dim=500, epochs=8)
    assert np.isfinite(result.vectors).all()
    assert result.loss[-1][1] < result.loss[0][1] / 2


def test_remove_top_components_removes_highest_variance_directions():
    vectors = np.random.default_rng(0).normal(0, [1, 9, 1, 5], (2000, 4))
    np.testing.assert_allclose(remove_top_components(vectors, 2).std(axis=0), [1, 0, 1, 0], atol=0.06)


def test_entries_are_one_triangle_of_the_counts(news, monkeypatch):
    monkeypatch.setattr(cooccurrence, "_BLOCK_PAIRS", 20_000)
    view = news.text.drop_rare_words(10)
    expected = sparse.vstack(cooccurrence.count_cooccurrences(view, 3)).toarray()
    entries = _collect_shuffled_entries(view, 3, np.random.default_rng(0), ignore_progress)
    actual = sparse.coo_array((entries["count"], (entries["word"], entries["context"])), expected.shape).toarray()
    np.testing.assert_array_equal(actual, np.tril(expected))


def test_entry_is_trained_in_both_directions():
    tables = np.ones((2, 2, DIM + 3), np.float32)
    tables[:, :, : DIM + 1] = np.random.default_rng(0).normal(0, 0.4, (2, 1, DIM + 1))
    loss = train_entries(np.array([(1, 0, 4)], ENTRY_DTYPE), tables[0], tables[1], X_MAX, RATE)
    _, expected, expected_loss = run_step(4, 0.4)
    assert loss == pytest.approx(2 * expected_loss)
    np.testing.assert_allclose(tables, expected.repeat(2, axis=1), rtol=1e-6)
