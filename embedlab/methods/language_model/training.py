"""Train a network to predict each next word, and measure its perplexity on held-out passages."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from embedlab.base.arrays import Array, compute_offsets
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.resources import limit_blas_threads
from embedlab.base.settings import Setting, Settings, resolve_settings
from embedlab.corpus.near_duplicates.groups import group_near_duplicates, mask_dominant_groups
from embedlab.corpus.view import CorpusView, count_words
from embedlab.methods.contract import TrainingResult, WarmStart, declare_epochs
from embedlab.methods.language_model.optimisers import Adam, RowAdaGrad
from embedlab.methods.language_model.output import SampledSoftmax
from embedlab.methods.validation import Diagnostics, sample_rows

MAX_BATCH_SIZE, CURVE_POINT_COUNT = 512, 50
HELD_OUT_FRACTION, MIN_HELD_OUT_TOKENS, MAX_HELD_OUT_TOKENS = 0.03, 300, 20_000
MIN_TOKENS_READ = 30_000
DENSE_RATE_FACTOR = 0.03  # the dense weights' learning rate, relative to that of the word tables
WARM_START_STD = 0.3  # the standard deviation that a word2vec table is scaled to

Batch = tuple[Array, Array]  # the input ids, and the target id of each hidden state


class Network(Protocol):
    """A network that maps word vectors to hidden states."""

    weights: list[Array]
    hidden_size: int

    def iter_batches(self, text: Array, boundary: int, batch_size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """Yield one epoch of `text`, in which the id `boundary` precedes each passage."""

    def forward(self, vectors: Array) -> Array:
        """Return one hidden state per target, from the `vectors` of a batch's input ids."""

    def backward(self, hidden_gradient: Array) -> tuple[Array, list[Array]]:
        """Return the gradients for the vectors and for the weights of the last call to `forward`."""


NetworkFactory = Callable[[Settings, np.random.Generator], Network]


def declare_capped_epochs(max_epochs: int) -> Setting:
    """The default exceeds `max_epochs` only to read MIN_TOKENS_READ tokens: more epochs memorise a small corpus."""
    setting = declare_epochs(max_epochs, 1)

    def compute_default(facts: Mapping[str, Any]) -> int:
        scaled_epochs = resolve_settings([setting], {}, facts)["epochs"]
        return min(scaled_epochs, max(max_epochs, MIN_TOKENS_READ // facts["tokens"]))

    return replace(setting, default=compute_default)


def train_language_model(
    factory: NetworkFactory,
    view: CorpusView,
    settings: Settings,
    progress: ProgressReporter,
    start: WarmStart | None = None,
) -> TrainingResult:
    """Train `factory`'s network on `view`. With `start`, also train a baseline from scratch, to measure the gain."""

    def report_baseline(update: ProgressUpdate) -> None:
        progress(replace(update, stage="Training from scratch"))

    with limit_blas_threads():  # the matrix products are too small to parallelise
        if start is None:
            return _train_network(factory, view, settings, progress, None)
        baseline = _train_network(factory, view, settings, report_baseline, None)
        result = _train_network(factory, view, settings, progress, start)
    measures = {"perplexity_from_nothing": baseline.measures["perplexity"]} if baseline.measures else {}
    return replace(result, measures={**result.measures, **measures})


def _train_network(
    factory: NetworkFactory, view: CorpusView, settings: Settings, progress: ProgressReporter, start: WarmStart | None
) -> TrainingResult:
    rng, boundary = np.random.default_rng(settings["seed"]), len(view.words)
    is_held_out = _select_held_out(view)
    ids, starts = view.extract_passages(~is_held_out)
    text, counts = np.insert(ids, starts[:-1], boundary), count_words(ids, len(view.words)) + 0.5
    table = rng.normal(0, 0.01, (boundary + 1, settings["dim"])).astype(np.float32)
    if start is not None and start.is_known.any():
        centred = start.inputs[start.is_known] - start.inputs[start.is_known].mean(axis=0)
        table[:boundary][start.is_known] = centred * WARM_START_STD / (centred.std() or 1)
    initial_rows, network = sample_rows(table[:boundary]), factory(settings, rng)
    output = SampledSoftmax(counts, network.hidden_size)
    adam, input_adagrad, output_adagrad = Adam(network.weights), RowAdaGrad(table), RowAdaGrad(output.table)

    total_tokens, batch_size = len(ids) * settings["epochs"], int(np.clip(len(ids) // 100, 16, MAX_BATCH_SIZE))
    token_count, curve, interval_loss, interval_tokens = 0, list[tuple[float, float]](), 0.0, 0
    for _ in range(settings["epochs"]):
        for step, (inputs, targets) in enumerate(network.iter_batches(text, boundary, batch_size, rng)):
            if step % 20 == 0:
                progress(ProgressUpdate("Training", min(1, token_count / total_tokens), token_count, curve))
            hidden, negatives = network.forward(table[inputs]), output.sample_negatives(rng)
            is_word, hidden_gradient = targets != boundary, np.zeros_like(hidden)
            words = targets[is_word]
            loss, hidden_gradient[is_word], row_gradients = output.compute_gradients(hidden[is_word], words, negatives)
            vector_gradients, weight_gradients = network.backward(hidden_gradient)
            rate = settings["rate"] * max(0.02, min(1, 2 * (1 - token_count / total_tokens)))
            adam.step(weight_gradients, rate * DENSE_RATE_FACTOR)
            input_adagrad.step(inputs, vector_gradients, rate)
            output_adagrad.step(np.concatenate([words, negatives]), row_gradients, rate)
            token_count += len(words)
            interval_loss, interval_tokens = interval_loss + loss, interval_tokens + len(words)
            if interval_tokens >= total_tokens / CURVE_POINT_COUNT:
                curve = [*curve, (token_count / len(ids), interval_loss / interval_tokens)]
                interval_loss, interval_tokens = 0.0, 0
    measures = _measure_perplexities(network, table, output, counts, *view.extract_passages(is_held_out), progress)
    unigram_loss = -float(counts @ np.log(counts / counts.sum()) / counts.sum())
    diagnostics = Diagnostics(initial_rows, np.max([loss for _, loss in curve]) / max(1, unigram_loss))
    return TrainingResult(table[:boundary], reproducible=True, loss=curve, measures=measures, diagnostics=diagnostics)


def _select_held_out(view: CorpusView) -> Array:
    """Mask whole groups of near-duplicate passages, independently of the seed, or none if they have too few tokens."""
    groups = group_near_duplicates(view.ids, view.starts)
    is_eligible = ~mask_dominant_groups(groups, view.starts)
    order = np.random.default_rng(0).permutation(view.passage_count)
    token_totals = compute_offsets(
        np.bincount(groups, np.diff(view.starts) * is_eligible, view.passage_count).astype(int)[order]
    )
    max_tokens = min(MAX_HELD_OUT_TOKENS, HELD_OUT_FRACTION * len(view.ids))
    group_count = int(np.searchsorted(token_totals, max_tokens, "right")) - 1
    return is_eligible & np.isin(groups, order[:group_count]) & (token_totals[group_count] >= MIN_HELD_OUT_TOKENS)


def _measure_perplexities(
    network: Network,
    table: Array,
    output: SampledSoftmax,
    counts: Array,
    ids: Array,
    starts: Array,
    progress: ProgressReporter,
) -> dict[str, float]:
    """Return the network's and the unigram model's perplexity on the held-out `ids`, or nothing if there are none."""
    if not len(ids):
        return {}
    boundary, loss, token_count = len(counts), 0.0, 0
    text = np.insert(ids, starts[:-1], boundary)
    for inputs, targets in network.iter_batches(text, boundary, 128, np.random.default_rng(0)):
        progress(ProgressUpdate("Measuring perplexity", token_count / len(ids)))
        is_word = targets != boundary
        loss += output.compute_exact_loss(network.forward(table[inputs])[is_word], targets[is_word])
        token_count += int(is_word.sum())
    unigram_loss = -np.log(counts[ids] / counts.sum()).mean()
    return {"perplexity": math.exp(min(50, loss / token_count)), "unigram_perplexity": math.exp(unigram_loss)}
