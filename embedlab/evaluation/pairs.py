"""Word similarity: Spearman's rank correlation between human ratings of word pairs and their cosines."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import ClassVar

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation.contract import ItemSource
from embedlab.evaluation.score import PART_COUNT, Score
from embedlab.evaluation.test_sets import BenchmarkMetric, format_cells, parse_rows, read_benchmark_file

Pair = tuple[str, str, float]
BENCHMARK_FILES = {"wordsim-353": "wordsim353.tsv", "simlex-999": "simlex999.txt"}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)


class PairMetric(BenchmarkMetric):
    version = 1
    titles: ClassVar = {"wordsim-353": "WordSim-353", "simlex-999": "SimLex-999"}
    fixed_keys = tuple(titles)
    key_prefixes = ("pairs",)
    file_option = "pairs"
    item_noun = "pairs"
    min_item_count = PART_COUNT

    @classmethod
    def parse_test_set(cls, text: str) -> list[Pair]:
        return parse_pairs(text)

    def load_items(self, source: ItemSource) -> Sequence[Pair]:
        return source.load_test_set(self.key) if self.test_set_option else _load_benchmark(self.key)

    def compute_score(self, embedding: Embedding, items: Sequence[Pair]) -> Score:
        rows = [(embedding.get_caseless_row(a), embedding.get_caseless_row(b), rating) for a, b, rating in items]
        known = [pair for pair in rows if None not in pair]
        if len(known) < self.min_item_count:
            return Score(None, len(known), len(items))
        first, second, ratings = map(np.array, zip(*known, strict=True))
        cosines = np.einsum("ij,ij->i", embedding.unit_vectors[first], embedding.unit_vectors[second])
        value = compute_spearman(ratings, cosines)
        # A correlation is not a mean, so the parts are jackknife pseudo-values.
        masks = (np.arange(len(known)) % PART_COUNT != part for part in range(PART_COUNT))
        parts = [PART_COUNT * value - (PART_COUNT - 1) * compute_spearman(ratings[m], cosines[m]) for m in masks]
        return Score(value, len(known), len(items), parts=parts)


METRIC = PairMetric


def compute_spearman(a: Array, b: Array) -> float:
    """Return the rank correlation of `a` and `b`, or 0 if either is constant. scipy.stats is too slow to import."""
    x, y = _compute_centred_ranks(a), _compute_centred_ranks(b)
    return float(x @ y / (np.sqrt((x @ x) * (y @ y)) or 1))


def _compute_centred_ranks(values: Array) -> Array:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2 - len(values) / 2)[inverse]


def parse_pairs(text: str) -> list[Pair]:
    """Return the rows of `text`. The words are its first two non-numeric columns, and the rating the next numeric."""
    rows = parse_rows(text)
    columns = next(filter(None, (_find_columns(row.cells) for row in reversed(rows))), None)
    if columns is None:
        raise EmbedlabError("No line holds two words and then a rating, such as: tiger, cat, 7.35")
    pairs: list[Pair] = []
    has_header = False
    for line, cells in rows:
        a, b, rating = (cells[column] if column < len(cells) else "" for column in columns)
        if a and b and math.isfinite(value := _parse_rating(rating)):
            pairs.append((a, b, value))
        elif pairs or has_header:
            raise EmbedlabError(f"Line {line} should hold two words and a rating, but holds: {format_cells(cells)}")
        else:  # titles may precede the first pair, and then one header row
            has_header = bool(a and b) and len(cells) == len(rows[-1].cells)
    return pairs


@cache
def _load_benchmark(key: str) -> list[Pair]:
    return parse_pairs(read_benchmark_file(BENCHMARK_FILES[key]))


def _find_columns(cells: list[str]) -> tuple[int, int, int] | None:
    words = [column for column, cell in enumerate(cells) if cell and not _NUMBER.fullmatch(cell)]
    numbers = [column for column, cell in enumerate(cells) if _NUMBER.fullmatch(cell)]
    if len(words) < 2 or not numbers:
        return None
    return words[0], words[1], next((column for column in numbers if column > words[1]), numbers[-1])


def _parse_rating(cell: str) -> float:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
