"""Select the vector columns of a table from its headings and its column types."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby, takewhile

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.reading.contract import NO_COLUMN, ReadOptions

WORD_HEADINGS = (
    *("word", "words", "token", "tokens", "term", "vocab", "key", "text", "name", "词", "词语"),
    *("sentence", "document", "page_content", "content", "label"),
)
ID_HEADING = re.compile(r"|(.*[_ ])?id|index|row|unnamed: \d+|__index_level_\d+__")
VECTOR_HEADING = re.compile(r"(.*[._ ])?(embeddings?|vectors?|vecs?|embs?|values)([._ ].*)?", re.IGNORECASE)
_METADATA_HEADING = re.compile(r"rank|count|freq|frequency|cluster|class|category|group|year")
_NUMBERED_HEADING = re.compile(r"(\D*)\d+")


class ColumnType(Enum):
    TEXT = auto()
    INTEGER = auto()  # may be item ids
    FLOAT = auto()
    LIST = auto()
    OTHER = auto()


def select_vector_columns(headings: Sequence[str], types: Sequence[ColumnType], options: ReadOptions) -> list[int]:
    """Return one column of lists, or else the numeric columns that are dimensions. A missing heading is empty."""
    names = normalise_headings(headings)
    if options.vector_column:
        column = find_column(headings, options.vector_column, "--vector-column")
        if types[column] != ColumnType.LIST:
            raise EmbedlabError(f"--vector-column is “{options.vector_column}”, which does not hold lists of numbers.")
        return [column]
    word_column = None if options.has_word_list else find_requested_word_column(headings, options)
    if exported := _find_exported_dimensions(names, types):
        return [column for column in exported if column != word_column] or exported
    lists = [column for column, each in enumerate(types) if each == ColumnType.LIST]
    named_lists = [column for column in lists if VECTOR_HEADING.fullmatch(names[column])]
    if lists:
        return (named_lists or [column for column in lists if re.search("vec|emb", names[column])] or lists)[:1]
    numeric = [column for column, each in enumerate(types) if each in (ColumnType.INTEGER, ColumnType.FLOAT)]
    numeric = [column for column in numeric if column != word_column]
    if dimensions := _find_numbered_columns(names, numeric) or _find_axis_columns(names, numeric):
        return dimensions
    selected = _exclude_metadata(names, numeric) if any(names) else _find_longest_run(types, numeric)
    has_names = options.word_column or options.has_word_list or ColumnType.TEXT in types
    if not has_names and selected[:1] == [0] and len(selected) == len(numeric) > 1 and types[0] == ColumnType.INTEGER:
        if ColumnType.FLOAT not in types:
            raise EmbedlabError(
                "it has only integers, so its first column may be ids or a dimension. If it holds vectors, "
                f"pass --word-column 1 or --word-column {NO_COLUMN}."
            )
        selected = selected[1:]
    if not selected:
        raise EmbedlabError("it does not hold vectors: no column has numbers other than ids and counts.")
    return selected


def _find_axis_columns(names: Sequence[str], numeric: Sequence[int]) -> list[int]:
    """Return the `numeric` columns x, y and z, unless another has a single letter too."""
    letters = [column for column in numeric if len(names[column]) == 1]
    is_axes = sorted(names[column] for column in letters) in (["x", "y"], ["x", "y", "z"])
    return letters if is_axes and 2 * len(letters) >= len(_exclude_metadata(names, numeric)) else []


def _find_numbered_columns(names: Sequence[str], numeric: Sequence[int]) -> list[int]:
    """Return the `numeric` columns that are named like d0, d1, d2, if they are the majority."""
    stems = {column: match[1] for column in numeric if (match := _NUMBERED_HEADING.fullmatch(names[column]))}
    for stem, count in Counter(stems.values()).most_common(1):
        if count > max(1, len(_exclude_metadata(names, numeric)) / 2):
            return [column for column in stems if stems[column] == stem]
    return []


def find_requested_word_column(headings: Sequence[str], options: ReadOptions) -> int | None:
    if not options.word_column or (options.word_column == NO_COLUMN and NO_COLUMN not in headings):
        return None
    return find_column(headings, options.word_column, "--word-column")


def find_column(headings: Sequence[str], value: str, option: str) -> int:
    """Return the index of the column whose heading, or else whose number from 1, is the `value` of `option`."""
    for candidates, name in ((headings, value), (normalise_headings(headings), value.strip().lower())):
        if name in candidates:
            return candidates.index(name)
    if re.fullmatch("[0-9]{1,9}", value) and 1 <= int(value) <= len(headings):
        return int(value) - 1
    listed = "".join(f"{heading[:40]}, " for heading in headings[:12] if heading)
    raise EmbedlabError(
        f"{option} is “{value}”, but there is no such column. Choose from: {listed}1 to {len(headings):,}."
    )


def normalise_headings(headings: Sequence[str]) -> list[str]:
    return [heading.strip().lower() for heading in headings]


def find_word_heading(names: Sequence[str]) -> int | None:
    """Return the index of the most likely word heading in the lower-case `names`, or None."""
    return next((names.index(heading) for heading in WORD_HEADINGS if heading in names), None)


def _find_exported_dimensions(names: Sequence[str], types: Sequence[ColumnType]) -> list[int]:
    """Return the dimensions of a table that starts with word, d0, d1, as an export does whatever its metadata."""
    if list(names[:2]) != ["word", "d0"]:
        return []
    columns = list(takewhile(lambda column: names[column] == f"d{column - 1}", range(1, len(names))))
    has_gap = any(re.fullmatch(r"d\d+", name) for name in names[len(columns) + 1 :])
    return [] if has_gap else [column for column in columns if types[column] != ColumnType.OTHER]


def _exclude_metadata(names: Sequence[str], numeric: Sequence[int]) -> list[int]:
    def is_metadata(name: str) -> bool:
        return name in WORD_HEADINGS or bool(ID_HEADING.fullmatch(name) or _METADATA_HEADING.fullmatch(name))

    # A blank heading is pandas' index in the first column, and elsewhere a part of a merged cell.
    return [column for column in numeric if not is_metadata(names[column]) or (column and not names[column])]


def _find_longest_run(types: Sequence[ColumnType], numeric: Sequence[int]) -> list[int]:
    """Return the most `numeric` columns that no text column separates: in `7,cat,0.1,0.2`, 7 is not a dimension."""
    runs = groupby(range(len(types)), lambda column: types[column] == ColumnType.TEXT)
    numeric_set = set(numeric)
    return max(reversed([sorted(numeric_set.intersection(run)) for _, run in runs]), key=len, default=[])
