"""A minibatch of tiles, all of which are scored before any is updated.

One tile's steps depend on each other, so the CPU would wait for each. It overlaps those of several tiles.
"""

from typing import Any, NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel
from embedlab.base.settings import Settings
from embedlab.methods.word2vec.objective import compute_errors_and_losses
from embedlab.methods.word2vec.sampling import Batch, locate_row
from embedlab.methods.word2vec.simd import LANES, load, load_scalar, load_tuple, mask_lanes, prefetch, splat, store
from embedlab.methods.word2vec.tables import allocate_aligned, merge_row
from embedlab.methods.word2vec.tile import STRIDE, apply_updates, compute_scores

MAX_INPUTS = 8
MAX_TILES = MAX_INPUTS * 8  # a Huffman code has at most 64 bits
FIRST_ROW, BOTH_ROWS = (1 << STRIDE) - 1, 1 | 1 << STRIDE  # multiplying a mask by BOTH_ROWS copies its first row
ONE_INPUT, TWO_INPUTS, _OUTPUTS = (0,), (0, 0), (0,) * STRIDE  # a tuple's length is a compile-time constant


class Minibatch(NamedTuple):
    rows: Array  # LANES for each tile: the offsets of its output rows, and then those of its input rows
    weights: Array  # LANES for each tile; see `compute_errors_and_losses`
    deltas: Array


def choose_minibatch_size(settings: Settings, averages_context: bool) -> int:
    """Return `Batch.minibatch_size`. Updates to the same row add up in a minibatch, so a higher rate allows fewer."""
    max_summed_rate = (0.4 if "negative" in settings else 0.2) * (2 if averages_context else 1)
    return 2 * max(1, min(MAX_INPUTS // 2, int(max_summed_rate / settings["rate"] / 2)))


@compile_kernel
def allocate_minibatch() -> Minibatch:
    size = MAX_TILES * LANES
    return Minibatch(np.zeros(size, np.int64), allocate_aligned(size), allocate_aligned(size))


@compile_inline
def find_minibatch_end(batch: Batch, words: Array, first: int, length: int) -> int:
    """Return the position after the minibatch that starts at `first`, in a passage of `length` words.

    A repeated word gets the sum of its updates, which overshoots. So the minibatch ends before a second repetition.
    """
    stop, repeat_count = min(first + batch.minibatch_size, length), 0
    for position in range(first + 1, stop):
        for earlier in range(first, position):
            repeat_count += load_scalar(words, earlier) == load_scalar(words, position)
        if repeat_count > 1:
            return first + (position - first & ~1)
    return stop


@compile_inline
def fill_tile_rows(values: tuple[np.float32, np.float32]) -> Any:
    """Return a vector that has each of the two `values` in all the lanes of its row of a tile."""
    return mask_lanes(FIRST_ROW, splat(values[0])) + mask_lanes(~FIRST_ROW, splat(values[1]))


@compile_inline
def prefetch_rows(batch: Batch, table: Array, ids: Array, start: int, count: int) -> None:
    for index in range(start, start + count):
        prefetch(table, locate_row(batch, load_scalar(ids, index)), batch.row_size)


@compile_inline
def merge_rows(batch: Batch, table: Array, words: Array, start: int, stop: int, step: int) -> None:
    """Merge the rows of those of `words[start:stop]` that are due. `step` counts the tokens before `start`."""
    for index in range(start + (-step & batch.copies.merge_interval - 1), stop, batch.copies.merge_interval):
        merge_row(table, batch.row_size, batch.copies, locate_row(batch, load_scalar(words, index)))


@compile_inline
def set_tile(
    batch: Batch, minibatch: Minibatch, tile: int, inputs: tuple[int, int], ids: Array, start: int, weights: Any
) -> None:
    """Define `tile` as the rows `inputs` by the output rows of the STRIDE words from `ids[start]` on."""
    offset = tile * LANES
    for k in range(STRIDE):
        minibatch.rows[np.uint64(offset + k)] = locate_row(batch, load_scalar(ids, start + k))
    minibatch.rows[np.uint64(offset + STRIDE)], minibatch.rows[np.uint64(offset + STRIDE + 1)] = inputs
    store(minibatch.weights, offset, weights)


@compile_inline
def get_tile_rows(minibatch: Minibatch, offset: int, shape: Any) -> tuple[Any, Any]:
    """Return the input and output rows of the tile at `offset`. `shape` is a tuple with an entry for each input."""
    return load_tuple(minibatch.rows, offset + STRIDE, shape), load_tuple(minibatch.rows, offset, _OUTPUTS)


@compile_inline
def train_tiles(batch: Batch, inputs: Array, minibatch: Minibatch, tile_count: int, rate: float, shape: Any) -> Any:
    """Take one step of SGD on the first `tile_count` tiles. Return their losses before it, summed by lane."""
    loss, deltas = splat(np.float32(0)), minibatch.deltas
    for offset in range(0, tile_count * LANES, LANES):
        input_rows, output_rows = get_tile_rows(minibatch, offset, shape)
        store(deltas, offset, compute_scores(inputs, input_rows, batch.outputs, output_rows, batch.column_count))
    for offset in range(0, tile_count * LANES, LANES):
        errors, losses = compute_errors_and_losses(load(deltas, offset), load(minibatch.weights, offset))
        store(deltas, offset, errors * rate)
        loss = loss + losses
    for offset in range(0, tile_count * LANES, LANES):
        input_rows, output_rows = get_tile_rows(minibatch, offset, shape)
        apply_updates(inputs, input_rows, batch.outputs, output_rows, batch.column_count, deltas, offset)
    return loss
