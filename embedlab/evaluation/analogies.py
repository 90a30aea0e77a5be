"""Analogy accuracy: a is to b as c is to d if d is the word nearest to b - a + c, excluding a, b and c.

This is 3CosAdd, from Mikolov et al. (2013), "Efficient Estimation of Word Representations in Vector Space".
"""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation.contract import ItemSource
from embedlab.evaluation.score import PART_COUNT, Score, compute_mean_score
from embedlab.evaluation.test_sets import BenchmarkMetric, format_cells, parse_rows, read_benchmark_file

Analogy = tuple[str, str, str, str]
MAX_CANDIDATES = 300_000  # as in gensim
_BLOCK_SIZE = 272  # candidates at a time, so that their cosines with every question word stay in the CPU cache


class AnalogyMetric(BenchmarkMetric):
    version = 1
    titles: ClassVar = {
        "google": "Google analogies",
        "semantic": "Semantic analogies",
        "syntactic": "Syntactic analogies",
    }
    fixed_keys = tuple(titles)
    key_prefixes = ("analogies",)
    file_option = "analogies"
    item_noun = "analogies"
    min_item_count = PART_COUNT

    @property
    def parent(self) -> str | None:
        return "google" if self.key in ("semantic", "syntactic") else None

    @classmethod
    def parse_test_set(cls, text: str) -> list[Analogy]:
        return parse_analogies(text)

    def load_items(self, source: ItemSource) -> Sequence[Analogy]:
        return source.load_test_set(self.key) if self.test_set_option else load_google_analogies()[0]

    def compute_score(self, embedding: Embedding, items: Sequence[Analogy]) -> Score:
        return self.compute_related_scores(embedding, items)[self.key]

    def compute_related_scores(self, embedding: Embedding, items: Sequence[Analogy]) -> dict[str, Score]:
        """The Google analogies are answered once for their three keys."""
        outcomes = answer_analogies(embedding, items)
        if self.test_set_option:
            subsets = {self.key: outcomes}
        else:
            boundary = load_google_analogies()[1]
            subsets = {"google": outcomes, "semantic": outcomes[:boundary], "syntactic": outcomes[boundary:]}
        return {
            key: compute_mean_score(subset[~np.isnan(subset)], len(subset), self.min_item_count)
            for key, subset in subsets.items()
        }


METRIC = AnalogyMetric


def answer_analogies(embedding: Embedding, analogies: Sequence[Analogy]) -> Array:
    """Return 1 for each of `analogies` that is answered correctly, 0 if wrongly, and NaN if a word is unknown."""
    from embedlab.evaluation.kernels import mark_wrong_analogies

    unit = embedding.unit_vectors[:MAX_CANDIDATES]
    rows = {word: embedding.get_caseless_row(word) for word in {word for analogy in analogies for word in analogy}}
    word_ids = {word: len(unit) if row is None else row for word, row in rows.items()}
    questions = np.array([word_ids[word] for analogy in analogies for word in analogy], np.int64).reshape(-1, 4)
    is_usable = (questions < len(unit)).all(axis=1)
    questions = questions[is_usable]

    # Questions reuse a few hundred words, so their cosines with each candidate are computed once.
    words, indices = np.unique(questions, return_inverse=True)
    question_vectors, indices = unit[words], indices.reshape(-1, 4)
    thresholds, canonical_rows = np.empty(len(questions), np.float32), embedding.caseless_rows[: len(unit)]
    for answer in np.unique(questions[:, 3]):
        selected = np.flatnonzero(questions[:, 3] == answer)
        cosines = question_vectors @ unit[canonical_rows == answer].T  # the answer counts in any letter case
        a, b, c = cosines[indices[selected, :3].T]
        thresholds[selected] = (b - a + c).max(axis=1)
    is_correct = (questions[:, :3] != questions[:, 3:]).all(axis=1)
    for start in range(0, len(unit) if len(questions) else 0, _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        cosines = question_vectors @ unit[block].T
        mark_wrong_analogies(is_correct, cosines, canonical_rows[block], indices, questions, thresholds)

    outcomes = np.full(len(analogies), np.nan)
    outcomes[is_usable] = is_correct
    return outcomes


def parse_analogies(text: str) -> list[Analogy]:
    return [analogy for section in _parse_sections(text).values() for analogy in section]


@cache
def load_google_analogies() -> tuple[list[Analogy], int]:
    """Return the Google analogies, with the semantic ones first, and the number of semantic ones."""
    sections = _parse_sections(read_benchmark_file("questions-words.txt"))
    semantic = [analogy for name, section in sections.items() if not name.startswith("gram") for analogy in section]
    syntactic = [analogy for name, section in sections.items() if name.startswith("gram") for analogy in section]
    return semantic + syntactic, len(semantic)


def _parse_sections(text: str) -> dict[str, list[Analogy]]:
    """Each row has four words, or starts with a colon and names the section that follows."""
    sections: dict[str, list[Analogy]] = {}
    name = ""
    for line, cells in parse_rows(text):
        words = [cell for cell in cells if cell]
        if words[0].startswith(":"):
            name = " ".join(words)[1:].strip()
        elif len(words) == 4:
            sections.setdefault(name, []).append((words[0], words[1], words[2], words[3]))
        elif sections or name:
            raise EmbedlabError(f"Line {line} should hold four words, but holds: {format_cells(cells)}")
    if not sections:
        raise EmbedlabError("No line holds four words, such as: man king woman queen")
    return sections
