"""Find the value of a metadata field in whose documents each word has its highest relative frequency."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.subsets import get_field_values, parse_float
from embedlab.corpus.tokenising.tokens import iter_passage_blocks

MAX_GROUPS, BIN_COUNT = 20, 8
MIN_RATIO, MIN_Z_SCORE = 1.5, 3
NO_GROUP = -1


class PeakUsage(NamedTuple):
    groups: Array  # for each word, an index into `names`, or NO_GROUP
    names: list[str]
    is_ordinal: bool  # whether the groups are bins of a numeric field


def compute_peak_usage(corpus: Corpus, field: str, words: Sequence[str]) -> PeakUsage:
    """Return, for each of `words`, the group of `field` values in which it is significantly most frequent.

    Frequencies are per token, or the longest document would have the highest count of every word.
    """
    document_groups, names, is_ordinal = _group_documents(corpus, field)
    passage_groups, text = np.repeat(document_groups, np.diff(corpus.document_starts)), corpus.text
    word_rows, column_count = {word: row for row, word in enumerate(words)}, len(names) + 1
    rows = np.array([word_rows.get(word, len(words)) for word in text.words])
    counts = np.zeros((len(words) + 1) * column_count, np.int64)
    for ids, starts, passages in iter_passage_blocks(text.ids, text.starts):
        token_groups = np.repeat(passage_groups[passages], np.diff(starts))
        counts += np.bincount(rows[ids] * column_count + token_groups, minlength=len(counts))
    table = counts.reshape(-1, column_count)
    fractions = table.sum(axis=0) / table.sum()
    observed, totals = table[:-1], table[:-1].sum(axis=1, keepdims=True)
    expected, rates = totals * fractions, observed / np.maximum(fractions, 1e-9)
    other_rates = (totals - observed) / np.maximum(1 - fractions, 1e-9)
    is_significant = observed - expected > MIN_Z_SCORE * np.sqrt(expected * (1 - fractions))
    peaks = np.where(is_significant & (rates > MIN_RATIO * other_rates) & (observed > 2), rates, 0)
    groups = np.where(peaks.any(axis=1) & (peaks.argmax(axis=1) < len(names)), peaks.argmax(axis=1), NO_GROUP)
    return PeakUsage(groups, names, is_ordinal)


def _group_documents(corpus: Corpus, field: str) -> tuple[Array, list[str], bool]:
    """Return each document's group, the names, and `is_ordinal`. Group len(names) holds empty and rare values."""
    value_ids: dict[str, int] = {}
    document_ids = np.array([value_ids.setdefault(value, len(value_ids)) for value in get_field_values(corpus, field)])
    token_counts = np.bincount(document_ids, np.diff(corpus.text.starts[corpus.document_starts]))
    sizes = {value: token_counts[index] for value, index in value_ids.items() if value and token_counts[index]}
    numbers = {value: number for value in sizes if (number := parse_float(value)) is not None}
    is_ordinal = len(numbers) == len(sizes) > BIN_COUNT
    if is_ordinal:  # bins with about equal token counts
        values = sorted(numbers, key=numbers.__getitem__)
        cumulative = np.cumsum([0, *(sizes[value] for value in values)])
        edges = np.unique(np.searchsorted(cumulative[:-1], np.linspace(0, cumulative[-1], BIN_COUNT + 1)))
        groups = [values[start:stop] for start, stop in pairwise(edges)]
    else:
        groups = [[value] for value in sorted(sorted(sizes, key=lambda value: -sizes[value])[:MAX_GROUPS])]
    value_groups = {value: index for index, group in enumerate(groups) for value in group}
    names = ["–".join(dict.fromkeys([group[0], group[-1]])) for group in groups]
    return np.array([value_groups.get(value, len(groups)) for value in value_ids])[document_ids], names, is_ordinal
