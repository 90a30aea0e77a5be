"""Split an edge list, an adjacency list, a matrix or a label file into cells."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from embedlab.corpus.documents import FileReport
from embedlab.corpus.tables import DELIMITERS, Row, iter_lines, parse_delimiter, stream_rows

_SAMPLE_ROWS, _SAMPLE_CELLS, _SAMPLE_CHARACTERS = 2000, 200_000, 100_000
_COMMENT = re.compile(r"^(?:[#%]+(?:[ \t].*)?|%%.*|#.*(?=\n# GMT ))$", re.MULTILINE)  # but #python is a node
_ATTRIBUTES = re.compile(r"^([^{\n]*)(\{(?:'.*)?\})$", re.MULTILINE)  # as networkx writes them
_WEIGHT = re.compile(r"'weight': (?:[\w.]+\()?([^,)}]+)")
_DOUBLE_COLON = re.compile(r"\d+::\w")  # as in MovieLens
_SEPARATOR = re.compile(rf"[ {DELIMITERS}]")
_MIXED_WHITESPACE = re.compile(r"\d+[ \t][-+\d.e \t]*")  # numbers, with tabs and spaces alike between them
_DECIMAL_COMMA = re.compile(r"[^\s,]+ +[^\s,]+ +\d+(?:,\d+)?(?: +\d+)?")


@dataclass
class Table:
    """The rows of a file. Iterating yields all of them, once."""

    sample: list[Row]  # the first rows
    remaining_rows: Iterator[Row]
    is_partial: bool  # whether there may be rows after `sample`
    comments: list[str]  # those above the first row, without their marks
    has_attribute_dicts: bool  # each of networkx's dicts was replaced by its weight

    def __iter__(self) -> Iterator[Row]:
        return chain(self.sample, self.remaining_rows)

    def find_first_row(self) -> int:
        """Return the index in `sample` of the first row that has several cells, and so is not a title."""
        return next((index for index, row in enumerate(self.sample) if sum(map(bool, row.cells)) > 1), 0)


def read_table(blocks: Iterator[str], report: FileReport, delimiter: str | None, suffix: str) -> Table:
    """Return the table in `blocks` of whole lines, and record its delimiter in `report`."""
    first_block = next(blocks, "")
    head = first_block[:_SAMPLE_CHARACTERS]
    blocks = map(_normalise_block, chain([first_block], blocks))
    first_block = next(blocks)
    lines = list(filter(None, map(str.strip, first_block[:_SAMPLE_CHARACTERS].split("\n"))))[:_SAMPLE_ROWS]
    blocks = chain([first_block], blocks)
    if delimiter is None and sum(map(bool, map(_DOUBLE_COLON.match, lines))) > len(lines) / 2:
        rows = stream_rows((block.replace("::", "\t") for block in blocks), "tab")
    elif (candidates := [parse_delimiter(delimiter)] if delimiter else _list_delimiters(lines)) == [" "]:
        rows, report.delimiter = _split_at_spaces(blocks), "space"
    else:
        rows = stream_rows(blocks, delimiter or (candidates[0] if len(candidates) == 1 else None), suffix, report)
    sample, cell_count = [], 0
    for row in islice(rows, _SAMPLE_ROWS):
        sample.append(row)
        if (cell_count := cell_count + len(row.cells)) > _SAMPLE_CELLS and len(sample) > 3:
            break
    is_partial = len(sample) == _SAMPLE_ROWS or cell_count > _SAMPLE_CELLS or len(first_block) > 5 * _SAMPLE_CHARACTERS
    preamble = "\n".join(head.split("\n")[: sample[0].line - 1]) if sample else ""
    comments = [comment.lstrip("#%").strip() for comment in _COMMENT.findall(preamble)]
    return Table(sample, rows, is_partial, comments, "{" in head and bool(_ATTRIBUTES.search(head)))


def remove_comments(text: str) -> str:
    return _COMMENT.sub("", text) if "#" in text or "%" in text else text


def normalise_name(name: str) -> str:
    """Return a node's `name` as the table formats would give it: on one line, stripped and in NFC."""
    name = name.encode(errors="replace").decode()  # an escape in JSON or GML may be an unpaired surrogate
    return unicodedata.normalize("NFC", " ".join(name.strip().splitlines()))


def _list_delimiters(lines: list[str]) -> list[str]:
    """Return the delimiters that most of `lines` have, or else a space. A ragged table defeats `stream_rows`."""
    lines = [line for line in lines if _SEPARATOR.search(line)]
    if all(map(_DECIMAL_COMMA.fullmatch, lines[1:] or lines)) and not any("," in line.split()[0] for line in lines):
        return [" "]
    if all(map(_MIXED_WHITESPACE.fullmatch, lines)) and any(re.search(r"\d +\d", line) for line in lines):
        return [" "]
    return [each for each in DELIMITERS if sum(each in line for line in lines) > len(lines) / 2] or [" "]


def _split_at_spaces(blocks: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(iter_lines(blocks), 1):
        if cells := line.split():
            yield Row(number, next(csv.reader([" ".join(cells)], delimiter=" ")) if '"' in line else cells)


def _normalise_block(block: str) -> str:
    """Remove comments, replace networkx's attribute dicts with their weights, and apply NFC."""
    block = remove_comments(block)
    if "{" in block:
        block = _ATTRIBUTES.sub(lambda match: match[1] + "".join(_WEIGHT.findall(match[2])[:1]), block)
    return block if block.isascii() else unicodedata.normalize("NFC", block)
