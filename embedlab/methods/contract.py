"""The contract of a training method: it takes a corpus view and settings, and returns one vector per word."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ignore_progress
from embedlab.base.resources import count_cores
from embedlab.base.settings import Setting, Settings, resolve_settings
from embedlab.corpus.view import CorpusView
from embedlab.methods import validation
from embedlab.methods.cost import CorpusSize, Cost

MAX_DIM, MAX_DEFAULT_THREADS = 2048, 16

DIM = Setting("dim", "Dimension", int, lambda facts: facts["dim"], 1, MAX_DIM, "The number of values in each vector.")
WINDOW = Setting("window", "Window", int, 5, 1, 100, "The number of context words on each side of the centre word.")
SEED = Setting("seed", "Seed", int, 0, 0, 2**32 - 1, "The seed of the random number generator.")
CENTRE = Setting("centre", "Centre the vectors", bool, True, 0, 1, "Subtract the mean vector, which sharpens cosines.")


def declare_epochs(base_epochs: float, min_epochs: int) -> Setting:
    """Return a setting whose default is `base_epochs` at 2M tokens, and doubles for a sixteenth of the tokens."""

    def compute_default(facts: Mapping[str, Any]) -> int:
        return max(min_epochs, round(base_epochs * (2e6 / facts["tokens"]) ** 0.25))

    return Setting("epochs", "Epochs", int, compute_default, 1, 10_000, "The number of passes over the corpus.")


def declare_learning_rate(default: float) -> Setting:
    return Setting("rate", "Learning rate", float, default, 0.0001, 1, "The initial step size, which then decays.")


def declare_threads(estimate_seconds: Callable[[Mapping[str, Any]], float], max_seconds: float) -> Setting:
    """Return a setting that defaults to one thread, which is reproducible, if that takes at most `max_seconds`."""

    def compute_default(facts: Mapping[str, Any]) -> int:
        return 1 if estimate_seconds(facts) <= max_seconds else min(count_cores(), MAX_DEFAULT_THREADS)

    return Setting("threads", "Threads", int, compute_default, 1, 256, "More are faster, but only one is reproducible.")


@dataclass(frozen=True)
class TrainingResult:
    """The result of one training run."""

    vectors: Array  # float32, with one row per word of the view
    reproducible: bool  # the same text, settings and machine give identical vectors
    loss: Sequence[tuple[float, float]] = ()  # (epoch, mean loss) pairs
    arrays: Mapping[str, Array] = field(default_factory=dict)  # other arrays to store, such as the output vectors
    measures: Mapping[str, float] = field(default_factory=dict)  # such as a language model's perplexity
    diagnostics: validation.Diagnostics | None = None  # None for a method without a learning rate

    def subtract_mean(self) -> TrainingResult:
        """Subtract the mean vector. Zero rows stay zero, or they would all be each other's nearest neighbours."""
        nonzero_count = self.vectors.any(axis=1).sum()
        mean = (self.vectors.sum(axis=0, dtype=np.float64) / nonzero_count).astype(np.float32)
        return replace(self, vectors=_add_to_nonzero_rows(self.vectors, -mean), arrays={**self.arrays, "mean": mean})


def undo_centring(vectors: Array, mean: Array | None) -> Array:
    """Return `vectors` as they were before `mean` was subtracted. `mean` is None if they were not centred."""
    return vectors if mean is None else _add_to_nonzero_rows(vectors, mean)


def _add_to_nonzero_rows(vectors: Array, offset: Array) -> Array:
    result = vectors + offset
    result[~vectors.any(axis=1)] = 0
    return result


@dataclass(frozen=True)
class WarmStart:
    """The initial vectors of a warm start, taken from another model, with one row per word of the view."""

    is_known: Array  # whether the other model has the word
    inputs: Array  # its input vectors, before centring
    outputs: Array  # its output vectors


@dataclass(frozen=True, eq=False)
class Method:
    """A training method. Callers use `train`, which wraps `fit` in the checks that all methods share."""

    title: str  # the display name, which URLs also contain
    summary: str
    settings: Sequence[Setting]
    fit: Callable[[CorpusView, Settings, ProgressReporter], TrainingResult]
    estimate_cost: Callable[[CorpusSize, Settings], Cost]  # the time and memory of `fit`
    is_count_based: bool = False  # it fits co-occurrence counts, and does not predict words from their contexts
    fit_from: Callable[[CorpusView, Settings, ProgressReporter, WarmStart], TrainingResult] | None = (
        None  # `fit` with a warm start
    )
    can_continue: bool = False  # its stored model can be trained further, and can be the source of a warm start
    is_nested: bool = False  # the first k columns of a result are the result for dimension k
    get_max_dim: Callable[[int], int] = lambda vocabulary_size: MAX_DIM
    check_input: Callable[[CorpusView], None] | None = None  # raises EmbedlabError for text that it cannot learn from
    uses_subwords: bool = False  # so a word without context still has a meaningful vector
    version: int = 2  # increment it when the vectors change, to invalidate cached results

    def resolve_settings(
        self, overrides: Mapping[str, Any], *, token_count: int, vocabulary_size: int, dim: float, language: str = ""
    ) -> Settings:
        """Return every setting's value, with the defaults scaled to the corpus.

        Args:
            overrides: Values by setting name. None selects the default.
            token_count: The number of tokens in the corpus.
            vocabulary_size: The number of distinct words.
            dim: The suggested dimension, which is rounded up and capped to give the default.
            language: The corpus's language code.

        Raises:
            EmbedlabError: If an override is invalid, or the vocabulary is too small.
        """
        if vocabulary_size < 2:
            raise EmbedlabError(
                f"Training needs at least 2 different words, but the vocabulary size is {vocabulary_size}. "
                "Add more text, or lower the minimum count if it is above 1."
            )
        max_dim = min(MAX_DIM, self.get_max_dim(vocabulary_size))
        facts = {
            "tokens": token_count,
            "words": vocabulary_size,
            "dim": min(math.ceil(dim), max_dim),
            "language": language,
        }
        settings = resolve_settings(self.settings, overrides, facts)
        if settings["dim"] > max_dim:
            raise EmbedlabError(
                f"{self.title} can give at most {max_dim:,} dimensions for {vocabulary_size:,} words, but dim is "
                f"{settings['dim']:,}. Choose a smaller dimension, lower the minimum count, or add more text."
            )
        return settings

    @cache  # noqa: B019 - methods live as long as the process
    def warm_up(self) -> None:
        """Compile the kernels, or load them from the cache, by training on six tokens."""
        view = CorpusView(
            ["a", "b", "c"], np.array([2, 2, 2]), np.array([0, 1, 2, 0, 1, 2], np.int32), np.array([0, 6])
        )
        self.fit(view, self.resolve_settings({}, token_count=6, vocabulary_size=3, dim=2), ignore_progress)

    def train(
        self,
        view: CorpusView,
        settings: Settings,
        progress: ProgressReporter = ignore_progress,
        start: WarmStart | None = None,
    ) -> TrainingResult:
        """Fit one vector to each word of `view`.

        Args:
            view: The training text.
            settings: The result of `resolve_settings`.
            progress: The callback for progress updates, which cancels training by raising.
            start: The initial vectors. A method without `fit_from` ignores them.

        Returns:
            The result, centred if the settings say so. A word that never occurs beside another has a zero vector.

        Raises:
            EmbedlabError: If the text has too little context, or training diverges or learns nothing.
        """
        defaults = self.resolve_settings(
            {}, token_count=len(view.ids), vocabulary_size=len(view.words), dim=settings["dim"]
        )
        context_counts = validation.count_contexts(view)
        validation.check_contexts(view, context_counts)
        if self.check_input:
            self.check_input(view)
        if start is None or self.fit_from is None:
            result, is_known = self.fit(view, settings, progress), np.zeros(len(view.words), bool)
        else:
            result, is_known = self.fit_from(view, settings, progress, start), start.is_known
        if result.diagnostics:
            validation.check_divergence(result.vectors, result.diagnostics, result.measures, settings, defaults)
            if is_known.mean() < 0.5:  # otherwise most vectors were trained before this run
                is_trained = (context_counts > 0) & ~is_known
                validation.check_displacement(result.vectors, result.diagnostics, is_trained, settings, defaults)
        validation.check_spread(result.vectors, settings, defaults)
        if not self.uses_subwords:
            result.vectors[(context_counts == 0) & ~is_known] = 0
        return result.subtract_mean() if settings["centre"] else result
