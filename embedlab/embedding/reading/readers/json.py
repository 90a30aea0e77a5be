"""JSON and JSON Lines. `json_layouts` finds the records, and this module collects their vectors and fields."""

import base64
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from statistics import mode
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.suffixes import split_compression
from embedlab.embedding.metadata import Metadata
from embedlab.embedding.reading.cells import is_list, is_number, split_list
from embedlab.embedding.reading.columns import VECTOR_HEADING, ColumnType, select_vector_columns
from embedlab.embedding.reading.contract import Reader, ReadOptions
from embedlab.embedding.reading.json_layouts import Record, are_dimension_names, is_vector, iter_records
from embedlab.embedding.reading.json_values import iter_json_values
from embedlab.embedding.reading.labels import convert_value, split_labels
from embedlab.embedding.reading.numbers import NUMBER_PATTERN, format_length_mismatch
from embedlab.embedding.reading.plausibility import check_plausible, create_doubt_error
from embedlab.embedding.reading.raw_vectors import RawVectors, TextCounter, check_size, create_depth_error
from embedlab.embedding.reading.rows import SAMPLE_ROWS
from embedlab.embedding.reading.source import Source

_START = re.compile(r'\s*(\{\s*["}]|\[\s*([\[\]{"]|(-?\d[\d.eE+-]*|null|NaN)\s*[,\]]))')
_GLOVE_START = re.compile(rf"[^\s,:]+( {NUMBER_PATTERN})+\s*\n(?!\s*[\]}}])", re.IGNORECASE)  # its word may be [] or {"
_BASE64 = re.compile(r"[A-Za-z0-9+/]{6,}={0,2}")


def is_match(source: Source, options: ReadOptions) -> bool:
    if split_compression(source.name)[0].lower().endswith((".json", ".jsonl", ".ndjson")):
        return True
    return bool(_START.match(source.head_text)) and not _GLOVE_START.match(source.head_text)


def read_json_vectors(source: Source, options: ReadOptions) -> RawVectors:
    records = chain.from_iterable(iter_records(value, is_line) for value, is_line in iter_json_values(source))
    try:
        return _read_records(source, islice(records, options.limit), options)
    except RecursionError:
        raise create_depth_error() from None


def _read_records(source: Source, records: Iterable[Record], options: ReadOptions) -> RawVectors:
    records = iter(records)
    sample = list(islice(records, SAMPLE_ROWS))
    headings = list(dict.fromkeys(chain.from_iterable(sample)))
    check_size(0, max(1, len(headings) // 2))
    types = [_infer_type(name, [record.get(name) for record in sample]) for name in headings]
    if not {ColumnType.LIST, ColumnType.FLOAT, ColumnType.INTEGER}.intersection(types):
        raise EmbedlabError("it does not hold vectors: it is JSON without lists of numbers.")
    vector_columns = select_vector_columns(headings, types, options)
    fields = [headings[column] for column in vector_columns]
    has_lists = types[vector_columns[0]] == ColumnType.LIST
    if not options.is_confirmed:
        _reject_other_data(fields, has_lists, sample)
    dim = len(fields)
    if has_lists:
        filled = [(row, record[fields[0]]) for row, record in enumerate(sample, 1) if record.get(fields[0])]
        dim = mode(len(_convert_vector(value, row)) for row, value in filled)
    vectors, columns = _collect_rows(source, chain(sample, records), fields, has_lists, dim)

    late_fields = [name for name in columns if name not in headings]
    headings, types = headings + late_fields, types + [ColumnType.OTHER] * len(late_fields)
    by_index = {column: columns[name] for column, name in enumerate(headings) if name in columns}
    words, metadata, notes = split_labels(headings, types, by_index, options)
    if sum(column_type == ColumnType.LIST for column_type in types) > 1 and not options.vector_column:
        notes.append(f"The vectors are from “{fields[0][:40]}”. To change that, pass --vector-column.")
    raw = RawVectors("JSON", words, vectors, None, notes, metadata)
    if not options.is_confirmed:
        check_plausible(raw, "json", words is not None or bool(metadata), options.limit)
    return raw


def _reject_other_data(fields: list[str], has_lists: bool, sample: Sequence[Record]) -> None:
    if not has_lists and not are_dimension_names(fields):
        names = ", ".join(name[:30] for name in fields[:5])
        raise create_doubt_error(f"it has no list of numbers, and {names} are not named like dimensions", "json")
    if has_lists and not re.search("vec|emb|values", fields[0], re.IGNORECASE):
        numbers = chain.from_iterable(value for record in sample if isinstance(value := record.get(fields[0]), list))
        if len(sample) == 1 or not any(isinstance(number, float) for number in numbers):
            raise create_doubt_error(f"“{fields[0][:40]}” is not named like an embedding", "json")


def _collect_rows(
    source: Source, records: Iterable[Record], fields: list[str], has_lists: bool, dim: int
) -> tuple[Array, Metadata]:
    """Return the vectors in `fields`, and a column for each other field. A missing vector is NaN."""
    columns: Metadata = {}
    content, counter, row = bytearray(), TextCounter(), 0
    check_size(0, dim)
    for row, record in enumerate(records, 1):
        check_size(row, dim)
        value = record.pop(fields[0], None) if has_lists else [record.pop(name, None) for name in fields]
        vector = np.full(dim, np.nan, np.float32) if value is None else _convert_vector(value, row)
        if len(vector) != dim:
            raise EmbedlabError(f"row {row:,} {format_length_mismatch(len(vector), dim)}.")
        content += vector.tobytes()
        for name in record:
            if name not in columns:
                counter.add_cells(row - 1, len(columns) + 1)
                columns[name] = [None] * (row - 1)
        values = [convert_value(record.get(name)) for name in columns]
        counter.add_values(values)
        for column, converted in zip(columns.values(), values, strict=True):
            column.append(converted)
        if row % 1000 == 0:
            source.report_progress(row, None)
    return np.frombuffer(content, np.float32).reshape(row, dim), columns


def _convert_vector(value: Any, row: int) -> Array:
    """Return a list, a list in a string, or little-endian float32s in base64, as an array."""
    with suppress(TypeError, ValueError, OverflowError), np.errstate(over="ignore"):
        if isinstance(value, str) and _BASE64.fullmatch(value):
            return np.frombuffer(base64.b64decode(value), "<f4").astype(np.float32)
        if (vector := np.array(split_list(value) if isinstance(value, str) else value, np.float32)).ndim == 1:
            return vector
    raise EmbedlabError(f"row {row:,} has {value!r:.40} where a list of numbers should be.")


def _infer_type(name: str, values: list[Any]) -> ColumnType:
    types = [_get_value_type(name, value) for value in values if value is not None]
    column_type = mode(types or [ColumnType.OTHER])
    return ColumnType.FLOAT if column_type == ColumnType.INTEGER and ColumnType.FLOAT in types else column_type


def _get_value_type(name: str, value: Any) -> ColumnType:
    if isinstance(value, str):
        is_encoded = VECTOR_HEADING.fullmatch(name) and (
            is_list(value) or (_BASE64.fullmatch(value) and len(value) % 4 == 0)
        )
        return ColumnType.LIST if is_encoded else ColumnType.TEXT
    has_quoted_numbers = isinstance(value, list) and value and isinstance(value[0], str) and is_number(value[0])
    if is_vector(value) or (has_quoted_numbers and VECTOR_HEADING.fullmatch(name)):
        return ColumnType.LIST
    return {int: ColumnType.INTEGER, float: ColumnType.FLOAT}.get(type(value), ColumnType.OTHER)


READER = Reader(is_match, read_json_vectors)
