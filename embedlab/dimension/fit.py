"""Linear regression on a few measurements, with a 95% confidence interval for the slope."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class LinearFit(NamedTuple):
    slope: float
    low: float  # the bounds of the slope's confidence interval
    high: float
    intercept: float


def fit_line(x: Sequence[float], y: Sequence[float], *, through_origin: bool) -> LinearFit | None:
    """Return the least-squares line through `x` and `y`, or None if there are fewer than three points."""
    if len(x) < 3:
        return None
    xs, ys = np.array(x), np.array(y)
    centre_x, centre_y = (0.0, 0.0) if through_origin else (xs.mean(), ys.mean())
    xs, ys, df = xs - centre_x, ys - centre_y, len(x) - (1 if through_origin else 2)
    slope = float(xs @ ys / (xs @ xs))
    margin = float(stdtrit(df, 0.975) * np.sqrt(((ys - slope * xs) ** 2).sum() / df / (xs @ xs)))
    return LinearFit(slope, slope - margin, slope + margin, float(centre_y - slope * centre_x))
