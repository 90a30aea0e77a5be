"""Excel and OpenDocument spreadsheets."""

import zipfile
from collections.abc import Iterator
from typing import IO

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import FileReport
from embedlab.corpus.reading.cells import format_cell
from embedlab.corpus.reading.columns import iter_records
from embedlab.corpus.reading.contract import InputFile, Reader, ReadingOptions, Table
from embedlab.corpus.reading.streams import check_zip_size
from embedlab.corpus.tables import Row


def read_tables(file: InputFile) -> Iterator[Table]:
    with file.open_seekable() as stream:
        if zipfile.is_zipfile(stream):
            check_zip_size(zipfile.ZipFile(stream).infolist())
        stream.seek(0)
        yield from read_excel_sheets(stream, file.options, file.report)


def read_excel_sheets(file: IO[bytes], options: ReadingOptions, report: FileReport) -> Iterator[Table]:
    """Yield the name and the records of each sheet of `file`, starting with the sheet that has the most text."""
    from python_calamine import CalamineWorkbook, PasswordError

    try:
        workbook = CalamineWorkbook.from_filelike(file)
    except PasswordError:
        raise EmbedlabError("it is password-protected") from None
    names = workbook.sheet_names
    sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names}
    largest = max(sheets, key=lambda name: sum(len(str(value)) for row in sheets[name] for value in row))
    for name in dict.fromkeys([largest, *sheets]):
        cells = ([format_cell(value) for value in row] for row in sheets[name])
        yield (
            name,
            iter_records((Row(line, row) for line, row in enumerate(cells, 1) if any(row)), options, report, name),
        )


READER = Reader("Excel", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_tables=read_tables)
