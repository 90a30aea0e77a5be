"""The tokens of a corpus under construction. They stay on disk, and are rewritten in blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from embedlab.base.arrays import Array, compute_offsets
from embedlab.corpus.disk_array import DiskArray

DROPPED = -1
_BLOCK_TOKENS = 2**20


class Vocabulary(defaultdict[str, int]):
    """Maps words to ids, assigning the next id to a word on its first lookup."""

    def __init__(self) -> None:
        super().__init__(count().__next__)


@dataclass
class Tokens:
    vocabulary: Vocabulary
    ids: DiskArray
    starts: Array  # each passage's offset in `ids`
    spans: Array  # each passage's byte range in the source

    @property
    def words(self) -> list[str]:
        return list(self.vocabulary)

    def rewrite_ids(self, transform: Callable[[Array, Array, slice], Array]) -> None:
        """Replace the ids in place with `transform` of each block of `iter_passage_blocks`, and drop empty passages.

        `transform` returns one id for each input id, with DROPPED for a token to delete.
        """
        lengths, written_count = np.zeros(len(self.spans), np.int64), 0
        for ids, starts, passages in iter_passage_blocks(self.ids, self.starts):
            new_block = transform(ids, starts, passages)
            is_kept = new_block != DROPPED
            lengths[passages] = np.diff(compute_offsets(is_kept)[starts])
            self.ids[written_count:] = new_block[is_kept]
            written_count += int(is_kept.sum())
        self.ids.truncate(written_count)
        self.starts, self.spans = compute_offsets(lengths[lengths > 0]), self.spans[lengths > 0]

    def drop_passages(self, mask: Array) -> None:
        self.rewrite_ids(lambda ids, starts, block: np.where(np.repeat(mask[block], np.diff(starts)), DROPPED, ids))

    def map_words(self, map_token: Callable[[str], str | None]) -> None:
        """Replace each word with `map_token(word)`, or delete it if that is None."""
        new_words = map(map_token, self.words)
        new_ids = np.array([DROPPED if word is None else self.vocabulary[word] for word in new_words], int)
        self.rewrite_ids(lambda ids, starts, passages: new_ids[ids])


def iter_passage_blocks(ids: Array | DiskArray, starts: Array) -> Iterator[tuple[Array, Array, slice]]:
    """Yield blocks of whole passages: their `ids`, their `starts` relative to the block, and their index range."""
    boundaries = np.searchsorted(starts, np.arange(0, starts[-1], _BLOCK_TOKENS))
    for first, last in pairwise(np.unique([*boundaries, len(starts) - 1]).tolist()):
        yield ids[int(starts[first]) : int(starts[last])], starts[first : last + 1] - starts[first], slice(first, last)
