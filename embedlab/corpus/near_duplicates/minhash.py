"""Find texts that resemble each other: MinHash (Broder 1997) over word bigrams, with locality-sensitive hashing."""

from itertools import pairwise

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel

PERMUTATIONS = 64
MIN_JACCARD = 1 / 3  # two texts of equal length share half of their bigrams
MAX_SKETCHED_TOKENS = 256  # from the middle: unrelated long texts share many bigrams, and headers


def compute_signatures(ids: Array, starts: Array) -> Array:
    """Return texts × PERMUTATIONS MinHash values, truncated to 16 bits. Text t is `ids[starts[t] : starts[t + 1]]`."""
    from datasketch import MinHash

    sketch = MinHash(PERMUTATIONS, seed=1, hashfunc=int)
    signatures = np.empty((len(starts) - 1, PERMUTATIONS), np.uint16)
    for text, (start, end) in enumerate(pairwise(starts.tolist())):
        margin = max(0, end - start - MAX_SKETCHED_TOKENS) // 2
        sketch.clear()
        sketch.update_batch(_hash_bigrams(ids[start + margin : end - margin]).tolist())
        signatures[text] = sketch.hashvalues
    return signatures


def find_similar_pairs(signatures: Array) -> Array:
    """Return pairs × 2 indices of texts with at least MIN_JACCARD, most similar first.

    A band is two values. Only adjacent members of a bucket are compared, so the cost is linear in a large family of
    copies, and the pairs connect the family without listing all of it.
    """
    multipliers = np.random.default_rng(0).integers(2**64, size=PERMUTATIONS // 4, dtype=np.uint64) | np.uint64(1)
    fingerprints = signatures.view(np.uint64) @ multipliers
    _, distinct, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
    copies = np.flatnonzero(distinct[inverse] != np.arange(len(signatures)))
    identical = np.column_stack([distinct[inverse[copies]], copies, np.full(len(copies), PERMUTATIONS)])
    previous_match = np.full(len(signatures), -1)
    similar = [
        _compare_adjacent(np.sort(band[distinct].astype(np.int64) << 32 | distinct), signatures, previous_match)
        for band in signatures.view(np.int32).T
    ]
    rows = np.vstack([identical, *similar])
    return rows[np.argsort(-rows[:, 2], kind="stable"), :2]


@compile_inline
def count_matches(signatures: Array, first: int, second: int) -> int:
    """Return the number of equal values, which estimates PERMUTATIONS × the Jaccard similarity."""
    matches = 0
    for index in range(PERMUTATIONS):
        matches += signatures[first, index] == signatures[second, index]
    return matches


@compile_kernel
def _hash_bigrams(ids: Array) -> Array:
    """Hash the bigrams of `ids`. Boundary markers make one edit change a smaller fraction of a short text."""
    hashes, previous = np.empty(len(ids) + 1, np.uint32), np.uint64(0)
    for index in range(len(hashes)):
        current = np.uint64(ids[index] + 1 if index < len(ids) else 0)
        hashes[index] = ((previous << np.uint64(32) | current) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
        previous = current
    return hashes


@compile_kernel
def _compare_adjacent(entries: Array, signatures: Array, previous_match: Array) -> Array:
    """Return rows of (first, second, matches). `entries` is sorted, with the band above the text's index."""
    rows, row_count = np.empty((len(entries), 3), np.int64), 0
    for index in range(1, len(entries)):
        first, second = entries[index - 1] & 0xFFFFFFFF, entries[index] & 0xFFFFFFFF
        if entries[index - 1] >> 32 == entries[index] >> 32 and previous_match[second] != first:
            matches = count_matches(signatures, first, second)
            if matches >= MIN_JACCARD * PERMUTATIONS:
                rows[row_count] = first, second, matches
                previous_match[second] = first
                row_count += 1
    return rows[:row_count].copy()
