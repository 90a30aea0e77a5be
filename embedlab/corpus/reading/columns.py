"""Detect a table's header row and its text column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.documents import FileReport
from embedlab.corpus.headings import TEXT_NAMES, find_numeric_columns, is_common_name, is_number
from embedlab.corpus.metadata import match_name
from embedlab.corpus.reading.contract import ReadingOptions, Record
from embedlab.corpus.tables import Row

MAX_HEADING_LENGTH = 60
_MAX_HEADING_WORDS = 4  # unless it is a survey's question
SAMPLE_ROWS = 300
_NOT_PROSE = re.compile(r"https?://\S+|[\d\W_]+")


def iter_records(rows: Iterable[Row], options: ReadingOptions, report: FileReport, sheet: str = "") -> Iterator[Record]:
    """Yield each data row of `rows` as a record keyed by column name.

    `report` receives a note on each row that is not read as data, unless it is certainly the header.
    """

    def add_note(message: str) -> None:
        report.add_note(f"sheet “{sheet}”: {message}" if sheet else message)

    rows = iter(rows)
    if not (sample := list(islice(map(_check_width, rows), SAMPLE_ROWS))):
        return
    first = 0 if options.header is False else _find_first_row(sample, options)
    first_line, first_cells = sample[first]
    has_header = options.header
    if has_header is None:
        has_header, is_certain = _detect_header(first_cells, sample[first + 1 :], options)
        if has_header and not is_certain:
            add_note(f"line {first_line} was taken for the header; if it is data, use --no-header")
    if first:
        add_note(f"rows skipped as titles above line {first_line}: {first}")
    if report.has_header is None:  # the first sheet decides
        report.has_header = has_header
    data = sample[first + has_header :]
    if has_header and _has_unnamed_index(first_cells, data):
        add_note("the header is one cell short, so the first column was taken for row numbers")
        first_cells = ["", *first_cells]
    if options.header is False:  # the first row may be a title
        first_cells = max((row.cells for row in data), key=len)
    names = _name_columns(first_cells if has_header else [""] * len(first_cells))
    short_count, first_short_line = 0, 0
    for line, cells in chain(data, rows):
        if len(cells) < len(names):
            short_count, first_short_line = short_count + 1, first_short_line or line
        elif any(cells[len(names) :]):
            raise EmbedlabError(
                f"the row at line {line} has more cells than the {'header' if has_header else 'first row'}; "
                f"put its text in quotes, or set --delimiter if it is not {report.delimiter}"
            )
        yield dict(zip(names, cells, strict=False))
    if short_count:
        add_note(f"rows with fewer than {len(names)} cells: {short_count:,}, the first at line {first_short_line:,}")


def select_text_column(sample: list[Record], text_column: str | None, label_column: str | None) -> str:
    """Return the column of `sample` that matches `text_column` or, if that is None, the one with the most letters.

    The count is multiplied by 4 for a name in TEXT_NAMES, and any other column is preferred to `label_column`.
    """
    names = list(dict.fromkeys(name for record in sample for name in record))
    label_column = label_column and match_name(names, label_column)
    if text_column is not None:
        if (match := match_name(names, text_column)) is None:
            raise EmbedlabError(f"it has no column “{text_column}”, only: {', '.join(names[:30])}")
        if match == label_column:
            raise EmbedlabError(f"the column “{match}” cannot be both the text and the label")
        return match

    def score_column(name: str) -> tuple[bool, int]:
        letter_count = sum(len(_NOT_PROSE.sub("", record.get(name, "")[:2000])) for record in sample)
        return name != label_column, letter_count * (4 if name.lower() in TEXT_NAMES else 1)

    return max(names, key=score_column) if len(names) > 1 else names[0]


def _check_width(row: Row) -> Row:
    """Return `row`, without the empty cells past the limit that spreadsheets pad some rows with."""
    if len(row.cells) <= limits.MAX_FIELDS:
        return row
    if any(islice(row.cells, limits.MAX_FIELDS, None)):
        raise EmbedlabError(f"the row at line {row.line} exceeds the limit of {limits.MAX_FIELDS:,} columns")
    return Row(row.line, row.cells[: limits.MAX_FIELDS])


def _find_first_row(rows: list[Row], options: ReadingOptions) -> int:
    """Return the index of the table's first row. Narrower rows above it are titles."""
    widths = {index: _count_used_columns(cells) for index, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1}
    if not widths:
        return next((index for index, row in enumerate(rows[:5]) if _is_text_name("".join(row.cells), options)), 0)
    width = Counter(widths.values()).most_common(1)[0][0]
    first = next(index for index in widths if widths[index] >= min(width, 3))
    if first and not any(map(is_common_name, rows[first].cells)):
        # A header is narrower than its rows if a column has no name, or if cells have unquoted delimiters.
        above = rows[first - 1].cells
        is_named = len(above) > 1 and any(_is_text_name(cell, options) for cell in above)
        is_padded_title = width > 2 and len(above) >= width
        is_indexed = width == 2 and not above[0] and is_number(rows[first].cells[0])
        if (is_named and not is_padded_title) or is_indexed or _has_unnamed_index(above, rows[first:]):
            return first - 1
    return first


def _count_used_columns(cells: list[str]) -> int:
    return max(index for index, cell in enumerate(cells, 1) if cell)


def _is_text_name(cell: str, options: ReadingOptions) -> bool:
    return cell.lower() in (*TEXT_NAMES, (options.text_column or "text").lower())


def _detect_header(cells: list[str], later_rows: list[Row], options: ReadingOptions) -> tuple[bool, bool]:
    """Return whether `cells` are the header of `later_rows`, and whether that is certain."""
    rows = [row.cells for row in later_rows if row.cells != cells]  # concatenated files repeat their header
    if all(sum(map(bool, row)) == 1 for row in [cells, *rows]):  # only its name tells a heading from a short document
        return _is_text_name("".join(cells), options), True
    repeated = {index for row in rows for index, cell in enumerate(row[: len(cells)]) if cell and cell == cells[index]}
    unique = {index: cell for index, cell in enumerate(cells) if cell and index not in repeated}
    if any(_is_text_name(cell, options) for cell in unique.values()) or sum(map(is_common_name, cells)) > 1:
        return True, True
    numeric, numbered = find_numeric_columns(rows), cells[not cells[0] :]
    if numbered == list(map(str, range(len(numbered)))) and len(numeric) < len(cells):  # the default names of pandas
        return True, False
    if any(len(cell) > MAX_HEADING_LENGTH for cell in cells):
        return False, False
    if any(is_common_name(cell) or (index in numeric and not is_number(cell)) for index, cell in unique.items()):
        return True, any(map(is_common_name, unique.values())) or not any(" " in cell for cell in cells)
    has_sentence = any(len(cell.split()) > _MAX_HEADING_WORDS and not cell.endswith("?") for cell in cells)
    return not (repeated or has_sentence or any(map(is_number, cells))), False


def _has_unnamed_index(header: list[str], rows: list[Row]) -> bool:
    """Return True if `rows` start with row numbers for which `header` has no cell, as R's write.table writes them."""
    if len(header) < 2 or header[0].lower() in ("", "id") or not rows or rows[0].cells[0] not in ("0", "1"):
        return False
    numbered_rows = enumerate(rows, int(rows[0].cells[0]))
    return any(row.cells[-1] for row in rows) and all(
        len(cells) == len(header) + 1 and cells[0] == str(number) for number, (_, cells) in numbered_rows
    )


def _name_columns(cells: list[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        name = cell or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names.append(name)
    return names
