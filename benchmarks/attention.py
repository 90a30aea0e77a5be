"""Measure how the needed head size grows with ln N for random keys, and the time that each curve takes.

python benchmarks/attention.py [--steps 150]
"""

import argparse
import time
from functools import partial

import numpy as np
from tabulate import tabulate

from embedlab.base.resources import limit_blas_threads
from embedlab.dimension.attention import STEP_COUNT, compute_overlap, create_pattern, find_min_head_size, fit_head

LENGTHS = [32, 64, 128, 256, 512]


def measure_overlap(target, scaled, head_size):
    return compute_overlap(fit_head(target, head_size, scaled, steps=arguments.steps).attention, target)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=STEP_COUNT)
arguments = parser.parse_args()

rows, log_lengths = [], np.log(LENGTHS)
with limit_blas_threads():
    for scaled in (False, True):
        for key_count in (1, 4, 8):
            start_time = time.perf_counter()
            targets = [create_pattern("random", length, key_count) for length in LENGTHS]
            sizes = [find_min_head_size(partial(measure_overlap, target, scaled)) for target in targets]
            slope, r_squared = np.polyfit(log_lengths, sizes, 1)[0], np.corrcoef(log_lengths, sizes)[0, 1] ** 2
            rows.append([scaled, key_count, *sizes, slope, r_squared, time.perf_counter() - start_time])
print(tabulate(rows, ["scaled", "keys", *LENGTHS, "slope", "R²", "seconds"], floatfmt=".3g"))
