"""Fill a co-occurrence matrix one window at a time, and factorise it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from embedlab.base.arrays import Array
from embedlab.lessons.sentences import Sentences, Window
from embedlab.methods.ppmi_svd import compute_ppmi
from embedlab.methods.svd import compute_truncated_svd

MAX_FACTORISED_WORDS = 200


def build_count_matrix(windows: Iterable[Window], words: Sequence[str]) -> Array:
    """Return the co-occurrence counts in `windows`, with a row and a column for each of `words`."""
    indices, counts = {word: index for index, word in enumerate(words)}, np.zeros((len(words),) * 2, np.float32)
    for window in windows:
        for context_word in window.context:
            if window.word in indices and context_word in indices:
                counts[indices[window.word], indices[context_word]] += 1
    return counts


@dataclass(frozen=True, eq=False)
class Factorisation:
    """The SVD of `matrix`. Each method keeps the `k` largest singular values."""

    words: list[str]
    matrix: Array
    left_vectors: Array
    singular_values: Array

    def reconstruct_matrix(self, k: int) -> Array:
        return self.left_vectors[:, :k] @ (self.left_vectors[:, :k].T @ self.matrix)

    def compute_retained_fraction(self, k: int) -> float:
        """Return the fraction of the matrix's sum of squares that rank `k` retains."""
        return float((self.singular_values[:k] ** 2).sum() / ((self.singular_values**2).sum() or 1))

    def compute_vectors(self, k: int) -> Array:
        return self.left_vectors[:, :k] * np.sqrt(self.singular_values[:k])


@lru_cache(maxsize=16)
def factorise_counts(sentences: Sentences, window_size: int, use_ppmi: bool) -> Factorisation:
    """Return the SVD of the co-occurrence counts of `sentences`, or of their PPMI if `use_ppmi`."""
    sentences.require_context()
    words = sentences.list_frequent_words(MAX_FACTORISED_WORDS)
    blocks = [sparse.csr_array(build_count_matrix(sentences.iter_windows(window_size), words))]
    blocks = compute_ppmi(blocks) if use_ppmi and blocks[0].nnz else blocks
    return Factorisation(words, blocks[0].toarray(), *compute_truncated_svd(blocks, len(words), seed=0))
