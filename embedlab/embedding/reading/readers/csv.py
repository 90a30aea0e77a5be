"""CSV, TSV and space-separated tables, read row by row, with a column for each dimension or one column of [lists]."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from operator import itemgetter
from statistics import mode

from embedlab.base.arrays import Array
from embedlab.embedding.escapes import unescape_formula
from embedlab.embedding.metadata import MetadataValue
from embedlab.embedding.reading.cells import NumberFormat, infer_column_type, parse_metadata, split_list, strip_padding
from embedlab.embedding.reading.columns import ColumnType, normalise_headings, select_vector_columns
from embedlab.embedding.reading.contract import Reader, ReadOptions
from embedlab.embedding.reading.labels import split_labels
from embedlab.embedding.reading.numbers import RowParser, format_length_mismatch
from embedlab.embedding.reading.plausibility import check_plausible, create_doubt_error
from embedlab.embedding.reading.raw_vectors import RawVectors, TextCounter
from embedlab.embedding.reading.rows import (
    Row,
    detect_delimiter,
    has_quoted_separators,
    is_exported_csv,
    iter_rows,
    peek_sample,
    read_header_and_sample,
    unquote_cell,
)
from embedlab.embedding.reading.source import Source
from embedlab.embedding.reading.totals import drop_summary_rows

_EDGE_HEADINGS = (["source", "target"], ["from", "to"], ["src", "dst"], ["node1", "node2"], ["u", "v"])
_SPLIT_LIST_END = re.compile(r"\s*[-+]?[\d.]+(e[-+]?\d+)?\s*([\])}]+[,;]?\s*|</.*)", re.IGNORECASE)


def is_match(source: Source, options: ReadOptions) -> bool:
    return b"\0\0" not in b"".join(source.peek_lines(1))


def read_table(source: Source, options: ReadOptions) -> RawVectors:
    """Read up to `options.limit` rows, inferring the header and the columns from the first rows."""
    lines = peek_sample(source, options)
    is_export, delimiter = is_exported_csv(lines), detect_delimiter(lines)
    rows = iter_rows(source.iter_lines(), delimiter, delimiter == "\t" and has_quoted_separators(lines))
    header, sample = read_header_and_sample(rows, options.limit)
    headings, regular_rows = _align_header(header, sample)
    types = [infer_column_type(column) for column in islice(zip(*regular_rows, strict=True), len(headings))]
    types += [ColumnType.OTHER] * (len(headings) - len(types))
    if not options.is_confirmed and not is_export:
        _reject_other_data(headings, types, regular_rows)
    vector_columns = select_vector_columns(headings, types, options)

    has_lists = types[vector_columns[0]] == ColumnType.LIST
    dim = mode(len(split_list(row[vector_columns[0]])) for row in regular_rows) if has_lists else len(vector_columns)
    parser = RowParser(source, dim, options.limit)
    sample_numbers = (row[column] for row in regular_rows for column in vector_columns if column < len(row))
    number_format = None if has_lists else NumberFormat(options.decimal, sample_numbers)
    data_rows = islice(
        (row for row in chain(sample, rows) if row[1] != header), options.limit
    )  # joined files repeat it
    vectors, columns = _parse_rows(data_rows, parser, len(headings), vector_columns, number_format)

    notes = [] if is_export else _strip_columns(columns)
    words, metadata, label_notes = split_labels(headings, types, columns, options)
    format_name = {"\t": "TSV", " ": "plain text"}.get(delimiter, "CSV")
    words = words and list(map(unescape_formula, words))
    raw = RawVectors(format_name, words, vectors, None, notes + label_notes, metadata)
    if not options.is_confirmed and not is_export:
        has_header = has_lists or any(name and not name.isdigit() for name in headings)
        check_plausible(raw, "csv", has_header or bool(header and words), options.limit)
    raw = raw if is_export or len(vectors) == options.limit else drop_summary_rows(raw)
    decimal = number_format.decimal if number_format else options.decimal
    metadata = {unescape_formula(name): parse_metadata(cells, decimal) for name, cells in raw.metadata.items()}
    return replace(raw, metadata=metadata)


def _align_header(header: list[str] | None, sample: list[Row]) -> tuple[list[str], list[list[str]]]:
    """Return a heading, which may be empty, for each used column, and the sampled rows of the usual length."""
    column_count = mode(len(cells) for _, cells in sample)
    regular_rows = [cells for _, cells in sample if len(cells) == column_count]
    # Spreadsheets append empty columns.
    used_count = max(len(_trim_empty_cells(cells)) for cells in regular_rows)
    header = header[header[0] == "#" and len(header) > column_count :] if header else []  # numpy.savetxt's comment
    named_count = len(_trim_empty_cells(header))
    if len(header) == column_count - 1 and used_count == column_count:
        header = ["", *header]  # R gives the row names no heading
    elif named_count <= column_count or (named_count == column_count + 1 and header[0].strip()):
        used_count = max(used_count, named_count)  # if the rows lack a named column, they are too short
    else:
        header = []
    headings = [unquote_cell(name.strip()) for name in header[:used_count]]
    return headings if len(headings) == used_count else [""] * used_count, regular_rows


def _reject_other_data(headings: list[str], types: list[ColumnType], rows: list[list[str]]) -> None:
    names = normalise_headings(headings)
    if names[:2] in _EDGE_HEADINGS and len(names) <= 5 and ColumnType.FLOAT not in types[:2]:
        raise create_doubt_error(f"its columns {headings[0]} and {headings[1]} are those of an edge list", "csv")
    for column, cell in enumerate(rows[0][1 : len(types)], 1):
        if types[column - 1] in (ColumnType.FLOAT, ColumnType.INTEGER) and _SPLIT_LIST_END.fullmatch(cell):
            raise create_doubt_error(f"the cell “{cell.strip()[:30]}” ends a list in another syntax", "csv")


def _parse_rows(
    rows: Iterable[Row], parser: RowParser, used_count: int, vector_columns: list[int], numbers: NumberFormat | None
) -> tuple[Array, dict[int, list[MetadataValue]]]:
    """Return the vectors, and the cells of each other column. Without `numbers`, the vector column holds lists."""
    select_cells = itemgetter(*vector_columns, 0)  # with a second index, it always returns a tuple
    columns: dict[int, list[MetadataValue]] = {each: [] for each in sorted({*range(used_count)} - {*vector_columns})}
    counter = TextCounter()
    for line, cells in rows:
        if len(cells) < used_count or any(map(str.strip, cells[used_count:])):
            reason = format_length_mismatch(len(_trim_empty_cells(cells)), used_count, "cell")
            raise parser.create_row_error(line, reason)
        try:
            selected = select_cells(cells)[:-1]
            text = numbers.join_cells(selected) if numbers else " ".join(split_list(selected[0]))
        except ValueError as error:
            raise parser.create_row_error(line, f"has “{str(error).strip()[:30]}” where a number should be") from None
        parser.add_row(line, text.encode(errors="surrogateescape"))
        counter.add_values([cells[column] for column in columns])
        for column, values in columns.items():
            values.append(cells[column])
    return parser.finish_parsing(), columns


def _strip_columns(columns: dict[int, list[MetadataValue]]) -> list[str]:
    """Strip the padding from `columns`, except where it distinguishes most values, as it does a tokeniser's."""
    notes = []
    for column, cells in columns.items():
        stripped: list[MetadataValue] = list(_iter_stripped(cells))
        if len(set(stripped)) < len(set(cells)) == len(cells) < 2 * len(set(stripped)) + 1:
            notes.append(f"Some values in column {column + 1} differ only in outer spaces, so its spaces were kept.")
        else:
            columns[column] = stripped
    return notes


def _iter_stripped(cells: Sequence[MetadataValue]) -> Iterator[str]:
    for cell in map(str, cells):
        stripped = strip_padding(cell) if cell.strip(" \t") else ""
        yield cell if stripped == cell else unquote_cell(stripped)


def _trim_empty_cells(cells: list[str]) -> list[str]:
    return cells[: max((position for position, cell in enumerate(cells, 1) if cell.strip()), default=0)]


READER = Reader(is_match, read_table)
