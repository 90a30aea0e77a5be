"""The negative-sampling loss of a tile of scores s, and its gradient.

The loss is -ln σ(±s), with + for a positive pair and - for a negative one, so -∂loss/∂s = ±σ(∓s).
Polynomials approximate exp and log, because they vectorise. Both are accurate to about 0.001.
"""

from typing import Any

from embedlab.base.compiled import compile_inline
from embedlab.methods.word2vec.simd import maximum, minimum, multiply_sign

CLIP_SCORE = 4.0


@compile_inline
def compute_sigmoid(score: Any) -> Any:
    half = minimum(maximum(score, -7.29), 7.29) * 0.5  # where this Padé approximant of tanh reaches 1
    square = half * half
    return 0.5 + half * (472.5 + square * (52.5 + square * 0.5)) / (945 + square * (420 + square * 15))


@compile_inline
def compute_errors_and_losses(scores: Any, weights: Any) -> tuple[Any, Any]:
    """Return -∂loss/∂s and the loss of `scores`. The sign of each of `weights` is that pair's label."""
    wrong_scores = 0 - multiply_sign(scores, weights)
    errors = compute_sigmoid(wrong_scores)
    # The loss is hinge - ln(1 - tail), where tail ≤ ½ keeps the logarithm's polynomial accurate.
    hinge, tail = maximum(wrong_scores, 0), minimum(errors, 1 - errors)
    losses = hinge + tail * (1.0116 + tail * (0.3408 + tail * 0.8146))
    # A large score of the wrong sign implies large norms, which unclipped steps would grow without limit.
    bound = CLIP_SCORE / maximum(hinge, CLIP_SCORE)
    return errors * bound * weights, losses * multiply_sign(weights, weights)
