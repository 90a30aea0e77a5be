"""A synthetic corpus whose true dimension is known, to test what a sweep recommends."""

import numpy as np

from embedlab.base.arrays import normalise_rows


def generate_planted_text(dim: int, words: int = 2000, sentences: int = 40_000, length: int = 20, seed: int = 0) -> str:
    """Return lines of `length` tokens. Each word is a random unit vector v in `dim` dimensions, and each line one, c.

    A word's probability in a line is proportional to exp(2 √dim ⟨c, v⟩) / (rank + 10)^0.7.
    """
    random = np.random.default_rng(seed)
    word_vectors = normalise_rows(random.standard_normal((words, dim)))
    priors = (np.arange(words) + 10.0) ** -0.7
    lines = []
    for topic in normalise_rows(random.standard_normal((sentences, dim))):
        cumulative = np.cumsum(priors * np.exp(2 * np.sqrt(dim) * (word_vectors @ topic)))
        ids = np.searchsorted(cumulative, random.random(length) * cumulative[-1])
        lines.append(" ".join(f"w{word}" for word in ids))
    return "\n".join(lines)
