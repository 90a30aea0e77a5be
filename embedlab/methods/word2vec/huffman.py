"""The tree of hierarchical softmax: the two rarest subtrees are merged until one remains (Huffman 1952)."""

from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array, compute_offsets
from embedlab.base.compiled import compile_kernel
from embedlab.methods.word2vec.tile import STRIDE


class Paths(NamedTuple):
    """Each word's inner nodes, from its parent to the root. They are numbered by descending weight, like the words."""

    starts: Array
    nodes: Array
    codes: Array  # by word; bit k is set if the word lies on the heavier side of its k-th node


def merge_subtrees(counts: Array) -> Array:
    """Return the heavier and the lighter child of each inner node. Node `len(counts) + k` is the k-th merge.

    Merged weights never decrease, so the next lightest subtree is at the front of the words or of the merges.
    """
    word_count, order = len(counts), np.argsort(counts, kind="mergesort")
    weights, children = np.zeros(2 * word_count - 1, np.int64), np.zeros((word_count - 1, 2), np.int64)
    weights[:word_count], next_word, next_merge = counts, 0, word_count
    for node in range(word_count, len(weights)):
        for side in (1, 0):
            if next_word < word_count and (next_merge == node or weights[order[next_word]] <= weights[next_merge]):
                child, next_word = order[next_word], next_word + 1
            else:
                child, next_merge = next_merge, next_merge + 1
            children[node - word_count, side] = child
            weights[node] += weights[child]
    return children


_merge_subtrees_compiled = compile_kernel(merge_subtrees)


def build_paths(counts: Array) -> Paths:
    children, root = _merge_subtrees_compiled(counts.astype(np.int64)), 2 * len(counts) - 2
    parents, is_heavier = np.full(root + 1, root), np.zeros(root + 1, np.int64)
    parents[children], is_heavier[children[:, 0]] = np.arange(len(counts), root + 1)[:, None], 1
    levels, words = list[tuple[Array, Array]](), np.arange(len(counts))
    nodes, codes, lengths = words, np.zeros(len(counts), np.int64), np.zeros(len(counts), np.int64)
    while len(words):  # one level for all words at once
        codes[words] |= is_heavier[nodes] << len(levels)
        lengths[words] += 1
        levels.append((words, (root - parents[nodes]).astype(np.int32)))
        words, nodes = words[parents[nodes] != root], parents[nodes][parents[nodes] != root]
    starts, path_nodes = compute_offsets(lengths), np.zeros(lengths.sum() + STRIDE, np.int32)  # a tile may overhang
    for level, (words, nodes) in enumerate(levels):
        path_nodes[starts[words] + level] = nodes
    return Paths(starts, path_nodes, codes)
