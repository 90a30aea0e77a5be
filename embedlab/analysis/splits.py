"""A split of a corpus into two subsets, and matched random splits that reassign its documents or blocks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embedlab.base.arrays import Array, compute_offsets
from embedlab.corpus.view import CorpusView, count_words, reindex_by_frequency

Split = tuple[Array, Array]  # a mask of passages for each subset

MIN_TESTED_COUNT = 15  # in both subsets of every split; the vector of a rarer word is mostly noise
MIN_CONTEXT_COUNT = 3
BLOCKS_PER_SUBSET = 10  # in the smaller subset


def assign_blocks(lengths: Array, split: Split, documents: Array) -> Array:
    """Return each passage's block index. A block is a contiguous run of passages within one document and subset.

    Documents are divided evenly into blocks of about 1 / BLOCKS_PER_SUBSET of the smaller subset, or stay whole.

    Args:
        lengths: Each passage's token count.
        split: The two subsets.
        documents: Each passage's document index, in ascending order.
    """
    block_size = max(1, min(lengths[subset].sum() for subset in split) / BLOCKS_PER_SUBSET)
    _, segments = np.unique(2 * documents + split[1], return_inverse=True)
    sizes = np.bincount(segments, lengths).astype(np.int64)
    block_counts = np.maximum(1, np.round(sizes / block_size)).astype(np.int64)
    positions = compute_offsets(lengths)[:-1] - compute_offsets(sizes)[segments]
    return compute_offsets(block_counts)[segments] + positions * block_counts[segments] // sizes[segments]


def sample_random_split(lengths: Array, observed: Split, units: Array, seed: int | list[int]) -> Split:
    """Reassign the passages of `observed` at random, keeping each subset's token count to the nearest unit.

    Passages with the same index in `units` stay together. A unit that exceeds the smaller subset stays in the larger.
    """
    is_used = observed[0] | observed[1]
    sizes = np.bincount(units, lengths * is_used)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    first_size, second_size = (lengths[subset].sum() for subset in observed)
    is_oversized = sizes[order] > min(first_size, second_size)
    order = order[np.argsort(is_oversized if first_size <= second_size else ~is_oversized, kind="stable")]
    boundary = 1 + np.abs(np.cumsum(sizes[order])[:-1] - first_size).argmin()
    first = is_used & np.isin(units, order[:boundary])
    return first, is_used & ~first


@dataclass(frozen=True, eq=False)
class MatchedSplits:
    """The observed split (index 0) and the random ones, downsampled until each word's counts are the same in all.

    A word that occurs 900 times in one subset and 30 in the other has about 465 in each subset of a random split, where
    its vectors are far less noisy. Without matching, its rarity would look like change. Here it has 465 and 30 in all.
    """

    text: CorpusView
    splits: list[Split]

    @cached_property
    def counts(self) -> Array:
        """The counts before downsampling, indexed by split, subset and word."""
        masks = [mask for split in self.splits for mask in split]
        counts = [count_words(self.text.extract_passages(mask)[0], len(self.text.words)) for mask in masks]
        return np.reshape(counts, (len(self.splits), 2, -1))

    @cached_property
    def matched_counts(self) -> Array:
        """The counts after downsampling, indexed by subset and word."""
        min_counts = self.counts.min(axis=0)
        return np.where(min_counts >= MIN_CONTEXT_COUNT, min_counts, 0)

    @cached_property
    def tested_ids(self) -> Array:
        """The ids of the words that are frequent enough in both subsets to be tested."""
        return np.flatnonzero(self.matched_counts.min(axis=0) >= MIN_TESTED_COUNT)

    def create_view(self, split: int, subset: int) -> CorpusView:
        """Return the downsampled text of the subset with index `subset` in the split with index `split`."""
        ids, starts = self.text.extract_passages(self.splits[split][subset])
        is_kept = _downsample(ids, starts, self.matched_counts[subset], np.random.default_rng([split, subset]))
        ids = ids[is_kept]
        return CorpusView(*reindex_by_frequency(self.text.words, ids), ids, compute_offsets(is_kept)[starts])


def _downsample(ids: Array, starts: Array, target_counts: Array, rng: np.random.Generator) -> Array:
    """Return a mask that keeps `target_counts` tokens of each word.

    A word's tokens in one passage are kept or dropped together: ten in one passage tell less than one in each of ten.
    """
    priorities = (rng.random(len(target_counts))[ids] + np.repeat(rng.random(len(starts) - 1), np.diff(starts))) % 1
    order = np.argsort(ids + priorities)
    ends = compute_offsets(count_words(ids, len(target_counts)))[:-1] + target_counts
    is_kept = np.empty(len(ids), bool)
    is_kept[order] = np.arange(len(ids)) < ends[ids[order]]
    return is_kept
