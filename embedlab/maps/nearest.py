"""Exact k-nearest-neighbour search by cosine."""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress

_MAX_BLOCK_SIZE = 2**22  # cosines in memory at once
_GROUP_SIZE = 16


def compute_knn(
    queries: Array, keys: Array, k: int, progress: ProgressReporter = ignore_progress
) -> tuple[Array, Array]:
    """Return the `k` rows of `keys` nearest to each query, best first, and their cosines. All are unit vectors."""
    rows, cosines = [], []
    blocks = np.array_split(queries, min(len(queries) * len(keys) // _MAX_BLOCK_SIZE, len(queries) // 64) + 1)
    for index, block in enumerate(blocks):
        progress(ProgressUpdate("Finding neighbours", index / len(blocks)))
        block_cosines = block @ keys.T
        candidates = _select_candidates(block_cosines, k)
        scores = np.take_along_axis(block_cosines, candidates, axis=1)
        top = np.argpartition(scores, -k, axis=1)[:, -k:]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1), axis=1)
        rows.append(np.take_along_axis(candidates, top, axis=1).astype(np.int32))
        cosines.append(np.take_along_axis(scores, top, axis=1))
    return np.concatenate(rows), np.concatenate(cosines)


def _select_candidates(cosines: Array, k: int) -> Array:
    """Return column indices that include the `k` largest values of each row.

    Those values lie in the k groups of columns with the largest maxima, and a maximum is much faster than a sort.
    """
    row_count, column_count = cosines.shape
    group_count = column_count // _GROUP_SIZE
    if group_count <= 2 * k:
        return np.broadcast_to(np.arange(column_count), cosines.shape)
    maxima = cosines[:, : group_count * _GROUP_SIZE].reshape(row_count, _GROUP_SIZE, group_count).max(axis=1)
    top_groups = np.argpartition(maxima, -k, axis=1)[:, -k:]
    members = (top_groups[:, :, None] + group_count * np.arange(_GROUP_SIZE)).reshape(row_count, k * _GROUP_SIZE)
    remainder = np.arange(group_count * _GROUP_SIZE, column_count)
    return np.hstack([members, np.broadcast_to(remainder, (row_count, len(remainder)))])
