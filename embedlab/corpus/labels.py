"""Interpret a column of labels: which values are missing, which are equal, and whether they are ratings.

The stored column keeps each value verbatim, since "NA" may be a country code in a column that is not a label.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

# The markers of pandas, R, Excel, SQL and Stata. Case matters: "none" is a common name for a class.
MISSING_VALUES = frozenset(
    ["", ".", "#N/A", "<NA>", "N/A", "n/a", "NA", "NaN", "nan", "NAN", "-nan", "NaT", "None", "NULL", "null", r"\N"]
)
MIN_NUMERIC_FRACTION = 0.95  # of the labels; the others, such as "unrated", are then missing
MAX_FRACTIONAL_CLASSES, MAX_INTEGER_CLASSES = 5, 20
MIN_CLASS_SIZE = 5
_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?|\d+,\d\d?)", re.IGNORECASE)
_RATING_FIELD = re.compile(r"rating|score|评分", re.IGNORECASE)
_CLASS_FIELD = re.compile(r"class|categor|code|(?:\b|_)id\b|类别", re.IGNORECASE)


def parse_number(label: str) -> Decimal | None:
    """Return the exact value of `label`, or None if it is not a finite number. "3,5" has a decimal comma."""
    number = Decimal(label.replace(",", ".")) if _NUMBER.fullmatch(label) else None
    return number if number is not None and math.isfinite(number) else None


def normalise_labels(labels: Sequence[str]) -> list[str]:
    """Return `labels` with "" for each missing value, and equal numbers all in their first spelling."""
    spellings: dict[Decimal, str] = {}
    normalised = {}
    for label in dict.fromkeys(labels):
        stripped = "" if label.strip() in MISSING_VALUES else label.strip()
        number = parse_number(stripped)
        normalised[label] = stripped if number is None else spellings.setdefault(number, stripped)
    return [normalised[label] for label in labels]


def is_continuous(field: str, labels: Iterable[str]) -> bool:
    """Return True if the normalised `labels` of the column `field` are quantities, and not classes."""
    counts = Counter(filter(None, labels))
    numbers = {number: count for label, count in counts.items() if (number := parse_number(label)) is not None}
    if sum(numbers.values()) < MIN_NUMERIC_FRACTION * counts.total():
        return False
    if any(number != int(number) for number in numbers):
        return len(numbers) > MAX_FRACTIONAL_CLASSES
    if len(numbers) <= MAX_INTEGER_CLASSES or _CLASS_FIELD.search(field):
        return False
    class_count = sum(count >= MIN_CLASS_SIZE for count in numbers.values())
    are_class_indices = min(numbers) in (0, 1) and class_count >= 0.9 * float(max(numbers))
    return bool(_RATING_FIELD.search(field)) or not are_class_indices
