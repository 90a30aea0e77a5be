"""Default inputs for the queries. They are in the model's vocabulary, whatever its language or origin."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from embedlab.corpus.samples import load_samples
from embedlab.embedding.arithmetic import Term, evaluate_expression, format_expression
from embedlab.embedding.embedding import Embedding
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

_FALLBACK_WORDS = ["music", "water", "Paris", "three", "happy"]
_ANALOGIES = [  # "a b c d" means a − b + c ≈ d
    "king man woman queen",
    "Paris France Italy Rome",
    "father he she mother",
    "France French Spanish Spain",
    "his he she her",
    "国王 男人 女人 王后",
    "北京 中国 日本 东京",
    "父亲 儿子 女儿 母亲",
    "哥哥 兄弟 妹妹 姐姐",
]
_ANTONYMS = "war peace,past future,man woman,poor rich,bad good,he she,night day,"
_ANTONYMS += "战争 和平,过去 未来,男人 女人,城市 农村,哭 笑,死 活,小 大"
_MIN_WORDS, _MAX_FREQUENT_ROW = 3, 2000


class Examples(NamedTuple):
    words: list[str]  # on different topics
    expression: str  # for vector arithmetic
    poles: list[str]  # of two axes: left, right, bottom, top


def choose_examples(workspace: Workspace, model: ModelRecord) -> Examples:
    """Return default query inputs for `model`, preferring the words that its sample corpus suggests."""
    corpus = workspace.find_training_corpus(model)
    return _build_examples(workspace.load_embedding(model), corpus.sample if corpus else None)


def choose_related_words(embedding: Embedding, word: str, count: int) -> list[str]:
    """Return the `count` most frequent of the near neighbours of `word`, since rare neighbours are mostly noise.

    Neighbours with the same first four letters, which are usually inflections, are considered last.
    """
    rows = [embedding.row_by_word[neighbour.word] for neighbour in embedding.find_neighbours(word, 2 * count + 5)]
    rows = sorted(rows, key=lambda row: embedding.spellings[row][:4].lower() == word[:4].lower())[: 2 * count]
    return [embedding.spellings[row] for row in rows if row in sorted(rows)[:count]]


@lru_cache(maxsize=4)
def _build_examples(embedding: Embedding, sample_name: str | None) -> Examples:
    def filter_known(words: list[str]) -> list[str]:
        rows = map(embedding.get_row, words)
        return [embedding.spellings[row] for row in rows if row is not None and not embedding.is_zero[row]]

    def is_solved(expression: str) -> bool:
        prediction = evaluate_expression(embedding, expression, 1).neighbours[0].word
        return embedding.row_by_word[prediction] == embedding.get_row(targets[expression])

    sample = load_samples().get(sample_name or "")
    # Imported vectors may be in any order, so those with the largest norms may be outliers.
    words = filter_known(sample.example_words if sample else _FALLBACK_WORDS if embedding.counts is None else [])
    words = words if len(words) >= _MIN_WORDS else _sample_farthest_words(embedding, embedding.suggest_query_words(30))
    pairs = [pair for text in _ANTONYMS.split(",") if len(pair := filter_known(text.split())) == 2]
    pairs.sort(key=lambda pair: max(map(embedding.require_row, pair)) > _MAX_FREQUENT_ROW)
    poles = [*(word for pair in pairs for word in pair), *words, *words[::-1]][:4]
    analogies = [terms for text in _ANALOGIES if len(set(terms := filter_known(text.split()))) == 4]
    targets = {_format_analogy(*terms[:3]): terms[3] for terms in analogies}
    fallback = _format_analogy(words[0], (choose_related_words(embedding, words[0], 1) or words)[0], words[-1])
    return Examples(words, next(filter(is_solved, targets), next(iter(targets), fallback)), poles)


def _sample_farthest_words(embedding: Embedding, words: list[str], count: int = 5) -> list[str]:
    unit, selected = embedding.unit_vectors[[embedding.require_row(word) for word in words]], [0]
    while len(selected) < min(count, len(words)):
        max_cosines = (unit @ unit[selected].T).max(axis=1)
        max_cosines[selected] = np.inf
        selected.append(int(np.argmin(max_cosines)))
    return [words[index] for index in selected]


def _format_analogy(a: str, b: str, c: str) -> str:
    return format_expression([Term(1, a), Term(-1, b), Term(1, c)])
