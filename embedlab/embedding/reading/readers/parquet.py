"""Parquet tables with a word column, and either one column of lists or one column for each dimension."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.metadata import MetadataValue
from embedlab.embedding.reading.columns import ColumnType, select_vector_columns
from embedlab.embedding.reading.contract import Reader, ReadOptions
from embedlab.embedding.reading.labels import convert_value, split_labels
from embedlab.embedding.reading.numbers import format_length_mismatch
from embedlab.embedding.reading.raw_vectors import RawVectors, TextCounter, count_rows_to_read
from embedlab.embedding.reading.source import Source

MAGIC = b"PAR1"
_BATCH_ROWS = 1024


def is_match(source: Source, options: ReadOptions) -> bool:
    return source.head.startswith(MAGIC)


def read_parquet(source: Source, options: ReadOptions) -> RawVectors:
    try:
        file = pq.ParquetFile(source.stream, buffer_size=2**20, pre_buffer=False)
        return _read_batches(source, file, options)
    except MemoryError:
        raise
    except pa.ArrowException, OverflowError:
        raise EmbedlabError(f"it is corrupt or truncated near row {source.row + 1:,}.") from None


def _read_batches(source: Source, file: pq.ParquetFile, options: ReadOptions) -> RawVectors:
    schema, row_count = file.schema_arrow.empty_table().flatten().schema, file.metadata.num_rows
    headings = [name.removeprefix("metadata.") for name in schema.names]
    headings = [
        short if short not in schema.names else name for short, name in zip(headings, schema.names, strict=True)
    ]
    types = list(map(_get_column_type, schema.types))
    vector_columns = select_vector_columns(headings, types, options)
    read_count = count_rows_to_read(row_count, len(vector_columns), options.limit)
    columns: dict[int, list[MetadataValue]] = {each: [] for each in sorted({*range(len(types))} - {*vector_columns})}
    has_lists = types[vector_columns[0]] == ColumnType.LIST
    notes = []
    if unused := [column for column in columns if _is_bulky(schema.types[column])]:
        hint = " To use another column of vectors, pass --vector-column." if has_lists else ""
        notes.append(f"Ignored columns: {', '.join(headings[column][:40] for column in unused[:10])}.{hint}")
        columns = {column: values for column, values in columns.items() if column not in unused}
    counter, blocks = TextCounter(), list[Array]()
    counter.add_cells(read_count * len(columns), len(columns))
    for full_batch in file.iter_batches(min(read_count, _BATCH_ROWS) or 1):
        batch = pa.table(full_batch.slice(0, read_count - source.row)).flatten()
        if has_lists:
            lists = batch[vector_columns[0]].combine_chunks()
            blocks.append(_stack_lists(lists, source.row, blocks[0].shape[1] if blocks else None))
            count_rows_to_read(row_count, blocks[0].shape[1], options.limit)
        else:
            blocks.append(np.column_stack([_cast_to_float32(batch[column]) for column in vector_columns]))
        for column, values in columns.items():
            converted = list(map(convert_value, batch[column].to_pylist()))
            counter.add_cells(0, 0, sum(len(value) for value in converted if isinstance(value, str)))
            values.extend(converted)
        source.row += len(batch)
        source.report_progress(source.row, read_count)
        if source.row == read_count:
            break
    vectors = np.concatenate(blocks or [np.empty((0, 1), np.float32)])
    words, metadata, label_notes = split_labels(headings, types, columns, options)
    return RawVectors("Parquet", words, vectors, row_count, notes + label_notes, metadata)


def _is_bulky(data_type: pa.DataType) -> bool:
    """Return True for a column of other vectors, which would be many times larger as text."""
    return _get_column_type(data_type) == ColumnType.LIST and pa.types.is_floating(data_type.value_type)


def _stack_lists(lists: pa.Array, row_offset: int, dim: int | None) -> Array:
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    dim = dim or int(np.bincount(lengths).argmax()) or int(lengths.max()) or 1
    for row in np.flatnonzero(lengths != dim)[:1]:
        raise EmbedlabError(f"row {row_offset + row + 1:,} {format_length_mismatch(lengths[row], dim)}.")
    return _cast_to_float32(lists.flatten()).reshape(-1, dim)


def _cast_to_float32(column: pa.Array) -> Array:
    """Return `column` as a NumPy array in which nulls are NaN."""
    return column.cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)


def _get_column_type(data_type: pa.DataType) -> ColumnType:
    if pa.types.is_dictionary(data_type):
        return _get_column_type(data_type.value_type)
    if pa.types.is_list(data_type) or pa.types.is_large_list(data_type) or pa.types.is_fixed_size_list(data_type):
        is_numeric = _get_column_type(data_type.value_type) in (ColumnType.FLOAT, ColumnType.INTEGER)
        return ColumnType.LIST if is_numeric else ColumnType.OTHER
    if data_type in (pa.string(), pa.large_string(), pa.string_view(), pa.binary()):
        return ColumnType.TEXT
    if pa.types.is_floating(data_type):
        return ColumnType.FLOAT
    return ColumnType.INTEGER if pa.types.is_integer(data_type) else ColumnType.OTHER


READER = Reader(is_match, read_parquet)
