"""The uncertainty of the gap between two methods' mean scores, from the sample of test items and from the seeds.

    variance = s²(paired gaps) / P + s²(first's seeds) / n₁ + s²(second's seeds) / n₂      P groups of test items

A few seeds give a rough variance, so the quantile is Student's, with Satterthwaite's (1946) degrees of freedom.
"""

import numpy as np
from scipy import stats

from embedlab.base.arrays import Array

CONFIDENCE = 0.95


def compute_gap_margin(first: Array, second: Array) -> float:
    """Return the half-width of the confidence interval of the gap between two mean scores.

    Each argument has a row per seed and a column per group of test items; the groups are the same in both.
    A method with one seed is assumed to have the other's variance between seeds.
    """
    gaps = first.mean(axis=0) - second.mean(axis=0)
    terms = [(gaps.var(ddof=1) / len(gaps), len(gaps) - 1)]
    for scores, other in (first, second), (second, first):
        if len(scores) > 1:
            terms.append((scores.mean(axis=1).var(ddof=1) * (1 / len(scores) + (len(other) == 1)), len(scores) - 1))
    variances, dfs = np.array(terms).T
    if not (variance := variances.sum()):
        return 0.0
    df = 1 / ((variances / variance) ** 2 / dfs).sum()
    return float(stats.t.ppf((1 + CONFIDENCE) / 2, df) * np.sqrt(variance))
