import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_kernel


class Adam:
    """Adam (Kingma and Ba 2015), for the small dense weights."""

    def __init__(self, weights: list[Array]) -> None:
        self._weights, self._step_count = weights, 0
        self._moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights]

    def step(self, gradients: list[Array], rate: float) -> None:
        self._step_count += 1
        rate *= (1 - 0.99**self._step_count) ** 0.5 / (1 - 0.9**self._step_count)
        for weights, gradient, (mean, mean_square) in zip(self._weights, gradients, self._moments, strict=True):
            mean += 0.1 * (gradient - mean)
            mean_square += 0.01 * (gradient * gradient - mean_square)
            weights -= rate * mean / (np.sqrt(mean_square) + 1e-8)


class RowAdaGrad:
    """AdaGrad with one accumulator per row, for sparse updates of a word table. Rare words keep large steps."""

    def __init__(self, table: Array) -> None:
        self._table, self._square_sums = table, np.full(len(table), 0.01, table.dtype)

    def step(self, rows: Array, gradients: Array, rate: float) -> None:
        _step_rows(self._table, self._square_sums, rows.ravel(), gradients.reshape(rows.size, -1), rate)


@compile_kernel
def _step_rows(table: Array, square_sums: Array, rows: Array, gradients: Array, rate: float) -> None:
    for n, row in enumerate(rows):
        square = np.float32(0)
        for d in range(table.shape[1]):
            square += gradients[n, d] * gradients[n, d]
        square_sums[row] += square / table.shape[1]
        step = np.float32(rate / np.sqrt(square_sums[row]))
        for d in range(table.shape[1]):
            table[row, d] -= step * gradients[n, d]
