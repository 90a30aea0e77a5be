"""The compiled inner loops of the analyses, which import them at first use because loading numba is slow."""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_kernel


@compile_kernel
def compute_quantised_cosines(rows: Array, query: Array) -> Array:
    """Return the cosine of each of the int8 `rows` with `query`, or -2, below every cosine, if either is zero."""
    cosines, query_square = np.empty(len(rows), np.float32), np.float32((query.astype(np.int32) ** 2).sum())
    for row in range(len(rows)):
        product = square = np.int32(0)
        for column in range(len(query)):
            value = np.int32(rows[row, column])
            product = np.int32(product + value * np.int32(query[column]))
            square = np.int32(square + value * value)
        denominator = np.sqrt(np.float32(square) * query_square)
        cosines[row] = np.float32(product) / denominator if denominator else np.float32(-2)
    return cosines
