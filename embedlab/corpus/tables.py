"""Parse delimited text into rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.dialects import Dialect, Sample, detect_delimiters, detect_dialect
from embedlab.corpus.documents import FileReport

DELIMITERS = "\t;,|"
DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " ", "none": ""}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 20_000, 2_000_000
_MAX_LINE_DELIMITERS = 1_000_000  # a parsed cell takes about 60 bytes, however short it is
_DELIMITER_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])')  # Excel's


class Row(NamedTuple):
    line: int
    cells: list[str]


def parse_delimiter(value: str) -> str:
    """Return the character for the option's `value`, or "" for none. Raise EmbedlabError if it is invalid."""
    if (name := "tab" if value == r"\t" else value.lower()) in DELIMITER_NAMES:
        return DELIMITER_NAMES[name]
    if len(value) != 1 or value in '"\r\n':
        names = ", ".join(DELIMITER_NAMES)
        raise EmbedlabError(f"delimiter must be {names} or one character other than a quotation mark, not {value!r}.")
    return value


def format_delimiter(delimiter: str) -> str:
    """Return the option's value for the character `delimiter`. This is the inverse of `parse_delimiter`."""
    return next((name for name, character in DELIMITER_NAMES.items() if character == delimiter), delimiter)


def read_rows(text: str) -> list[Row]:
    """Return the non-empty rows of the table `text`."""
    return list(stream_rows([text]))


def stream_rows(
    blocks: Iterable[str], delimiter: str | None = None, suffix: str = "", report: FileReport | None = None
) -> Iterator[Row]:
    """Yield the non-empty rows of `blocks`, with stripped cells. The dialect is detected from their start.

    Args:
        blocks: The text.
        delimiter: A value that `parse_delimiter` accepts, or None to detect it.
        suffix: The file's suffix, such as ".tsv", which is evidence of the delimiter.
        report: Its `delimiter` is set before the first row is yielded. It may also receive a note.

    Raises:
        EmbedlabError: The delimiter is ambiguous, a line has too many delimiters, or quotation marks do not pair up.
    """
    report = report or FileReport("")
    blocks = iter(blocks)
    head = next(blocks, "").removeprefix("\ufeff")
    while len(head) < _SAMPLE_CHARACTERS and (block := next(blocks, None)) is not None:
        head += block
    if hint := _DELIMITER_HINT.match(head):
        head, delimiter = head[hint.end() :], hint[1] if delimiter is None else delimiter
    sample_lines = list(islice(iter_lines([head[:_SAMPLE_CHARACTERS]]), _SAMPLE_LINES))
    sample = Sample(sample_lines, len(head) >= _SAMPLE_CHARACTERS or len(sample_lines) == _SAMPLE_LINES)
    candidates = detect_delimiters(sample, suffix) if delimiter is None else [parse_delimiter(delimiter)]
    if len(candidates) > 1:
        names = " or ".join(format_delimiter(each) if each else "none (one column)" for each in candidates)
        raise EmbedlabError(f"its delimiter may be {names}; choose one with --delimiter")
    report.delimiter = format_delimiter(candidates[0])
    yield from _parse_rows(iter_lines(chain([head], blocks)), detect_dialect(sample, candidates[0]), report)


def iter_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Yield the lines of `blocks` with their terminators. Only \\n and \\r end a line."""
    fragments: list[str] = []
    for block in blocks:
        for line in io.StringIO(block, newline=""):
            if line[-1] not in "\r\n":
                fragments.append(line)
            elif fragments:
                yield "".join([*fragments, line])
                fragments = []
            else:
                yield line
    if fragments:
        yield "".join(fragments)


def _check_line_widths(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if len(line) > _MAX_LINE_DELIMITERS and line.count(delimiter) > _MAX_LINE_DELIMITERS:
            raise EmbedlabError(f"line {number:,} exceeds the limit of {_MAX_LINE_DELIMITERS:,} delimiters")
        yield line


def _parse_rows(lines: Iterable[str], dialect: Dialect, report: FileReport) -> Iterator[Row]:
    lines = _check_line_widths(lines, dialect.delimiter) if dialect.delimiter else lines
    reader, line, is_merge_possible = dialect.create_reader(lines), 1, dialect == Dialect("\t")
    try:
        for cells in reader:
            # In TSV that was written without quoting, two stray quotation marks would merge the rows between them.
            if is_merge_possible and reader.line_num > line and any("\t" in cell.partition("\n")[2] for cell in cells):
                report.add_note(
                    f"lines {line:,} to {reader.line_num:,} are one row, since quotation marks enclose them"
                )
                is_merge_possible = False
            if any(stripped := list(map(str.strip, cells))):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error:
        raise EmbedlabError(f"the quotation marks in the row at line {line} do not pair up") from None
