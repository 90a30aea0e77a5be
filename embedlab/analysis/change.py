"""Semantic change: the words that move further between two subsets of a corpus than they do in random splits.

Each subset gets its own vectors, and a word's distance is measured after aligning them (Hamilton, Leskovec and
Jurafsky 2016). Much of any such distance is noise (Dubossarsky, Weinshall and Grossman 2017), so each word is tested
against its own null distribution, from the random splits:

    t = (x − mean) / (s √(1 + 1/R))        x = √(1 − cosine), which is close to normal; R random splits

A dozen splits give a rough s, so it is pooled with that of words of similar frequency (Smyth 2004). The p-values are
then corrected for the number of words (Benjamini and Hochberg 1995).
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from embedlab.analysis.alignment import compute_aligned_distances
from embedlab.analysis.splits import MatchedSplits
from embedlab.analysis.trend import compute_local_median
from embedlab.base.arrays import Array
from embedlab.base.progress import ProgressReporter, ignore_progress
from embedlab.base.resources import limit_blas_threads
from embedlab.corpus.view import CorpusView
from embedlab.methods import get_method

RANDOM_SPLIT_COUNT = 12
MAX_FALSE_DISCOVERY_RATE = 0.05  # the expected fraction of false positives among the listed words
MIN_TESTED_WORDS = 30
METHOD, MAX_DIM = "ppmi-svd", 48
WINDOW = 2  # a larger window captures names and topics, which hide swapped words in novels
_PRIOR_DF = 20  # the degrees of freedom given to the variance of words of similar frequency


def train_subset_vectors(
    view: CorpusView, words: list[str], tested_count: int, progress: ProgressReporter = ignore_progress
) -> Array:
    """Train on `view` and return the vectors of `words`.

    The dimension follows `tested_count`, because a rotation in many dimensions can align a few words with anything.
    """
    method, rows = get_method(METHOD), {word: row for row, word in enumerate(view.words)}
    dim = min(MAX_DIM, tested_count // 10)
    settings = method.resolve_settings(
        {"window": WINDOW}, token_count=len(view.ids), vocabulary_size=len(view.words), dim=dim
    )
    with limit_blas_threads():  # the splits already run in parallel
        return method.train(view, settings, progress).vectors[[rows[word] for word in words]]


def compute_distances(matched: MatchedSplits, split_index: int, progress: ProgressReporter = ignore_progress) -> Array:
    """Return each tested word's distance between the two subsets of the split `split_index`."""
    words = [matched.text.words[i] for i in matched.tested_ids]
    views = (matched.create_view(split_index, subset) for subset in range(2))
    return compute_aligned_distances(*(train_subset_vectors(view, words, len(words), progress) for view in views))


@dataclass(frozen=True, eq=False)
class ShiftStatistics:
    """The test statistics, as arrays with one value per word. Distances are 1 − cosine."""

    distance: Array
    by_chance: Array  # the distance in a typical random split
    excess_distance: Array  # the distance minus the upper bound (mean + 2 SD) of the null distribution
    q: Array  # the q-value: the lowest false discovery rate at which the word is significant

    @property
    def ranking(self) -> Array:
        """The indices of the significant words and then of the others, each by decreasing excess distance."""
        return np.lexsort((-self.excess_distance, self.q > MAX_FALSE_DISCOVERY_RATE))

    @property
    def changed(self) -> Array:
        """The indices of the significant words, by decreasing excess distance."""
        return self.ranking[: np.count_nonzero(self.q <= MAX_FALSE_DISCOVERY_RATE)]


def compute_shift_statistics(observed_distances: Array, null_distances: Array, counts: Array) -> ShiftStatistics:
    """Test each word's distance against `null_distances`, with a row per random split. `counts` has one per subset."""
    observed, null = np.sqrt(np.maximum(observed_distances, 0)), np.sqrt(np.maximum(null_distances, 0))
    frequency = 1 / (1 / counts).sum(axis=0)  # the variance of a difference is the sum of both subsets' variances
    mean, std = _fit_null(null, frequency)
    t = (observed - mean) / std
    p = np.maximum(stats.t.sf(t, _PRIOR_DF + len(null) - 1), _compute_empirical_p(t, null, frequency))
    upper_bound = mean + 2 * std
    return ShiftStatistics(
        observed_distances, mean**2, observed_distances - upper_bound**2, stats.false_discovery_control(p)
    )


def _fit_null(null: Array, frequency: Array) -> tuple[Array, Array]:
    """Return the predictive mean and standard deviation of each word's value in a new random split."""
    df, word_variance = len(null) - 1, null.var(axis=0, ddof=1)
    prior_variance = compute_local_median(word_variance, frequency) * df / stats.chi2.median(df)
    variance = (_PRIOR_DF * prior_variance + df * word_variance) / (_PRIOR_DF + df)
    return null.mean(axis=0), np.sqrt(variance * (1 + 1 / len(null))) + 1e-6


def _compute_empirical_p(t: Array, null: Array, frequency: Array) -> Array:
    """Return the leave-one-out p-value of each `t` among the random splits, which guards against heavy tails."""
    null_t = []
    for split, values in enumerate(null):
        mean, std = _fit_null(np.delete(null, split, axis=0), frequency)
        null_t.append((values - mean) / std)
    sorted_t = np.sort(null_t, axis=None)
    return 1 - np.searchsorted(sorted_t, t) / len(sorted_t)
