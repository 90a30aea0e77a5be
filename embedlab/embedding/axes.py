"""Semantic axes between two poles of words (An, Kwak and Ahn 2018, "SemAxis").

An axis points from the mean of one pole's unit vectors to the other's. A word's coordinate is its cosine with the axis.
"""

from collections.abc import Sequence

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.embedding import Embedding

MAX_POLE_WORDS, MAX_PROJECTED_WORDS = 20, 60
_CANDIDATE_COUNT = 3000


def compute_axis(embedding: Embedding, start: Sequence[int], end: Sequence[int]) -> Array:
    """Return the unit vector that points from the mean of the rows `start` to the mean of the rows `end`."""
    if not start or not end:
        raise EmbedlabError("Each pole of an axis needs a word.")
    direction = embedding.unit_vectors[list(end)].mean(axis=0) - embedding.unit_vectors[list(start)].mean(axis=0)
    if (norm := np.linalg.norm(direction)) < 1e-5:
        raise EmbedlabError("The two poles of an axis must differ.")
    return direction / norm


def find_extreme_rows(embedding: Embedding, x: Array, y: Array, exclude: Sequence[int], count: int = 24) -> list[int]:
    """Return the frequent row, other than `exclude`, that is most extreme in each of `count` directions in (x, y)."""
    rows = np.setdiff1d(embedding.ranked_rows[:_CANDIDATE_COUNT], exclude)
    selected: list[int] = []
    for angle in np.linspace(0, 2 * np.pi, min(count, len(rows)), endpoint=False):
        best = np.argmax(x[rows] * np.cos(angle) + y[rows] * np.sin(angle))
        selected.append(int(rows[best]))
        rows = np.delete(rows, best)
    return selected
