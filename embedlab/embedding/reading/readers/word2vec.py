"""word2vec's text format and fastText's .vec: a header with the row count and the dimension, then a word a line."""

from embedlab.embedding.reading.contract import Reader, ReadOptions
from embedlab.embedding.reading.raw_vectors import (
    RawVectors,
    count_rows_to_read,
    create_eof_error,
    create_overrun_error,
)
from embedlab.embedding.reading.source import Source
from embedlab.embedding.reading.word_lines import HEADER, parse_header, read_word_lines


def is_match(source: Source, options: ReadOptions) -> bool:
    return bool(HEADER.fullmatch(b"".join(source.peek_lines(1))))


def read_word2vec_text(source: Source, options: ReadOptions) -> RawVectors:
    lines = source.iter_lines()
    row_count, dim = parse_header(next((line for _, line in lines if line.strip()), b""))
    read_count = count_rows_to_read(row_count, dim, options.limit)
    words, vectors = read_word_lines(source, lines, dim, read_count)
    if len(words) < read_count:
        raise create_eof_error(len(words) + 1, row_count)
    if read_count != options.limit and any(line.strip() for _, line in lines):
        raise create_overrun_error(row_count)
    return RawVectors("word2vec text", words, vectors, row_count)


READER = Reader(is_match, read_word2vec_text)
