"""Turn the non-zero entries of a matrix into edges."""

from collections.abc import Callable, Iterator

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.kinds.graph.cells import create_weight_error
from embedlab.kinds.graph.contract import Edge, GraphFile

_BATCH_SIZE = 100_000


def iter_matrix_edges(
    file: GraphFile,
    entries: tuple[Array, Array, Array],
    get_row_name: Callable[[int], str],
    get_column_name: Callable[[int], str],
    is_square: bool,
) -> Iterator[Edge]:
    """Yield an edge for each of `entries`, which are rows, columns and values. A symmetric pair gives one edge.

    Unless `is_square`, which means that row i and column i are one node, the graph is bipartite by default.
    """
    if file.options.weight_column and not file.options.ignores_weights:
        raise EmbedlabError(f"weight_column must be none for a matrix, not {file.options.weight_column!r}")
    is_nonzero = entries[2] != 0
    rows, columns, values = (each[is_nonzero] for each in entries)
    if file.options.ignores_weights:
        values = np.ones(len(values))
    if len(invalid := np.flatnonzero(~((values > 0) & np.isfinite(values)))):
        row, column = get_row_name(rows[invalid[0]]), get_column_name(columns[invalid[0]])
        raise create_weight_error(values[invalid[0]], f"in row {row} and column {column}")
    if not is_square if file.options.bipartite is None else file.options.bipartite:
        file.sides = "row", "column"
    elif is_square and _is_symmetric(rows, columns, values):
        is_upper = rows <= columns
        rows, columns, values = rows[is_upper], columns[is_upper], values[is_upper]
    elif not file.is_truncated and (rows < columns).any() and (rows > columns).any():
        file.note_directions()
    is_weighted = (values != 1).any()
    for start in range(0, len(rows), _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        sources, targets = map(get_row_name, rows[batch].tolist()), map(get_column_name, columns[batch].tolist())
        weights = values[batch].tolist() if is_weighted else [None] * len(values[batch])
        yield from zip(sources, targets, weights, strict=True)


def _is_symmetric(rows: Array, columns: Array, values: Array) -> bool:
    if (rows < columns).sum() != (rows > columns).sum():
        return False
    order, transposed = np.lexsort((columns, rows)), np.lexsort((rows, columns))
    pairs = (rows, columns), (columns, rows), (values, values)
    return all(np.array_equal(first[order], second[transposed]) for first, second in pairs)
