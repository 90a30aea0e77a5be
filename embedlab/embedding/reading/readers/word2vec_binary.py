"""word2vec's binary format: a header line, then for each row a word, a space, float32s and an optional newline."""

import re

import numpy as np

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.escapes import unescape_spaces
from embedlab.embedding.reading.contract import Reader, ReadOptions
from embedlab.embedding.reading.numbers import is_number
from embedlab.embedding.reading.raw_vectors import (
    RawVectors,
    count_rows_to_read,
    create_eof_error,
    create_overrun_error,
)
from embedlab.embedding.reading.source import Source, decode_text
from embedlab.embedding.reading.word_lines import HEADER, parse_header

_MAX_WORD_BYTES = 4096
_CHUNK_BYTES = 2**20
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\ufffd]")


def is_match(source: Source, options: ReadOptions) -> bool:
    first_line, _, body = source.head.partition(b"\n")
    header = HEADER.fullmatch(first_line)
    return header is not None and _is_binary(source.name, body, int(header[2]))


def _is_binary(name: str, body: bytes, dim: int) -> bool:
    """Return True if `body`, the first bytes after the header of the file `name`, is binary rather than text."""
    first_line, newline, _ = body.lstrip(b"\r\n").partition(b"\n")
    cells = first_line.split()[1:] if newline else first_line.split()[1:-1]  # `body` may end in the middle of a number
    if cells and all(map(is_number, cells[-min(dim, 20) :])):
        return False
    return ".bin" in name.lower() or bool(_NOT_TEXT.search(body[:1000].decode(errors="replace")[:500]))


def read_word2vec_binary(source: Source, options: ReadOptions) -> RawVectors:
    row_count, dim = parse_header(source.stream.readline(_MAX_WORD_BYTES))
    read_count, vector_bytes = count_rows_to_read(row_count, dim, options.limit), 4 * dim
    words: list[str] = []
    values, buffer, start, has_newlines = bytearray(), b"", 0, False
    while len(words) < read_count:
        space = buffer.find(b" ", start, start + _MAX_WORD_BYTES)
        if space < 0 and len(buffer) - start >= _MAX_WORD_BYTES:
            raise _create_misalignment_error(len(words) + 1)
        if space < 0 or space + vector_bytes >= len(buffer):
            source.row = len(words)
            if not (chunk := source.stream.read1(_CHUNK_BYTES)):
                raise create_eof_error(len(words) + 1, row_count)
            buffer, start = buffer[start:] + chunk, 0
            source.report_progress(len(words), read_count)
            continue
        word = buffer[start:space]
        has_newlines = word.startswith(b"\n") if len(words) == 1 else has_newlines
        if word.startswith(b"\n") != has_newlines or b"\0" in word:
            raise _create_misalignment_error(max(1, len(words)))
        words.append(unescape_spaces(decode_text(word[has_newlines:], source.encoding)))
        start = space + 1 + vector_bytes
        values += buffer[space + 1 : start]
    if read_count != options.limit and (buffer[start:] + source.stream.read(16)).strip():
        raise create_overrun_error(row_count)
    return RawVectors("word2vec binary", words, np.frombuffer(values, "<f4").reshape(-1, dim), row_count)


def _create_misalignment_error(row: int) -> EmbedlabError:
    return EmbedlabError(f"row {row:,} is corrupt, or its word has a space, which the binary format cannot hold.")


READER = Reader(is_match, read_word2vec_binary)
