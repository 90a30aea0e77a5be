"""Split the columns beside a table's vectors into the words and the metadata."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import count
from typing import Any, NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.metadata import Metadata, MetadataValue
from embedlab.embedding.reading.columns import (
    ID_HEADING,
    WORD_HEADINGS,
    ColumnType,
    find_requested_word_column,
    normalise_headings,
)
from embedlab.embedding.reading.contract import ReadOptions
from embedlab.embedding.reading.raw_vectors import MAX_DEPTH, create_depth_error

_CERTAIN_HEADINGS = ("word", "words", "token", "term", "vocab", "词", "词语")
_POSITION_HEADINGS = ("custom_id", "index")  # a service repeats these in each reply, so they must be unique
_UNNAMED = re.compile(r"|unnamed: \d+|__index_level_\d+__")
_CONTAINERS = ("metadata", "payload", "properties", "_source", "meta")  # their fields need no prefix


class Labels(NamedTuple):
    words: list[str] | None
    metadata: Metadata
    notes: list[str]


def split_labels(
    headings: Sequence[str],
    types: Sequence[ColumnType],
    columns: Mapping[int, list[MetadataValue]],
    options: ReadOptions,
) -> Labels:
    """Return the words and the metadata in `columns`, which maps each index outside the vectors to its values."""
    names = normalise_headings(headings)
    titles = {column: headings[column].strip() or f"column {column + 1}" for column in columns}
    notes = []
    if options.word_column:
        word_column = None if options.has_word_list else find_requested_word_column(headings, options)
        if word_column is not None and word_column not in columns:
            raise EmbedlabError(f"--word-column is “{options.word_column}”, which holds the vectors.")
    else:
        candidates = list(_iter_word_candidates(names, types, list(columns), options.has_word_list))
        word_column = next((each for each in candidates if _can_name_rows(names[each], columns[each])), None)
        if word_column is None and candidates and not options.has_word_list:
            notes.append(f"The values of “{titles[candidates[0]][:40]}” repeat. To use them, pass --word-column.")
        elif word_column is not None and names[word_column] not in _CERTAIN_HEADINGS:
            is_id = types[word_column] != ColumnType.TEXT
            if is_id or len(set(candidates)) > 1:
                notes.append(f"The rows are named by “{titles[word_column][:40]}”. To change that, pass --word-column.")
    metadata: Metadata = {}
    for column, values in columns.items():
        if column != word_column and not (_UNNAMED.fullmatch(names[column]) and _is_row_number(values)):
            metadata[find_unused_name(titles[column], metadata)] = values
    words = None if word_column is None else list(map(_format_word, columns[word_column]))
    return Labels(words, metadata, notes)


def find_unused_name(name: str, used_names: Mapping[str, Any]) -> str:
    numbered = (f"{name}.{number}" for number in count(1))
    return name if name not in used_names else next(each for each in numbered if each not in used_names)


def flatten_fields(record: Mapping[Any, Any], depth: int = 0) -> dict[str, Any]:
    """Return `record` with the fields of its nested objects, which are named like author.name."""
    if depth > MAX_DEPTH:
        raise create_depth_error()
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if not isinstance(value, dict):
            flat[str(key)] = value
            continue
        for name, inner in flatten_fields(value, depth + 1).items():
            is_bare = key in _CONTAINERS and name not in record and name not in flat
            flat[name if is_bare else f"{key}.{name}"] = inner
    return flat


def convert_value(value: Any) -> MetadataValue:
    """Return `value` as a JSON scalar. A list becomes JSON text, a date ISO 8601 text, and NaN None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=convert_value, skipkeys=True)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return convert_value(value.tolist()) if hasattr(value, "tolist") else str(value)


def _iter_word_candidates(
    names: Sequence[str], types: Sequence[ColumnType], columns: list[int], has_word_list: bool
) -> Iterator[int]:
    """Yield the `columns` that may name the rows, most likely first."""

    def iter_named(headings: Iterable[str]) -> Iterator[int]:
        return (column for heading in headings for column in columns if names[column] == heading)

    text_columns = [column for column in columns if types[column] == ColumnType.TEXT]
    yield from iter_named(_CERTAIN_HEADINGS)
    yield from (column for column in iter_named([*WORD_HEADINGS[:-1], "custom_id"]) if column in text_columns)
    yield from text_columns
    if not has_word_list:
        integers = [column for column in columns if types[column] == ColumnType.INTEGER]
        yield from (column for column in iter_named(WORD_HEADINGS) if column in integers)
        yield from (column for column in integers if ID_HEADING.fullmatch(names[column]) or column == 0)


def _can_name_rows(name: str, values: list[MetadataValue]) -> bool:
    """Return False for a column of classes, since screening would drop most of its rows as duplicates."""
    if name in _CERTAIN_HEADINGS:
        return True
    distinct_count = len(set(values) - {None, ""})
    return distinct_count == len(values) if name in _POSITION_HEADINGS else 2 * distinct_count > len(values)


def _is_row_number(values: list[MetadataValue]) -> bool:
    return any(all(str(value) == str(row) for row, value in enumerate(values, first)) for first in (0, 1))


def _format_word(value: MetadataValue) -> str:
    return "" if value is None else str(value)
