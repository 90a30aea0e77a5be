"""Lines with a word and its numbers, as in the text formats of word2vec, fastText and GloVe."""

import re
from collections.abc import Iterator

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.escapes import unescape_spaces
from embedlab.embedding.reading.numbers import RowParser, format_length_mismatch, is_number
from embedlab.embedding.reading.source import Source, decode_text

HEADER = re.compile(rb"\s*(\d{1,18}) +(\d{1,18})\s*")
Lines = Iterator[tuple[int, bytes]]
_MIN_PRECISION_SAMPLES = 60  # this many numbers of equal precision imply a fixed-precision file


def parse_header(line: bytes) -> tuple[int, int]:
    """Return the row count and the dimension in word2vec's header `line`."""
    if not (header := HEADER.fullmatch(line)):
        raise EmbedlabError(f"it starts with “{line[:30].decode(errors='replace')}”, not a row count and a dimension.")
    return int(header[1]), int(header[2])


def read_word_lines(source: Source, lines: Lines, dim: int, read_count: int | None) -> tuple[list[str], Array]:
    """Return the words and the vectors of up to `read_count` of `lines`."""
    words, parser = [], RowParser(source, dim, read_count)
    first_cells: list[bytes] = []
    for line_number, raw_line in lines if read_count != 0 else ():
        line = raw_line.rstrip()
        if line.count(b" ") == dim and b"\t" not in line:
            word, _, values = line.partition(b" ")
        elif line:
            word, values = _split_irregular_line(line, line_number, parser)
        else:
            continue
        if len(line) == len(raw_line) and _is_last_number_truncated([*first_cells, *values.split()]):
            raise parser.create_row_error(line_number, "is truncated in its last number")
        if len(first_cells) < _MIN_PRECISION_SAMPLES:
            first_cells += values.split()
        words.append(unescape_spaces(decode_text(word)))
        parser.add_row(line_number, values)
        if parser.row_count == read_count:
            break
    return words, parser.finish_parsing()


def _split_irregular_line(line: bytes, line_number: int, parser: RowParser) -> tuple[bytes, bytes]:
    """Return the word and the numbers of a `line` with tabs, repeated spaces or a phrase. Reject a ragged row."""
    fields, dim = line.split(), parser.dim
    if len(fields) == dim and line[:1].isspace() and is_number(fields[0]):
        return b"", b" ".join(fields)
    if len(fields) <= dim or not _is_phrase(fields[:-dim], fields[-dim:]):
        raise parser.create_row_error(line_number, format_length_mismatch(len(fields) - 1, dim))
    return line.rsplit(None, dim)[0].strip(), b" ".join(fields[-dim:])


def _is_phrase(word_fields: list[bytes], cells: list[bytes]) -> bool:
    """Return True if `word_fields` are one phrase, and not surplus numbers or two merged rows.

    The 11 of "apollo 11" can be distinguished from a coordinate only if all `cells` have a decimal point.
    """
    numbers = [field for field in word_fields[1:] if is_number(field)]
    are_integers = all(number.isdigit() and number != b"0" for number in numbers)
    return not numbers or (are_integers and all(b"." in cell for cell in cells))


def _is_last_number_truncated(cells: list[bytes]) -> bool:
    """Return True if the last of `cells` has fewer decimals than the fixed precision of all the others."""
    *others, last = (len(cell.partition(b".")[2]) for cell in cells)
    return len(others) >= _MIN_PRECISION_SAMPLES and len(set(others)) == 1 and others[0] > max(last, 2)
