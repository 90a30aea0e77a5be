"""Word2vec with the full softmax, trained one window at a time so that each step can be shown.

h = the centre word's input vector (skip-gram), or the mean of the context words' input vectors (CBOW)
prediction = softmax(outputs · h)              gradient of the loss in the logits = prediction - target
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, islice

import numpy as np
from scipy.special import softmax

from embedlab.base.arrays import Array
from embedlab.lessons.sentences import Sentences, Window

MAX_STEPS = 1000


@dataclass(frozen=True)
class Hyperparameters:
    cbow: bool = False
    window_size: int = 2
    dim: int = 2
    learning_rate: float = 0.2
    seed: int = 0


@dataclass(frozen=True, eq=False)
class TrainingStep:
    """One update. Weights have the shape 2 × words × dim: the input vectors, then the output vectors."""

    window: Window
    input_rows: list[int]
    target: Array  # a distribution over the vocabulary, like `prediction`
    prediction: Array
    weights_before: Array
    weights_after: Array
    losses: list[float]  # of every step so far
    distance_counts: Counter[int]  # the context words used so far, by their distance from the centre


def compute_gradient(weights: Array, input_rows: list[int], target: Array) -> tuple[Array, Array]:
    """Return the prediction from `input_rows`, and the gradient in `weights` of its cross-entropy with `target`."""
    hidden = weights[0, input_rows].mean(axis=0)
    prediction, gradient = softmax(weights[1] @ hidden), np.zeros_like(weights)
    np.add.at(gradient[0], input_rows, (prediction - target) @ weights[1] / len(input_rows))
    gradient[1] = np.outer(prediction - target, hidden)
    return prediction, gradient


@lru_cache(maxsize=32)
def train_steps(sentences: Sentences, settings: Hyperparameters, step_count: int) -> TrainingStep:
    """Train on `step_count` windows, cycling through `sentences`, and return the last step."""
    sentences.require_context()
    rows, random = {word: row for row, word in enumerate(sentences.counts)}, np.random.default_rng(settings.seed)
    weights, losses, distance_counts = random.normal(0, 0.4, (2, len(rows), settings.dim)), [], Counter[int]()
    windows = cycle(window for window in sentences.iter_windows(1) if window.context_positions)
    for step_index, base_window in enumerate(islice(windows, step_count)):
        # A dynamic window: sampling its size makes nearer words count more often.
        window = base_window._replace(size=int(random.integers(settings.window_size)) + 1)
        centre_rows, context_rows = [rows[window.word]], [rows[word] for word in window.context]
        input_rows, target_rows = (context_rows, centre_rows) if settings.cbow else (centre_rows, context_rows)
        target = np.bincount(target_rows, minlength=len(rows)) / len(target_rows)
        prediction, gradient = compute_gradient(weights, input_rows, target)
        learning_rate = settings.learning_rate * (1 - 0.9 * step_index / MAX_STEPS)
        weights_before, weights = weights, weights - learning_rate * gradient
        losses.append(float(-np.log(prediction[target_rows] + 1e-30).mean()))
        distance_counts.update(abs(position - window.centre) for position in window.context_positions)
    return TrainingStep(window, input_rows, target, prediction, weights_before, weights, losses, distance_counts)
