"""Recommend a dimension from a curve of scores, or report why there is no recommendation."""

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean, stdev, variance

from embedlab.dimension.curve import CurvePoint

TOLERANCE = 0.01
MIN_SIGNAL_TO_NOISE = 4  # times the noise, above chance
MIN_STANDARD_ERRORS = 3  # of the score itself, above chance


class Outcome(StrEnum):
    SETTLED = "settled"
    RISING = "still rising"
    UNCOMPARED = "only one dimension was tried"
    TOO_LITTLE = "too little text to tell"
    UNPREDICTABLE = "the label cannot be predicted"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    recommended: int | None = None
    as_good_up_to: int | None = None
    best: int | None = None
    largest_tried: int | None = None
    best_score: float = 0
    noise: float = 0
    tolerance: float = TOLERANCE  # a fraction of the best score

    @property
    def margin(self) -> float:
        return max(self.tolerance * abs(self.best_score), self.noise)

    def format_sentence(self, corpus_noun: str, too_little_message: str) -> str:
        """Return the advice, for a corpus that is called `corpus_noun`, such as "graph"."""
        if self.outcome == Outcome.TOO_LITTLE:
            return too_little_message
        if self.outcome == Outcome.UNPREDICTABLE:
            return "The label cannot be predicted from the vectors, so it cannot choose a dimension."
        if self.outcome == Outcome.RISING:
            return f"The score is still rising at {self.largest_tried}: use at least {self.recommended}."
        if self.outcome == Outcome.UNCOMPARED:
            return f"Only {self.recommended} was tried, so there is nothing to compare."
        if self.recommended == self.best:
            return f"Use {self.recommended}: it scores best on this {corpus_noun}."
        margin = "the noise" if self.margin == self.noise > 0 else f"{self.tolerance * 100:g}%"
        return f"Use {self.recommended}: it is within {margin} of the best on this {corpus_noun}."


def recommend_dimension(steps: list[CurvePoint], tolerance: float = TOLERANCE) -> Verdict:
    """Recommend the smallest dimension within the tolerance of the best, or within the noise if that is larger."""
    if not steps:
        return Verdict(Outcome.TOO_LITTLE)
    best, last = max(steps, key=lambda step: step.score), steps[-1]
    noise = _estimate_noise(steps, best)
    if not is_above_chance(best) or best.score - best.chance <= MIN_SIGNAL_TO_NOISE * noise:
        return Verdict(Outcome.TOO_LITTLE, noise=noise)
    good_dims = [step.dim for step in steps if step.score >= best.score - max(tolerance * abs(best.score), noise)]
    # Rising: the last doubling, or the last step if there is no doubling, gained more than the noise.
    earlier = [step for step in steps if step.dim <= last.dim / 2] or steps[:-1]
    is_rising = bool(earlier) and last.score - max(step.score for step in earlier) > noise >= best.score - last.score
    outcome = Outcome.RISING if is_rising else Outcome.SETTLED if earlier else Outcome.UNCOMPARED
    return Verdict(outcome, good_dims[0], good_dims[-1], best.dim, last.dim, best.score, noise, tolerance)


def is_above_chance(step: CurvePoint) -> bool:
    """Return True if `step.score` exceeds chance by more than the choice of test items explains."""
    standard_error = stdev(step.parts) / math.sqrt(len(step.parts)) if len(step.parts) > 1 else 0.0
    return step.score - step.chance > MIN_STANDARD_ERRORS * standard_error


def interpolate_dimension(steps: list[CurvePoint], verdict: Verdict) -> float:
    """Return the dimension at which the curve enters the margin of the best, interpolated between grid points."""
    index = [step.dim for step in steps].index(verdict.recommended or 0)
    below, above = steps[max(0, index - 1)], steps[index]
    if below is above:
        return above.dim
    fraction = (verdict.best_score - verdict.margin - below.score) / (above.score - below.score)
    return below.dim * (above.dim / below.dim) ** fraction


def _estimate_noise(steps: list[CurvePoint], best: CurvePoint) -> float:
    """Two standard errors of the gap between the best dimension and those next to it.

    Both the seed and the choice of items move that gap. The items are shared, so their parts are paired.
    """
    index = steps.index(best)
    adjacent = [step for step in steps[max(0, index - 1) : index + 2] if step is not best]
    seed_variances = [variance(step.values) for step in (best, *adjacent) if len(step.values) > 1]
    seed_variance = fmean(seed_variances) if seed_variances else 0.0
    variances = []
    for step in adjacent:
        gaps = [a - b for a, b in zip(best.parts, step.parts, strict=True)]
        item_variance = variance(gaps) / len(gaps) if len(gaps) > 1 else 0.0
        variances.append(item_variance + seed_variance * (1 / len(best.values) + 1 / len(step.values)))
    return 2 * math.sqrt(fmean(variances)) if variances else 0.0
