"""Delimited text."""

from collections.abc import Iterator

from embedlab.corpus.reading.columns import iter_records
from embedlab.corpus.reading.contract import InputFile, Reader, Table
from embedlab.corpus.tables import stream_rows


def read_tables(file: InputFile) -> Iterator[Table]:
    rows = stream_rows(file.decode_blocks(), file.options.delimiter, file.suffix or ".csv", file.report)
    yield "", iter_records(rows, file.options, file.report)


READER = Reader("CSV", (".csv", ".tsv", ".tab"), read_tables=read_tables)
