"""The recurrent neural language model (Mikolov et al. 2010), with tanh instead of its sigmoid.

    h_t = tanh(v(word_t) + W h_{t-1})
    P(next word) = softmax(U h_t + b)

The hidden state has the dimension of the vectors. Backpropagation through time (BPTT) is truncated to a few steps,
but the state carries over between batches.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.settings import Setting, Settings
from embedlab.methods.contract import CENTRE, DIM, SEED, Method, declare_learning_rate
from embedlab.methods.cost import CorpusSize, Cost
from embedlab.methods.language_model.training import Batch, declare_capped_epochs, train_language_model


class RecurrentNetwork:
    def __init__(self, settings: Settings, rng: np.random.Generator) -> None:
        self.hidden_size, self.steps = settings["dim"], settings["steps"]
        self.weights = [rng.normal(0, 0.3 * self.hidden_size**-0.5, (self.hidden_size,) * 2).astype(np.float32)]
        self.state = np.zeros((1, self.hidden_size), np.float32)

    def iter_batches(self, text: Array, boundary: int, batch_size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """Yield batches of shape (steps, streams), from parallel streams whose offsets change on each call."""
        stream_count = max(1, batch_size // self.steps)
        text = np.roll(text, -rng.choice(np.flatnonzero(text == boundary)))
        length = -(-len(text) // stream_count)
        text = np.append(text, np.full(stream_count * length + 1 - len(text), boundary, text.dtype))
        inputs, targets = text[:-1].reshape(stream_count, length).T, text[1:].reshape(stream_count, length).T
        self.state = np.zeros((stream_count, self.hidden_size), np.float32)
        for start in range(0, length, self.steps):
            yield inputs[start : start + self.steps], targets[start : start + self.steps].ravel()

    def forward(self, vectors: Array) -> Array:
        self._states = states = np.concatenate([self.state[None], vectors])
        for t in range(1, len(states)):
            np.tanh(states[t] + states[t - 1] @ self.weights[0], out=states[t])
        self.state = states[-1]
        return states[1:].reshape(-1, self.hidden_size)

    def backward(self, hidden_gradient: Array) -> tuple[Array, list[Array]]:
        states = self._states
        sum_gradient, derivatives = hidden_gradient.reshape(states[1:].shape).copy(), 1 - states[1:] ** 2
        for t in reversed(range(len(sum_gradient))):
            if t + 1 < len(sum_gradient):
                sum_gradient[t] += sum_gradient[t + 1] @ self.weights[0].T
            sum_gradient[t] *= derivatives[t]
        previous_states = states[:-1].reshape(-1, self.hidden_size)
        return sum_gradient, [previous_states.T @ sum_gradient.reshape(-1, self.hidden_size)]


def estimate_cost(size: CorpusSize, settings: Settings) -> Cost:
    seconds_per_token = 2e-6 + (settings["dim"] + 256) * settings["dim"] * 6e-11
    table_bytes = size.count_table_bytes(5 * settings["dim"] + 400)
    return Cost(size.token_count * settings["epochs"] * seconds_per_token, 24 * size.token_count + table_bytes)


METHOD = Method(
    "RNNLM",
    "A recurrent language model predicts the next word from all earlier ones. Word analogies were first seen in it.",
    [
        DIM,
        declare_capped_epochs(4),
        Setting("steps", "BPTT steps", int, 8, 1, 100, "Backpropagation through time stops after this many words."),
        declare_learning_rate(0.1),
        SEED,
        CENTRE,
    ],
    partial(train_language_model, RecurrentNetwork),
    estimate_cost,
)
