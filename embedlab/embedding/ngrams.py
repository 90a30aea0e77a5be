"""fastText's character n-grams (Bojanowski et al. 2017), which give a vector to an out-of-vocabulary word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embedlab.base.arrays import Array, compute_offsets

MAX_WORD_LENGTH = 100


def hash_ngrams(words: Sequence[str], min_length: int, max_length: int) -> tuple[Array, Array]:
    """Return each word's offset, and the hashes of the n-grams of every "<word>". A boundary mark alone is not one.

    The hash is 32-bit FNV-1a of the UTF-8 bytes, which fastText reads as signed.
    """
    data = np.frombuffer("".join(f"<{word}>" for word in words).encode(errors="replace"), np.int8)
    byte_starts = np.append(np.flatnonzero(data >= -64), len(data))  # of the characters: not of continuation bytes
    lengths = np.array([len(word) + 2 for word in words])
    owners, ends = np.repeat(np.arange(len(words), dtype=np.int32), lengths), np.cumsum(lengths)
    starts = np.arange(len(owners))  # of the n-grams, each of which grows by a character in each round
    states, results = np.full(len(owners), 2166136261, np.uint32), []
    for length in range(1, max_length + 1):
        fits = starts + length <= ends[owners[starts]]
        starts, states = starts[fits], states[fits]
        for offset in range(4):
            positions = byte_starts[starts + length - 1] + offset
            has_byte = positions < byte_starts[starts + length]
            states[has_byte] = (states[has_byte] ^ data[positions[has_byte]].astype(np.uint32)) * np.uint32(16777619)
        is_mark = (length == 1) & ((starts + 1 == ends[owners[starts]]) | (starts == (ends - lengths)[owners[starts]]))
        is_included = ~is_mark & (length >= min_length)
        results.append((owners[starts[is_included]], states[is_included]))
    ngram_owners, hashes = map(np.concatenate, zip(*results, strict=True))
    offsets = compute_offsets(np.bincount(ngram_owners, minlength=len(words)))
    return offsets, hashes[np.argsort(ngram_owners, kind="stable")]


@dataclass(frozen=True, eq=False)
class NgramTable:
    """The table of n-gram vectors, indexed by hash."""

    table: Array
    min_length: int
    max_length: int
    mean: Array | None  # what centring subtracted from the word vectors

    def compute_vector(self, word: str) -> Array | None:
        """Return the mean of the n-gram vectors of `word`, or None if it has no n-grams."""
        rows = hash_ngrams([word[:MAX_WORD_LENGTH]], self.min_length, self.max_length)[1] % len(self.table)
        return self.table[rows].mean(axis=0) - (0 if self.mean is None else self.mean) if word and len(rows) else None
