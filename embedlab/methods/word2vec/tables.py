"""The input and output vectors, shared among threads without locks (Hogwild, Recht et al. 2011).

Cores that write the same row invalidate each other's cache lines, and for frequent words this contention makes two
threads slower than one. So each thread trains a local copy of the frequent rows, and adds a row's accumulated change
to the shared row after every few updates.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline
from embedlab.methods.word2vec.simd import LANES, load, store

# word2vec's rows start at a tenth of this, and a short run spends much of its time growing them.
INITIAL_NORM = 0.5
MAX_COPIED_WORDS = 1024
MIN_UPDATES_TO_COPY = 1000  # per run, so that the changes left unmerged at the end are negligible
# Threads that do not see each other's updates overshoot together. Quality holds up to this sum of step sizes.
MAX_UNMERGED_STEPS = 5.0


class LocalCopies(NamedTuple):
    """The location of one thread's copies of the frequent rows, as offsets from the shared rows."""

    word_count: int
    local_offset: int
    snapshot_offset: int  # the copies as they were at their last merge
    merge_interval: int  # a power of two


@register_jitable
def allocate_aligned(size: int) -> Array:
    """Return `size` float32 zeros that start on a cache line, so that no SIMD vector straddles two."""
    block = np.zeros(size + LANES, np.float32)
    start = -np.int64(block.ctypes.data) % (4 * LANES) // 4
    return block[start : start + size]


def initialise_rows(rows: Array, rng: np.random.Generator) -> None:
    """Fill `rows` with random values, in blocks, so that no temporary array is as large."""
    bound = INITIAL_NORM * (3 / rows.shape[1]) ** 0.5
    for block in np.array_split(rows, rows.size // 2**20 + 1):
        block[:] = (rng.random(block.shape, np.float32) * 2 - 1) * bound


class Tables:
    """Both tables in one allocation. Each has a row per word, followed by two blocks of copies per thread."""

    def __init__(self, counts: Array, dim: int, threads: int, step_size: float, rng: np.random.Generator) -> None:
        self.word_count = word_count = len(counts)
        self.row_size = -(-dim // LANES) * LANES  # the padding starts at zero and stays there
        self.merge_interval = 1 << max(0, int(min(16, MAX_UNMERGED_STEPS / threads / step_size)).bit_length() - 1)
        is_frequent = counts[:MAX_COPIED_WORDS] >= MIN_UPDATES_TO_COPY
        self.copy_count = int(is_frequent.sum()) if threads > 1 and self.merge_interval > 1 else 0
        row_count = word_count + 2 * threads * self.copy_count
        self.weights = allocate_aligned(2 * row_count * self.row_size).reshape(2, row_count, self.row_size)
        self.inputs, self.outputs = self.weights[:, :word_count, :dim]
        initialise_rows(self.inputs, rng)
        self._threads = threads
        self._copy_frequent_rows()

    def fill_known_rows(self, is_known: Array, inputs: Array, outputs: Array) -> None:
        self.inputs[is_known], self.outputs[is_known] = inputs[is_known], outputs[is_known]
        self._copy_frequent_rows()

    def _copy_frequent_rows(self) -> None:
        self.weights[:, self.word_count :] = np.tile(self.weights[:, : self.copy_count], (1, 2 * self._threads, 1))

    def locate_copies(self, thread: int) -> LocalCopies:
        local_offset = (self.word_count + 2 * thread * self.copy_count) * self.row_size
        snapshot_offset = local_offset + self.copy_count * self.row_size
        return LocalCopies(self.copy_count, local_offset, snapshot_offset, self.merge_interval)


@compile_inline
def merge_row(table: Array, row_size: int, copies: LocalCopies, row: int) -> None:
    """Merge `row` into the shared `table`, if it is a local copy."""
    if row < copies.local_offset:
        return
    for shared in range(row - copies.local_offset, row - copies.local_offset + row_size, LANES):
        change = load(table, shared + copies.local_offset) - load(table, shared + copies.snapshot_offset)
        merged = load(table, shared) + change
        store(table, shared, merged)
        store(table, shared + copies.local_offset, merged)
        store(table, shared + copies.snapshot_offset, merged)
