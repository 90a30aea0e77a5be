"""An adjacency matrix as delimited text, with or without the names of its rows and columns."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.labels import MISSING_VALUES
from embedlab.kinds.graph.cells import WEIGHT_NAMES, parse_float, parse_weight
from embedlab.kinds.graph.column_names import find_bipartite_columns, find_endpoint_columns, is_time_name
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader, check_edge_count
from embedlab.kinds.graph.matrices import iter_matrix_edges
from embedlab.kinds.graph.notes import format_examples

_ZEROS = MISSING_VALUES | {"0", "0.0", "-", "0.000000000000000000e+00", "FALSE", "False", "false"}
_ONES = {"1", "1.0", "TRUE", "True", "true"}


def read_edges(file: GraphFile) -> Iterator[Edge]:
    start, first_rows = file.table.find_first_row(), _list_rows(file)
    if not first_rows:
        return
    has_header, has_row_names = _detect_names(first_rows, file.options.header)
    width = len(first_rows[min(has_header, len(first_rows) - 1)]) - has_row_names
    column_names = first_rows[0][-width:] if has_header else list(map(str, range(width)))
    file.report.has_header = has_header
    file.report.columns = ["column 1: node"] * has_row_names + [f"{width:,} columns: weights"]
    row_names, rows, columns, values = [], array("i"), array("i"), array("d")
    for index, (line, cells) in enumerate(islice(file.table, start + has_header, None)):
        if not any(cells[has_row_names + width :]):
            cells = cells[: has_row_names + width]
        if len(cells) - has_row_names != len(column_names):
            raise EmbedlabError(
                f"line {line} has {len(cells) - has_row_names:,} values, but the matrix has "
                f"{len(column_names):,} columns"
            )
        row_names.append(cells[0] if has_row_names else str(index))
        for column, cell in enumerate(cells[has_row_names:]):
            if cell not in _ZEROS and (value := _parse_value(cell, line, file.options.ignores_weights)):
                rows.append(index)
                columns.append(column)
                values.append(value)
        check_edge_count(max(len(values) // 2, index))  # a symmetric matrix has each edge twice
    if has_header != has_row_names and (len(row_names) == width or file.is_truncated):  # one list names both axes
        longer = column_names if has_header else row_names + column_names[len(row_names) :]
        row_names, column_names = longer if has_header else row_names, longer
    if not has_header and not has_row_names:
        file.report.add_note("The matrix has no names, so its nodes are numbered from 0")
    if has_header and has_row_names and set(row_names) != set(column_names):
        row_names, column_names = _match_column_names(row_names, column_names)
    indices = {name: index for index, name in enumerate(column_names)}
    for names in (row_names, column_names):
        if "" in names or len(set(names)) < len(names):
            name = next(name for name, count in Counter(names).items() if count > 1 or not name)
            raise EmbedlabError(f"each row and column of a matrix needs a name of its own, and one has “{name[:30]}”")
    is_square = all(name in indices for name in row_names) and (len(row_names) == width or file.is_truncated)
    if not is_square and file.options.bipartite is None and has_header and has_row_names:
        _check_separate_names(row_names, column_names)
    row_indices = np.frombuffer(rows, np.int32)
    if is_square:  # the rows may be in another order than the columns
        row_indices, row_names = np.array([indices[name] for name in row_names], np.int32)[row_indices], column_names
    entries = row_indices, np.frombuffer(columns, np.int32), np.frombuffer(values)
    yield from iter_matrix_edges(file, entries, row_names.__getitem__, column_names.__getitem__, is_square)
    yield from ((name, "", None) for name in row_names)
    yield from (("", name, None) for name in column_names)


def _parse_value(cell: str, line: int, ignores_weights: bool) -> float | None:
    if cell in _ONES:
        return 1
    return float(parse_float(cell) != 0) if ignores_weights else parse_weight(cell, f"at line {line}")


def _match_column_names(row_names: list[str], column_names: list[str]) -> tuple[list[str], list[str]]:
    """Undo a change of case, or R's renaming, which gives V1 or X1 for 1, and New.York for New York."""

    def is_renamed(row: str, column: str) -> bool:
        return column.lower() in (row.lower(), name := re.sub(r"\W", ".", row.lower()), f"x{name}", f"v{name}")

    is_same = len(row_names) == len(column_names) and all(map(is_renamed, row_names, column_names, strict=True))
    return row_names, row_names if is_same else column_names


def _check_separate_names(row_names: list[str], column_names: list[str]) -> None:
    shared = sorted(name for name in {*row_names} & {*column_names} if not name.isdecimal())
    if len(shared) > min(len(row_names), len(column_names)) / 2:
        raise EmbedlabError(
            f"some names ({format_examples(shared)}) are on both axes of the matrix, but not all. Use --bipartite if "
            "rows and columns are separate nodes, or --no-bipartite if a name is one node"
        )


def _list_rows(file: GraphFile) -> list[list[str]]:
    """Return the first rows below any title, without the empty column that a delimiter at the end of each gives."""
    rows = [row.cells for row in file.table.sample[file.table.find_first_row() :]]
    is_named = bool(rows) and all(rows[0][1:-1])
    return [cells[:-1] for cells in rows] if is_named and not any(cells[-1] for cells in rows) else rows


def _is_value(cell: str) -> bool:
    return cell in _ZEROS or cell in _ONES or parse_float(cell) is not None


def _detect_names(rows: list[list[str]], has_header: bool | None) -> tuple[bool, bool]:
    """Return whether the first row names the columns, and whether the first column names the rows."""
    first_row, other_rows = rows[0], rows[1:]
    first_cells = [cells[0] for cells in other_rows]
    has_text_rows = not all(map(_is_value, first_cells))
    is_short = bool(other_rows) and len(first_row) == len(other_rows[0]) - 1  # as in R's write.table
    has_corner = not first_row[0] and len(set(first_row)) == len(first_row) and all(first_cells)
    is_repeated = len(set(first_cells)) == len(first_cells) > 1 and first_cells == first_row[1 : len(rows)]
    if has_header is None:
        is_numbered = first_row in ([str(index + base) for index in range(len(first_row))] for base in (0, 1))
        has_text = not all(map(_is_value, first_row[has_text_rows:]))
        has_header = has_text or is_short or has_corner or (is_numbered and len(rows) == len(first_row) + 1)
    return has_header, has_text_rows or (has_header and (is_short or has_corner or is_repeated))


def matches_table(file: GraphFile) -> bool:
    if _has_matrix_shape(file, rows := _list_rows(file)):
        return True
    if names := _find_names_on_both_axes(rows):
        raise EmbedlabError(
            f"it has the names {format_examples(names)} in both a row and a column, as a matrix does, but also cells "
            "that are not weights. Remove those and use --format matrix, or use --format edgelist"
        )
    return False


def _find_names_on_both_axes(rows: list[list[str]]) -> list[str]:
    """Return the names in the first or last column that one of the first rows repeats, if most cells are numbers."""
    cells = [cell for cells in rows[:20] for cell in cells[:100]]
    if sum(map(_is_value, cells)) > len(cells) / 3:
        for index, header in enumerate(rows[:3]):
            for column in (0, -1):
                names = [cells[column] for cells in rows[index + 1 : 100] if not _is_value(cells[column])]
                if len(shared := sorted({*names} & {*header})) > max(2, len(names) / 2):
                    return shared
    return []


def _has_matrix_shape(file: GraphFile, rows: list[list[str]]) -> bool:
    if len(rows) < 2 or len({len(cells) for cells in rows[1:]}) > 1 or len(rows[1]) < 3:
        return False
    first_row = rows[0]
    if file.table.has_attribute_dicts or not all(_is_value(cell) for cells in rows[1:] for cell in cells[1:]):
        return False
    has_header, has_row_names = _detect_names(rows, file.options.header)
    body = [cells[has_row_names:] for cells in rows[has_header:]]
    row_names, width = [cells[0] for cells in rows[has_header:]], len(body[0])
    if has_row_names and len(set(row_names)) < len(row_names):
        return False
    if has_header and has_row_names and set(row_names) <= set(first_row[-width:]):
        return True
    if has_header and (find_endpoint_columns(first_row) or find_bipartite_columns(first_row)):
        return False
    if len(first_row) < width or (has_header and any(map(_is_attribute_name, first_row[2:])) and width < 6):
        return False
    values = [[0 if cell in _ZEROS else 1 if cell in _ONES else parse_float(cell) for cell in cells] for cells in body]
    is_binary = all(value in (0, 1) for cells in values for value in cells)
    is_sparse = sum(cells.count(0) for cells in values) >= len(values) * width / 5
    size = min(len(values), width)
    if size > 2 and (len(values) == width or (len(values) < width and file.table.is_partial)):
        is_symmetric = all(values[row][column] == values[column][row] for row in range(size) for column in range(row))
        if is_binary or is_symmetric or not any(values[index][index] for index in range(size)):
            return True
    if has_header and has_row_names:
        is_index = row_names == list(map(str, range(len(row_names))))  # of an edge list that pandas wrote
        if is_binary or (not is_index and (not first_row[0] or len(first_row) == width)):
            return True
        is_ambiguous = width > 4 or (is_sparse and not is_index)
    elif has_row_names:
        is_ambiguous = is_binary or (is_sparse and width > 2)
    else:
        has_few_ids = len(values) > 2 and {value for cells in values for value in cells[:2]} <= {0, 1}
        has_many_loops = is_sparse and sum(cells[0] == cells[1] for cells in values) >= len(values) / 5
        has_fractions = any(value % 1 for cells in values for value in cells[:2] if value)
        is_ambiguous = (
            is_binary or has_few_ids or has_fractions or (width > 3 and has_many_loops) or len(values) == width > 4
        )
    if is_ambiguous:
        raise EmbedlabError(
            f"its rows of {width:,} numbers may be a matrix or edges. Use --format matrix or --format edgelist"
        )
    return False


def _is_attribute_name(name: str) -> bool:
    return name.lower() in WEIGHT_NAMES or is_time_name(name)


READER = GraphReader("adjacency matrix", read_edges, matches_table=matches_table)
