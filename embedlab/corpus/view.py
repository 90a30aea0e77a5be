from dataclasses import dataclass
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from embedlab.base.arrays import Array, compute_offsets
from embedlab.corpus.disk_array import DiskArray

_BLOCK_PASSAGES = 2048  # filtering in blocks keeps temporary arrays much smaller than the corpus


@dataclass(frozen=True, eq=False)
class CorpusView:
    """The input of a training method: a vocabulary in descending order of frequency, and passages of token ids."""

    words: list[str]
    counts: Array
    ids: Array  # int32
    starts: Array  # passage p is ids[starts[p] : starts[p + 1]]
    cache_directory: Path | None = None  # caches statistics of exactly this text, such as co-occurrence counts

    @property
    def passage_count(self) -> int:
        return len(self.starts) - 1

    def count_vocabulary(self, min_count: int) -> int:
        """Return the number of words that occur at least `min_count` times."""
        return int(np.count_nonzero(self.counts >= min_count))

    def drop_rare_words(self, min_count: int) -> CorpusView:
        """Return a view without the words that occur fewer than `min_count` times."""
        return self.select_words(self.counts >= min_count)

    def select_words(self, word_mask: Array) -> CorpusView:
        """Return a view with only the words for which `word_mask` is true. Passages that become empty are kept."""
        if word_mask.all():
            return self
        ids, new_ids = np.empty(self.counts[word_mask].sum(), np.int32), np.cumsum(word_mask, dtype=np.int32) - 1
        starts = np.zeros_like(self.starts)
        for first, last in pairwise([*range(0, self.passage_count, _BLOCK_PASSAGES), self.passage_count]):
            bounds = self.starts[first : last + 1]
            block = self.ids[bounds[0] : bounds[-1]]
            is_kept = word_mask[block]
            starts[first : last + 1] = starts[first] + compute_offsets(is_kept)[bounds - bounds[0]]
            ids[starts[first] : starts[last]] = new_ids[block[is_kept]]
        return CorpusView(list(compress(self.words, word_mask.tolist())), self.counts[word_mask], ids, starts)

    def select_passages(self, passage_mask: Array) -> CorpusView:
        """Return a view of the passages for which `passage_mask` is true, with its vocabulary recounted and sorted."""
        ids, starts = self.extract_passages(passage_mask)
        return CorpusView(*reindex_by_frequency(self.words, ids), ids, starts)

    def extract_passages(self, passage_mask: Array) -> tuple[Array, Array]:
        """Return a copy of the ids of the passages in `passage_mask`, in this vocabulary, and their start offsets."""
        lengths = np.diff(self.starts)
        return self.ids[np.repeat(passage_mask, lengths)], compute_offsets(lengths[passage_mask])


def reindex_by_frequency(words: list[str], ids: Array | DiskArray) -> tuple[list[str], Array]:
    """Renumber `ids` in place by descending frequency. Return the `words` that occur, in order, and their counts."""
    counts = count_words(ids, len(words))
    order = np.argsort(-counts, kind="stable")
    rank = np.empty(len(words), np.int32)
    rank[order] = np.arange(len(words))
    for block in _list_block_slices(ids):
        ids[block] = rank[ids[block]]
    order = order[: np.count_nonzero(counts)]
    return [words[i] for i in order.tolist()], counts[order]


def count_words(ids: Array | DiskArray, vocabulary_size: int) -> Array:
    """Return the number of occurrences in `ids` of each id below `count_vocabulary`."""
    block_counts = (np.bincount(ids[block], minlength=vocabulary_size) for block in _list_block_slices(ids))
    return sum(block_counts, np.zeros(vocabulary_size, np.int64))


def _list_block_slices(ids: Array | DiskArray) -> list[slice]:
    return [slice(start, start + 2**20) for start in range(0, len(ids), 2**20)]
