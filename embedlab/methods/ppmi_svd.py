"""Positive pointwise mutual information, factorised by SVD (Levy, Goldberg and Dagan 2015).

M[w, c] = max(0, ln(P(c | w) / P(c)))        with P(c) ∝ count(c)^¾
M ≈ U S Vᵀ                                   and the vectors are U √S
"""

import numpy as np

from embedlab.base.progress import ProgressReporter
from embedlab.base.settings import Settings
from embedlab.corpus.view import CorpusView
from embedlab.methods.contract import CENTRE, DIM, SEED, WINDOW, Method, TrainingResult
from embedlab.methods.cooccurrence import RowBlocks, count_cooccurrences, estimate_counting_cost
from embedlab.methods.cost import CorpusSize, Cost
from embedlab.methods.svd import compute_truncated_svd, estimate_svd_cost


def compute_ppmi(counts: RowBlocks, smoothing: float = 0.75) -> RowBlocks:
    """Convert the symmetric `counts` to PPMI in place. `smoothing` keeps rare contexts from dominating."""
    word_totals = [block.sum(axis=1) for block in counts]
    context_weights = np.concatenate(word_totals) ** smoothing
    context_probabilities = context_weights / context_weights.sum()
    for block, totals in zip(counts, word_totals, strict=True):
        block.data /= np.repeat(totals, np.diff(block.indptr)) * context_probabilities[block.indices]
        np.log(np.maximum(block.data, 1), out=block.data)
        block.eliminate_zeros()
    return counts


def estimate_cost(size: CorpusSize, settings: Settings) -> Cost:
    nonzero_count = size.estimate_pair_count(settings["window"]) * 0.8
    return estimate_counting_cost(size, settings["window"]) + estimate_svd_cost(
        nonzero_count, size.vocabulary_size, settings["dim"]
    )


def fit(view: CorpusView, settings: Settings, progress: ProgressReporter) -> TrainingResult:
    matrix = compute_ppmi(count_cooccurrences(view, settings["window"], progress))
    left, singular_values = compute_truncated_svd(matrix, settings["dim"], settings["seed"], progress)
    return TrainingResult(left * np.sqrt(singular_values), reproducible=True)


METHOD = Method(
    "PPMI-SVD",
    "Factorises co-occurrence counts, weighted by positive pointwise mutual information. Stable on small corpora.",
    [DIM, WINDOW, SEED, CENTRE],
    fit,
    estimate_cost,
    is_count_based=True,
    is_nested=True,
    get_max_dim=lambda vocabulary_size: vocabulary_size,
)
