"""Estimates of a training run's time and memory. The constants are fitted to benchmarks/methods.py."""

from dataclasses import dataclass

from embedlab.base.resources import count_cores
from embedlab.base.settings import Settings


@dataclass(frozen=True)
class Cost:
    seconds: float
    bytes: float

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.seconds + other.seconds, self.bytes + other.bytes)


@dataclass(frozen=True)
class CorpusSize:
    token_count: int
    vocabulary_size: int

    def count_table_bytes(self, column_count: int) -> float:
        """Return the size of a float32 table with one row per word and `column_count` columns."""
        return 4.0 * self.vocabulary_size * column_count

    def estimate_pair_count(self, window: int) -> float:
        """Return the number of distinct word pairs within `window`, which grows sublinearly, like a vocabulary."""
        cooccurrence_count = 2 * window * self.token_count
        return min(self.vocabulary_size**2, cooccurrence_count, 9.5 * cooccurrence_count**0.8)


def estimate_speedup(settings: Settings) -> float:
    """Return the speed with `settings["threads"]`, relative to one thread."""
    return min(settings["threads"], count_cores()) ** 0.85
