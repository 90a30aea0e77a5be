"""An adjacency list: each row has a node, and then its neighbours."""

import re
from collections.abc import Iterator
from itertools import islice

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.tables import Row
from embedlab.kinds.graph.cells import are_times, parse_float
from embedlab.kinds.graph.column_names import find_bipartite_columns, find_endpoint_columns
from embedlab.kinds.graph.columns import KONECT_HEADER
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader
from embedlab.kinds.graph.notes import format_examples
from embedlab.kinds.graph.rows import normalise_name, remove_comments

_LISTED_NEIGHBOURS = re.compile(r"([^\s:,;{\[]+) ?(?::(?=[\s\[]|$|\d+(?:,\d+)*$)|\t(?=\[?\d+(?:, ?\d+)*\]?$))(.*)")
_NEIGHBOURS_HEADING = re.compile(r"neighbou?rs?|adjacen|friends", re.IGNORECASE)
_MAX_EXAMINED_CELLS = 1000  # in a row


def read_edges(file: GraphFile) -> Iterator[Edge]:
    if file.options.weight_column and not file.options.ignores_weights:
        raise EmbedlabError(f"an adjacency list has no weights, but weight_column is {file.options.weight_column!r}")
    if file.options.bipartite:
        file.sides = "source", "target"
    is_listed = _has_listed_neighbours(file.head) and not file.options.delimiter
    rows = _split_lists(file) if is_listed else iter(file.table)
    if not is_listed:
        if file.table.has_attribute_dicts:
            raise EmbedlabError("networkx's multiline adjacency list is unsupported. Save the graph as an edge list")
        file.report.has_header = _has_header(file)
        rows = islice(rows, file.table.find_first_row() + 1 if file.report.has_header else 0, None)
    file.report.columns = ["column 1: node", "other columns: neighbours"]
    for _, (node, *neighbours) in rows:
        if not is_listed and len(neighbours) == 1 and file.report.has_header:  # a list in one cell
            neighbours = _split_list(neighbours[0], all(map(str.isdecimal, neighbours[0].split())))
        yield node, "", None
        yield from ((node, neighbour, None) for neighbour in neighbours if neighbour)


def _split_lists(file: GraphFile) -> Iterator[Row]:
    lines = (line for block in file.decode_blocks() for line in remove_comments(block).split("\n")[:-1])
    for number, line in enumerate(map(normalise_name, lines), 1):
        if match := _LISTED_NEIGHBOURS.fullmatch(line):
            yield Row(number, [match[1], *_split_list(match[2], "," not in match[2])])
        elif len(line.split()) > 1:
            raise EmbedlabError(f"line {number} is “{line[:30]}”, and must have a node and then a list of neighbours")
        elif line:
            yield Row(number, [line])


def _split_list(text: str, splits_at_spaces: bool) -> list[str]:
    text = text.strip(" \t[]")
    return [name.strip(" '\"") for name in (text.split() if splits_at_spaces else re.split("[,;|]", text))]


def _has_listed_neighbours(head: str) -> bool:
    """Return True for lines such as "a: b c", or those that have a tab and then a list such as "2,3"."""
    lines = [line.strip() for line in remove_comments(head).split("\n")[:-1] or [head]]
    lines = [line for line in lines if re.search(r"[\s:]", line)]
    is_list = any("\t" not in line or "," in line or ":" in line for line in lines)
    return is_list and all(map(_LISTED_NEIGHBOURS.fullmatch, lines))


def _has_header(file: GraphFile) -> bool:
    if file.options.header is not None or not file.table.sample:
        return bool(file.options.header)
    cells = file.table.sample[file.table.find_first_row()].cells
    return any(cells[1:]) and all(map(_NEIGHBOURS_HEADING.match, filter(None, cells[1:])))


def matches_table(file: GraphFile) -> bool:
    table = file.table
    if any(comment.startswith("GMT ") for comment in table.comments) or (_has_header(file) and not file.options.header):
        return True  # networkx starts an adjacency list with the time
    rows = [list(filter(None, row.cells[:_MAX_EXAMINED_CELLS])) for row in table.sample]
    first_row = table.sample[table.find_first_row()].cells if rows else []
    is_edge_list = file.options.header or find_endpoint_columns(first_row) or find_bipartite_columns(first_row)
    if is_edge_list or table.has_attribute_dicts or any(map(KONECT_HEADER.fullmatch, table.comments)):
        return False
    rows = [cells for cells in rows if cells]
    later_cells = [cell for cells in rows for cell in cells[2:]]
    nodes, widths = {cells[0] for cells in rows}, {len(cells) for cells in rows} - {1}
    are_ids = all(cell.isdecimal() for cells in rows[table.find_first_row() :] for cell in cells)
    if not later_cells or are_times([cells[-1] for cells in rows if len(cells) > 2]):
        return False
    if not are_ids and any(parse_float(cell) is not None and cell not in nodes for cell in later_cells):
        return False
    known_nodes = nodes | {cells[1] for cells in rows if len(cells) > 1}
    are_nodes = sum(cell in known_nodes for cell in later_cells) > len(later_cells) / 2
    is_unique = len(nodes) == len(rows)
    if len(widths) > 1:
        is_plausible = is_unique and (are_nodes or are_ids)
        # A third cell may be a weight, or the second word of a name.
        is_clear = not are_ids and (file.report.delimiter != "space" or known_nodes <= nodes)
        if is_plausible and (max(widths) > 3 or is_clear):
            return True
        is_ambiguous = is_plausible or (len(widths) > 2 and (is_unique or are_ids or are_nodes))
    else:  # a regular graph, or nearest neighbours
        pairs = {(cells[0], cell) for cells in rows for cell in cells[1:]}
        is_plausible = is_unique and (are_nodes or max(widths) > 5) and all(len({*each}) == len(each) for each in rows)
        has_text_nodes = not are_ids and any(cells[1] in nodes for cells in rows if len(cells) > 1)
        is_ambiguous = is_plausible and (max(widths) > 3 or has_text_nodes or all((b, a) in pairs for a, b in pairs))
    if is_ambiguous:
        line, cells = max(table.sample, key=lambda row: sum(map(bool, row.cells)))
        raise EmbedlabError(
            f"line {line} ({format_examples(cells)}) may be a node and its neighbours, or one edge and its "
            "attributes. Use --format adjlist or --format edgelist"
        )
    return False


READER = GraphReader("adjacency list", read_edges, (".adjlist",), _has_listed_neighbours, matches_table)
