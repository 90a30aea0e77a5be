"""Accumulate the edges of one or more files, and merge them into an undirected graph."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import batched

import numpy as np

from embedlab.base.errors import EmbedlabError
from embedlab.kinds.graph.contract import Edge, GraphFile, check_edge_count
from embedlab.kinds.graph.graph import Graph
from embedlab.kinds.graph.notes import format_counts, format_examples

_BATCH_SIZE = 1000

type _Node = str | tuple[str, str]  # a name, or in a bipartite graph a side and a name


class EdgeList:
    """The edges of one or more files, before they are deduplicated."""

    def __init__(self) -> None:
        self.node_indices: dict[_Node, int] = {}
        self._endpoints, self._weights, self._is_weighted = array("i"), array("d"), False

    def add_edges(self, edges: Iterable[Edge], file: GraphFile, report_progress: Callable[[], None]) -> None:
        """Add the `edges` that are read from `file`."""
        indices, add_endpoint, add_weight = self.node_indices, self._endpoints.append, self._weights.append
        for batch_index, batch in enumerate(batched(edges, _BATCH_SIZE, strict=False)):
            if batch_index % 20 == 0:
                report_progress()
            keyed_edges: Iterable[tuple[_Node, _Node, float | None]] = batch
            if sides := file.sides:
                keyed_edges = [(a and (sides[0], a), b and (sides[1], b), weight) for a, b, weight in batch]
            for source, target, weight in keyed_edges:
                if source and target:
                    add_endpoint(indices.setdefault(source, len(indices)))
                    add_endpoint(indices.setdefault(target, len(indices)))
                    add_weight(1 if weight is None else weight)
                    if weight is not None:
                        self._is_weighted = True
                elif source or target:
                    indices.setdefault(source or target, len(indices))
            check_edge_count(max(len(self._weights), len(indices) // 2))

    def list_names(self, notes: list[str]) -> list[str]:
        """Return each node's name. If the sides of a bipartite graph share one, all get their side as a prefix."""
        names = [node if isinstance(node, str) else node[1] for node in self.node_indices]
        if sides := Counter(node[0] for node in self.node_indices if not isinstance(node, str)):
            note = "The graph is bipartite: " + " and ".join(f"{count:,} {side}" for side, count in sides.items())
            note += " nodes"
            if len(set(names)) < len(names):
                names = [node if isinstance(node, str) else ":".join(node) for node in self.node_indices]
                note += f", with names such as {names[0][:30]}. If the two share their ids, use --no-bipartite"
                if len(set(names)) < len(names):
                    raise EmbedlabError(f"Two nodes would be named {Counter(names).most_common(1)[0][0]}.")
            notes.append(note)
        return names

    def format_edges(self, count: int) -> list[str]:
        """Return the first `count` edges as text, such as "a – b, 2.5"."""
        names, endpoints = self.list_names([]), batched(self._endpoints[: 2 * count], 2, strict=True)
        return [
            f"{names[source]} – {names[target]}" + f", {weight:g}" * self._is_weighted
            for (source, target), weight in zip(endpoints, self._weights, strict=False)
        ]

    def build_graph(self, notes: list[str]) -> Graph:
        """Return the undirected graph without self-loops or isolated nodes, and append what was dropped to `notes`."""
        nodes, weights = self.list_names(notes), np.frombuffer(self._weights)
        endpoints = np.sort(np.frombuffer(self._endpoints, np.int32).reshape(-1, 2), axis=1).astype(np.int64)
        is_loop = endpoints[:, 0] == endpoints[:, 1]
        is_kept = ~is_loop & (weights > 0)
        keys, inverse = np.unique(endpoints[is_kept, 0] * len(nodes) + endpoints[is_kept, 1], return_inverse=True)
        if not len(keys):
            raise EmbedlabError("There is no edge between two different nodes. Each row needs two names.")
        merged_weights = np.bincount(inverse, weights[is_kept] / weights[is_kept].max()).astype(np.float32).clip(1e-30)
        edges = np.column_stack(np.divmod(keys, len(nodes))).astype(np.int32)
        graph = Graph(nodes, edges, merged_weights if self._is_weighted else None)
        isolated = [nodes[index] for index in np.flatnonzero(graph.degrees == 0)]
        merged = "merged, and their weights added" if self._is_weighted else "merged"
        counts = {
            f"Duplicate or reversed edges {merged}": is_kept.sum() - len(keys),
            "Self-loops dropped": is_loop.sum(),
            "Edges of weight 0 dropped": (~is_loop & ~is_kept).sum(),
            f"Isolated nodes left out ({format_examples(isolated)})": len(isolated),
        }
        notes += format_counts(counts)
        return graph.reorder_nodes(np.flatnonzero(graph.degrees))
