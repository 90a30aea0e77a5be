"""Skip-gram with hierarchical softmax (Mikolov et al. 2013).

The words are the leaves of a Huffman tree. A context word's vector v predicts each branch on the centre word's path:

    loss = -Σ_nodes on the path  ln σ(±⟨v, u_node⟩)        + for one branch, - for the other

That is about log₂ N dot products instead of the full softmax's N.
"""

import numpy as np

from embedlab.base.compiled import compile_kernel
from embedlab.methods.word2vec.branches import locate_path, merge_path, prefetch_path, weigh_branches
from embedlab.methods.word2vec.huffman import Paths
from embedlab.methods.word2vec.minibatch import (
    FIRST_ROW,
    TWO_INPUTS,
    allocate_minibatch,
    merge_rows,
    prefetch_rows,
    set_tile,
    train_tiles,
)
from embedlab.methods.word2vec.sampling import Batch, locate_row, sample_integer, sample_radius
from embedlab.methods.word2vec.settings import SHORT_EPOCHS, declare_settings
from embedlab.methods.word2vec.simd import load_scalar, mask_lanes, splat, sum_lanes
from embedlab.methods.word2vec.tile import STRIDE
from embedlab.methods.word2vec.training import create_word2vec_method


@compile_kernel
def train_passages(
    batch: Batch, spans: None, paths: Paths, subwords: None, rate: float, state: np.uint64
) -> tuple[float, float]:
    """Run SGD over `batch`. Return the summed loss and the number of word pairs."""
    minibatch = allocate_minibatch()
    loss, pair_count = splat(np.float32(0)), 0.0
    state, step = sample_integer(state)

    for passage in range(len(batch.starts) - 1):
        words, length = batch.tokens[batch.starts[passage] :], batch.starts[passage + 1] - batch.starts[passage]
        for centre in range(length):
            step += 1
            word = load_scalar(words, centre)
            merge_rows(batch, batch.inputs, words, centre, centre + 1, step)
            merge_path(batch, paths, word, step)
            prefetch_rows(batch, batch.inputs, words, centre + batch.window + 2, 1)
            prefetch_path(batch, paths, load_scalar(words, centre + 2))
            state, radius = sample_radius(batch, state)
            left, right = max(0, centre - radius), min(length, centre + radius + 1)
            pair_count += right - left - 1

            path_start, path_stop = locate_path(paths, word)
            for first in range(left, right - 1, batch.minibatch_size):
                last, tile_count = min(first + batch.minibatch_size, right - 1) - 1, 0
                for node in range(path_start, path_stop, STRIDE):
                    weights = weigh_branches(paths, word, node)
                    for a in range(first, last + 1, 2):  # two context words per tile, skipping the centre word
                        b = min(a + 1, last)
                        pair = (
                            locate_row(batch, load_scalar(words, a + (a >= centre))),
                            locate_row(batch, load_scalar(words, b + (b >= centre))),
                        )
                        tile_weights = mask_lanes(FIRST_ROW if a == b else -1, weights)
                        set_tile(batch, minibatch, tile_count, pair, paths.nodes, node, tile_weights)
                        tile_count += 1
                loss = loss + train_tiles(batch, batch.inputs, minibatch, tile_count, rate, TWO_INPUTS)
    return sum_lanes(loss), pair_count


METHOD = create_word2vec_method(
    "Skip-gram HS",
    "The first word2vec, with hierarchical softmax instead of negative sampling. Slower, but good for rare words.",
    train_passages,
    declare_settings(0.025, SHORT_EPOCHS, []),
)
