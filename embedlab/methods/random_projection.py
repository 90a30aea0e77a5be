"""Rows of the PPMI matrix, projected at random. Nothing is learnt, so this is the baseline for the others.

vectors = M R        R's entries drawn from N(0, 1/n), and M's rows scaled to length 1

By Johnson and Lindenstrauss (1984), n ≥ 4 ln N / (ε²/2 - ε³/3) keeps every squared distance within a factor 1 ± ε.
"""

import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.resources import count_cores, open_thread_pool
from embedlab.base.settings import Settings
from embedlab.corpus.view import CorpusView
from embedlab.methods.contract import CENTRE, DIM, MAX_DIM, SEED, WINDOW, Method, TrainingResult
from embedlab.methods.cooccurrence import count_cooccurrences, estimate_counting_cost
from embedlab.methods.cost import CorpusSize, Cost
from embedlab.methods.ppmi_svd import compute_ppmi

EPSILON = 0.3


def fit(view: CorpusView, settings: Settings, progress: ProgressReporter) -> TrainingResult:
    from sklearn.preprocessing import normalize
    from sklearn.random_projection import GaussianRandomProjection

    blocks, projected_blocks = compute_ppmi(count_cooccurrences(view, settings["window"], progress)), []
    with warnings.catch_warnings(action="ignore"):  # it warns if dim exceeds the vocabulary size, which is harmless
        projection = GaussianRandomProjection(settings["dim"], random_state=settings["seed"]).fit(blocks[0])
    directions = np.ascontiguousarray(projection.components_.T)
    with open_thread_pool(min(4, count_cores())) as pool:
        for projected in pool.map(lambda block: normalize(block, copy=False) @ directions, blocks):
            projected_blocks.append(projected)
            progress(ProgressUpdate("Projecting", len(projected_blocks) / len(blocks)))
    return TrainingResult(np.vstack(projected_blocks), reproducible=True)


def compute_jl_bound(point_count: int, epsilon: float) -> float:
    """Return the Johnson-Lindenstrauss bound on the dimension for `point_count` points and distortion `epsilon`."""
    return 4 * math.log(point_count) / (epsilon**2 / 2 - epsilon**3 / 3)


def _compute_default_dim(facts: Mapping[str, Any]) -> int:
    """Return the Johnson-Lindenstrauss bound, because at the rule's dimension the neighbours would be noise."""
    return min(MAX_DIM, int(compute_jl_bound(facts["words"], EPSILON)))


def estimate_cost(size: CorpusSize, settings: Settings) -> Cost:
    seconds = (size.estimate_pair_count(settings["window"]) * 2e-10 + size.vocabulary_size * 2e-8) * settings["dim"]
    return estimate_counting_cost(size, settings["window"]) + Cost(seconds, 4 * size.count_table_bytes(settings["dim"]))


METHOD = Method(
    "Random projection",
    "Multiplies the PPMI matrix by a random one. A baseline that learns nothing, and needs ten times the dimension.",
    [replace(DIM, default=_compute_default_dim), WINDOW, SEED, CENTRE],
    fit,
    estimate_cost,
    is_count_based=True,
)
