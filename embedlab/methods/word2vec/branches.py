"""The output rows of hierarchical softmax: the nodes on a word's path in the Huffman tree."""

from typing import Any

import numpy as np

from embedlab.base.compiled import compile_inline
from embedlab.methods.word2vec.huffman import Paths
from embedlab.methods.word2vec.minibatch import BOTH_ROWS, FIRST_ROW, prefetch_rows
from embedlab.methods.word2vec.sampling import Batch, locate_row
from embedlab.methods.word2vec.simd import load_scalar, mask_lanes, splat
from embedlab.methods.word2vec.tables import merge_row
from embedlab.methods.word2vec.tile import STRIDE

_CACHED_LEVELS = 9  # the nodes nearest to the root are used too often to leave the cache


@compile_inline
def locate_path(paths: Paths, word: int) -> tuple[int, int]:
    """Return the range of `paths.nodes` that is the path of `word`."""
    return load_scalar(paths.starts, word), load_scalar(paths.starts, word + 1)


@compile_inline
def weigh_branches(paths: Paths, word: int, first_node: int) -> Any:
    """Return the weights of a tile from `paths.nodes[first_node]` on: ±1 by the branch, or 0 past its end."""
    start, stop = locate_path(paths, word)
    codes, active = load_scalar(paths.codes, word) >> first_node - start, (1 << min(STRIDE, stop - first_node)) - 1
    return mask_lanes(active * BOTH_ROWS, mask_lanes((codes & FIRST_ROW) * BOTH_ROWS, splat(np.float32(2))) - 1)


@compile_inline
def prefetch_path(batch: Batch, paths: Paths, word: int) -> None:
    start, stop = locate_path(paths, word)
    prefetch_rows(batch, batch.outputs, paths.nodes, start, stop - start - _CACHED_LEVELS)


@compile_inline
def merge_path(batch: Batch, paths: Paths, word: int, step: int) -> None:
    """Merge the local copies on the path of `word`, if that is due after `step` tokens."""
    if step & (batch.copies.merge_interval - 1) == 0:
        start, stop = locate_path(paths, word)
        for index in range(start, stop):
            merge_row(batch.outputs, batch.row_size, batch.copies, locate_row(batch, load_scalar(paths.nodes, index)))
