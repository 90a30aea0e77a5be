"""The neighbour overlap of two models, and the words on which they disagree most."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from embedlab.analysis.aligned_maps import AlignedMaps
from embedlab.analysis.comparison import NEIGHBOUR_COUNT
from embedlab.base.arrays import Array, normalise_rows
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.embedding import Embedding
from embedlab.reports.figures.style import Figure
from embedlab.reports.tables import Rows
from embedlab.studies import neighbour_lists
from embedlab.studies.compare.figure import create_overlap_figure
from embedlab.studies.result import StudyResult

if TYPE_CHECKING:
    from embedlab.studies.compare.study import CompareStudy

MIN_SHARED_WORDS = 20  # with fewer, any two lists of ten neighbours overlap
OVERLAP_TOLERANCE = 0.05  # the sentence calls two overlaps equal if their ratio is this close to 1


class ComparedWord(NamedTuple):
    word: str
    shared: int  # how many of its ten neighbours both models have
    shared_by_seeds: float | None  # the same between two seeds of one model
    neighbours: list[list[str]]  # in each model


@dataclass(frozen=True, eq=False, repr=False)
class CompareResult(StudyResult):
    """How far two models agree on each word's nearest neighbours.

    The view options are `top`, which keeps only that many of the words that differ most, and `word`, whose
    neighbours `to_dict` adds.

    Attributes:
        names: Of the two models.
        embeddings: Of the two models.
        arrays: The cached arrays. `rows` has each shared word's row in both models. The others have a row for each
            compared word: `overlap`, `order`, and for each side `neighbours0` and, if it was retrained, `seeds0`.
        maps: The compared words and their unit vectors. `maps.points` is empty unless maps were requested.
    """

    study: CompareStudy = field(kw_only=True)
    names: tuple[str, str]
    embeddings: tuple[Embedding, Embedding]
    arrays: dict[str, Array]
    maps: AlignedMaps

    @property
    def shared_words(self) -> int:
        """The number of words that both models have."""
        return len(self.arrays["rows"])

    @property
    def compared_words(self) -> int:
        """The number of words whose neighbours were compared. It is 0 if the models share too few."""
        return len(self.arrays.get("overlap", ()))

    @property
    def overlap(self) -> float:
        """The mean number of a word's ten nearest neighbours that the models share."""
        return float(self.arrays["overlap"].mean())

    @property
    def seed_overlaps(self) -> list[float | None]:
        """Each model's overlap with itself from another seed, or None where that was not measured."""
        return [float(self.arrays[key].mean()) if key in self.arrays else None for key in ("seeds0", "seeds1")]

    @property
    def error(self) -> str | None:
        return None if self.compared_words else str(self)

    def extend_maps(self, word: str) -> tuple[AlignedMaps, str]:
        """Add `word` to the maps if it is too rare to be among the compared words.

        Args:
            word: As typed. Each model normalises it as it did its corpus.

        Returns:
            Maps that contain the word, and its spelling on them.

        Raises:
            EmbedlabError: A model does not have `word`, or its vector is zero.
        """
        rows, word_rows = self.arrays["rows"], [embedding.require_row(word) for embedding in self.embeddings]
        indices = np.concatenate([np.flatnonzero(rows[:, side] == word_rows[side]) for side in range(2)])
        if not len(indices):
            raise EmbedlabError(f"The vector of “{word[:40]}” is all zeros, so it has no neighbours.")
        spelling = self.embeddings[0].spellings[rows[indices[0], 0]]
        if indices[0] < self.compared_words:
            return self.maps, spelling
        words, units = select_words(self.embeddings, rows[[*range(self.compared_words), indices[0]]])
        return replace(self.maps, words=words, unit_vectors=units), spelling

    def neighbours(self, word: str) -> list[list[tuple[str, float]]]:
        """Find a word's ten nearest neighbours among the compared words.

        Args:
            word: A word of both models.

        Returns:
            For each model, the neighbours and their cosine similarities.

        Raises:
            EmbedlabError: A model does not have `word`, or its vector is zero.
        """
        maps, word = self.extend_maps(word)
        return [maps.find_neighbours(side, word) for side in range(2)]

    def most_different(self, count: int | None = 20) -> list[ComparedWord]:
        """List the words on which the models disagree most, corrected for frequency and for seed noise.

        Args:
            count: The maximum number of words, or None for no limit.

        Returns:
            The words, largest disagreement first. Those with the same neighbours in both models are omitted.

        Raises:
            EmbedlabError: `count` is negative.
        """
        order = self.arrays["order"]
        rows = order[self.arrays["overlap"][order] < NEIGHBOUR_COUNT][: neighbour_lists.check_top(count)]
        return [self._describe_word(row) for row in rows]

    def _describe_word(self, row: int) -> ComparedWord:
        words, arrays = self.maps.words, self.arrays
        seed_overlaps = [arrays[key][row] for key in ("seeds0", "seeds1") if key in arrays]
        neighbours = [[words[other] for other in arrays[f"neighbours{side}"][row]] for side in range(2)]
        seed_overlap = float(np.mean(seed_overlaps)) if seed_overlaps else None
        return ComparedWord(words[row], int(arrays["overlap"][row]), seed_overlap, neighbours)

    def __str__(self) -> str:
        if not self.compared_words:
            count = self.shared_words
            quantity = f"only {count} word{'s' * (count > 1)}" if count else "no words"
            return f"These models have {quantity} in common, and a comparison takes {MIN_SHARED_WORDS}."
        shared = f"{self.overlap:.1f} of a word's {NEIGHBOUR_COUNT} neighbours"
        if self.study.second is None:
            return f"Trained again from another seed, this model keeps {shared}."
        # The less stable model is the baseline: no model agrees with it much better than it does with itself.
        baseline = min((overlap for overlap in self.seed_overlaps if overlap is not None), default=None)
        if baseline is None:
            return f"These models share {shared}."
        ratio, low, high = self.overlap / (baseline or 1e-9), 1 - OVERLAP_TOLERANCE, 1 + OVERLAP_TOLERANCE
        relation = "fewer than" if ratio < low else "more than" if ratio > high else "much as"
        return f"These models share {shared}, {relation} two seeds of one do ({baseline:.1f})."

    def list_rows(self, top: int | None = None, **view: Any) -> Rows:
        """Return every compared word, largest disagreement first, or only `most_different(top)`."""
        entries = map(self._describe_word, self.arrays.get("order", ())) if top is None else self.most_different(top)
        columns = ("word", "shared", "shared_by_seeds", "first_neighbours", "second_neighbours")
        return [dict(zip(columns, (*values, *neighbours), strict=True)) for *values, neighbours in entries]

    def create_figure(self, **view: Any) -> Figure | None:
        return create_overlap_figure(self) if self.compared_words else None

    def collect_data(self, word: str | None = None, top: int | None = 20, **view: Any) -> dict[str, Any]:
        data = {"models": self.names, "shared_words": self.shared_words, "compared_words": self.compared_words}
        data |= {"overlap": self.overlap, "seed_overlaps": self.seed_overlaps}
        data["most_different"] = [entry._asdict() for entry in self.most_different(top)]
        if word is not None:
            data["neighbours"] = list(map(neighbour_lists.serialise_neighbours, self.neighbours(word)))
        return data

    def format_text(self, word: str | None = None, top: int | None = 20, **view: Any) -> str:
        rows = []
        for entry in self.most_different(top):
            cells = (", ".join(side[: neighbour_lists.TEXT_NEIGHBOUR_COUNT]) for side in entry.neighbours)
            seed_overlap = "" if entry.shared_by_seeds is None else f"{entry.shared_by_seeds:g}"
            rows.append([entry.word, entry.shared, seed_overlap, *cells])
        tables = [neighbour_lists.format_table(["word", "shared", "by seeds", *self.names], rows)]
        if word is not None:
            tables.append(neighbour_lists.format_neighbour_table(word, self.names, self.neighbours(word)))
        return "\n\n".join([*filter(None, tables), str(self)])


def select_words(embeddings: tuple[Embedding, Embedding], rows: Array) -> tuple[list[str], list[Array]]:
    """Return the words at `rows`, which has a column for each of `embeddings`, and their unit vectors in each."""
    units = [normalise_rows(embedding.vectors[column]) for embedding, column in zip(embeddings, rows.T, strict=True)]
    return [embeddings[0].spellings[row] for row in rows[:, 0]], units
