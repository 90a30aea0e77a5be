"""P(word | h) = softmax(U h + b), at a cost that does not grow with the vocabulary.

Training estimates the partition function by importance sampling, from negatives that a batch shares (Bengio and
Senécal 2003). Perplexity always uses the full softmax.
"""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.methods.word2vec.sampling import compute_noise_distribution

NEGATIVE_COUNT = 128


class SampledSoftmax:
    def __init__(self, counts: Array, hidden_size: int) -> None:
        self.table = np.zeros((len(counts), hidden_size + 1), np.float32)  # U, and b as its last column
        self.table[:, -1] = np.log(counts / counts.sum())  # so training starts from the unigram model
        probabilities = compute_noise_distribution(counts)
        self._cumulative = np.cumsum(probabilities)
        self._log_expected_counts = np.log(NEGATIVE_COUNT * probabilities).astype(np.float32)

    def sample_negatives(self, rng: np.random.Generator) -> Array:
        return np.searchsorted(self._cumulative[:-1], rng.random(NEGATIVE_COUNT))

    def compute_gradients(self, hidden: Array, targets: Array, negatives: Array) -> tuple[float, Array, Array]:
        """Return the summed loss, its gradient for `hidden`, and that for the rows `targets` and then `negatives`."""
        hidden = _append_bias_column(hidden)
        target_rows, negative_rows = self.table[targets], self.table[negatives]
        target_scores, scores = np.einsum("ij,ij->i", hidden, target_rows), hidden @ negative_rows.T
        scores -= self._log_expected_counts[negatives]  # the importance weight
        scores -= target_scores[:, None]
        np.exp(np.minimum(scores, 30, out=scores), out=scores)
        scores *= targets[:, None] != negatives
        totals = 1 + scores.sum(axis=1, keepdims=True)
        scores /= totals
        target_errors = 1 / totals - 1
        hidden_gradient = scores @ negative_rows + target_errors * target_rows
        row_gradients = np.vstack([target_errors * hidden, scores.T @ hidden])
        return float(np.log(totals).sum()), hidden_gradient[:, :-1], row_gradients

    def compute_exact_loss(self, hidden: Array, targets: Array) -> float:
        """Return the summed cross-entropy of `targets` under the full softmax."""
        scores = _append_bias_column(hidden) @ self.table.T
        scores -= scores.max(axis=1, keepdims=True)
        target_scores = scores[np.arange(len(targets)), targets]
        return float((np.log(np.exp(scores, out=scores).sum(axis=1)) - target_scores).sum())


def _append_bias_column(hidden: Array) -> Array:
    return np.hstack([hidden, np.ones((len(hidden), 1), hidden.dtype)])
