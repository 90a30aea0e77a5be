"""Random walks: DeepWalk's (Perozzi et al. 2014), with node2vec's bias (Grover and Leskovec 2016).

A step takes an edge with probability proportional to its weight, times

    1/p to return to the previous node      1 to move to a neighbour of that node      1/q to move further from it

The bias is applied by rejection sampling, so no alias table over pairs of edges is needed.
"""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.base.settings import Settings
from embedlab.corpus.view import CorpusView, count_words
from embedlab.kinds.graph.graph import Graph

_BATCH_SIZE = 20_000  # walks


def generate_walks(graph: Graph, settings: Settings, progress: ProgressReporter = ignore_progress) -> CorpusView:
    """Return seeded random walks on `graph` with the walk `settings`. Their vocabulary is `graph.nodes`, in order."""
    matrix, node_count, rng = graph.adjacency, len(graph.nodes), np.random.default_rng(0)
    cdf = np.empty(0) if graph.weights is None else _compute_row_cdfs(matrix.indptr, matrix.data)
    walks = np.empty((settings["walks"] * node_count, settings["walk_length"]), np.int32)
    walks[:, 0] = np.tile(np.arange(node_count, dtype=np.int32), settings["walks"])
    for start in range(0, len(walks), _BATCH_SIZE):
        progress(ProgressUpdate("Walking", start / len(walks)))
        batch = walks[start : start + _BATCH_SIZE]
        _extend_walks(batch, matrix.indptr, matrix.indices, cdf, 1 / settings["p"], 1 / settings["q"], rng)
    ids = walks.ravel()
    return CorpusView(graph.nodes, count_words(ids, node_count), ids, np.arange(0, len(ids) + 1, walks.shape[1]))


@compile_kernel
def _compute_row_cdfs(indptr: Array, weights: Array) -> Array:
    cdf = np.empty(len(weights))
    for node in range(len(indptr) - 1):
        sums = np.cumsum(weights[indptr[node] : indptr[node + 1]].astype(np.float64))
        cdf[indptr[node] : indptr[node + 1]] = sums / sums[-1]
    return cdf


@compile_kernel
def _extend_walks(
    walks: Array, indptr: Array, indices: Array, cdf: Array, inv_p: float, inv_q: float, rng: np.random.Generator
) -> None:
    """Fill `walks` column by column, so that the cache misses of different walks overlap."""
    max_bias = max(inv_p, 1.0, inv_q)
    for step in range(1, walks.shape[1]):
        for row in range(len(walks)):
            start, end = indptr[walks[row, step - 1]], indptr[walks[row, step - 1] + 1]
            while True:
                uniform = rng.random()
                offset = np.searchsorted(cdf[start : end - 1], uniform) if len(cdf) else int(uniform * (end - start))
                node = indices[start + offset]
                if step == 1 or inv_p == inv_q == 1 or end - start == 1:
                    break
                previous = walks[row, step - 2]
                if node == previous:
                    bias = inv_p
                else:
                    bias = 1.0 if inv_q == 1 or _has_edge(indptr, indices, previous, node) else inv_q
                if rng.random() * max_bias < bias:
                    break
            walks[row, step] = node


@compile_inline
def _has_edge(indptr: Array, indices: Array, source: int, target: int) -> bool:
    neighbours = indices[indptr[source] : indptr[source + 1]]
    return neighbours[np.searchsorted(neighbours[:-1], target)] == target
