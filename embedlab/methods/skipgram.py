"""Skip-gram with negative sampling (Mikolov et al. 2013).

Each context word's input vector v is trained to distinguish the centre word's output vector u from those of k
negatives:

    loss = -ln σ⟨v, u_centre⟩ - Σ_k ln σ(-⟨v, u_k⟩)

A token with m context words would need m·k negatives. At the default rate the kernel samples half as many, weighted to
match, and two adjacent tokens share them (as in Ji et al. 2016), which makes each step a small matrix product.
"""

import numpy as np

from embedlab.base.compiled import compile_kernel
from embedlab.methods.word2vec.minibatch import (
    MAX_INPUTS,
    TWO_INPUTS,
    allocate_minibatch,
    fill_tile_rows,
    find_minibatch_end,
    merge_rows,
    prefetch_rows,
    train_tiles,
)
from embedlab.methods.word2vec.negatives import select_negatives, set_sampled_tile, weigh_negatives
from embedlab.methods.word2vec.sampling import Batch, sample_integer
from embedlab.methods.word2vec.settings import declare_settings
from embedlab.methods.word2vec.simd import load_scalar, load_tuple, splat, sum_lanes
from embedlab.methods.word2vec.spans import Spans, get_context_size, locate_tile, sample_span
from embedlab.methods.word2vec.subwords import (
    Subwords,
    compose_input,
    distribute_change,
    locate_input_row,
    prefetch_input,
    select_input_table,
)
from embedlab.methods.word2vec.training import create_word2vec_method


@compile_kernel
def train_passages(
    batch: Batch, spans: Spans, paths: None, subwords: Subwords | None, rate: float, state: np.uint64
) -> tuple[float, float]:
    """Run SGD over `batch`. Return the summed loss and the number of word pairs. With `subwords` it is fastText."""
    inputs, minibatch = select_input_table(batch, subwords), allocate_minibatch()
    rows, context_sizes = np.zeros(MAX_INPUTS + 1, np.int64), np.zeros(MAX_INPUTS + 1, np.float32)
    loss, pair_count = splat(np.float32(0)), 0.0
    negative_weights = weigh_negatives(batch)
    state, step = sample_integer(state)

    for passage in range(len(batch.starts) - 1):
        words, length = batch.tokens[batch.starts[passage] :], batch.starts[passage + 1] - batch.starts[passage]
        first = 0
        while first < length:
            size = find_minibatch_end(batch, words, first, length) - first
            merge_rows(batch, batch.inputs, words, first, first + size, step)
            merge_rows(batch, batch.outputs, words, first, first + size, step)
            for index in range(size):
                word = load_scalar(words, first + index)
                compose_input(batch, subwords, inputs, word, index)
                rows[np.uint64(index)] = locate_input_row(batch, subwords, word, index)
                context_sizes[np.uint64(index)] = context_size = get_context_size(spans, first + index, length)
                pair_count += context_size
                prefetch_input(batch, subwords, load_scalar(words, first + index + MAX_INPUTS))
            context_sizes[np.uint64(size)] = 0  # an odd input is paired with one that has no weight

            state, first_tile = sample_span(batch, spans, state)
            for tile in range(batch.tile_count):
                for index in range(0, size, 2):
                    start, weights = locate_tile(spans, first_tile + tile, first + index, length)
                    weights = weights + fill_tile_rows(load_tuple(context_sizes, index, TWO_INPUTS)) * negative_weights
                    pair, negatives = load_tuple(rows, index, TWO_INPUTS), select_negatives(batch, step + index, tile)
                    set_sampled_tile(batch, minibatch, index // 2, pair, words, start, negatives, weights)
                loss = loss + train_tiles(batch, inputs, minibatch, (size + 1) // 2, rate, TWO_INPUTS)

            prefetch_rows(batch, batch.outputs, words, first + MAX_INPUTS + batch.window, size)
            for index in range(size):
                distribute_change(batch, subwords, inputs, load_scalar(words, first + index), index)
            step, first = step + size, first + size
    return sum_lanes(loss), pair_count


METHOD = create_word2vec_method(
    "Skip-gram",
    "Predicts which words occur in the same context window. The best choice for most corpora.",
    train_passages,
    declare_settings(0.05),
    can_continue=True,
)
