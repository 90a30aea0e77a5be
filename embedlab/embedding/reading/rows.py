"""Split the lines of a text table into cells, and find its delimiter and its header."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.reading.cells import MISSING_VALUES, is_list, is_number, split_list
from embedlab.embedding.reading.columns import WORD_HEADINGS
from embedlab.embedding.reading.contract import ReadOptions
from embedlab.embedding.reading.raw_vectors import MAX_DIM, MAX_METADATA_COLUMNS
from embedlab.embedding.reading.source import MAX_LINE_BYTES, Source, decode_text

SAMPLE_ROWS = 50
_SAMPLE_CELLS = 200_000
_MAX_CELLS = MAX_DIM + MAX_METADATA_COLUMNS
_QUOTED = re.compile(r'"(?:[^"]|"")++"')

Row = tuple[int, list[str]]  # line number and cells

csv.field_size_limit(2**31 - 1)  # iter_rows limits the size of a row


def peek_sample(source: Source, options: ReadOptions) -> list[bytes]:
    """Return the first lines of `source`. Up to three lines of titles and a header may precede the sampled rows."""
    return source.peek_lines(min(options.limit or SAMPLE_ROWS, SAMPLE_ROWS) + 4)


def is_exported_csv(sample: Sequence[bytes]) -> bool:
    """Return True if `sample` starts as embedlab's export does, whose quoted words have no padding and no total."""
    return bool(re.match(rb'word,d0(,[^\n]*)?\n"', b"".join(sample[:2])))


def detect_delimiter(sample: Sequence[bytes]) -> str:
    """Return the delimiter that yields the most numbers in `sample`. A space is penalised: words may hold numbers."""
    if is_exported_csv(sample):
        return ","
    counts, space_weight = {}, 0.7
    for delimiter in "\t;,| ":
        counts[delimiter], lines, first_row = 0.0, enumerate([*sample, b""]), None
        try:
            for _, cells in iter_rows(lines, delimiter):
                counts[delimiter] += _count_numbers(cells[-_MAX_CELLS:], delimiter)
                first_row = first_row or cells
        except EmbedlabError:
            if first_row and len(first_row) > 1 and not is_number(" ".join(first_row).split()[-1]) and not any(lines):
                counts[delimiter], space_weight = counts[delimiter] + 1, 0  # a long quoted text follows its header
    counts[" "] *= space_weight
    return max(counts, key=counts.__getitem__) if any(counts.values()) else " "


def has_quoted_separators(sample: Sequence[bytes]) -> bool:
    """Return True if the tab-separated `sample` has equally long rows only when its quotation marks are honoured."""
    lines = [decode_text(line) for line in sample if line.strip()]
    try:
        rows = list(csv.reader(lines, delimiter="\t"))
    except csv.Error:
        return False
    is_cut = len(lines) > SAMPLE_ROWS  # so its last row may be incomplete
    lengths = {len(cells) for cells in rows[: len(rows) - is_cut]}
    return len(lengths) == 1 and len({line.count("\t") for line in lines}) > 1 and len(rows) > 1


def iter_rows(lines: Iterable[tuple[int, bytes]], delimiter: str, is_quoted: bool = False) -> Iterator[Row]:
    """Yield the non-empty rows of `lines`, which must be numbered consecutively. `is_quoted` applies to TSV."""
    last_line = row_bytes = 0

    def iter_text() -> Iterator[str]:
        nonlocal last_line, row_bytes
        for last_line, line in lines:  # noqa: B007
            if (row_bytes := row_bytes + len(line)) > MAX_LINE_BYTES:
                raise EmbedlabError(
                    f"the row at line {row_end_line + 1:,} exceeds the limit of {MAX_LINE_BYTES:,} bytes, or its "
                    "quotation marks are unbalanced."
                )
            yield decode_text(line)

    records: Iterator[list[str]] = csv.reader(iter_text(), delimiter=delimiter, strict=True)
    if delimiter == " ":
        records = (text.split() for text in iter_text())
    elif delimiter == "\t" and not is_quoted:
        records = (text.rstrip("\r\n").split("\t") for text in iter_text())
    if delimiter in " \t" and not is_quoted:
        records = (list(map(unquote_cell, cells)) if '"' in "".join(cells) else cells for cells in records)
    row_end_line = 0
    try:
        for cells in records:
            row_end_line, row_bytes = last_line, 0
            if any(map(str.strip, cells)):
                yield last_line, cells
    except csv.Error:
        raise EmbedlabError(f"the quotation marks in the row at line {row_end_line + 1:,} are unbalanced.") from None


def unquote_cell(cell: str) -> str:
    """Remove enclosing quotation marks. Only some programs quote TSV cells, so an unpaired mark is part of the word."""
    return cell[1:-1].replace('""', '"') if cell.startswith('"') and _QUOTED.fullmatch(cell) else cell


def read_header_and_sample(rows: Iterator[Row], limit: int | None) -> tuple[list[str] | None, list[Row]]:
    """Return the header and the first data rows. The header is the last mostly filled row before the numeric rows."""
    header: list[str] | None = None
    for _ in range(SAMPLE_ROWS):
        if (row := next(rows, None)) is None:
            break
        cells, lookahead = row[1], []
        if len(cells) > _MAX_CELLS:
            raise EmbedlabError(f"line {row[0]:,} has {len(cells):,} cells, and the limit is {_MAX_CELLS:,}.")
        if (values := _list_values(cells)) or _is_missing_row(cells, header):
            is_header = bool(values) and _is_numbered_header(cells, values, header)
            if is_header is None:
                lookahead = list(islice(rows, 1))
                is_header = bool(lookahead) and not any(map(_is_integer, _list_values(lookahead[0][1])))
            if not is_header:
                sample_count = min(limit or SAMPLE_ROWS, SAMPLE_ROWS, _SAMPLE_CELLS // len(cells) + 1)
                return header, [row, *lookahead, *islice(rows, max(0, sample_count - 1 - len(lookahead)))]
        filled_count = sum(bool(cell.strip()) for cell in cells)
        is_named = any(cell.strip().lower() in WORD_HEADINGS for cell in cells)
        if values or (filled_count > 1 and (is_named or 2 * filled_count > len(cells))):
            header = _merge_headers(header, cells)
        if lookahead:
            rows = chain(lookahead, rows)
    raise EmbedlabError("it does not hold vectors: no row has numbers.")


def _count_numbers(cells: list[str], delimiter: str) -> int:
    if delimiter == " ":  # only those that end the line, since a text may hold numbers
        return len(list(takewhile(is_number, reversed(cells))))
    if len(cells) == 1 and not cells[0].lstrip().startswith(("[", "(", "{")):
        return is_number(cells[0])
    count = 0
    for cell in cells:
        if is_number(cell):
            count += 1
        elif is_list(cell) and (delimiter != "\t" or "," in cell or "[" in cell):  # GloVe may have a tab after the word
            count += len(split_list(cell))
    return count


def _list_values(cells: list[str]) -> list[str]:
    first_cells = [cell for cell in cells[:1] if is_list(cell) or (len(cells) == 1 and is_number(cell))]
    return [cell.strip() for cell in (*first_cells, *(cell for cell in cells[1:] if is_number(cell) or is_list(cell)))]


def _is_missing_row(cells: list[str], header: list[str] | None) -> bool:
    """Return True for a row such as `cat,NA,NA` under `header`, which is data although it has no number."""
    names = [cell.strip().lower() for cell in cells]
    missing_count = sum(name in MISSING_VALUES for name in names[1:] if name)
    return header is not None and len(header) == len(cells) and 2 * missing_count >= len(cells)


def _is_integer(cell: str) -> bool:
    return cell.lstrip("-").isdigit() and cell != "0"  # a spreadsheet writes 0.0 as 0


def _is_numbered_header(cells: list[str], values: list[str], upper: list[str] | None) -> bool | None:
    """Return True if `cells` is a header such as pandas' 0, 1, 2, and None if it is one above a row of decimals."""
    is_sequential = any(values == list(map(str, range(first, first + len(values)))) for first in (0, 1))
    first_names = [cell.strip().lower() for cell in cells[:2]]
    is_labelled = any(name in ("", '""', *WORD_HEADINGS) for name in first_names)
    if upper is not None and len(upper) == len(cells):
        upper_names = [name.strip() for name in upper[1:]]
        has_groups = len(set(upper_names)) < len(upper_names)  # as in: dimension, dimension, dimension
        return is_sequential and has_groups and (is_labelled or None)
    if is_sequential and (is_labelled or cells == list(map(str, range(max(2, len(cells)))))):
        return True
    return None if all(map(str.isdigit, values)) and (is_labelled or (is_sequential and len(values) > 2)) else False


def _merge_headers(upper: list[str] | None, lower: list[str]) -> list[str]:
    if upper is None or len(upper) != len(lower):
        return lower
    return [name if name.strip() else upper_name for upper_name, name in zip(upper, lower, strict=True)]
