"""A vocabulary with its vectors: word look-up and nearest-neighbour search."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array, normalise_rows
from embedlab.base.errors import EmbedlabError, NotFoundError
from embedlab.corpus.preparation import Preparation
from embedlab.embedding.ngrams import NgramTable
from embedlab.embedding.subwords import (
    detect_whole_words,
    is_subword_vocabulary,
    list_subword_spellings,
    respell_tokens,
    strip_marks,
)


class Neighbour(NamedTuple):
    """A word near a query, with its cosine `similarity` and its `count` in the corpus (None if it was imported)."""

    word: str
    similarity: float
    count: int | None  # type: ignore[assignment]


class UnknownWordError(NotFoundError):
    """Raised for an out-of-vocabulary `word`, with similarly spelt words as `suggestions`."""

    def __init__(self, word: str, suggestions: list[str], reason: str = "") -> None:
        hint = f" Near spellings: {', '.join(suggestions)}." if suggestions else ""
        super().__init__((reason or f"“{word[:40]}” is not in this model's vocabulary.") + hint)
        self.word, self.suggestions = word, suggestions


@dataclass(frozen=True, eq=False)
class Embedding:
    """A vocabulary in order of decreasing frequency, with one row of `vectors` for each word."""

    words: list[str] = field(repr=False)
    vectors: Array = field(repr=False)
    counts: Array | None = field(default=None, repr=False)
    preparation: Preparation = field(default_factory=Preparation)
    ngram_table: NgramTable | None = field(default=None, repr=False)

    @property
    def dim(self) -> int:
        return self.vectors.shape[1]

    @cached_property
    def row_by_word(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def spellings(self) -> list[str]:
        """The words as they are displayed and typed. Only a language model's tokens differ: Ġking is spelt king."""
        return respell_tokens(self.words)

    @cached_property
    def has_subwords(self) -> bool:
        return is_subword_vocabulary(self.spellings)

    @cached_property
    def _row_by_spelling(self) -> dict[str, int]:
        if self.spellings is self.words:
            return self.row_by_word
        return {spelling: row for row, spelling in enumerate(self.spellings)}

    @cached_property
    def is_zero(self) -> Array:
        """A mask of the zero rows, which have no direction and so no neighbours."""
        return np.einsum("ij,ij->i", self.vectors, self.vectors) == 0

    @cached_property
    def ranked_rows(self) -> Array:
        """The non-zero rows, whole words first, since a tokeniser's vocabulary starts with letters and unused ids."""
        rows = np.flatnonzero(~self.is_zero)
        if not self.has_subwords:
            return rows
        is_word = np.array(detect_whole_words(self.spellings))
        return rows[np.argsort(~is_word[rows], kind="stable")]

    @cached_property
    def unit_vectors(self) -> Array:
        return normalise_rows(np.asarray(self.vectors))

    def get_row(self, word: str) -> int | None:
        """Return the row of `word`, else of its normalised form or another letter case, else None."""
        for form in chain([word], self.preparation.iter_query_forms(word.strip())):
            if (row := self._row_by_spelling.get(form, self.row_by_word.get(form))) is not None:
                return row
        if self.preparation.lowercase:
            return None
        normalised = self.preparation.normalise_query(word.strip())
        stems = (self.preparation.normalise_characters(word.strip()), *self.preparation.iter_query_forms(word.strip()))
        forms = [form for stem in stems for form in (stem, self.preparation.token_rules.lower_case(stem))]
        forms += list_subword_spellings(normalised) * self.has_subwords
        exact_matches = (self._row_by_spelling.get(form) for form in forms)
        caseless_matches = (self._row_by_folded_spelling.get(_fold_case(form)) for form in forms)
        return next((row for row in chain(exact_matches, caseless_matches) if row is not None), None)

    def list_variants(self, row: int) -> list[str]:
        """Return the other spellings of the word in `row`: in another letter case, or as a subword."""
        stem = strip_marks(self.spellings[row])
        cases = (stem, stem.lower(), stem.capitalize(), stem.upper())
        forms = dict.fromkeys(chain(cases, *map(list_subword_spellings, cases)))
        return [form for form in forms if self._row_by_spelling.get(form, row) != row]

    def get_caseless_row(self, word: str) -> int | None:
        """Return the row of `word` ignoring case, as benchmarks do. The most frequent variant represents them all."""
        return self._row_by_folded_spelling.get(_fold_case(self.preparation.normalise_query(word)))

    @cached_property
    def caseless_rows(self) -> Array:
        """For each row, the row of the most frequent word that differs from it at most in letter case."""
        return np.array([self._row_by_folded_spelling[_fold_case(word)] for word in self.spellings])

    @cached_property
    def _row_by_folded_spelling(self) -> dict[str, int]:
        return {_fold_case(self.spellings[row]): row for row in reversed(range(len(self.words)))}

    def require_row(self, word: str) -> int:
        """Return the row of `word`. Raises UnknownWordError if it is out of vocabulary."""
        row = self.get_row(word)
        if row is None:
            raise UnknownWordError(word, self.suggest_spellings(self.preparation.normalise_query(word.strip())))
        return row

    def suggest_spellings(self, word: str, limit: int = 5) -> list[str]:
        """Return up to `limit` vocabulary words that are closest to `word` by edit distance."""
        from rapidfuzz import fuzz, process

        min_score = 65 if word.isascii() else 50
        matches = process.extract(word[:100], self.spellings, scorer=fuzz.ratio, limit=limit, score_cutoff=min_score)
        return [spelling for spelling, _, _ in matches]

    def suggest_query_words(self, limit: int = 5) -> list[str]:
        """Return `limit` frequent content words. Their vectors have larger norms than those of function words."""
        frequent = self.ranked_rows[: max(60, min(600, len(self.words) // 10))]
        words = [self.spellings[row] for row in frequent[np.argsort(-np.linalg.norm(self.vectors[frequent], axis=1))]]
        return sorted(words, key=lambda word: len(word) < 2 or not word.isalpha())[:limit]

    def get_count(self, row: int) -> int | None:
        return None if self.counts is None else int(self.counts[row])

    def compute_oov_vector(self, word: str) -> Array | None:
        """Return fastText's n-gram vector for `word`, or None if it is in the vocabulary or there are no n-grams."""
        if self.ngram_table is None or self.get_row(word) is not None:
            return None
        return self.ngram_table.compute_vector(self.preparation.normalise_query(word.strip()))

    def require_nonzero_row(self, word: str) -> int:
        """Return the row of `word`. Raises EmbedlabError if it is out of vocabulary or its vector is zero."""
        row = self.require_row(word)
        if self.is_zero[row]:
            raise EmbedlabError(f"The vector of “{word[:40]}” is all zeros, so it has no neighbours.")
        return row

    def find_neighbours(self, word: str, k: int = 10, among: Sequence[int] | None = None) -> list[Neighbour]:
        """Return the `k` other words with the highest cosine to `word`, from all rows or from the rows `among`."""
        if (oov_vector := self.compute_oov_vector(word)) is not None:
            return self.find_nearest(normalise_rows(oov_vector[None])[0], k, among=among)
        row = self.require_nonzero_row(word)
        return self.find_nearest(self.unit_vectors[row], k, exclude=[row], among=among)

    def compute_cosines(self, direction: Array) -> Array:
        """Return the cosine of every row with the unit vector `direction`."""
        return np.einsum("ij,j->i", self.unit_vectors, direction)  # BLAS's threads stall while training runs

    def find_nearest(
        self, direction: Array, k: int, exclude: Sequence[int] = (), among: Sequence[int] | None = None
    ) -> list[Neighbour]:
        """Return the `k` words nearest to the unit vector `direction`, from the rows `among` and not in `exclude`."""
        if k < 1:
            raise EmbedlabError(f"k, the number of neighbours, must be at least 1, not {k}.")
        is_candidate = ~self.is_zero
        if among is not None:
            is_candidate &= np.isin(np.arange(len(is_candidate)), among)
        is_candidate[list(exclude)] = False
        cosines = np.where(is_candidate, self.compute_cosines(direction), -np.inf)
        k = min(k, int(is_candidate.sum()))
        nearest = np.argpartition(-cosines, k - 1)[:k]
        nearest = nearest[np.lexsort((nearest, -cosines[nearest]))]
        return [Neighbour(self.words[row], min(1.0, float(cosines[row])), self.get_count(row)) for row in nearest]

    def get_spelling(self, word: str) -> str:
        """Return the displayed spelling of `word`, which is an item of `words`."""
        return self.spellings[self.row_by_word[word]]


def _fold_case(word: str) -> str:
    return (word if word.isascii() else unicodedata.normalize("NFKC", word)).upper()
