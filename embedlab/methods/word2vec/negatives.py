"""The tiles of negative sampling, whose output rows are a few positive words followed by negatives.

Every tile has both kinds, so that their updates mostly cancel. Tiles of one kind inflate the direction that all input
vectors share.

Negatives are read in order from the shuffled unigram table. Fetching a row from memory takes longer than training it,
so a sample serves several pairs of tokens, which are a minibatch apart.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline
from embedlab.methods.word2vec.minibatch import BOTH_ROWS, FIRST_ROW, MAX_INPUTS, Minibatch, prefetch_rows, set_tile
from embedlab.methods.word2vec.sampling import TABLE_PADDING, Batch, locate_row
from embedlab.methods.word2vec.simd import LANES, load_scalar, mask_lanes, prefetch, splat
from embedlab.methods.word2vec.tile import STRIDE

NEGATIVE_REUSE = 4  # pairs that share a sample
MAX_NEGATIVE_WEIGHT = 3.3  # at 3.75, skip-gram's analogy accuracy falls by 0.02
_MAX_WEIGHTED_RATE = 0.1  # a weight multiplies the step, so a high learning rate allows less
_ACTIVE_SAMPLES = MAX_INPUTS // 2


def plan_tiles(settings: Mapping[str, Any], averages_context: bool) -> tuple[int, int]:
    """Return `Batch.tile_count` and `Batch.positive_count`, with the fewest tiles that have enough of both kinds."""
    negative_count, window = settings.get("negative", 0), settings["window"]
    if averages_context:
        return math.ceil(negative_count / STRIDE), 2
    max_weight = min(MAX_NEGATIVE_WEIGHT, max(1, _MAX_WEIGHTED_RATE / settings["rate"]))
    sample_size = (window + 1) * negative_count / max_weight
    return min(
        (math.ceil(max((window + 2) / positive_count, sample_size / (STRIDE - positive_count))), positive_count)
        for positive_count in range(1, STRIDE)
    )


@compile_inline
def weigh_negatives(batch: Batch) -> Any:
    """Return a tile's weights for its negatives, which add up to `batch.negative_count` over a row of all the tiles."""
    weight = np.float32(-batch.negative_count / (batch.tile_count * (STRIDE - batch.positive_count)))
    return mask_lanes((FIRST_ROW & FIRST_ROW << batch.positive_count) * BOTH_ROWS, splat(weight))


@compile_inline
def set_sampled_tile(
    batch: Batch,
    minibatch: Minibatch,
    index: int,
    inputs: tuple[int, int],
    words: Array,
    start: int,
    negatives_start: int,
    weights: Any,
) -> None:
    """Define the tile `index` with the positive words from `words[start]` on, and the result of `select_negatives`."""
    set_tile(batch, minibatch, index, inputs, batch.unigram_table, negatives_start, weights)
    for k in range(STRIDE - 1):
        if k < batch.positive_count:
            minibatch.rows[np.uint64(index * LANES + k)] = locate_row(batch, load_scalar(words, start + k))


@compile_inline
def select_negatives(batch: Batch, step: int, tile: int) -> int:
    """Return the unigram table index of the negatives in `tile`, for the pair that follows `step` tokens.

    A sample's last use prefetches its successor.
    """
    age, slot = step // MAX_INPUTS, step // 2 % _ACTIVE_SAMPLES
    age += slot  # so that the slots take turns to change their samples
    sample_size, mask = batch.tile_count * STRIDE, len(batch.unigram_table) - TABLE_PADDING - 1
    start = (age // NEGATIVE_REUSE * _ACTIVE_SAMPLES + slot) * sample_size + tile * STRIDE
    if age % NEGATIVE_REUSE == NEGATIVE_REUSE - 1:
        successor = (start + _ACTIVE_SAMPLES * sample_size & mask) + batch.positive_count
        prefetch_rows(batch, batch.outputs, batch.unigram_table, successor, STRIDE - batch.positive_count)
        prefetch(batch.unigram_table, successor + _ACTIVE_SAMPLES * sample_size, LANES)
    return start & mask
