"""The shared contexts of two words: the words that co-occur with both more often than expected by chance."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from embedlab.base.arrays import Array
from embedlab.corpus.view import CorpusView

MIN_COUNT, MIN_LIFT = 2, 2
MIN_DEVIANCE = 6.63  # χ² with one degree of freedom, at 1%
MAX_OCCURRENCES = 100_000  # a more frequent word's occurrences are sampled at even intervals


class SharedContext(NamedTuple):
    word: str
    counts: tuple[int, int]  # co-occurrences with the first word, and with the second
    lifts: tuple[float, float]  # those counts, divided by their expected values


@dataclass(frozen=True, eq=False)
class Occurrences:
    """The occurrences of `word`, and the tokens within `window` of each in the same passage."""

    text: CorpusView
    word: int
    window: int

    @cached_property
    def positions(self) -> Array:
        positions = np.flatnonzero(self.text.ids == self.word)
        return positions[:: len(positions) * max(1, self.window // 5) // MAX_OCCURRENCES + 1]

    @cached_property
    def passages(self) -> Array:
        return np.searchsorted(self.text.starts, self.positions, "right") - 1

    @cached_property
    def context_ids(self) -> Array:
        """One row of context word ids per occurrence, with -1 beyond the ends of its passage."""
        distances = np.delete(np.arange(-self.window, self.window + 1), self.window)
        positions, starts = self.positions[:, None] + distances, self.text.starts
        is_inside = (positions >= starts[self.passages, None]) & (positions < starts[self.passages + 1, None])
        return np.where(is_inside, self.text.ids[np.where(is_inside, positions, 0)], -1)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.context_ids[self.context_ids >= 0], minlength=len(self.text.words))

    @cached_property
    def expected(self) -> Array:
        return self.text.counts * (max(1, self.counts.sum()) / len(self.text.ids))

    def find_passages(self, context: int | None) -> Array:
        """Return the passages in which the word co-occurs with the id `context`, or all of its passages if None."""
        return np.unique(self.passages if context is None else self.passages[(self.context_ids == context).any(axis=1)])


def find_shared_contexts(first: Occurrences, second: Occurrences, limit: int) -> list[SharedContext]:
    """Return up to `limit` contexts, ranked by the lower of their two Poisson deviances, 2 (o ln(o/e) − o + e)."""
    observed, expected = np.stack([first.counts, second.counts]), np.stack([first.expected, second.expected])
    is_candidate = ((observed >= MIN_COUNT) & (observed >= MIN_LIFT * expected)).all(axis=0)
    is_candidate[[first.word, second.word]] = False
    words = np.flatnonzero(is_candidate)
    observed, expected = observed[:, words], expected[:, words]
    deviance = 2 * (xlogy(observed, observed / expected) - observed + expected).min(axis=0)
    best = [index for index in np.argsort(-deviance, kind="stable")[:limit] if deviance[index] >= MIN_DEVIANCE]
    counts, lifts = observed.T[best].tolist(), (observed / expected).T[best].tolist()
    return [
        SharedContext(first.text.words[word], tuple(count), tuple(lift))
        for word, count, lift in zip(words[best], counts, lifts, strict=True)
    ]
