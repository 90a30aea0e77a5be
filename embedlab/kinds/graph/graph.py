from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from embedlab.base.arrays import Array
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.labels import normalise_labels


@dataclass(frozen=True, eq=False)
class Graph:
    """An undirected graph. Each edge is listed once, and there are no self-loops or isolated nodes."""

    nodes: list[str]
    edges: Array  # int32, edges × 2
    weights: Array | None = None
    labels: list[str] | None = None  # one for each node, with "" for none

    def __post_init__(self) -> None:
        if self.labels is not None:  # version 0.1.0 stored labels without normalising them
            object.__setattr__(self, "labels", normalise_labels(self.labels))

    @cached_property
    def adjacency(self) -> Any:
        """The symmetric weight matrix in CSR format, with sorted indices."""
        from scipy import sparse

        weights = np.ones(len(self.edges), np.float32) if self.weights is None else self.weights
        directed = sparse.coo_array((weights, tuple(self.edges.T)), (len(self.nodes),) * 2).tocsr()
        matrix = (directed + directed.T).tocsr()
        matrix.sort_indices()
        return matrix

    @cached_property
    def degrees(self) -> Array:
        return np.bincount(self.edges.ravel(), minlength=len(self.nodes))

    def select_edges(self, mask: Array) -> Graph:
        """Return the graph with the same nodes, and the edges where `mask` is true."""
        return replace(self, edges=self.edges[mask], weights=None if self.weights is None else self.weights[mask])

    def reorder_nodes(self, order: Array) -> Graph:
        """Return the graph with only the nodes whose indices are in `order`, which must include every endpoint."""
        new_indices = np.empty(len(self.nodes), np.int32)
        new_indices[order] = np.arange(len(order))
        labels = None if self.labels is None else [self.labels[node] for node in order.tolist()]
        return Graph([self.nodes[node] for node in order.tolist()], new_indices[self.edges], self.weights, labels)


_GRAPHS = WeakKeyDictionary[Corpus, Graph]()  # one object for each corpus, so that its adjacency matrix is built once


def load_graph(corpus: Corpus) -> Graph:
    """Return the graph whose random walks `corpus` holds. Raise ValueError if `corpus` is of another kind."""
    if corpus not in _GRAPHS:
        edges, weights = corpus.load_optional_array("edges"), corpus.load_optional_array("weights")
        if edges is None:
            raise ValueError("corpus has no edges.npy, so it is not a graph.")
        _GRAPHS[corpus] = Graph(corpus.text.words, edges, weights, corpus.load_json("labels"))
    return _GRAPHS[corpus]
