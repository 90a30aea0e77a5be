"""An edge list: each row has two nodes and an optional weight, and the header is optional."""

from collections.abc import Iterator
from itertools import islice

from embedlab.base.errors import EmbedlabError
from embedlab.kinds.graph.cells import parse_float, parse_weight
from embedlab.kinds.graph.columns import Layout, detect_layout
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader


def read_edges(file: GraphFile) -> Iterator[Edge]:
    layout = detect_layout(file)
    edges = _parse_rows(file, layout)
    if layout.has_float_ids:
        edges = ((source.removesuffix(".0"), target.removesuffix(".0"), weight) for source, target, weight in edges)
    return _require_disjoint_ids(edges, layout.bipartite_evidence) if layout.bipartite_evidence else edges


def _parse_rows(file: GraphFile, layout: Layout) -> Iterator[Edge]:
    source_column, target_column, weight_column = layout.source, layout.target, layout.weight
    column_count = max(source_column, target_column, weight_column or 0) + 1
    may_split_names = file.report.delimiter == "space" and not layout.skipped_row_count and 2 not in layout.times
    weight = None
    for line, cells in islice(file.table, layout.skipped_row_count, None):
        if len(cells) != column_count:
            if may_split_names and len(cells) > column_count and parse_float(cells[2]) is None:
                raise EmbedlabError(
                    f"line {line} has more than two names. If names hold spaces, put tabs or commas between them. "
                    "For an adjacency list, use --format adjlist"
                )
            cells += [""] * (column_count - len(cells))
        source, target = cells[source_column], cells[target_column]
        if source and target and weight_column is not None:
            weight = parse_weight(cells[weight_column], f"at line {line}")
            if weight is None:
                file.report.add_note("An edge without a weight was given 1")
        yield source, target, weight


def _require_disjoint_ids(edges: Iterator[Edge], evidence: str) -> Iterator[Edge]:
    """Yield `edges`. Raise EmbedlabError once an id has been both a source and a target."""
    sources, targets = set(), set()
    for edge in edges:
        source, target, _ = edge
        sources.add(source)
        targets.add(target)
        if shared_id := (source in targets and source) or (target in sources and target):
            raise EmbedlabError(
                f"the id {shared_id[:30]} is in both columns, and {evidence}. Use --bipartite if the columns have "
                "separate ids, as users and films do, or --no-bipartite if they share them"
            )
        yield edge


READER = GraphReader("edge list", read_edges, (".edgelist", ".edges"))
