"""The sample graphs, from networkx."""

import numpy as np

from embedlab.kinds.graph.graph import Graph

COMMUNITY_COUNT, COMMUNITY_SIZE = 12, 100


def create_sample_graph(name: str) -> Graph:
    """Return the graph that the networkx function `name` generates, or a planted partition if `name` is "planted"."""
    import networkx

    if name == "planted":  # a node has about 8 edges inside its community, and 5 out of it
        source = networkx.planted_partition_graph(COMMUNITY_COUNT, COMMUNITY_SIZE, 0.08, 0.0045, seed=0)
    else:
        source = getattr(networkx, name)()
    indices = {node: index for index, node in enumerate(source)}
    edges = np.array([(indices[a], indices[b]) for a, b in source.edges], np.int32)
    weights = np.array([weight for _, _, weight in source.edges(data="weight", default=1)], np.float32)
    labels = [str(attributes.get("club", attributes.get("block", ""))) for attributes in source.nodes.values()]
    return Graph(list(map(str, source)), edges, weights if weights.max() > 1 else None, labels if any(labels) else None)
