"""The context of two adjacent words in skip-gram, as one span of positions with a weight for each word and position.

word2vec draws each window's radius from 1 to `window`, so a word at distance d counts with the probability
(window + 1 - d) / window. A span has a fixed length and a random shift instead, with weights that match on average.
"""

from typing import Any, NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline
from embedlab.methods.word2vec.minibatch import BOTH_ROWS, FIRST_ROW
from embedlab.methods.word2vec.sampling import Batch, sample_integer
from embedlab.methods.word2vec.simd import LANES, load, load_scalar, mask_lanes
from embedlab.methods.word2vec.tile import STRIDE


class Spans(NamedTuple):
    """Equally likely spans, each cut into the same number of tiles."""

    span_count: int
    positions: Array  # by tile, of its first word, relative to the first of the two words
    weights: Array  # LANES for each tile, zero in the lanes of its negatives
    context_sizes: Array  # the expected number of context words on one side, by the number of words on that side


def build_spans(window: int, tile_count: int, positive_count: int) -> Spans:
    """Return the spans of `tile_count` tiles that each have `positive_count` context words."""
    positions = np.arange(-window, window + 2)
    length = min(len(positions), tile_count * positive_count)
    span_count = len(positions) - length + 1
    probabilities = np.convolve(np.ones(length), np.ones(span_count)) / span_count
    distances = np.abs([positions, positions - 1])
    position_weights = (distances > 0) * (window + 1 - distances) / window / probabilities

    # With many negatives there are more tiles than parts of the span, so several tiles divide a part's weight.
    part_starts = np.resize(np.arange(0, length, positive_count), tile_count)
    weights = np.zeros((span_count, tile_count, 2, STRIDE), np.float32)
    for shift, tile in np.ndindex(span_count, tile_count):
        part = position_weights[:, shift : shift + length][:, part_starts[tile] :][:, :positive_count]
        weights[shift, tile, :, : part.shape[1]] = part / (part_starts == part_starts[tile]).sum()
    tile_positions = positions[:span_count, None] + part_starts
    context_sizes = (np.cumsum([0, *range(window, 0, -1)]) / window).astype(np.float32)
    return Spans(span_count, tile_positions.ravel(), weights.ravel(), context_sizes)


@compile_inline
def sample_span(batch: Batch, spans: Spans, state: np.uint64) -> tuple[np.uint64, int]:
    """Return the next state, and the index of a random span's first tile."""
    state, value = sample_integer(state)
    return state, (value * spans.span_count >> 31) * batch.tile_count


@compile_inline
def locate_tile(spans: Spans, tile: int, position: int, length: int) -> tuple[int, Any]:
    """Return the first position and the weights of `tile` for the words at `position`, in a passage of `length`."""
    start = position + load_scalar(spans.positions, tile)
    before, after = min(max(-start, 0), STRIDE), min(max(start + STRIDE - length, 0), STRIDE)
    mask = (FIRST_ROW << before & FIRST_ROW >> after) * (BOTH_ROWS if position + 1 < length else 1)
    return start, mask_lanes(mask, load(spans.weights, tile * LANES))


@compile_inline
def get_context_size(spans: Spans, position: int, length: int) -> np.float32:
    """Return the expected number of context words of the word at `position`."""
    window, sizes = len(spans.context_sizes) - 1, spans.context_sizes
    return load_scalar(sizes, min(position, window)) + load_scalar(sizes, min(length - 1 - position, window))
