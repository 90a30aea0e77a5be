"""The head size that an attention pattern needs, found by fitting queries and keys to it by gradient descent.

    attention = softmax(s ⟨q, k⟩)        ‖q‖ = ‖k‖ = √d        s = 1/√d as in a transformer, or 1 as in the rule

The loss is the cross-entropy with the pattern. The overlap, Σ min(attention, pattern) in a row, is 1 when they agree.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.methods.language_model.optimisers import Adam

PATTERNS = {"previous": "Previous token", "window": "Local window", "random": "Random keys"}
MIN_OVERLAP, MAX_HEAD_SIZE = 0.9, 1024
STEP_COUNT = 150
INITIAL_STEP_SIZE = 0.5  # in radians
_MIN_SCORE = -30  # relative to the row's maximum; lower scores would give denormal numbers, which are slow


class FittedHead(NamedTuple):
    queries: Array
    keys: Array
    attention: Array


def create_pattern(name: str, length: int, key_count: int, seed: int = 0) -> Array:
    """Return, for each of `length` queries, the keys that share its attention. Positions wrap, so rows are alike."""
    if name == "random":
        return np.random.default_rng(seed).random((length, length)).argsort(axis=1)[:, :key_count]
    distances = np.array([1 + seed]) if name == "previous" else np.arange(key_count) + 1 + seed
    return (np.arange(length)[:, None] - distances) % length


def create_target_matrix(targets: Array) -> Array:
    """Return the attention matrix that spreads each query evenly over its keys in `targets`."""
    matrix = np.zeros((len(targets),) * 2)
    np.add.at(matrix, (np.arange(len(targets))[:, None], targets), 1 / targets.shape[1])
    return matrix


def compute_overlap(attention: Array, targets: Array) -> float:
    """Return the mean overlap of the rows of `attention` with the pattern `targets`."""
    return float(np.minimum(attention, create_target_matrix(targets)).sum(axis=1).mean())


def compute_attention(queries: Array, keys: Array, scale: float) -> Array:
    scores = scale * queries @ keys.mT
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(np.maximum(scores, _MIN_SCORE, out=scores), out=scores)
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores


def compute_gradients(queries: Array, keys: Array, scale: float, targets: Array) -> list[Array]:
    """Return the gradients for `queries` and `keys` (heads × length × size) of the mean attention's summed loss."""
    errors, cells = compute_attention(queries, keys, scale), (slice(None), np.arange(len(targets))[:, None], targets)
    responsibility = errors[cells] / errors[cells].sum(axis=0) / targets.shape[1]  # of each head, for each target
    errors *= responsibility.sum(axis=-1, keepdims=True)
    np.subtract.at(errors, cells, responsibility)  # type: ignore[arg-type]
    return [scale * (errors @ keys), scale * (errors.mT @ queries)]


def fit_head(
    targets: Array,
    size: int,
    scaled: bool,
    head_count: int = 1,
    progress: ProgressReporter = ignore_progress,
    steps: int = STEP_COUNT,
) -> FittedHead:
    """Fit `head_count` heads of `size` to the pattern `targets`. `scaled` divides the scores by √size.

    Only directions are learnt: their dot product is multiplied by the factor that the norms and the scaling give.
    """
    weights = np.random.default_rng(0).standard_normal((2, head_count, len(targets), size), np.float32)
    scale, adam = size**0.5 if scaled else float(size), Adam([weights])
    for step in range(steps + 1):
        weights /= np.sqrt(np.vecdot(weights, weights))[..., None]
        if step < steps:
            progress(ProgressUpdate("Fitting", step / steps))
            raw_gradients = np.array(compute_gradients(weights[0], weights[1], scale, targets))
            tangent_gradients = raw_gradients - weights * np.vecdot(raw_gradients, weights)[..., None]
            adam.step([tangent_gradients], INITIAL_STEP_SIZE / size**0.5 * (1 - step / steps))
    queries, keys = weights[:, 0] * size**0.5
    return FittedHead(queries, keys, compute_attention(weights[0], weights[1], scale).mean(axis=0))


def find_min_head_size(measure_overlap: Callable[[int], float]) -> int | None:
    """Return the smallest head size at which `measure_overlap` reaches MIN_OVERLAP, or None if MAX_HEAD_SIZE fails."""
    low, high = 1, 8
    while measure_overlap(high) < MIN_OVERLAP:
        if high >= MAX_HEAD_SIZE:
            return None
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if measure_overlap(middle) < MIN_OVERLAP else (low, middle)
    return high


def create_mixed_patterns(count: int, length: int) -> list[Array]:
    """Return `count` patterns for one layer: the previous token, a window before it, and then random keys."""
    local_patterns = [create_pattern("previous", length, 1), create_pattern("window", length, 2, seed=1)]
    return [*local_patterns, *(create_pattern("random", length, 1, seed) for seed in range(count))][:count]


def compute_multihead_overlap(
    patterns: list[Array], model_dim: int, head_count: int, scaled: bool, progress: ProgressReporter = ignore_progress
) -> float:
    """Return the mean overlap with `patterns` when `model_dim` is divided into `head_count` heads.

    With fewer heads than patterns, patterns share a head. With more, a pattern gets the mean attention of several.
    """
    group_count, overlaps = min(head_count, len(patterns)), []
    for group in (patterns[first::group_count] for first in range(group_count)):
        key_count = max(targets.shape[1] for targets in group)
        merged = np.hstack([np.tile(targets, key_count // targets.shape[1]) for targets in group])
        attention = fit_head(merged, model_dim // head_count, scaled, head_count // group_count, progress).attention
        overlaps += [compute_overlap(attention, targets) for targets in group]
    return float(np.mean(overlaps))
