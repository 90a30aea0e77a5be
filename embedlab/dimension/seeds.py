"""Sequential testing: a sweep trains another seed only where it could change the recommendation."""

import math
from statistics import fmean, variance

from embedlab.dimension.curve import CurvePoint
from embedlab.dimension.verdict import Verdict

DECISIVE_STANDARD_ERRORS = 2


def choose_dims_to_repeat(steps: list[CurvePoint], verdict: Verdict) -> list[int]:
    """Return the dimensions in `steps` that need one more seed.

    A dimension is good enough if it scores within the margin of the best. That is undecided while its score is within
    two standard errors of the limit, and then both it and the best are repeated. Only the dimensions up to the
    recommended one matter. The recommended one gets at least two seeds, so that the noise between seeds is measured.
    """
    if verdict.recommended is None:
        return []
    by_dim = {step.dim: step for step in steps}
    best, limit = by_dim[verdict.best or 0], verdict.best_score - verdict.margin
    variances = [variance(step.values) for step in steps if len(step.values) > 1]
    seed_variance = fmean(variances) if variances else verdict.noise**2 / 8  # as if the seeds caused all the noise

    def is_undecided(step: CurvePoint) -> bool:
        standard_error = math.sqrt(seed_variance * (1 / len(step.values) + 1 / len(best.values)))
        return abs(step.score - limit) < DECISIVE_STANDARD_ERRORS * standard_error

    dims = {step.dim for step in steps if step.dim <= verdict.recommended and step is not best and is_undecided(step)}
    if dims:
        dims.add(best.dim)
    if len(by_dim[verdict.recommended].values) == 1:
        dims.add(verdict.recommended)
    return sorted(dims)
