"""Parquet tables."""

from collections.abc import Iterator

from embedlab.corpus.reading.cells import flatten_record
from embedlab.corpus.reading.contract import InputFile, Reader, Table


def read_tables(file: InputFile) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile

    with file.open_seekable() as stream:
        batches = ParquetFile(stream).iter_batches(1000)
        yield "", (flatten_record(row) for batch in batches for row in batch.to_pylist())


READER = Reader("Parquet", (".parquet",), read_tables=read_tables)
