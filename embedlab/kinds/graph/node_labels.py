"""Label a graph's nodes from a table."""

from collections.abc import Mapping
from dataclasses import replace

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import FileReport
from embedlab.corpus.labels import normalise_labels
from embedlab.corpus.metadata import LABEL_NAMES, match_name
from embedlab.corpus.tables import Row
from embedlab.kinds.graph.graph import Graph
from embedlab.kinds.graph.notes import format_counts, format_examples

# "label" comes last, since Gephi uses it for a node's display name.
_LABEL_COLUMNS = [*(name for name in LABEL_NAMES if name != "label"), "group", "label"]


def attach_labels(
    graph: Graph, table: list[Row], report: FileReport, label_name: str | None, names_by_id: Mapping[str, str]
) -> Graph:
    """Return `graph` with the labels in `table`. The node column is the one that names the most nodes."""
    node_indices, rows = {node: index for index, node in enumerate(graph.nodes)}, [row.cells for row in table]
    node_indices = {key: node_indices[name] for key, name in names_by_id.items() if name in node_indices} | node_indices
    rows = rows[next((index for index, cells in enumerate(rows) if sum(map(bool, cells)) > 1), 0) :] or [[""]]
    first_row = rows[0]
    first_column = int(not first_row[0] and len(first_row) > 2)  # skips pandas's index

    def count_nodes(column: int) -> int:
        return len({"".join(cells[column : column + 1]) for cells in rows} & node_indices.keys())

    node_column = max(range(first_column, len(first_row)), key=count_nodes)
    next_column = node_column + 1 if node_column + 1 < len(first_row) or not node_column else first_column
    is_node_row = first_row[node_column] in node_indices
    has_header = not is_node_row and len(first_row) > 1 and sum(first_row[next_column] in cells for cells in rows) == 1
    matches = (match_name(first_row, name) for name in ([label_name] if label_name else _LABEL_COLUMNS) if has_header)
    heading = next(filter(None, matches), None)
    if label_name and heading is None:
        raise EmbedlabError(f"{report.name} has no column “{label_name}”.")
    label_column = next_column if heading is None else first_row.index(heading)
    is_rest_of_line = report.delimiter == "space" and not has_header and label_column > node_column
    label_cells = slice(label_column, None if is_rest_of_line else label_column + 1)
    row_labels = normalise_labels([" ".join(cells[label_cells]) for cells in rows[has_header:]])

    labels, unknown_nodes, conflict_count = list(graph.labels or [""] * len(graph.nodes)), [], 0
    for cells, label in zip(rows[has_header:], row_labels, strict=True):
        node = cells[node_column] if node_column < len(cells) else ""
        if label and node not in node_indices:
            unknown_nodes.append(node)
        elif label:
            index = node_indices[node]
            conflict_count += labels[index] not in ("", label)
            labels[index] = labels[index] or label
    if not any(labels):
        raise EmbedlabError(
            f"{report.name}: no row has a node of the graph and a label. The nodes are {format_examples(graph.nodes)}"
        )
    counts = {
        f"Labelled nodes left out for having no edge ({format_examples(unknown_nodes)})": len(unknown_nodes),
        "Nodes without a label": labels.count(""),
        "Second labels ignored": conflict_count,
    }
    report.notes += format_counts(counts)
    return replace(graph, labels=labels)
