"""Interpret the cells of a graph's file as weights and times."""

import math
import re
from collections.abc import Sequence

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.labels import MISSING_VALUES

WEIGHT_NAMES = ("weight", "weights", "w", "value", "count", "score", "strength", "rating", "ratings", "权重")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d|$)|\d{1,4}([-/.])\w{1,3}\1\d{1,4}\b|\d\d?:\d\d")
_COMPACT_DATE = re.compile(r"(?:1[89]|20)\d\d(?:(?:0[1-9]|1[0-2])(?:[0-3]\d(?:\d{4}|\d{6})?)?)?(?:\.0)?")
_UNIX_TIME_RANGE = 3e8, 2.5e9  # in seconds, from 1979 to 2049


def parse_float(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def parse_weight(cell: str, location: str) -> float | None:
    """Return the weight in `cell`, or None if it is missing. An error says where it is with `location`."""
    if cell in MISSING_VALUES:
        return None
    if (weight := parse_float(cell)) is None or not 0 <= weight < math.inf:
        raise create_weight_error(cell, location)
    if cell[-4:-3] == "," and not cell.startswith("0"):
        raise EmbedlabError(f"the comma in the weight “{cell[:30]}” {location} may mark thousands or decimals")
    return weight


def create_weight_error(value: object, location: str) -> EmbedlabError:
    return EmbedlabError(
        f"the weight {location} is “{str(value)[:30]}”, and must be a number of 0 or more, such as 1200.5. "
        "To ignore weights, use --weight-column none"
    )


def are_dates(cells: Sequence[str]) -> bool:
    """Return True if all `cells` are dates or times of day that could not be numbers."""
    return bool(cells) and all(map(_DATE.match, cells))


def are_unix_times(cells: Sequence[str]) -> bool:
    """Return True if all `cells` could be Unix times in one unit, from seconds to nanoseconds."""
    numbers = [parse_float(cell) or 0 for cell in cells]
    low, high = _UNIX_TIME_RANGE
    return bool(cells) and any(all(low <= each / 1000**power <= high for each in numbers) for power in range(4))


def are_times(cells: Sequence[str]) -> bool:
    """Return True if all `cells` are dates, years or Unix times."""
    return are_dates(cells) or are_unix_times(cells) or (bool(cells) and all(map(_COMPACT_DATE.fullmatch, cells)))
