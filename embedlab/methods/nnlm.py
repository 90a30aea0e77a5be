"""The feed-forward neural language model (Bengio et al. 2003), without its optional direct connections.

x = the concatenated vectors of the preceding words
h = tanh(H x + d)
P(next word) = softmax(U h + b)
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.settings import Setting, Settings
from embedlab.methods.contract import CENTRE, DIM, SEED, WINDOW, Method, declare_learning_rate
from embedlab.methods.cost import CorpusSize, Cost
from embedlab.methods.language_model.training import Batch, declare_capped_epochs, train_language_model


class FeedForwardNetwork:
    def __init__(self, settings: Settings, rng: np.random.Generator) -> None:
        self.window, self.hidden_size = settings["window"], settings["hidden"]
        input_size = self.window * settings["dim"]
        matrix = rng.normal(0, input_size**-0.5, (input_size, self.hidden_size)).astype(np.float32)
        self.weights = [matrix, np.zeros(self.hidden_size, np.float32)]

    def iter_batches(self, text: Array, boundary: int, batch_size: int, rng: np.random.Generator) -> Iterator[Batch]:
        positions = np.arange(len(text), dtype=np.uint32)
        rng.shuffle(positions)
        for start in range(0, len(text), batch_size):
            batch = positions[start : start + batch_size].astype(np.int64)
            contexts = text[np.maximum(0, batch[:, None] - np.arange(1, self.window + 1))]
            contexts[np.logical_or.accumulate(contexts == boundary, axis=1)] = boundary  # masks the previous passage
            yield contexts, text[batch]

    def forward(self, vectors: Array) -> Array:
        self._x = vectors.reshape(len(vectors), -1)
        self._h = np.tanh(self._x @ self.weights[0] + self.weights[1])
        return self._h

    def backward(self, hidden_gradient: Array) -> tuple[Array, list[Array]]:
        sum_gradient = hidden_gradient * (1 - self._h * self._h)
        return sum_gradient @ self.weights[0].T, [self._x.T @ sum_gradient, sum_gradient.sum(axis=0)]


def estimate_cost(size: CorpusSize, settings: Settings) -> Cost:
    seconds_per_token = 2e-6 + (settings["window"] * settings["dim"] + 256) * settings["hidden"] * 6e-11
    table_bytes = 4 * size.count_table_bytes(settings["dim"]) + size.count_table_bytes(settings["hidden"] + 400)
    return Cost(size.token_count * settings["epochs"] * seconds_per_token, 16 * size.token_count + table_bytes)


fit = partial(train_language_model, FeedForwardNetwork)

METHOD = Method(
    "NNLM",
    "A feed-forward language model predicts the next word. It is word2vec's ancestor, and groups words by syntax.",
    [
        DIM,
        declare_capped_epochs(3),
        replace(WINDOW, default=3, max_value=20, help="The number of preceding words that predict the next one."),
        Setting("hidden", "Hidden units", int, 96, 1, 4096, "The size of the hidden layer."),
        declare_learning_rate(0.1),
        SEED,
        CENTRE,
    ],
    fit,
    estimate_cost,
    fit_from=fit,
)
