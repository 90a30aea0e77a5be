"""Find word n-grams that two texts share, as happens in a corpus with copies, drafts or quotations."""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel

NGRAM_LENGTH = 8  # this many consecutive equal words count as the same text


def mask_shared_ngrams(ids: Array, other_ids: Array) -> Array:
    """Return True for each token of `ids` that is inside an n-gram which also occurs in `other_ids`."""
    return _mask_shared_ngrams(ids, other_ids, np.zeros(1 << (4 * len(other_ids)).bit_length(), np.uint64))


@compile_kernel
def _mask_shared_ngrams(ids: Array, other_ids: Array, hash_table: Array) -> Array:
    for start in range(len(other_ids) - NGRAM_LENGTH + 1):
        key = _hash_ngram(other_ids, start)
        hash_table[_find_slot(hash_table, key)] = key
    is_shared = np.zeros(len(ids), np.bool_)
    for start in range(len(ids) - NGRAM_LENGTH + 1):
        key = _hash_ngram(ids, start)
        if hash_table[_find_slot(hash_table, key)] == key:
            is_shared[start : start + NGRAM_LENGTH] = True
    return is_shared


@compile_inline
def _hash_ngram(ids: Array, start: int) -> np.uint64:
    key = np.uint64(1)
    for word in ids[start : start + NGRAM_LENGTH]:
        key = (key + np.uint64(word)) * np.uint64(0x9E3779B97F4A7C15)
    return key | np.uint64(1)  # zero marks an empty slot


@compile_inline
def _find_slot(hash_table: Array, key: np.uint64) -> int:
    """Return the slot that holds `key`, or the first empty one, by linear probing."""
    slot = int(np.int64(key >> np.uint64(24))) & (len(hash_table) - 1)
    while hash_table[slot] != 0 and hash_table[slot] != key:
        slot = (slot + 1) & (len(hash_table) - 1)
    return slot
