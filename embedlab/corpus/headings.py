"""The evidence that a row of a table is its header."""

import re
from collections.abc import Sequence

TEXT_NAMES = ("text", "review", "content", "body", "comment", "sentence", "document", "文本", "内容", "评论", "正文")
_COMMON_NAMES = frozenset({*TEXT_NAMES, "id", "label", "title", "date", "author", "category", "sentiment", "target"})
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_common_name(cell: str) -> bool:
    return cell.lower() in _COMMON_NAMES


def find_numeric_columns(rows: Sequence[Sequence[str]]) -> set[int]:
    """Return the indices of the columns of `rows` that have numbers, and otherwise only empty cells."""
    numeric: set[int] = set()
    other: set[int] = set()
    for cells in rows:
        for index, cell in enumerate(cells):
            if cell and index not in other:
                (numeric if is_number(cell) else other).add(index)
    return numeric - other
