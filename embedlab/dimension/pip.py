"""PIP loss (Yin and Shen 2018): the dimension at which one more direction adds more noise than signal.

The PMI matrix of the V frequent words is a signal plus noise of standard deviation σ, estimated from two half corpora.
PIP loss is ‖EEᵀ - ÊₖÊₖᵀ‖, between the signal's ideal embedding and the k-dimensional one from the noisy matrix.
The authors estimate it by simulation. Random matrix theory gives a closed form: with τ = σ√V, a singular value
λ > τ is observed as s = λ + τ²/λ, along a direction whose squared cosine with the true one is 1 - τ²/λ². Including that
direction lowers the loss if and only if λ > √3 τ. No training is needed.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from embedlab.base.arrays import Array
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.corpus.near_duplicates.groups import group_near_duplicates, mask_dominant_groups
from embedlab.corpus.view import CorpusView
from embedlab.methods.cooccurrence import count_cooccurrences

MIN_COUNT = 101  # rarer words' counts are nearly all noise
MIN_WORDS, MAX_WORDS = 100, 4000  # the matrix is dense
WINDOW = 5
MAX_CURVE_DIM = 512


@dataclass(frozen=True)
class PipEstimate:
    dim: int | None  # the dimension of the lowest loss, or None if there is too little text
    words: int  # V
    noise: float  # σ
    loss: list[float]  # at dimensions 1, 2, ...


def estimate_pip(
    text: CorpusView, progress: ProgressReporter = ignore_progress, groups: Array | None = None
) -> PipEstimate:
    """Return the PIP loss curve of `text`. `groups` is its `group_near_duplicates`, if the caller has computed it."""
    word_count = min(text.count_vocabulary(MIN_COUNT), MAX_WORDS)
    if word_count < MIN_WORDS:
        return PipEstimate(None, word_count, 0, [])
    progress(ProgressUpdate("Counting co-occurrences", 0))
    # Duplicates in both halves would hide the noise, and a dominant group in one half would exaggerate it.
    groups = group_near_duplicates(text.ids, text.starts) if groups is None else groups
    is_counted = ~mask_dominant_groups(groups, text.starts) | (groups == np.arange(text.passage_count))
    is_first = np.random.default_rng(0).random(text.passage_count)[groups] < 0.5
    first, second = (_count_dense(text, is_counted & half, word_count) for half in (is_first, ~is_first))
    progress(ProgressUpdate("Measuring the noise", 0))
    noise = float(np.std(_compute_pmi(first) - _compute_pmi(second), dtype=np.float64)) / 2
    pmi = _compute_pmi(first + second)
    del first, second
    singular_values = np.sort(np.abs(linalg.eigvalsh(pmi, overwrite_a=True, check_finite=False)))[::-1]
    loss = compute_pip_loss(np.maximum(singular_values - 2 * noise * np.sqrt(word_count), 0), noise)
    dim = int(np.argmin(loss))
    return PipEstimate(dim or None, word_count, noise, loss[1 : MAX_CURVE_DIM + 1].tolist())


def compute_pip_loss(signal: Array, noise: float) -> Array:
    """Return the loss at dimensions 0, 1, 2, ... for a square matrix with the decreasing singular values `signal`.

    Well past its minimum the loss is somewhat too high, because it ignores the signal that noise directions capture.
    """
    signal = signal.astype(np.float64)
    threshold = noise * np.sqrt(len(signal)) + 1e-12
    clipped = np.maximum(signal, threshold)  # weaker values are observed at the edge of the noise spectrum
    observed, overlap = clipped + threshold**2 / clipped, 1 - (threshold / clipped) ** 2
    increments = observed**2 - 2 * observed * signal * overlap
    return np.sqrt(np.maximum(0, (signal**2).sum() + np.cumsum([0, *increments])))


def _count_dense(text: CorpusView, mask: Array, word_count: int) -> Array:
    """Return dense counts for the passages in `mask`. One placeholder replaces all rarer words, to keep distances."""
    ids, starts = text.extract_passages(mask)
    np.minimum(ids, word_count, out=ids)
    view = CorpusView([*text.words[:word_count], ""], np.bincount(ids, minlength=word_count + 1), ids, starts)
    return np.vstack([block.toarray() for block in count_cooccurrences(view, WINDOW)])[:word_count, :word_count]


def _compute_pmi(counts: Array) -> Array:
    """Return the PMI of `counts`, with 0 for the pairs that never occur."""
    totals = np.maximum(counts.sum(axis=1), 1)
    ratios = counts * (totals.sum() / totals)[:, None]
    ratios /= totals
    return np.log(ratios, out=ratios, where=ratios > 0)
