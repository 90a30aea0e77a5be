"""Merge pairs of near-duplicates into groups."""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel
from embedlab.corpus.near_duplicates.containment import MAX_GROUP_FREQUENCY, find_contained_pairs
from embedlab.corpus.near_duplicates.minhash import (
    MIN_JACCARD,
    PERMUTATIONS,
    compute_signatures,
    count_matches,
    find_similar_pairs,
)

VERSION = 1  # increment it, and the versions of the held-out score and the probe, when the groups change
MAX_CHAIN_FRACTION = 0.01  # of the texts
DOMINANT_FRACTION, DOMINANT_MEDIANS = 0.02, 10  # of the tokens; times the median group's tokens


def group_near_duplicates(ids: Array, starts: Array) -> Array:
    """Return for each text `ids[starts[t] : starts[t + 1]]` the index of the text that represents its group.

    Similarity is not transitive: templates and quotations can chain a whole corpus together. So the closest pairs
    are merged first, and a chain stops at MAX_CHAIN_FRACTION of the texts. Copies of one text have no such limit.
    """
    signatures = compute_signatures(ids, starts)
    groups, chain_sizes = np.arange(len(signatures), dtype=np.int32), np.ones(len(signatures), np.int32)
    max_chain_size = max(MAX_GROUP_FREQUENCY, int(MAX_CHAIN_FRACTION * len(groups)))
    _merge_pairs(find_similar_pairs(signatures), signatures, groups, chain_sizes, max_chain_size)
    _merge_pairs(find_contained_pairs(ids, starts, groups), signatures, groups, chain_sizes, max_chain_size)
    return groups


def mask_dominant_groups(groups: Array, starts: Array) -> Array:
    """Return True for each text whose group is so large that it would unbalance either side of a split."""
    token_counts = np.bincount(groups, np.diff(starts))
    median = np.median(token_counts[np.unique(groups)])
    return token_counts[groups] > max(DOMINANT_FRACTION * starts[-1], DOMINANT_MEDIANS * median)


@compile_kernel
def _merge_pairs(pairs: Array, signatures: Array, parents: Array, chain_sizes: Array, max_chain_size: int) -> None:
    """Merge `pairs` by union-find, in place. Afterwards `parents` holds each text's root."""
    for index in range(len(pairs)):
        root, other = _find_root(parents, pairs[index, 0]), _find_root(parents, pairs[index, 1])
        if (chain_sizes[root], other) < (chain_sizes[other], root):
            root, other = other, root
        if count_matches(signatures, root, other) >= MIN_JACCARD * PERMUTATIONS:
            parents[other] = root
        elif chain_sizes[root] + chain_sizes[other] <= max_chain_size:
            parents[other] = root
            chain_sizes[root] += chain_sizes[other]
    for text in range(len(parents)):
        parents[text] = _find_root(parents, text)


@compile_inline
def _find_root(parents: Array, text: int) -> int:
    while parents[text] != text:
        parents[text] = parents[parents[text]]
        text = parents[text]
    return text
