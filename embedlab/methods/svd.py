"""Truncated SVD by randomised subspace iteration (Halko, Martinsson and Tropp 2011).

scikit-learn has the same algorithm, but runs it on one core and cannot report progress or be cancelled.
"""

from typing import Any

import numpy as np
from scipy import linalg

from embedlab.base.arrays import Array
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.base.resources import count_cores, open_thread_pool
from embedlab.methods.cooccurrence import RowBlocks
from embedlab.methods.cost import Cost

ITERATION_COUNT = 6
OVERSAMPLING = 32


def estimate_svd_cost(nonzero_count: float, max_side: float, k: int) -> Cost:
    """Return the cost of a rank-`k` SVD of a matrix with `nonzero_count` entries and a longer side of `max_side`."""
    basis_size = k + OVERSAMPLING
    iteration_seconds = nonzero_count * basis_size * 4e-10 + max_side * basis_size**2 * 2e-10
    return Cost((ITERATION_COUNT + 0.5) * iteration_seconds, 4 * max_side * basis_size * 8)


def compute_truncated_svd(
    blocks: RowBlocks, k: int, seed: int, progress: ProgressReporter = ignore_progress
) -> tuple[Array, Array]:
    """Return the first `k` left singular vectors of the sparse matrix `blocks`, and their singular values."""
    row_count, column_count = sum(block.shape[0] for block in blocks), blocks[0].shape[1]
    shape = column_count, min(k + OVERSAMPLING, row_count, column_count)
    basis = np.random.default_rng(seed).standard_normal(shape, np.float32)

    def multiply_gram(block: Any) -> Array:
        return block.T @ (block @ basis)

    with open_thread_pool(min(4, count_cores())) as pool:  # memory bandwidth limits any more threads
        for iteration in range(ITERATION_COUNT):
            product = np.zeros(shape, np.float32)  # MᵀM · basis, which favours the leading directions
            for index, block_product in enumerate(pool.map(multiply_gram, blocks)):
                progress(ProgressUpdate("Factorising", (iteration + index / len(blocks)) / (ITERATION_COUNT + 1)))
                product += block_product
            is_last = iteration == ITERATION_COUNT - 1
            basis = linalg.qr(product, mode="economic")[0] if is_last else linalg.lu(product, permute_l=True)[0]
            basis = np.ascontiguousarray(basis)
        projected = np.vstack(list(pool.map(lambda block: block @ basis, blocks)))
    left, values, _ = linalg.svd(projected, full_matrices=False)
    padding = max(0, k - len(values))  # k may exceed the number of columns
    left, values = np.pad(left[:, :k], [(0, 0), (0, padding)]), np.pad(values[:k], (0, padding))
    return left * np.where(left.sum(axis=0) < 0, -1, 1).astype(np.float32), values
