"""GloVe's text format: a word and its numbers on each line, without a header."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from embedlab.base.errors import EmbedlabError
from embedlab.base.suffixes import split_compression
from embedlab.embedding.reading.contract import Reader, ReadOptions
from embedlab.embedding.reading.numbers import is_number
from embedlab.embedding.reading.plausibility import check_plausible
from embedlab.embedding.reading.raw_vectors import RawVectors
from embedlab.embedding.reading.rows import detect_delimiter, peek_sample
from embedlab.embedding.reading.source import Source
from embedlab.embedding.reading.word_lines import read_word_lines

_R_HEADER = re.compile(rb'"\w+"( "\w+")+\s*')  # write.table quotes its headings and its words


def is_match(source: Source, options: ReadOptions) -> bool:
    sample = peek_sample(source, options)
    if options.has_word_list or options.word_column or b"\0\0" in b"".join(sample[:1]):
        return False
    if _has_glove_suffix(source):
        return True
    return detect_delimiter(sample) == " " and not _is_matrix(sample) and not _R_HEADER.fullmatch(b"".join(sample[:1]))


def read_glove(source: Source, options: ReadOptions) -> RawVectors:
    sample = [line for line in peek_sample(source, options) if line.strip()][: options.limit]
    dim_counts = Counter(len(list(takewhile(is_number, reversed(line.split()[1:])))) for line in sample)
    if 2 * dim_counts.pop(0, 0) > len(sample) or not dim_counts:
        raise EmbedlabError("it does not hold vectors in a supported format: its lines are not a word and numbers.")
    dim = dim_counts.most_common(1)[0][0]
    raw = RawVectors("GloVe text", *read_word_lines(source, source.iter_lines(), dim, options.limit))
    if not options.is_confirmed and not _has_glove_suffix(source):
        check_plausible(raw, "glove", False, options.limit)
    return raw


def _has_glove_suffix(source: Source) -> bool:
    return split_compression(source.name)[0].lower().endswith(".glove.txt")


def _is_matrix(sample: Sequence[bytes]) -> bool:
    """Return True if the lines of `sample` start with numbers, mostly decimals, as numpy.savetxt writes them."""
    first_fields = [line.split()[0] for line in sample if line.strip()]
    first_fields = first_fields[first_fields[:1] == [b"#"] :]  # its header
    decimal_count = sum(bool(re.search(rb"[.,]|^-", field)) for field in first_fields)
    return len(first_fields) > 1 and all(map(is_number, first_fields)) and 3 * decimal_count > len(first_fields)


READER = Reader(is_match, read_glove)
