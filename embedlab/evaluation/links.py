"""Link prediction: whether the two nodes of a held-out edge are nearer than two nodes with no edge.

The score is the area under the ROC curve: how often a held-out neighbour has a larger cosine than a negative.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from embedlab.base.arrays import Array, normalise_rows
from embedlab.base.settings import Settings
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.view import CorpusView
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation.contract import ItemSource, Metric
from embedlab.evaluation.score import Score, compute_mean_score, require_finite
from embedlab.kinds.contract import CorpusKind
from embedlab.kinds.graph.graph import Graph, load_graph

HELD_OUT_FRACTION, MIN_LINKS, MAX_LINKS = 0.1, 20, 10_000
NEGATIVE_COUNT = 20
CHANCE = 0.5


@dataclass(frozen=True, eq=False)
class HeldOutLinks:
    """Random walks that avoid some edges, and those edges as test items."""

    training: CorpusView
    links: Array  # each row is a node and its held-out neighbour
    negatives: Array  # for each link, nodes to which its first node has no edge
    edge_count: int

    def score(self, vectors: Array) -> Score:
        """Return the score of `vectors`, which has a row for each node."""
        unit = normalise_rows(require_finite(vectors) - vectors.mean(axis=0))
        sources, targets = unit[self.links[:, 0]], (self.links[:, 1], *self.negatives.T)
        positive, *negatives = (np.einsum("ij,ij->i", sources, unit[rows]) for rows in targets)
        outcomes = np.sign(positive - np.array(negatives)).mean(axis=0) / 2 + 0.5
        return compute_mean_score(outcomes, self.edge_count, MIN_LINKS, CHANCE)


class LinkMetric(Metric):
    version = 1
    fixed_keys = ("links",)
    title = "Link prediction (AUC)"
    phrase = "link prediction"
    caption = (
        "Some edges are held out before the random walks are made. Link prediction (AUC) is how often a held-out "
        f"neighbour is nearer than a node with no edge. Guessing scores {CHANCE}, and perfection 1."
    )
    item_noun = "edges"
    chance = CHANCE
    min_item_count = MIN_LINKS
    needs_held_out = True

    def applies_to(self, kind: CorpusKind) -> bool:
        return kind.default_metric == self.key

    def load_items(self, source: ItemSource) -> HeldOutLinks:
        assert source.record
        return _split_corpus(source.load_corpus(), tuple(source.record.walks.items()))

    def compute_score(self, embedding: Embedding, items: HeldOutLinks) -> Score:
        return items.score(embedding.vectors)


METRIC = LinkMetric


@lru_cache(maxsize=2)
def _split_corpus(corpus: Corpus, walk_settings: tuple[tuple[str, Any], ...]) -> HeldOutLinks:
    return hold_out_links(load_graph(corpus), dict(walk_settings))


def hold_out_links(graph: Graph, walk_settings: Settings) -> HeldOutLinks:
    """Hold out a tenth of the edges of `graph`, and generate new walks with `walk_settings` on the rest."""
    from embedlab.kinds.graph.walks import generate_walks

    random, node_count = np.random.default_rng(0), len(graph.nodes)
    held_out = _shuffle_removable_edges(graph, random)[: min(MAX_LINKS, int(HELD_OUT_FRACTION * len(graph.edges)))]
    links = random.permuted(graph.edges[held_out], axis=1)
    links = links[graph.degrees[links[:, 0]] < 0.9 * (node_count - 1)]  # otherwise there are too few negatives
    negatives, sources = np.zeros(len(links) * NEGATIVE_COUNT, np.int64), links[:, 0].repeat(NEGATIVE_COUNT)
    pending = np.arange(len(negatives))
    while len(pending):
        negatives[pending] = random.integers(node_count, size=len(pending))
        a, b = sources[pending], negatives[pending]
        pending = pending[(graph.adjacency[a, b] > 0) | (a == b)]
    training = generate_walks(graph.select_edges(~np.isin(np.arange(len(graph.edges)), held_out)), walk_settings)
    return HeldOutLinks(training, links, negatives.reshape(-1, NEGATIVE_COUNT), len(graph.edges))


def _shuffle_removable_edges(graph: Graph, random: np.random.Generator) -> Array:
    """Return the edges outside a random spanning forest, whose removal disconnects no component."""
    from scipy import sparse
    from scipy.sparse.csgraph import minimum_spanning_tree

    order = random.permutation(len(graph.edges))
    costs = sparse.coo_array((np.arange(1.0, len(order) + 1), tuple(graph.edges[order].T)), (len(graph.nodes),) * 2)
    return random.permutation(np.delete(order, minimum_spanning_tree(costs).data.astype(int) - 1))
