"""A Huffman tree, with the path to one word highlighted."""

from collections.abc import Sequence
from typing import Any

from embedlab.lessons.huffman import HuffmanTree
from embedlab.reports.figures.style import BLUE, GREY, ORANGE, Figure, add_opacity, assemble_figure
from embedlab.reports.figures.words import escape_word, get_word_font
from embedlab.reports.numbers import format_compact_number


def create_tree_figure(tree: HuffmanTree, words: Sequence[str], word_index: int, max_leaves: int) -> Figure:
    """Return `tree`, collapsed to about `max_leaves` leaves, with the path to `words[word_index]` highlighted."""
    positions = {position.node: position for position in tree.compute_layout(word_index, max_leaves)}
    path, leaves = tree.find_path(word_index), [node for node, position in positions.items() if position.is_leaf]

    def create_edge_trace(nodes: Sequence[int], colour: str, width: int) -> dict[str, Any]:
        edges = [(positions[tree.parents[node]], positions[node]) for node in nodes if node in tree.parents]
        x = [value for parent, child in edges for value in (parent.x, child.x, child.x, None)]
        y = [value for parent, child in edges for value in (parent.depth, parent.depth, child.depth, None)]
        return {"x": x, "y": y, "mode": "lines", "line": {"color": colour, "width": width}}

    def create_node_trace(nodes: Sequence[int], **marker: Any) -> dict[str, Any]:
        x, y = [positions[node].x for node in nodes], [positions[node].depth for node in nodes]
        return {"x": x, "y": y, "mode": "markers", "marker": marker}

    texts = [
        escape_word(words[node])
        if node < tree.word_count
        else f"<i>{format_compact_number(tree.leaf_counts[node])}<br>words</i>"
        for node in leaves
    ]
    colours = [ORANGE if node == word_index else BLUE if node < tree.word_count else GREY for node in leaves]
    labels = {"mode": "markers+text", "text": texts, "textposition": "bottom center", "textfont": get_word_font()}
    traces = [
        create_edge_trace(list(positions), add_opacity(GREY, 0.7), 2),
        create_edge_trace(path, ORANGE, 5),
        create_node_trace(path[:-1], color=ORANGE, size=11),
        create_node_trace(leaves, color=colours, size=12) | labels,
    ]
    max_depth = max(position.depth for position in positions.values())
    x_axis = {"visible": False, "range": [-0.7, len(leaves) - 0.3]}
    y_axis = {"visible": False, "range": [max_depth * 1.2, -max_depth * 0.05]}
    return assemble_figure(
        traces, x_axis, y_axis, showlegend=False, hovermode=False, margin={"l": 4, "r": 4, "t": 4, "b": 4}
    )
