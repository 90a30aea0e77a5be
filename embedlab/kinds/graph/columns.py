"""Decide which columns of an edge list hold its nodes, its weights and its times."""

import re
from dataclasses import dataclass
from itertools import pairwise

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.labels import MISSING_VALUES
from embedlab.corpus.metadata import match_name
from embedlab.kinds.graph.cells import WEIGHT_NAMES, are_dates, are_times, are_unix_times, parse_float
from embedlab.kinds.graph.column_names import (
    MAX_COLUMNS,
    find_bipartite_columns,
    find_endpoint_columns,
    get_stem,
    is_same_node_set,
    is_time_name,
    simplify_name,
)
from embedlab.kinds.graph.contract import GraphFile
from embedlab.kinds.graph.notes import format_examples

KONECT_HEADER = re.compile(r"(sym|asym|bip)(?: \w+)?")
_FLOAT_ID = re.compile(r"\d+\.0")
_MIN_EVIDENCE_ROWS = 20


@dataclass
class Layout:
    skipped_row_count: int = 0
    source: int = 0
    target: int = 1
    weight: int | None = None
    times: tuple[int, ...] = ()
    has_float_ids: bool = False  # one column has 1.0 for the other's 1, as pandas writes a column with a gap
    bipartite_evidence: str = ""  # why an id in both columns may be two nodes, if the user has to decide


def detect_layout(file: GraphFile) -> Layout:
    """Return the layout of the edge list `file`, and set its `sides` and report. Raise EmbedlabError if ambiguous."""
    header, skipped_row_count = _find_header(file)
    rows = [row.cells for row in file.table.sample[skipped_row_count:]]
    width = min(MAX_COLUMNS, max(2, len(header), *map(len, rows), 0))
    columns = [
        [cells[index] for cells in rows if index < len(cells) and cells[index] not in MISSING_VALUES]
        for index in range(width)
    ]
    names = [(header[index] if index < len(header) else "") or f"column {index + 1}" for index in range(len(columns))]
    layout = Layout(skipped_row_count, *_select_endpoints(file, header, columns))
    others = [index for index in range(len(columns)) if index not in (layout.source, layout.target)]
    if file.options.weight_column and not file.options.ignores_weights:
        layout.weight = _resolve_weight_column(file.options.weight_column, header, others)
    elif header and not file.options.ignores_weights:
        layout.weight = _find_named_weight(header, others)
    layout.times = tuple(
        index
        for index in others
        if index != layout.weight
        and not file.table.has_attribute_dicts
        and (is_time_name(names[index]) or are_times(columns[index]))
    )
    if not header and not file.options.weight_column:
        layout.weight = _detect_weight(file, columns, [index for index in others if index not in layout.times])
    ids = columns[layout.source], columns[layout.target]
    layout.has_float_ids = any(
        all(map(str.isdecimal, first)) and all(map(_FLOAT_ID.fullmatch, second)) for first, second in (ids, ids[::-1])
    )
    _select_sides(file, layout, header, columns)
    _report_layout(file, layout, names, [index for index in others if columns[index]])
    return layout


def _find_header(file: GraphFile) -> tuple[list[str], int]:
    """Return the header, which is empty if there is none, and the number of rows above the first edge."""
    table, has_header = file.table, file.options.header
    start = table.find_first_row()
    if not table.sample or len(first_row := table.sample[start].cells[:MAX_COLUMNS]) < 2:
        return [], 0
    other_rows = [row.cells for row in table.sample[start + 1 :] if len(row.cells) > 1]
    if has_header is None:
        is_repeated = not {cell for cells in other_rows for cell in cells[:2]}.isdisjoint(first_row[:2])
        is_named = bool(find_endpoint_columns(first_row) or find_bipartite_columns(first_row))
        is_weight_named = parse_float(_match_weight_name(file, first_row) or "0") is None
        has_header = is_weight_named or (is_named and not is_repeated) or _is_text_above(first_row, other_rows)
        if not has_header and table.comments:  # as in SNAP and Netzschleuder
            names = table.comments[-1].replace(",", " ").split()
            if len(names) == len(first_row) and (find_endpoint_columns(names) or find_bipartite_columns(names)):
                file.report.has_header = False
                return names, 0
        is_doubtful = not is_repeated and len(other_rows) > _MIN_EVIDENCE_ROWS and parse_float(first_row[0]) is None
        if not has_header and is_doubtful:
            file.report.add_note(
                f"The first row ({format_examples(first_row)}) was read as an edge. If it is a header, use --header"
            )
    file.report.has_header = has_header
    return (first_row, start + 1) if has_header else ([], 0)


def _match_weight_name(file: GraphFile, header: list[str]) -> str | None:
    requested = None if file.options.ignores_weights else file.options.weight_column
    return match_name(header, requested) if requested else None


def _is_text_above(first_row: list[str], other_rows: list[list[str]]) -> bool:
    """Return True if `first_row` is all text, and one of its cells is above a column of numbers or dates."""

    def is_value(cell: str) -> bool:
        return parse_float(cell) is not None or are_dates([cell])

    def has_values(column: int) -> bool:
        cells = [cells[column] for cells in other_rows if column < len(cells) and cells[column] not in MISSING_VALUES]
        return bool(cells) and all(map(is_value, cells))

    named_columns = (column for column, cell in enumerate(first_row[:MAX_COLUMNS]) if cell not in MISSING_VALUES)
    return not any(map(is_value, first_row)) and any(map(has_values, named_columns))


def _select_endpoints(file: GraphFile, header: list[str], columns: list[list[str]]) -> tuple[int, int]:
    if header:
        if endpoints := find_endpoint_columns(header) or find_bipartite_columns(header):
            return endpoints
        weight_name = _match_weight_name(file, header)
        # An unnamed first column is pandas's index.
        named = [index for index, name in enumerate(header) if name and name != weight_name and not is_time_name(name)]
        return (named[0], named[1]) if len(named) > 1 else (0, 1)
    if len(columns) < 3 or file.options.weight_column == "3":
        return 0, 1
    first, second, third = columns[:3]
    if file.options.weight_column == "1" or (are_dates(first) and not are_dates(second)):
        return (2, 3) if len(columns) > 3 and are_dates(second) else (1, 2)
    if are_unix_times(first) and not are_unix_times(second) and first == sorted(first):
        if not set(second).isdisjoint(third) and not file.options.weight_column:
            raise EmbedlabError(
                f"column 1 ({format_examples(first)}) may hold times or nodes. For times, add a header such as "
                "time, source, target. For nodes, use --weight-column 3 or --weight-column none"
            )
    elif (
        all(parse_float(cell) is None for cell in third)
        and set(first) & set(third)
        and not {*first, *third} & {*second}
    ):
        return 0, 2  # subject, relation and object
    return 0, 1


def _resolve_weight_column(requested: str, header: list[str], candidates: list[int]) -> int:
    name = match_name(header, requested)
    column = header.index(name) if name else int(requested) - 1 if requested.isdecimal() else None
    if column is None or column not in candidates:
        choices = [header[index] if index < len(header) and header[index] else str(index + 1) for index in candidates]
        raise EmbedlabError(f"weight_column must be {' or '.join([*choices[:10], 'none'])}, not {requested!r}")
    return column


def _find_named_weight(header: list[str], candidates: list[int]) -> int | None:
    columns = {simplify_name(header[index]): index for index in reversed(candidates) if index < len(header)}
    return next((columns[name] for name in WEIGHT_NAMES if name in columns), None)


def _detect_weight(file: GraphFile, columns: list[list[str]], candidates: list[int]) -> int | None:
    """Return the first of `candidates` if it is mostly numbers. Raise EmbedlabError if they may be times."""
    if not candidates:
        return None
    cells = columns[column := candidates[0]]
    numbers = [number for number in map(parse_float, cells) if number is not None]
    if len(numbers) <= len(cells) / 2:
        return None
    if not file.table.has_attribute_dicts and not _get_konect_type(file) and all(map(str.isdecimal, cells)):
        increase_count = sum(a < b for a, b in pairwise(numbers))
        if increase_count >= _MIN_EVIDENCE_ROWS * max(1, sum(a > b for a, b in pairwise(numbers))):
            raise EmbedlabError(
                f"column {column + 1} ({format_examples(cells)}) increases from row to row, so it may hold times or "
                f"weights. Use --weight-column none or --weight-column {column + 1}"
            )
    return column


def _get_konect_type(file: GraphFile) -> str:
    match = file.table.comments and KONECT_HEADER.fullmatch(file.table.comments[0])
    return match[1] if match else ""


def _select_sides(file: GraphFile, layout: Layout, header: list[str], columns: list[list[str]]) -> None:
    names = [header[layout.source], header[layout.target]] if header else []
    is_bipartite, konect_type = file.options.bipartite, _get_konect_type(file)
    are_ids = all(cell.removesuffix(".0").isdecimal() for cell in columns[layout.source] + columns[layout.target])
    if is_bipartite is None and konect_type:
        is_bipartite = konect_type == "bip"
    elif is_bipartite is None and names and not is_same_node_set(*names):
        is_bipartite = bool(find_bipartite_columns(names))
        if not is_bipartite and are_ids:
            layout.bipartite_evidence = f"the columns are named {names[0]} and {names[1]}"
    elif is_bipartite is None and not names and layout.times and layout.weight is not None:
        ratings = {parse_float(cell) or 0 for cell in columns[layout.weight]}
        if are_ids and len(ratings) > 1 and min(ratings) >= 0.5 and 3 <= max(ratings) <= 5:
            layout.bipartite_evidence = "the rows look like ratings with a time"
    if is_bipartite:
        first, second = map(get_stem, names or ["", ""])
        file.sides = (first, second) if first and second and first != second else ("source", "target")


def _report_layout(file: GraphFile, layout: Layout, names: list[str], others: list[int]) -> None:
    roles = dict.fromkeys(layout.times, "time (ignored)") | {layout.source: "source", layout.target: "target"}
    roles |= {} if layout.weight is None else {layout.weight: "weight"}
    file.report.columns = [f"{name}: {roles.get(index, 'ignored')}" for index, name in enumerate(names)]
    if file.options.weight_column:
        return
    advice = ". To use one as the weight, set --weight-column" if layout.weight is None else ""
    for description, indices in (
        ("Columns of times, which are ignored", list(layout.times)),
        ("Columns not used", [index for index in others if index not in roles]),
    ):
        if indices:
            file.report.add_note(f"{description}: {format_examples([names[index] for index in indices])}{advice}")
