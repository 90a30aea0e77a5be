"""The words whose use differs significantly between two subsets of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from embedlab.analysis.change import MAX_FALSE_DISCOVERY_RATE, MIN_TESTED_WORDS, ShiftStatistics
from embedlab.analysis.comparison import find_neighbour_rows
from embedlab.analysis.splits import MIN_TESTED_COUNT
from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.formatting import format_list
from embedlab.embedding.embedding import Embedding, Neighbour
from embedlab.reports.figures.style import Figure
from embedlab.reports.tables import Rows
from embedlab.studies import neighbour_lists
from embedlab.studies.change.figure import create_change_figure
from embedlab.studies.change.subsets import BLOCKS, DOCUMENTS, PASSAGES
from embedlab.studies.result import StudyResult

if TYPE_CHECKING:
    from embedlab.studies.change.study import ChangeStudy

_INTERPRETATIONS = {
    DOCUMENTS: "whole documents",
    BLOCKS: "long blocks of text, so it tells whether these texts differ, not whether their periods or authors do",
    PASSAGES: "passages, which are not independent, so it may list many words by chance",
}


class WordShift(NamedTuple):
    word: str
    distance: float  # 1 − cosine between its two vectors
    by_chance: float  # the same in a typical random split
    q: float  # the false discovery rate of the shortest list that has it
    counts: tuple[int, int]  # in each subset


@dataclass(frozen=True, eq=False, repr=False)
class ChangeResult(StudyResult):
    """Each word's distance between two subsets, tested against its distances in random splits.

    The view options are `top`, which keeps only that many of the changed words, and `word`, which `plot` marks and
    whose neighbours `to_dict` adds.

    Attributes:
        words: The tested words.
        counts: Their counts, with a row for each subset.
        tokens: The size of each subset.
        shifts: The distances and q-values of `words`. It is empty if `error` is set.
        embeddings: Of each subset, trained on all its text. It is empty if `error` is set.
    """

    study: ChangeStudy = field(kw_only=True)
    words: list[str]
    counts: Array
    tokens: list[int]
    shifts: ShiftStatistics
    embeddings: list[Embedding]

    @cached_property
    def changed(self) -> list[WordShift]:
        """The words whose change is significant, largest change first."""
        return [self._get_shift(row) for row in self.shifts.changed]

    @cached_property
    def word_rows(self) -> dict[str, int]:
        """Each tested word's index in `words`."""
        return {word: row for row, word in enumerate(self.words)}

    @property
    def shuffle(self) -> str:
        """The unit of the random splits: "documents", "blocks" or "passages"."""
        return self.study.shuffle

    @property
    def error(self) -> str | None:
        if (count := len(self.words)) >= MIN_TESTED_WORDS:
            return None
        requirement = f"that takes {MIN_TESTED_WORDS} words that occur {MIN_TESTED_COUNT} times in each subset"
        return f"Too little text to tell: {requirement}, and there {'is' if count == 1 else 'are'} {count or 'none'}."

    @property
    def summary(self) -> str:
        """The first sentence of `str(result)`: how many words changed, and which most."""
        between, count = "between {} and {}".format(*self.study.names), len(self.changed)
        if not count:
            return self.error or f"No word's use differs {between} by more than chance."
        top_words = format_list([f"“{shift.word[:30]}”" for shift in self.changed[:3]])
        if count <= 3:
            return f"Only {top_words} differ{'s' * (count == 1)} in use {between}."
        return f"{count:,} words differ in use {between}, most of all {top_words}."

    @property
    def interpretation(self) -> str:
        """The second sentence: what was shuffled, and what a listed word then means."""
        return f"The test shuffled {_INTERPRETATIONS[self.shuffle]}."

    def __str__(self) -> str:
        return self.error or f"{self.summary} {self.interpretation}"

    def find_spelling(self, word: str) -> str | None:
        """Return the corpus's spelling of the typed `word`, or None if it is too rare in both subsets."""
        return next((side.words[row] for side in self.embeddings if (row := side.get_row(word)) is not None), None)

    def neighbours(self, word: str, k: int = 10) -> list[list[Neighbour]]:
        """Find a word's nearest neighbours in each subset.

        Args:
            word: Any word.
            k: How many to find.

        Returns:
            A list for each subset. It is empty where the word is too rare.
        """
        return [
            []
            if (row := embedding.get_row(word)) is None or embedding.is_zero[row]
            else embedding.find_neighbours(word, k)
            for embedding in self.embeddings
        ]

    def list_rows(self, top: int | None = None, **view: Any) -> Rows:
        """Return every tested word, the changed ones first, or only the first `top` of `changed`."""
        shifts = [self._get_shift(row) for row in self.shifts.ranking] if top is None else self._select_changed(top)
        return [
            {
                "word": word,
                "changed": q <= MAX_FALSE_DISCOVERY_RATE,
                "distance": distance,
                "by_chance": by_chance,
                "q": q,
            }
            | {"first_count": counts[0], "second_count": counts[1]}
            | {"first_neighbours": neighbours[0], "second_neighbours": neighbours[1]}
            for (word, distance, by_chance, q, counts), neighbours in self._pair_with_neighbours(shifts)
        ]

    def create_figure(self, word: str | None = None, **view: Any) -> Figure | None:
        spelling = word and self.find_spelling(word)
        return None if self.error else create_change_figure(self, self.word_rows.get(spelling or ""))

    def collect_data(self, word: str | None = None, top: int | None = None, **view: Any) -> dict[str, Any]:
        data: dict[str, Any] = {"field": self.study.field, "parts": self.study.names, "shuffle": self.shuffle}
        data |= {"tokens": self.tokens, "tested": len(self.words), "changed": len(self.changed)}
        pairs = self._pair_with_neighbours(self._select_changed(top))
        data["words"] = [shift._asdict() | {"neighbours": neighbours} for shift, neighbours in pairs]
        if word is not None:
            data["neighbours"] = list(map(neighbour_lists.serialise_neighbours, self._require_neighbours(word)))
        return data

    def format_text(self, word: str | None = None, top: int | None = None, **view: Any) -> str:
        names, rows = self.study.names, []
        for shift, neighbours in self._pair_with_neighbours(self._select_changed(top)):
            numbers = f"{shift.distance:.2f}", f"{shift.by_chance:.2f}", "{:,} / {:,}".format(*shift.counts)
            cells = (", ".join(side[: neighbour_lists.TEXT_NEIGHBOUR_COUNT]) for side in neighbours)
            rows.append([shift.word, *numbers, *cells])
        tables = [neighbour_lists.format_table(["word", "distance", "by chance", "uses", *names], rows)]
        if word is not None:
            tables.append(neighbour_lists.format_neighbour_table(word, names, self._require_neighbours(word)))
        return "\n\n".join([*filter(None, tables), f"{self} Words tested: {len(self.words):,}."])

    def _get_shift(self, row: int) -> WordShift:
        distance, by_chance, q = (float(x[row]) for x in (self.shifts.distance, self.shifts.by_chance, self.shifts.q))
        return WordShift(self.words[row], distance, by_chance, q, tuple(self.counts[:, row].tolist()))

    def _select_changed(self, top: int | None) -> list[WordShift]:
        return self.changed[: neighbour_lists.check_top(top)]

    def _pair_with_neighbours(self, shifts: Sequence[WordShift]) -> list[tuple[WordShift, list[list[str]]]]:
        sides = []
        for embedding in self.embeddings if shifts else ():
            rows = find_neighbour_rows(
                embedding.unit_vectors, np.array([embedding.row_by_word[shift.word] for shift in shifts])
            )
            sides.append([[embedding.words[row] for row in neighbours] for neighbours in rows.tolist()])
        return [(shift, neighbours) for shift, *neighbours in zip(shifts, *sides, strict=True)]

    def _require_neighbours(self, word: str) -> list[list[Neighbour]]:
        if not any(sides := self.neighbours(word)):
            raise EmbedlabError(f"The word “{word}” is too rare in both subsets to have neighbours.")
        return sides
