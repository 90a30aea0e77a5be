"""The trend of a per-word statistic with frequency, on which nearly every statistic of a word vector depends."""

import numpy as np
from scipy.ndimage import median_filter

from embedlab.base.arrays import Array

FILTER_SIZE = 201


def compute_local_median(values: Array, frequency: Array) -> Array:
    """Return, for each word, the median of `values` over the words nearest to it in `frequency`."""
    order = np.argsort(frequency, kind="stable")
    medians = np.empty(len(values))
    medians[order] = median_filter(values[order], min(FILTER_SIZE, len(values)), mode="mirror")
    return medians
