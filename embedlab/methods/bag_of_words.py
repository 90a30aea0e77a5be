"""Passages as bags of words, for the methods that use no context window."""

from typing import Any

import numpy as np
from scipy import sparse

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.corpus.tokenising.tokens import iter_passage_blocks
from embedlab.corpus.view import CorpusView

MAX_TIED_PAIR_FRACTION = 0.05


def build_document_term_matrix(view: CorpusView) -> Any:
    """Return the sparse document-term matrix of `view`, with one row per non-empty passage."""
    matrices = [
        _count_block(ids, starts, len(view.words)) for ids, starts, _ in iter_passage_blocks(view.ids, view.starts)
    ]
    return sparse.vstack(matrices, format="csr")


def check_passages(view: CorpusView) -> None:
    """Raise EmbedlabError if too many pairs of words occur in exactly the same passages, which makes them synonyms."""
    word_count, rng = len(view.words), np.random.default_rng(0)
    fingerprints = np.zeros(word_count)
    for ids, starts, _ in iter_passage_blocks(view.ids, view.starts):
        occurrences = _count_block(ids, starts, word_count).sign()
        fingerprints += occurrences.T @ rng.random(occurrences.shape[0])
    group_sizes = np.unique_counts(fingerprints).counts
    tied_fraction = (group_sizes * (group_sizes - 1)).sum() / (word_count * (word_count - 1))
    if tied_fraction > MAX_TIED_PAIR_FRACTION:
        raise EmbedlabError(
            f"This method compares words by the passages that they occur in, and {tied_fraction:.0%} of word pairs "
            "occur in exactly the same ones. Add more distinct passages (lines or rows), or set method to skipgram "
            "or ppmi-svd, which use a window."
        )


def _count_block(ids: Array, starts: Array, word_count: int) -> Any:
    indptr = np.unique(starts).astype(np.int32)
    counts = sparse.csr_array((np.ones(len(ids), np.float32), ids.copy(), indptr), (len(indptr) - 1, word_count))
    counts.sum_duplicates()
    return counts
