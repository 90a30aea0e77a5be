"""The metadata fields that can split a corpus into two subsets, and the split to suggest for each."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from embedlab.corpus.corpus import Corpus
from embedlab.corpus.subsets import get_field_values, parse_float

MAX_LISTED_VALUES, MIN_ORDINAL_VALUES, MAX_VALUE_LENGTH = 2000, 8, 200
_TIME_FIELDS = ("year", "decade", "century", "date", "年", "年份")

FieldSplit = tuple[list[str], list[str]]  # the values of a field that select each subset


@lru_cache(maxsize=4)
def list_varying_fields(corpus: Corpus) -> dict[str, list[str]]:
    """Return each field that varies in `corpus`, with its values: ascending if numeric, else most frequent first."""
    result = {}
    for field in corpus.metadata:
        counts = Counter(filter(None, compress(get_field_values(corpus, field), corpus.has_tokens.tolist())))
        values = [value for value, _ in counts.most_common()]
        if (
            len(values) > 1
            and len(values[0]) <= MAX_VALUE_LENGTH
            and (field == "file" or len(values) <= MAX_LISTED_VALUES)
        ):
            numbers = {value: number for value in values if (number := parse_float(value)) is not None}
            result[field] = sorted(numbers, key=numbers.__getitem__) if len(numbers) == len(values) else values
    return result


def is_ordinal(values: Sequence[str]) -> bool:
    """Return True if `values` are numeric, and numerous enough to be split at a threshold."""
    return MIN_ORDINAL_VALUES <= len(values) <= MAX_LISTED_VALUES and all(
        parse_float(value) is not None for value in values
    )


@lru_cache(maxsize=16)
def _count_tokens_by_value(corpus: Corpus, field: str) -> Counter[str]:
    token_counts: Counter[str] = Counter()
    sizes = np.diff(corpus.text.starts[corpus.document_starts])
    for value, size in zip(get_field_values(corpus, field), sizes, strict=True):
        if value and size:
            token_counts[value] += int(size)
    return token_counts


def rank_fields(corpus: Corpus) -> list[str]:
    """Return the varying fields: dates first, file names last, and otherwise by the size of their second subset."""

    def compute_sort_key(field: str) -> tuple[bool, bool, int]:
        second_size = _count_tokens_by_value(corpus, field).most_common(2)[1][1]
        return field.lower() in _TIME_FIELDS, field != "file", second_size

    return sorted(list_varying_fields(corpus), key=compute_sort_key, reverse=True)


def find_median_value(corpus: Corpus, field: str) -> str:
    """Return the value of the ordinal `field` at which the second half of the tokens begins."""
    values, token_counts = list_varying_fields(corpus)[field], _count_tokens_by_value(corpus, field)
    cumulative = np.cumsum([token_counts[value] for value in values])
    return values[1 + int(np.abs(cumulative[:-1] - cumulative[-1] / 2).argmin())]


def format_range(low: str, high: str) -> str:
    """Return the condition that selects the values from `low` to `high`."""
    return low if low == high else f"{low}..{high}"


def suggest_split(corpus: Corpus, field: str) -> FieldSplit:
    """Return the median split of an ordinal `field`, and otherwise its two values with the most tokens."""
    if is_ordinal(values := list_varying_fields(corpus)[field]):
        index = values.index(find_median_value(corpus, field))
        return [format_range(values[0], values[index - 1])], [format_range(values[index], values[-1])]
    (first, _), (second, _) = _count_tokens_by_value(corpus, field).most_common(2)
    return [first], [second]
