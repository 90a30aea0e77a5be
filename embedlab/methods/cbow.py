"""Continuous bag of words with negative sampling (Mikolov et al. 2013).

The mean h of the context words' input vectors is trained to distinguish the centre word's output vector u from those
of k negatives:

    loss = -ln σ⟨h, u_centre⟩ - Σ_k ln σ(-⟨h, u_k⟩)

Each of the m context words gets 1/m of h's gradient. The original word2vec and gensim give each the
whole of it (İrsoy et al. 2021), which is why their learning rate is lower than this one.
"""

from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel
from embedlab.methods.word2vec.branches import locate_path, merge_path, prefetch_path, weigh_branches
from embedlab.methods.word2vec.contexts import allocate_contexts, average_contexts, locate_windows, update_contexts
from embedlab.methods.word2vec.huffman import Paths
from embedlab.methods.word2vec.minibatch import (
    FIRST_ROW,
    MAX_INPUTS,
    ONE_INPUT,
    TWO_INPUTS,
    Minibatch,
    allocate_minibatch,
    find_minibatch_end,
    merge_rows,
    set_tile,
    train_tiles,
)
from embedlab.methods.word2vec.negatives import select_negatives, set_sampled_tile, weigh_negatives
from embedlab.methods.word2vec.sampling import Batch, sample_integer, sample_radius
from embedlab.methods.word2vec.settings import declare_settings
from embedlab.methods.word2vec.simd import load_scalar, mask_lanes, splat, sum_lanes
from embedlab.methods.word2vec.tile import STRIDE
from embedlab.methods.word2vec.training import create_word2vec_method

_CENTRE_LANES = 1 | 2 << STRIDE  # a tile's first two output rows are the centre words of its two windows


@compile_kernel
def train_passages(
    batch: Batch, spans: None, paths: Paths | None, subwords: None, rate: float, state: np.uint64
) -> tuple[float, float]:
    """Run SGD over `batch`. Return the summed loss and the number of windows. `paths` is for cbow_hs.py."""
    contexts, minibatch = allocate_contexts(batch), allocate_minibatch()
    loss, window_count = splat(np.float32(0)), 0.0
    state, step = sample_integer(state)

    for passage in range(len(batch.starts) - 1):
        words, length = batch.tokens[batch.starts[passage] :], batch.starts[passage + 1] - batch.starts[passage]
        window_count += length
        first = 0
        while first < length:
            stop = find_minibatch_end(batch, words, first, length)
            merge_rows(batch, batch.inputs, words, first, stop, step)
            state, radius = sample_radius(batch, state)
            windows = locate_windows(batch, contexts, words, first, stop, length, radius)
            average_contexts(batch, contexts, windows)
            if paths is None:
                loss = loss + _train_negatives(batch, contexts.hidden, minibatch, words, first, stop, step, rate)
            else:
                loss = loss + _train_paths(batch, paths, contexts.hidden, minibatch, words, first, stop, step, rate)
            update_contexts(batch, contexts, windows, paths is None)
            step, first = step + stop - first, stop
    return sum_lanes(loss), window_count


@compile_inline
def _train_negatives(
    batch: Batch, hidden: Array, minibatch: Minibatch, words: Array, first: int, stop: int, step: int, rate: float
) -> Any:
    """Train the `hidden` rows of the windows from `first` to `stop`, two of which share their negatives."""
    merge_rows(batch, batch.outputs, words, first, stop, step)
    loss, pair_count = splat(np.float32(0)), (stop - first + 1) // 2
    for tile in range(batch.tile_count):
        weights = weigh_negatives(batch) + mask_lanes(_CENTRE_LANES, splat(np.float32(1 / batch.tile_count)))
        for index in range(pair_count):
            negatives = select_negatives(batch, step + 2 * index, tile)
            position, row = first + 2 * index, 2 * index * batch.row_size
            tile_weights = mask_lanes(-1 if position + 1 < stop else FIRST_ROW, weights)
            pair = row, row + batch.row_size
            set_sampled_tile(batch, minibatch, index, pair, words, position, negatives, tile_weights)
        loss = loss + train_tiles(batch, hidden, minibatch, pair_count, rate, TWO_INPUTS)
    return loss


@compile_inline
def _train_paths(
    batch: Batch,
    paths: Paths,
    hidden: Array,
    minibatch: Minibatch,
    words: Array,
    first: int,
    stop: int,
    step: int,
    rate: float,
) -> Any:
    """Train the `hidden` rows of the windows from `first` to `stop` on their centre words' paths."""
    count = 0
    for index in range(stop - first):
        word, row = load_scalar(words, first + index), index * batch.row_size
        merge_path(batch, paths, word, step + index)
        prefetch_path(batch, paths, load_scalar(words, first + MAX_INPUTS + index))
        path_start, path_stop = locate_path(paths, word)
        for node in range(path_start, path_stop, STRIDE):
            weights = mask_lanes(FIRST_ROW, weigh_branches(paths, word, node))
            set_tile(batch, minibatch, count, (row, row), paths.nodes, node, weights)
            count += 1
    return train_tiles(batch, hidden, minibatch, count, rate, ONE_INPUT)


METHOD = create_word2vec_method(
    "CBOW",
    "Predicts a word from the mean of its context words. Faster than skip-gram, but weaker on rare words.",
    train_passages,
    declare_settings(0.1),
    averages_context=True,
    can_continue=True,
)
