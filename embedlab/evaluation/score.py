"""The value of a metric, with its coverage and its sampling noise."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError

PART_COUNT = 20
TOO_FEW_ITEMS = "too few usable items"


@dataclass(frozen=True)
class Score:
    """A metric's value for one model.

    Attributes:
        value: The score, or None if too few test items were usable.
        used: The number of test items that were usable.
        total: The number of items that the test items were selected from.
        chance: The score of guessing.
        parts: The score on each of PART_COUNT fixed, independent subsets of the items. Two models' parts are paired,
            and their spread estimates the noise that comes from the choice of items.
    """

    value: float | None
    used: int
    total: int
    chance: float = 0.0
    parts: list[float] = field(default_factory=list)

    def describe_coverage(self) -> dict[str, Any]:
        """Return the JSON keys `used`, `total` and `coverage`, and a `note` if the score has no value."""
        coverage = {"used": self.used, "total": self.total, "coverage": self.used / (self.total or 1)}
        return coverage if self.value is not None else {**coverage, "note": TOO_FEW_ITEMS}


def require_finite(vectors: Array) -> Array:
    """Return `vectors` as float32. Raise EmbedlabError if any value is NaN or infinite."""
    if not np.isfinite(vectors).all():
        raise EmbedlabError("The vectors contain NaN or infinite values, so they cannot be scored.")
    return np.asarray(vectors, np.float32)


def compute_mean_score(outcomes: Array, total: int, min_count: int, chance: float = 0.0) -> Score:
    """Return the mean of the items' `outcomes`, or a score with no value if there are fewer than `min_count`.

    Items that depend on each other should be adjacent, so that they fall into the same part.
    """
    if len(outcomes) < min_count:
        return Score(None, len(outcomes), total)
    parts = [float(part.mean()) for part in np.array_split(outcomes, PART_COUNT)]
    return Score(float(outcomes.mean()), len(outcomes), total, chance, parts)
