"""Vectors that are already in memory: an array or nested lists with their words, a mapping, or a DataFrame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.metadata import MetadataValue
from embedlab.embedding.reading.columns import ColumnType, normalise_headings, select_vector_columns
from embedlab.embedding.reading.contract import NO_COLUMN, ReadOptions
from embedlab.embedding.reading.labels import convert_value, flatten_fields, split_labels
from embedlab.embedding.reading.numbers import format_length_mismatch
from embedlab.embedding.reading.raw_vectors import RawVectors, TextCounter, count_rows_to_read, prefix_errors
from embedlab.embedding.reading.source import decode_text

_SAMPLE_SIZE = 50


def read_from_memory(source: Any, words: Sequence[Any] | None, options: ReadOptions) -> RawVectors:
    """Read the first `options.limit` rows of `source`, which `words` names by position."""
    with prefix_errors("source"):
        if isinstance(source, list | tuple) and source and all(isinstance(record, dict) for record in source):
            source = pd.DataFrame(map(flatten_fields, source))
        if isinstance(source, pd.DataFrame):
            raw, words = _read_frame(source, words, options)
        elif isinstance(source, Mapping):
            words = list(source) if words is None else words
            raw = RawVectors("mapping", None, _read_matrix(list(source.values()), options.limit), len(source))
        else:
            if words is None and isinstance(source, pd.Series) and not _is_default_index(source.index):
                words = source.index.tolist()
            raw = RawVectors("array", None, _read_matrix(source, options.limit), len(source))
        if words is None:
            return raw
        if len(words) != raw.row_count:
            raise EmbedlabError(f"it has {raw.row_count:,} rows, but words has length {len(words):,}.")
    selected_words = enumerate(words[: len(raw.vectors)])
    return replace(raw, words=[_convert_word(index, word, options.encoding) for index, word in selected_words])


def _read_frame(
    frame: pd.DataFrame, words: Sequence[Any] | None, options: ReadOptions
) -> tuple[RawVectors, Sequence[Any] | None]:
    """Return the rows of `frame`, and the words if they do not come from a column that `split_labels` selects."""
    has_text_index = _infer_column_type(pd.Series(frame.index.to_flat_index())) == ColumnType.TEXT
    names = normalise_headings(list(map(str, frame.columns)))
    if words is None and not options.word_column and "word" in names:
        words = frame.iloc[:, names.index("word")].tolist()
    elif words is None and not options.word_column and has_text_index:
        words = frame.index.tolist()
    if words is not None:  # with words=frame["item"], that column is neither a dimension nor metadata
        labels = pd.Index(words, dtype=object, tupleize_cols=False)
        has_text_index &= not labels.equals(frame.index)
        copies = (
            i for i, (_, each) in enumerate(frame.items()) if each.dtype.kind != "f" and _has_values(each, labels)
        )
        word_column = next(copies, None)
        frame = frame.iloc[:, [column for column in range(frame.shape[1]) if column != word_column]]
    if has_text_index or (options.word_column and options.word_column in frame.index.names):
        frame = frame.copy(deep=False)
        frame.insert(frame.shape[1], frame.index.name or "index", frame.index.to_flat_index(), allow_duplicates=True)
    options = replace(options, has_word_list=words is not None)
    headings, types = list(map(str, frame.columns)), [_infer_column_type(column) for _, column in frame.items()]
    vector_columns = select_vector_columns(headings, types, options)
    rows = frame.iloc[: count_rows_to_read(len(frame), len(vector_columns), options.limit)]
    if types[vector_columns[0]] == ColumnType.LIST:
        vectors = _read_matrix(rows.iloc[:, vector_columns[0]], options.limit)
    else:
        vectors = np.column_stack([_convert_column(rows.iloc[:, column]) for column in vector_columns])
    others = sorted({*range(len(types))} - {*vector_columns})
    unused = [column for column in others if types[column] == ColumnType.LIST and _has_floats(rows.iloc[:, column])]
    others = [column for column in others if column not in unused]
    TextCounter().add_cells(len(rows) * len(others), len(others))
    columns = {column: _list_values(rows.iloc[:, column], options.encoding) for column in others}
    if words is not None:
        options = replace(options, word_column=NO_COLUMN)
    column_words, metadata, notes = split_labels(headings, types, columns, options)
    if unused:
        notes.append(f"Ignored columns: {', '.join(headings[column][:40] for column in unused[:10])}.")
    if words is None and column_words is None and not options.word_column and not _is_default_index(frame.index):
        words, notes = list(map(str, frame.index)), [*notes, "The rows are named by the index."]
    return RawVectors("DataFrame", column_words, vectors, len(frame), notes, metadata), words


def _is_default_index(index: pd.Index) -> bool:
    return index.equals(pd.RangeIndex(len(index))) or not index.is_unique


def _has_values(column: pd.Series, labels: pd.Index) -> bool:
    return _infer_column_type(column) != ColumnType.LIST and labels.equals(pd.Index(column.tolist(), dtype=object))


def _has_floats(lists: pd.Series) -> bool:
    return any(_is_sequence(row) and len(row) and np.asarray(row[0]).dtype.kind == "f" for row in lists.head(1))


def _list_values(column: pd.Series, encoding: str | None) -> list[MetadataValue]:
    values = (None if is_missing else value for value, is_missing in zip(column.tolist(), column.isna(), strict=True))
    return [decode_text(value, encoding) if isinstance(value, bytes) else convert_value(value) for value in values]


def _infer_column_type(column: pd.Series) -> ColumnType:
    """Return the most common type of the first values, so that one corrupt cell does not exclude its column."""
    if column.dtype.kind in "fiu":
        return ColumnType.FLOAT if column.dtype.kind == "f" else ColumnType.INTEGER
    return mode([_get_value_type(value) for value in column.dropna().head(_SAMPLE_SIZE)] or [ColumnType.OTHER])


def _get_value_type(value: Any) -> ColumnType:
    if isinstance(value, str | bytes):
        return ColumnType.TEXT
    if _is_sequence(value):
        return ColumnType.OTHER if isinstance(next(iter(value), 0), str | dict) else ColumnType.LIST
    return ColumnType.FLOAT if isinstance(value, Real) and not isinstance(value, bool) else ColumnType.OTHER


def _convert_column(column: pd.Series) -> Array:
    try:
        with np.errstate(over="ignore"):  # screening counts the infinite values
            return pd.to_numeric(column).to_numpy(np.float32, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise EmbedlabError(f"its column {column.name!r} has a value that is not a number ({error}).") from None


def _read_matrix(source: Any, limit: int | None) -> Array:
    matrix = source if isinstance(source, list | tuple) else _convert_to_array(source)
    if not isinstance(matrix, np.ndarray) or (matrix.dtype == object and matrix.ndim):
        matrix = _stack_rows(matrix, limit)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu":
        raise EmbedlabError(f"it is an array of {matrix.dtype} with shape {matrix.shape}, not a numeric matrix.")
    matrix = matrix[: count_rows_to_read(len(matrix), matrix.shape[1], limit)]
    return np.where(matrix.mask, np.nan, matrix.data) if isinstance(matrix, np.ma.MaskedArray) else matrix


def _stack_rows(rows: Sequence[Any] | Array, limit: int | None) -> Array:
    rows = rows[:limit]
    lengths = [len(row) if _is_sequence(row) else 0 for row in rows]
    if dim := mode([length for length in lengths if length] or [0]):
        count_rows_to_read(len(rows), dim, limit)
    for index, length in enumerate(lengths):
        if length != dim:
            raise EmbedlabError(f"row {index + 1:,} {format_length_mismatch(length, dim)}.")
    return _convert_to_array([row.tolist() if getattr(row, "dtype", None) == "O" else row for row in rows])


def _convert_to_array(values: Any) -> Array:
    try:
        return np.asanyarray(values)
    except (TypeError, ValueError, RuntimeError) as error:  # PyTorch raises these for GPU tensors and gradients
        raise EmbedlabError(f"it cannot be converted to a NumPy array: {error}") from None


def _is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _convert_word(index: int, word: Any, encoding: str | None) -> str:
    """As in a file, an integer id becomes its digits, and a missing word is empty so that screening drops its row."""
    if isinstance(word, str) or (isinstance(word, Integral) and not isinstance(word, bool)):
        return str(word)
    if isinstance(word, bytes):
        return decode_text(word, encoding)
    if pd.isna(word) is True:
        return ""
    raise EmbedlabError(f"words[{index}] must be a string or an integer, not {word!r:.40}.")
