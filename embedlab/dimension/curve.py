"""A sweep's trained points, and the curve of one score through them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean, median
from typing import Any

import msgspec

from embedlab.evaluation.score import Score


@dataclass(frozen=True)
class ScoredModel:
    """One model that was trained and scored."""

    dim: int
    seed: int
    seconds: float
    scores: dict[str, Score]
    versions: str = ""  # of the software that trained and scored it


def parse_scored_model(stored: dict[str, Any]) -> ScoredModel:
    return msgspec.convert(stored, ScoredModel)


@dataclass(frozen=True)
class CurvePoint:
    """One score at one dimension, over all its seeds."""

    dim: int
    values: list[float]  # one a seed
    parts: list[float]  # of the items, averaged over the seeds
    chance: float

    @property
    def score(self) -> float:
        return fmean(self.values)


def compute_curve(points: Iterable[ScoredModel], score: str) -> list[CurvePoint]:
    """Return the values of the metric `score` at each dimension that has any, in increasing order of dimension."""
    usable = [point for point in points if score in point.scores and point.scores[score].value is not None]
    steps = []
    for dim, group in groupby(sorted(usable, key=lambda point: (point.dim, point.seed)), lambda point: point.dim):
        seeds = list(group)
        values = [point.scores[score].value or 0.0 for point in seeds]
        parts = [fmean(part) for part in zip(*(point.scores[score].parts for point in seeds), strict=True)]
        steps.append(CurvePoint(dim, values, parts, seeds[0].scores[score].chance))
    return steps


def compute_seed_ranges(steps: list[CurvePoint]) -> list[tuple[float, float]]:
    """Return each step's lowest and highest score. A step with one seed gets the median range of those with more."""
    ranges = [(min(step.values), max(step.values)) for step in steps]
    half_width = median([high - low for low, high in ranges if high > low] or [0]) / 2
    paddings = [half_width * (len(step.values) == 1) for step in steps]
    return [(low - padding, high + padding) for (low, high), padding in zip(ranges, paddings, strict=True)]
