"""Word lists that accompany a file of vectors: one word a line, a table with a word column, JSON, or .npy."""

import csv
import re
from typing import Any, NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.escapes import unescape_formula
from embedlab.embedding.metadata import MetadataValue
from embedlab.embedding.reading.cells import infer_column_type, parse_metadata
from embedlab.embedding.reading.columns import ColumnType, find_word_heading, normalise_headings
from embedlab.embedding.reading.contract import ReadOptions
from embedlab.embedding.reading.json_values import iter_json_values
from embedlab.embedding.reading.labels import Labels, split_labels
from embedlab.embedding.reading.raw_vectors import TextCounter, check_size
from embedlab.embedding.reading.readers import npy
from embedlab.embedding.reading.rows import SAMPLE_ROWS
from embedlab.embedding.reading.source import Source, decode_text

_WITH_COUNT = re.compile(r"(.+) \d+")
_EXPORT_HEADINGS = ["word", "rank"]


class _Table(NamedTuple):
    rows: list[list[str]]
    headings: list[str] | None = None
    is_delimited: bool = False


def read_word_list(source: Source, row_count: int, is_exact: bool, options: ReadOptions) -> Labels:
    """Return the labels for `row_count` vectors. Unless `is_exact`, the input was limited and may have more words."""
    if source.head.startswith(npy.MAGIC):
        candidates = [_Table([[word] for word in npy.read_npy_words(source)])]
    elif ".json" in source.name.lower():
        candidates = [_Table([[word] for word in list_words_by_id(read_json(source))])]
    else:
        candidates = _parse_candidates(source, options)
    for table in candidates:
        if len(table.rows) >= row_count and not is_exact and [""] in table.rows[:row_count]:
            raise EmbedlabError(
                f"row {table.rows.index(['']) + 1:,} is blank. Whether it has a vector depends on the total row count, "
                "so remove the blank lines or omit the limit."
            )
        if len(table.rows) == row_count or (len(table.rows) > row_count and not is_exact):
            return _split_table(table, options)
    word_count = len(candidates[0].rows)
    raise EmbedlabError(
        f"it has {word_count:,} words for {row_count:,} vectors, so row {min(word_count, row_count) + 1:,} has no "
        f"{'word' if word_count < row_count else 'vector'}."
    )


def _split_table(table: _Table, options: ReadOptions) -> Labels:
    width = max(map(len, [table.headings or [""], *table.rows]))
    TextCounter().add_cells(width * len(table.rows), width)
    headings = [*(table.headings or []), *[""] * width][:width]
    cells = [[row[column] if column < len(row) else "" for row in table.rows] for column in range(width)]
    types = [infer_column_type(column[:SAMPLE_ROWS]) for column in cells]
    if not table.headings or width == 1:  # its first column is the words, even if they are numbers
        types[0] = ColumnType.TEXT
    columns: dict[int, list[MetadataValue]] = {column: list(values) for column, values in enumerate(cells)}
    if headings == _EXPORT_HEADINGS and cells[1] == [str(rank) for rank in range(1, len(table.rows) + 1)]:
        del columns[1]
    words, metadata, notes = split_labels(headings, types, columns, options)
    words = list(map(unescape_formula, words)) if words and table.is_delimited else words
    return Labels(words, {name: parse_metadata(values) for name, values in metadata.items()}, notes)


def read_json(source: Source) -> Any:
    for value, is_line in iter_json_values(source):
        if not is_line:
            return value
        break
    raise EmbedlabError("it is not one JSON value.")


def list_words_by_id(vocabulary: Any) -> list[str]:
    """Return the words of `vocabulary`, which is a list of words or a mapping from word to row, in row order."""
    if isinstance(vocabulary, list) and all(isinstance(word, str) for word in vocabulary):
        return vocabulary
    if not isinstance(vocabulary, dict) or not all(isinstance(row, int) and row >= 0 for row in vocabulary.values()):
        raise EmbedlabError("it is neither a list of words nor a mapping from words to rows.")
    word_by_row = {row: word for word, row in vocabulary.items()}
    check_size(size := max(word_by_row, default=-1) + 1, 1)
    return [word_by_row.get(row, "") for row in range(size)]


def _parse_candidates(source: Source, options: ReadOptions) -> list[_Table]:
    """Return the possible word lists, most likely first. Only the row count can identify a header or a blank word."""
    lines, counter = [], TextCounter()
    for number, line in source.iter_lines():
        check_size(number - 1, 1)
        counter.add_cells(1, 1, len(line))
        lines.append(decode_text(line.rstrip(b"\r\n")))
    without_blanks = [line for line in lines if line.strip(" \t")]
    with_blanks = lines[: max((number for number, line in enumerate(lines, 1) if line), default=0)]
    name = source.name.lower()
    versions = [with_blanks] if with_blanks == without_blanks else [with_blanks, without_blanks]
    return [table for version in versions for table in _extract_tables(version, name, options)]


def _extract_tables(lines: list[str], name: str, options: ReadOptions) -> list[_Table]:
    if not lines:
        return [_Table([])]
    is_table = ".csv" in name or ".tsv" in name or "\t" in lines[0]
    if not is_table and all(matches := [_WITH_COUNT.fullmatch(line) for line in lines]):
        return [_Table([[match[1]] for match in matches if match])]  # as gensim and GloVe write their vocabularies
    rows = _split_cells(lines, ".csv" in name) if is_table else [[line.strip(" ") or line] for line in lines]
    is_named = find_word_heading(normalise_headings(rows[0])) is not None or options.word_column in rows[0]
    # In Projector's format, a file with several columns has a header.
    has_header = is_named or (len(rows[0]) > 1 and not any(map(str.isdigit, rows[0])))
    return [_Table(rows[1:], rows[0], is_table)] * has_header + [_Table(rows, None, is_table)]


def _split_cells(lines: list[str], is_csv: bool) -> list[list[str]]:
    """Split `lines` into cells. Projector does not quote cells, so unquote only if the header shows another writer."""
    delimiter = max("\t,;", key=lines[0].count)
    headings = [cell.strip('" ').lower() for cell in lines[0].split(delimiter)]
    is_rewritten = find_word_heading(headings) is not None and (lines[0].startswith('"') or delimiter != "\t")
    if not is_csv and not is_rewritten:
        return [line.split("\t") for line in lines]
    try:
        return [cells or [""] for cells in csv.reader((f"{line}\n" for line in lines), delimiter=delimiter)]
    except csv.Error as error:
        raise EmbedlabError(f"it is not a CSV table ({error}).") from None
