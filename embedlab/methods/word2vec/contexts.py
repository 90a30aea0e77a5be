"""CBOW's hidden rows, each the mean of a window's input rows, and the update of those rows.

The windows of a minibatch have one radius and overlap, so each sum is a difference of two prefix sums. The loops also
prefetch the next minibatch's rows, one cache line at a time, because a burst of prefetches stalls the CPU.
"""

from typing import Any, NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel
from embedlab.methods.word2vec.minibatch import MAX_INPUTS
from embedlab.methods.word2vec.sampling import Batch, locate_row
from embedlab.methods.word2vec.simd import LANES, load, load_scalar, prefetch, splat, store
from embedlab.methods.word2vec.tables import allocate_aligned


class Contexts(NamedTuple):
    hidden: Array  # a row for each window, which is trained like an input row
    means: Array  # the same rows before training
    scales: Array  # by window, the reciprocal of its number of context words
    rows: Array  # the offsets of the rows of the tokens in all the windows, and then of the next minibatch's
    prefix_sums: Array  # of LANES columns


class Windows(NamedTuple):
    """The windows of a minibatch, as indices into `Contexts.rows`."""

    first: int  # the first centre word
    stop: int
    radius: int
    row_count: int


@compile_kernel
def allocate_contexts(batch: Batch) -> Contexts:
    size, row_count = MAX_INPUTS * batch.row_size, 2 * MAX_INPUTS + 3 * batch.window
    scales, rows = np.zeros(row_count, np.float32), np.zeros(row_count, np.int64)
    return Contexts(allocate_aligned(size), allocate_aligned(size), scales, rows, allocate_aligned(row_count * LANES))


@compile_inline
def locate_windows(
    batch: Batch, contexts: Contexts, words: Array, first: int, stop: int, length: int, radius: int
) -> Windows:
    """Return the windows around `words[first:stop]`, in a passage of `length`, and set their rows and scales."""
    left, right = max(first - radius, 0), min(stop + radius, length)
    for position in range(left, stop + MAX_INPUTS + batch.window):
        contexts.rows[np.uint64(position - left)] = locate_row(batch, load_scalar(words, position))
    for position in range(first, stop):
        size = min(position + radius + 1, length) - max(position - radius, 0) - 1
        contexts.scales[np.uint64(position - left)] = np.float32(1) / np.float32(size)
    return Windows(first - left, stop - left, radius, right - left)


@compile_inline
def average_contexts(batch: Batch, contexts: Contexts, windows: Windows) -> None:
    for column in range(0, batch.row_size, LANES):
        total = splat(np.float32(0))
        for index in range(windows.row_count):
            total = total + load(batch.inputs, load_scalar(contexts.rows, index) + column)
            store(contexts.prefix_sums, (index + 1) * LANES, total)
        for index in range(windows.first, windows.stop):
            prefetch(batch.inputs, load_scalar(contexts.rows, index + MAX_INPUTS + batch.window) + column, LANES)
            centre = load(batch.inputs, load_scalar(contexts.rows, index) + column)
            context_sum = _sum_window(contexts, index, windows.radius, windows.row_count) - centre
            mean = context_sum * load_scalar(contexts.scales, index)
            offset = (index - windows.first) * batch.row_size + column
            store(contexts.hidden, offset, mean)
            store(contexts.means, offset, mean)


@compile_inline
def update_contexts(batch: Batch, contexts: Contexts, windows: Windows, samples_negatives: bool) -> None:
    """Add each hidden row's change to its context words' rows: an equal part if `samples_negatives`, or else all."""
    for column in range(0, batch.row_size, LANES):
        total = splat(np.float32(0))
        for index in range(windows.first, windows.stop):
            offset = (index - windows.first) * batch.row_size + column
            change = load(contexts.hidden, offset) - load(contexts.means, offset)
            if samples_negatives:
                prefetch(batch.outputs, load_scalar(contexts.rows, index + MAX_INPUTS) + column, LANES)
                change = change * load_scalar(contexts.scales, index)
            total = total + change
            store(contexts.prefix_sums, (index - windows.first + 1) * LANES, total)
            offset = load_scalar(contexts.rows, index) + column
            store(batch.inputs, offset, load(batch.inputs, offset) - change)  # a word is not its own context
        for index in range(windows.row_count):
            change = _sum_window(contexts, index - windows.first, windows.radius, windows.stop - windows.first)
            offset = load_scalar(contexts.rows, index) + column
            store(batch.inputs, offset, load(batch.inputs, offset) + change)


@compile_inline
def _sum_window(contexts: Contexts, centre: int, radius: int, term_count: int) -> Any:
    """Return the sum of the terms within `radius` of `centre`, of the `term_count` in the prefix sums."""
    left, right = max(centre - radius, 0), min(centre + radius + 1, term_count)
    return load(contexts.prefix_sums, right * LANES) - load(contexts.prefix_sums, left * LANES)
