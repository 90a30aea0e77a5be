"""MinGE (Luo et al. 2021), as its authors' code computes it: the rule, plus a term for the graph's structure.

    A = the adjacency matrix with self-loops      d = A 1 + 1      r = A A d / A A 1
    n = (2 ln N + λ H) / 0.24                     H = the entropy of r / Σr

Each product is with a vector, so the cost is linear in the edges.
"""

import math
from functools import lru_cache

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.settings import Setting
from embedlab.kinds.graph.graph import Graph

LAMBDA = Setting("lambda", "MinGE's λ", float, 1.0, 0, 10, "The weight of the structure entropy. 0 gives the rule.")


def compute_minge(graph: Graph, weight: float = 1) -> float:
    """Return MinGE's dimension for `graph`, with λ = `weight`."""
    return (2 * math.log(len(graph.nodes)) + LAMBDA.validate_value(weight) * _compute_entropy(graph)) / 0.24


@lru_cache(maxsize=4)
def _compute_entropy(graph: Graph) -> float:
    node_count, (a, b) = len(graph.nodes), graph.edges.T

    def multiply_adjacency(values: Array) -> Array:
        return values + np.bincount(a, values[b], node_count) + np.bincount(b, values[a], node_count)

    degrees = multiply_adjacency(np.ones(node_count))
    ratios = multiply_adjacency(multiply_adjacency(degrees + 1)) / multiply_adjacency(degrees)
    probabilities = ratios / ratios.sum()
    return float(-probabilities @ np.log(probabilities))
