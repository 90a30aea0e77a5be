"""Parse rows of numbers from text to float32. Arrow parses one batch in a thread while the next is read."""

import re
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.reading.raw_vectors import check_size
from embedlab.embedding.reading.source import Source

NUMBER_PATTERN = r"[-+]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)"
is_number = re.compile(NUMBER_PATTERN.encode(), re.IGNORECASE).fullmatch
_BATCH_BYTES = 2**20


class RowParser:
    """Collects rows of `dim` numbers from `source`, and reports progress towards `read_count` rows."""

    def __init__(self, source: Source, dim: int, read_count: int | None) -> None:
        check_size(0, dim)
        self.dim, self.row_count = dim, 0
        self._source, self._read_count = source, read_count
        self._pending_rows: list[bytes] = []
        self._pending_lines: list[int] = []
        self._pending_bytes = 0
        self._executor = ThreadPoolExecutor(1)  # its thread ends with this object
        self._batches: deque[Future[None]] = deque()
        self._parsed = bytearray()  # grows in place, whereas concatenating arrays would need twice the memory

    def add_row(self, line: int, numbers: bytes) -> None:
        """Queue the row at `line`, whose `numbers` are separated by single spaces."""
        self._pending_rows.append(numbers)
        self._pending_lines.append(line)
        self._pending_bytes += len(numbers)
        self.row_count += 1
        if self._pending_bytes > _BATCH_BYTES:
            self._submit_batch(max_in_flight=4)

    def create_row_error(self, line: int, reason: str) -> EmbedlabError:
        """Return an error for the next row, which is at `line`. An error in an earlier row is raised instead."""
        self._submit_batch(max_in_flight=0)
        return _create_row_error(self.row_count + 1, line, reason)

    def finish_parsing(self) -> Array:
        """Wait for all queued rows, and return them as a matrix."""
        self._submit_batch(max_in_flight=0)
        return np.frombuffer(self._parsed, np.float32).reshape(-1, self.dim)

    def _submit_batch(self, max_in_flight: int) -> None:
        check_size(self.row_count, self.dim)
        if self._pending_rows:
            first_row = self.row_count - len(self._pending_rows) + 1
            batch = self._executor.submit(self._parse_batch, self._pending_rows, self._pending_lines, first_row)
            self._batches.append(batch)
            self._pending_rows, self._pending_lines, self._pending_bytes = [], [], 0
        while len(self._batches) > max_in_flight:
            self._batches.popleft().result()
        self._source.report_progress(self.row_count, self._read_count)

    def _parse_batch(self, rows: list[bytes], lines: list[int], first_row: int) -> None:
        text = b"\n".join([*rows, b""])
        uses_commas = b"." not in text  # as decimal separators
        vectors = _parse_floats(text.replace(b",", b".") if uses_commas else text, len(rows), self.dim)
        if vectors is None:
            raise self._locate_error(rows, lines, first_row, uses_commas)
        self._parsed.extend(vectors.data)

    def _locate_error(self, rows: list[bytes], lines: list[int], first_row: int, uses_commas: bool) -> EmbedlabError:
        for row, (line, numbers) in enumerate(zip(lines, rows, strict=True), first_row):
            cells = numbers.split(b" ")
            for cell in cells:
                if not is_number(cell) or (b"," in cell and not uses_commas):
                    description = f"“{cell[:30].decode(errors='replace')}”" if cell else "nothing"
                    return _create_row_error(row, line, f"has {description} where a number should be")
            if len(cells) != self.dim:
                return _create_row_error(row, line, format_length_mismatch(len(cells), self.dim))
        return EmbedlabError(f"the numbers in rows {first_row:,} to {first_row + len(rows) - 1:,} cannot be parsed.")


def format_length_mismatch(actual: int, expected: int, noun: str = "number") -> str:
    return f"has {actual:,} {noun}{'' if actual == 1 else 's'} instead of {expected:,}"


def _create_row_error(row: int, line: int, reason: str) -> EmbedlabError:
    return EmbedlabError(f"row {row:,}{'' if line == row else f' (line {line:,})'} {reason}.")


def _parse_floats(text: bytes, row_count: int, dim: int) -> Array | None:
    """Return `text` as a (row_count, dim) matrix, or None if it is malformed.

    It is viewed without copying as an Arrow array of alternating numbers and separators, with the separators null.
    Casting that takes two thirds of the time of Arrow's CSV reader.
    """
    characters = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(characters <= ord(" "))
    if len(ends) != row_count * dim or (characters[ends[dim - 1 :: dim]] != ord("\n")).any():
        return None
    offsets = np.zeros(2 * len(ends) + 1, np.int32)
    offsets[1::2], offsets[2::2] = ends, ends + 1
    validity_bitmap = bytes([0b01010101]) * (len(ends) // 4 + 1)
    buffers = list(map(pa.py_buffer, (validity_bitmap, offsets, text)))
    strings = pa.Array.from_buffers(pa.binary(), 2 * len(ends), buffers)
    try:
        return np.frombuffer(strings.cast(pa.float32()).buffers()[1], np.float32, len(strings))[::2].copy()
    except pa.ArrowInvalid:
        return None
