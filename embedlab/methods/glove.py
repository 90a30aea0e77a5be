"""GloVe (Pennington, Socher and Manning 2014): dot products are fitted to the logarithms of the counts X.

    loss = Σ_{X_ij > 0}  f(X_ij) (⟨w_i, c_j⟩ + b_i + b'_j - ln X_ij)² / 2        f(x) = min(1, x / x_max)^¾

The optimiser is AdaGrad, with each error clipped. A word's vector is w + c. The top principal components of these
vectors mostly encode frequency, and may be removed (Mu and Viswanath 2018).
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.resources import open_thread_pool
from embedlab.base.settings import Setting, Settings
from embedlab.corpus.view import CorpusView
from embedlab.methods.contract import (
    CENTRE,
    DIM,
    SEED,
    WINDOW,
    Method,
    TrainingResult,
    declare_epochs,
    declare_learning_rate,
    declare_threads,
)
from embedlab.methods.cooccurrence import count_cooccurrences, estimate_counting_cost
from embedlab.methods.cost import CorpusSize, Cost, estimate_speedup
from embedlab.methods.validation import Diagnostics, sample_rows
from embedlab.methods.word2vec.simd import LANES, prefetch

ENTRY_DTYPE = np.dtype([("word", np.int32), ("context", np.int32), ("count", np.float32)])
MAX_ERROR = np.float32(5)
_BATCH_SIZE, _PREFETCH_DISTANCE = 100_000, 2  # in entries


@compile_kernel
def train_entries(entries: Array, words: Array, contexts: Array, x_max: float, rate: float) -> float:
    """Take an AdaGrad step for each entry and for its mirror image, and return the summed loss.

    The counts are symmetric, so only one triangle of them is stored.
    A row of `words` or `contexts` holds a vector, its bias, and the sums of squared gradients of the two.
    """
    row_size, flat_words, flat_contexts = words.shape[1], words.ravel(), contexts.ravel()
    prefetch_size, loss = (row_size // LANES + 2) * LANES, 0.0
    for n in range(len(entries)):
        upcoming = entries[min(n + _PREFETCH_DISTANCE, len(entries) - 1)]
        for row in (upcoming.word, upcoming.context):
            prefetch(flat_words, row * row_size, prefetch_size)
            prefetch(flat_contexts, row * row_size, prefetch_size)
        word, context, count = entries[n].word, entries[n].context, entries[n].count
        root = np.sqrt(min(np.float32(1), count / np.float32(x_max)))
        weight, log_count = root * np.sqrt(root), np.log(count)
        loss += _train_pair(words[word], contexts[context], log_count, weight, rate)
        if word != context:
            loss += _train_pair(words[context], contexts[word], log_count, weight, rate)
    return loss


@compile_inline
def _train_pair(w: Array, c: Array, log_count: np.float32, weight: np.float32, rate: float) -> float:
    dim = len(w) - 3
    error, w_square, c_square = w[dim] + c[dim] - log_count, np.float32(0), np.float32(0)
    for d in range(dim):
        error += w[d] * c[d]
        w_square += w[d] * w[d]
        c_square += c[d] * c[d]
    gradient = weight * max(-MAX_ERROR, min(MAX_ERROR, error))
    w_step = np.float32(rate) * gradient / np.sqrt(w[dim + 1])
    c_step = np.float32(rate) * gradient / np.sqrt(c[dim + 1])
    for d in range(dim):
        w[d], c[d] = w[d] - w_step * c[d], c[d] - c_step * w[d]
    # One sum per vector, instead of one per coordinate, halves the memory traffic.
    w[dim + 1] += gradient * gradient * c_square / np.float32(dim)
    c[dim + 1] += gradient * gradient * w_square / np.float32(dim)
    for row in (w, c):
        row[dim] -= np.float32(rate) * gradient / np.sqrt(row[dim + 2])
        row[dim + 2] += gradient * gradient
    return weight * error * error / 2


def fit(view: CorpusView, settings: Settings, progress: ProgressReporter) -> TrainingResult:
    rng, dim, epochs = np.random.default_rng(settings["seed"]), settings["dim"], settings["epochs"]
    entries = _collect_shuffled_entries(view, settings["window"], rng, progress)
    tables = np.ones((2, len(view.words), dim + 3), np.float32)
    tables[:, :, : dim + 1] = (rng.random((2, len(view.words), dim + 1), np.float32) - 0.5) / dim
    batches = np.array_split(entries, len(entries) * (dim + 32) // 128 // _BATCH_SIZE + 1)
    pair_count = _count_pairs(entries)
    curve: list[tuple[float, float]] = []

    initial_rows = sample_rows(tables[0, :, :dim]) + sample_rows(tables[1, :, :dim])
    untrained_loss = train_entries(batches[0], tables[0], tables[1], settings["xmax"], 0.0) / _count_pairs(batches[0])
    tables[:, :, dim + 1 :] = 1  # that pass changed only AdaGrad's sums

    def train_batch(batch: int) -> float:
        return train_entries(batches[batch], tables[0], tables[1], settings["xmax"], settings["rate"])

    with open_thread_pool(settings["threads"]) as pool:
        for epoch in range(epochs):
            loss = 0.0
            for batch_count, batch_loss in enumerate(pool.map(train_batch, rng.permutation(len(batches))), 1):
                fraction, loss = (epoch + batch_count / len(batches)) / epochs, loss + batch_loss
                token_count = int(fraction * epochs * len(view.ids))
                progress(ProgressUpdate("Training", fraction, token_count, curve[:: len(curve) // 100 + 1]))
            curve.append((epoch + 1, loss / pair_count))
    vectors = remove_top_components(tables[:, :, :dim].sum(axis=0), settings["components"])
    diagnostics = Diagnostics(initial_rows, np.max([loss for _, loss in curve]) / untrained_loss)
    return TrainingResult(vectors, settings["threads"] == 1, curve[:: len(curve) // 100 + 1], diagnostics=diagnostics)


def _count_pairs(entries: Array) -> int:
    return len(entries) + int(np.count_nonzero(entries["word"] != entries["context"]))


def remove_top_components(vectors: Array, count: int) -> Array:
    """Return `vectors` without their top `count` principal components. At least one component remains."""
    if not (count := min(count, vectors.shape[1] - 1)):
        return vectors
    centred = vectors - vectors.mean(axis=0)
    components = np.linalg.eigh(centred.T @ centred)[1][:, -count:]
    return vectors - vectors @ components @ components.T


def _collect_shuffled_entries(
    view: CorpusView, window: int, rng: np.random.Generator, progress: ProgressReporter
) -> Array:
    blocks = count_cooccurrences(view, window, progress)
    capacity = (sum(block.nnz for block in blocks) + len(view.words)) // 2  # as if the whole diagonal were there
    entries, size, row = np.empty(capacity, ENTRY_DTYPE), 0, len(view.words)
    while blocks:  # from the last, whose memory can be returned to the system
        progress(ProgressUpdate("Shuffling", size / capacity))
        row -= blocks[-1].shape[0]
        block = sparse.tril(blocks.pop(), row)
        _append_shuffled(entries, size, block.row + row, block.col, block.data, rng.random(block.nnz))
        size += block.nnz
    return entries[:size]


@compile_kernel
def _append_shuffled(entries: Array, size: int, words: Array, contexts: Array, counts: Array, uniforms: Array) -> None:
    """Append entries after the first `size`, with the inside-out Fisher-Yates shuffle."""
    for n in range(len(words)):
        index = int(uniforms[n] * (size + n + 1))
        entries[size + n] = entries[index]
        entries[index].word, entries[index].context, entries[index].count = words[n], contexts[n], counts[n]


def _estimate_seconds(size: CorpusSize, settings: Mapping[str, Any]) -> float:
    return size.estimate_pair_count(settings["window"]) * settings["epochs"] * (settings["dim"] + 60) * 3.6e-10


def estimate_cost(size: CorpusSize, settings: Settings) -> Cost:
    seconds = _estimate_seconds(size, settings) / estimate_speedup(settings)
    entry_bytes, table_bytes = 2 * size.estimate_pair_count(settings["window"]), size.count_table_bytes(settings["dim"])
    return estimate_counting_cost(size, settings["window"]) + Cost(seconds, entry_bytes) + Cost(0, 6 * table_bytes)


METHOD = Method(
    "GloVe",
    "Fits vectors to log co-occurrence counts. Use it to compare with published GloVe vectors; it needs much text.",
    [
        DIM,
        declare_epochs(17, 8),
        replace(WINDOW, default=15),
        Setting("xmax", "Weighting cutoff", int, 30, 1, 10**6, "Pairs with a lower count weigh less in the loss."),
        declare_learning_rate(0.08),
        Setting(
            "components",
            "Components removed",
            int,
            lambda facts: min(2, facts["dim"] // 24) if facts["words"] >= 1000 else 0,
            0,
            100,
            "The top principal components mostly encode frequency. 0 gives GloVe as published.",
        ),
        SEED,
        declare_threads(
            lambda facts: _estimate_seconds(CorpusSize(facts["tokens"], facts["words"]), facts), max_seconds=6
        ),
        CENTRE,
    ],
    fit,
    estimate_cost,
    is_count_based=True,
    version=3,
)
