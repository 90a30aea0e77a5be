"""Vector arithmetic, such as king − man + woman (Mikolov et al. 2013, "3CosAdd").

The words' unit vectors are added or subtracted, and the result is the nearest neighbours of the sum. An expression is
parsed against the vocabulary, and never run as code.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.embedding import Embedding, Neighbour

MAX_EXPRESSION_LENGTH, MAX_TERMS = 300, 12
PLUS_SIGNS, MINUS_SIGNS = "+＋﹢➕", "-−－﹣➖‐‑‒–—"
_SIGNS = re.escape(PLUS_SIGNS + MINUS_SIGNS)
_QUOTED = re.compile(r'["“](.+)["”]')
_SPACED_MINUS = re.compile(rf"\s[{re.escape(MINUS_SIGNS)}]\s")
_TRAILING_EQUALS = re.compile(r"(?<=\S)\s*[=＝≈]\s*[?？]?$")
_SYNTAX_HINT = "Write words with + or - between them, such as king - man + woman."


class Term(NamedTuple):
    sign: int
    word: str


@dataclass(frozen=True)
class ArithmeticResult:
    terms: list[Term]  # in the model's spelling
    rows: list[int]
    vector: Array
    neighbours: list[Neighbour]  # excluding the words in `terms`
    unfiltered_nearest: Neighbour  # the nearest word if those are not excluded

    def __str__(self) -> str:
        return format_expression(self.terms)


def evaluate_expression(embedding: Embedding, text: str, k: int = 10) -> ArithmeticResult:
    """Return the sum that the expression `text` denotes in `embedding`, with its `k` nearest neighbours."""
    parsed_terms = parse_expression(embedding, text)
    rows = [embedding.require_nonzero_row(word) for _, word in parsed_terms]
    vector = np.array([sign for sign, _ in parsed_terms], np.float32) @ embedding.unit_vectors[rows]
    if (norm := np.linalg.norm(vector)) < 1e-5:
        raise EmbedlabError("The terms cancel out, and a zero vector has no neighbours.")
    if not (answers := embedding.find_nearest(vector / norm, k, exclude=rows)):
        raise EmbedlabError("The vocabulary has no word apart from those in the expression.")
    terms = [Term(sign, embedding.spellings[row]) for (sign, _), row in zip(parsed_terms, rows, strict=True)]
    return ArithmeticResult(terms, rows, vector, answers, embedding.find_nearest(vector / norm, 1)[0])


def format_expression(terms: Sequence[Term]) -> str:
    """Return `terms` as an expression that `parse_expression` accepts."""
    parts = [f"{'+' if sign > 0 else '−'} {_quote_if_ambiguous(word)}" for sign, word in terms]
    return " ".join(parts).removeprefix("+ ")


def parse_expression(embedding: Embedding, text: str) -> list[Term]:
    """Return the terms of the expression `text`, where a sign is an operator or part of a word (well-known, c++).

    The parse with the fewest out-of-vocabulary characters is selected, and then the one with the fewest terms. If any
    minus sign has spaces around it, a hyphen between two word characters is never an operator.
    """
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise EmbedlabError(f"An expression may have up to {MAX_EXPRESSION_LENGTH} characters, not {len(text):,}.")
    text = _TRAILING_EQUALS.sub("", text.strip())
    positions = [match.start() for match in re.finditer(f"[{_SIGNS}]", text)]
    if len(positions) > 4 * MAX_TERMS:
        raise EmbedlabError(f"An expression may have up to {MAX_TERMS} words, and this has {len(positions)} signs.")
    if _SPACED_MINUS.search(text):
        positions = [index for index in positions if not re.fullmatch(r"\w-\w", text[max(0, index - 1) : index + 2])]

    # Each position where a term may end maps to the best parse of the text before it. The first term needs no sign.
    parses: dict[int, tuple[int, list[Term]]] = {-1: (0, [])}
    for end in [*positions, len(text)]:
        candidates: list[tuple[int, list[Term]]] = [(0, [])] if end == 0 and text else []
        for start, (prefix_cost, terms) in parses.items():
            word, cost = _parse_operand(embedding, text[start + 1 : end])
            sign = -1 if start >= 0 and text[start] in MINUS_SIGNS else 1
            candidates += [(prefix_cost + cost, [*terms, Term(sign, word)])] if word else []
        if candidates:
            parses[end] = min(candidates, key=lambda candidate: (candidate[0], len(candidate[1])))
    if len(text) not in parses:
        raise EmbedlabError(_SYNTAX_HINT)
    terms = parses[len(text)][1]
    if len(terms) > MAX_TERMS:
        raise EmbedlabError(f"An expression may have up to {MAX_TERMS} words, not {len(terms)}.")
    if any(embedding.get_row(word) is None and _is_malformed(embedding, word) for _, word in terms):
        raise EmbedlabError(_SYNTAX_HINT)
    return terms


def _parse_operand(embedding: Embedding, operand: str) -> tuple[str, int]:
    """Return the word in `operand` and its cost, which is its length if it is out of vocabulary, and otherwise 0."""
    word = operand.strip()
    if embedding.get_row(word) is None and (quoted := _QUOTED.fullmatch(word)) and '"' not in quoted[1]:
        return quoted[1], 0
    return word, len(word) if embedding.get_row(word) is None else 0


def _is_malformed(embedding: Embedding, operand: str) -> bool:
    """Return True if the out-of-vocabulary `operand` has a stray sign, or is several words without operators."""
    parts = operand.split()
    is_bare_list = len(parts) > 2 and all(embedding.get_row(part) is not None for part in parts)
    return is_bare_list or not all(part.strip(PLUS_SIGNS + MINUS_SIGNS) for part in parts)


def _quote_if_ambiguous(word: str) -> str:
    return f'"{word}"' if re.search(rf"(^|\s)[{_SIGNS}]|[{_SIGNS}=＝≈]($|\s)", word) else word
