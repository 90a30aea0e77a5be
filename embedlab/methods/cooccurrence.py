"""The word-word co-occurrence matrix, and its disk cache."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from scipy import sparse

from embedlab.base.arrays import Array, compute_offsets, load_npz
from embedlab.base.compiled import compile_kernel
from embedlab.base.errors import CorruptFileError
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.base.resources import count_cores, open_thread_pool
from embedlab.corpus.view import CorpusView
from embedlab.methods.cost import CorpusSize, Cost

RowBlocks = list[Any]  # a sparse matrix as CSR blocks of rows, so that no step needs a second full copy

_BOUNDARY = -1
_BLOCK_PAIRS = 4_000_000


def estimate_counting_cost(size: CorpusSize, window: int) -> Cost:
    byte_count = 8 * size.estimate_pair_count(window) + 8 * size.token_count + 2e8 * min(1, size.token_count / 2e6)
    return Cost(size.token_count * window * 2e-8, byte_count)


def count_cooccurrences(view: CorpusView, window: int, progress: ProgressReporter = ignore_progress) -> RowBlocks:
    """Return the symmetric float32 matrix of counts within `window`, cached in `view.cache_directory` if it is set."""
    if view.cache_directory is None:
        return _count_blocks(view, window, progress)
    view.cache_directory.mkdir(exist_ok=True)
    path = view.cache_directory / f"window-{window}-{len(view.words)}.npz"  # count-svd's markers add two words
    with FileLock(path.with_suffix(".lock")):
        if path.exists():
            progress(ProgressUpdate("Loading co-occurrences", 0))
            with suppress(CorruptFileError):
                return _load_blocks(path, len(view.words))
        blocks = _count_blocks(view, window, progress)
        temporary_path = path.with_suffix(".draft.npz")
        arrays = [array for block in blocks for array in (block.data, block.indices, block.indptr)]
        try:
            np.savez(temporary_path, *arrays)
            temporary_path.replace(path)
        except OSError:  # a full disk is no reason to stop training
            temporary_path.unlink(missing_ok=True)
        return blocks


def _load_blocks(path: Path, word_count: int) -> RowBlocks:
    arrays = list(load_npz(path).values())
    csr_arrays = (tuple(arrays[first : first + 3]) for first in range(0, len(arrays), 3))
    return [sparse.csr_array(csr, shape=(len(csr[2]) - 1, word_count)) for csr in csr_arrays]


def _count_blocks(view: CorpusView, window: int, progress: ProgressReporter) -> RowBlocks:
    """Count one row at a time, from an inverted index of each word's positions."""
    word_count = len(view.words)
    text = np.insert(view.ids, view.starts, _BOUNDARY)
    starts = compute_offsets(view.counts)
    positions = _index_positions(text, starts)
    token_bounds = np.linspace(0, starts[-1], starts[-1] * window // _BLOCK_PAIRS + 2, endpoint=False)
    row_bounds = np.unique([*np.searchsorted(starts, token_bounds), word_count])

    def count_block(first: int, last: int) -> Any:
        rows = _count_rows(text, positions, starts[first : last + 1], word_count, window)
        return sparse.csr_array(rows, shape=(last - first, word_count))

    blocks = []
    with open_thread_pool(min(4, count_cores())) as pool:
        for first, block in zip(row_bounds, pool.map(count_block, row_bounds[:-1], row_bounds[1:]), strict=False):
            progress(ProgressUpdate("Counting co-occurrences", starts[first] / starts[-1], int(starts[first])))
            blocks.append(block)
    return blocks


@compile_kernel
def _index_positions(text: Array, starts: Array) -> Array:
    """Return the positions in `text`, grouped by word. Word w's group begins at `starts[w]`."""
    positions, next_index = np.empty(starts[-1], np.uint32), starts.copy()
    for position, word in enumerate(text):
        if word != _BOUNDARY:
            positions[next_index[word]] = position
            next_index[word] += 1
    return positions


@compile_kernel
def _count_rows(
    text: Array, positions: Array, starts: Array, word_count: int, window: int
) -> tuple[Array, Array, Array]:
    """Return the CSR data, indices and indptr of the rows whose groups of `positions` begin at `starts`."""
    capacity = np.minimum(np.diff(starts) * 2 * window, word_count).sum() + 1
    columns, counts = np.empty(capacity, np.int32), np.empty(capacity, np.float32)
    indptr, row_counts, entry_count = np.zeros(len(starts), np.int32), np.zeros(word_count, np.int64), 0
    for row in range(len(starts) - 1):
        for position in positions[starts[row] : starts[row + 1]]:
            for direction in (-1, 1):
                for distance in range(1, window + 1):
                    context = text[np.int64(position) + direction * distance]
                    if context == _BOUNDARY:
                        break
                    columns[entry_count] = context
                    entry_count += row_counts[context] == 0
                    row_counts[context] += 1
        for entry in range(indptr[row], entry_count):
            counts[entry], row_counts[columns[entry]] = row_counts[columns[entry]], 0
        indptr[row + 1] = entry_count
    return counts[:entry_count].copy(), columns[:entry_count].copy(), indptr
