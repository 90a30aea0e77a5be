"""Find texts that are mostly contained in another, such as quotations. Their Jaccard similarity is low."""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel

MAX_SAMPLES = 16  # trigrams of each text, evenly spaced
MIN_HITS, MIN_HIT_FRACTION = 2, 0.5
MAX_GROUP_FREQUENCY = 16  # a trigram that occurs in more groups is a common phrase


def find_contained_pairs(ids: Array, starts: Array, groups: Array) -> Array:
    """Return pairs × 2 indices: a text, and another of `groups` that has half of its trigrams. Best match first."""
    group_mask = (1 << len(groups).bit_length()) - 1
    postings = _list_postings(ids, starts, groups, group_mask)
    postings.sort()
    rows = _query_postings(_deduplicate_postings(postings), ids, starts, groups, group_mask)
    return rows[np.argsort(-rows[:, 2], kind="stable"), :2]


@compile_inline
def _hash_trigram(ids: Array, start: int, group_mask: int) -> np.int64:
    """Hash `ids[start : start + 3]`, leaving the bits of `group_mask` clear."""
    key = np.uint64(1)
    for index in range(start, start + 3):
        key = (key ^ key >> np.uint64(32) ^ np.uint64(ids[index])) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(key) & ~group_mask


@compile_kernel
def _list_postings(ids: Array, starts: Array, groups: Array, group_mask: int) -> Array:
    """Return each trigram's hash, with the group of its text in the low bits."""
    postings, posting_count = np.empty(len(ids), np.int64), 0
    for text in range(len(groups)):
        for start in range(starts[text], starts[text + 1] - 2):
            postings[posting_count] = _hash_trigram(ids, start, group_mask) | groups[text]
            posting_count += 1
    return postings[:posting_count]


@compile_kernel
def _deduplicate_postings(postings: Array) -> Array:
    """Deduplicate the sorted `postings` in place, since the array is twice the size of the corpus."""
    count = 0
    for posting in postings:
        if count == 0 or posting != postings[count - 1]:
            postings[count] = posting
            count += 1
    return postings[:count]


@compile_kernel
def _query_postings(postings: Array, ids: Array, starts: Array, groups: Array, group_mask: int) -> Array:
    """Return rows of (text, containing group, percentage of the samples that it has)."""
    rows, hits = [], np.zeros(len(groups), np.int32)
    candidates = np.empty(MAX_SAMPLES * MAX_GROUP_FREQUENCY, np.int64)
    for text in range(len(groups)):
        trigram_count = starts[text + 1] - starts[text] - 2
        sample_count = min(MAX_SAMPLES, trigram_count)
        required_hits, max_hits, candidate_count = max(MIN_HITS, MIN_HIT_FRACTION * sample_count), 0, 0
        for sample in range(sample_count):
            if max_hits + sample_count - sample < required_hits:
                break
            key = _hash_trigram(ids, starts[text] + sample * trigram_count // sample_count, group_mask)
            first = end = np.searchsorted(postings, key)
            while end < len(postings) and end - first <= MAX_GROUP_FREQUENCY and postings[end] & ~group_mask == key:
                end += 1
            for posting in postings[first : end if end - first <= MAX_GROUP_FREQUENCY else first]:
                group = posting & group_mask
                if group != groups[text]:
                    hits[group] += 1
                    max_hits = max(max_hits, hits[group])
                    candidates[candidate_count] = group
                    candidate_count += 1
        for group in candidates[:candidate_count]:
            if hits[group] >= required_hits:
                rows.extend([text, group, 100 * hits[group] // sample_count])
            hits[group] = 0
    return np.array(rows, np.int64).reshape(-1, 3)
