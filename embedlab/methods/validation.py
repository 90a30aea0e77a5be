"""The checks that `Method.train` applies to every method's input and result. docs/measurements.md calibrates them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.settings import Settings
from embedlab.corpus.view import CorpusView

# A word has enough context if either this fraction or this number of its occurrences is beside another word.
MIN_CONTEXT_FRACTION, MIN_CONTEXT_COUNT = 0.25, 20
MAX_LOSS_RATIO = 2
# Vectors have learnt something if the median one moved by either this distance or this fraction of its initial norm.
MIN_DISPLACEMENT, MIN_RELATIVE_DISPLACEMENT = 0.03, 0.5
MIN_RELATIVE_SPREAD = 1e-3
SAMPLED_ROW_COUNT = 1000


@dataclass(frozen=True)
class Diagnostics:
    """The diagnostics of a run of gradient descent."""

    initial_rows: Array  # `sample_rows` of the vectors before training
    loss_ratio: float  # the highest measured loss, divided by that of the untrained model


def sample_rows(vectors: Array) -> Array:
    """Return a copy of at most SAMPLED_ROW_COUNT evenly spaced rows."""
    return vectors[:: len(vectors) // SAMPLED_ROW_COUNT + 1].copy()


def count_contexts(view: CorpusView) -> Array:
    """Return, for each word, the number of its occurrences in passages that also hold a different word."""
    lengths = np.diff(view.starts)
    starts, lengths = view.starts[:-1][lengths > 0], lengths[lengths > 0]
    min_ids = np.minimum.reduceat(view.ids, starts)
    has_one_word = min_ids == np.maximum.reduceat(view.ids, starts)
    return view.counts - np.bincount(min_ids[has_one_word], lengths[has_one_word], len(view.words))


def check_contexts(view: CorpusView, context_counts: Array) -> None:
    """Raise EmbedlabError if most words almost always occur alone in their passages."""
    is_lacking = context_counts < np.minimum(MIN_CONTEXT_FRACTION * view.counts, MIN_CONTEXT_COUNT)
    if is_lacking.mean() > 0.5:
        raise EmbedlabError(
            f"{is_lacking.sum():,} of {len(view.words):,} words have almost no context: they occur alone in their "
            "lines or rows. Use running text and not a word list, choose another text column, or lower the "
            "minimum count."
        )


def check_divergence(
    vectors: Array, diagnostics: Diagnostics, measures: Mapping[str, float], settings: Settings, defaults: Settings
) -> None:
    """Raise EmbedlabError if the loss, the vectors or the perplexity show that the learning rate was too high."""
    rate, default_rate = settings["rate"], defaults["rate"]
    if not (np.isfinite(vectors).all() and math.isfinite(diagnostics.loss_ratio)):
        symptom = "its values overflowed"
    elif diagnostics.loss_ratio > MAX_LOSS_RATIO:
        symptom = f"its loss reached {diagnostics.loss_ratio:.3g} times that of an untrained model"
    # At the default rate such a perplexity is overfitting, which a sweep must be able to measure.
    elif rate > default_rate and measures.get("perplexity", 0) > measures.get("unigram_perplexity", math.inf):
        symptom = "its held-out perplexity is above that of a unigram model"
    else:
        return
    raise EmbedlabError(
        f"Training diverged at learning rate {rate:g}: {symptom}. "
        f"Set rate to {rate / 4:.2g} or lower (the default is {default_rate:g})."
    )


def check_displacement(
    vectors: Array, diagnostics: Diagnostics, is_trained: Array, settings: Settings, defaults: Settings
) -> None:
    """Raise EmbedlabError if a weakened setting left the rows where `is_trained` is true near their initial values.

    Without such a setting, a small displacement means that the text has no structure, which is a valid result.
    """
    displacements = (sample_rows(vectors) - diagnostics.initial_rows)[sample_rows(is_trained)]
    if not (advice := _describe_weakened_settings(settings, defaults)) or not len(displacements):
        return
    distances = np.linalg.norm(displacements - np.median(displacements, axis=0), axis=1)
    initial_norm = np.median(np.linalg.norm(diagnostics.initial_rows, axis=1))
    if np.median(distances) < min(MIN_DISPLACEMENT, MIN_RELATIVE_DISPLACEMENT * initial_norm):
        raise EmbedlabError(f"Training learnt almost nothing: the vectors stayed near their initial values. {advice}")


def check_spread(vectors: Array, settings: Settings, defaults: Settings) -> None:
    """Raise EmbedlabError if `vectors` are all equal, so that centring would leave only rounding errors."""
    if not np.ptp(vectors, axis=0).max() > MIN_RELATIVE_SPREAD * max(vectors.max(), -vectors.min()):
        advice = _describe_weakened_settings(settings, defaults) or "Add more varied text, or choose another method."
        advice = "Raise dim above 1." if settings["dim"] == 1 else advice
        raise EmbedlabError(f"Training gave every word the same vector. {advice}")


def _describe_weakened_settings(settings: Settings, defaults: Settings) -> str:
    """Return advice on each setting that at least halves the default amount of learning, or an empty string."""
    verbs = {name: "Raise" for name in ("rate", "epochs", "sample") if 0 < 2 * settings.get(name, 0) <= defaults[name]}
    if settings.get("xmax", 0) >= 2 * defaults.get("xmax", math.inf):
        verbs["xmax"] = "Lower"
    return " ".join(
        f"{verb} {name} from {settings[name]:g} (the default is {defaults[name]:g})." for name, verb in verbs.items()
    )
