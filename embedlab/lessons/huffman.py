"""The Huffman tree of hierarchical softmax, laid out for drawing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from embedlab.methods.word2vec.huffman import merge_subtrees


class NodePosition(NamedTuple):
    node: int
    x: float
    depth: int
    is_leaf: bool  # in the drawing: a word, or a collapsed subtree


class HuffmanTree:
    """The nodes with an index below `word_count` are the words. The last node is the root."""

    def __init__(self, counts: Sequence[int]) -> None:
        self.word_count, self.weights, self.leaf_counts = len(counts), list(counts), [1] * len(counts)
        self.children: dict[int, tuple[int, int]] = {}
        self.parents: dict[int, int] = {}
        for node, (heavier, lighter) in enumerate(merge_subtrees(np.array(counts)).tolist(), len(counts)):
            self.children[node], self.parents[heavier], self.parents[lighter] = (heavier, lighter), node, node
            self.weights.append(self.weights[heavier] + self.weights[lighter])
            self.leaf_counts.append(self.leaf_counts[heavier] + self.leaf_counts[lighter])

    def find_path(self, node: int) -> list[int]:
        """Return the nodes from the root to `node`, inclusive."""
        return [*self.find_path(self.parents[node]), node] if node in self.parents else [node]

    def compute_depth(self, node: int) -> int:
        return len(self.find_path(node)) - 1

    @property
    def mean_depth(self) -> float:
        """The mean depth of the words, weighted by their counts."""
        return sum(self.weights[self.word_count :]) / self.weights[-1]

    def compute_layout(self, word_index: int, max_leaves: int) -> list[NodePosition]:
        """Return the positions of the whole path to `word_index`, and of the heaviest subtrees up to `max_leaves`."""
        expanded = set(self.find_path(word_index)[:-1])
        while len(expanded) + 1 < max_leaves:
            subtrees = [child for node in expanded for child in self.children[node] if child >= self.word_count]
            if not (collapsed := [child for child in subtrees if child not in expanded]):
                break
            expanded.add(max(collapsed, key=self.weights.__getitem__))
        positions: list[NodePosition] = []

        def position_subtree(node: int, depth: int) -> float:
            if node in expanded:
                x = sum(position_subtree(child, depth + 1) for child in self.children[node]) / 2
            else:
                x = sum(position.is_leaf for position in positions)
            positions.append(NodePosition(node, x, depth, node not in expanded))
            return x

        position_subtree(len(self.weights) - 1, 0)
        return positions
