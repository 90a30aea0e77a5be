"""One model at each dimension, with its held-out score and its neighbours."""

from dataclasses import dataclass
from typing import Any

from embedlab.analysis.aligned_maps import AlignedMaps
from embedlab.analysis.comparison import NEIGHBOUR_COUNT
from embedlab.base.formatting import format_list
from embedlab.embedding.embedding import Embedding
from embedlab.reports.figures.style import Figure
from embedlab.reports.tables import Rows
from embedlab.studies.across.figure import create_across_figure
from embedlab.studies.neighbour_lists import TEXT_NEIGHBOUR_COUNT, format_table, list_words, serialise_neighbours
from embedlab.studies.result import StudyResult


@dataclass(frozen=True, eq=False, repr=False)
class AcrossResult(StudyResult):
    """The same vocabulary at each of several dimensions. The view option `word` adds that word's neighbours.

    Attributes:
        dims: The dimensions, in increasing order.
        scores: The held-out score at each, or None if there is too little text to score.
        chance: The score of guessing.
        overlaps: At each, how many of a frequent word's ten neighbours it also has at `best_dim`, on average.
        best_dim: The dimension with the highest score, or the largest if there are no scores.
        maps: The words and their unit vectors at each dimension. `maps.points` is empty unless maps were requested.
        embedding: The model at `best_dim`, which also normalises typed words.
    """

    dims: list[int]
    scores: list[float | None]
    chance: float
    overlaps: list[float]
    best_dim: int
    maps: AlignedMaps
    embedding: Embedding

    def neighbours(self, word: str) -> dict[int, list[tuple[str, float]]]:
        """Find a word's ten nearest neighbours at each dimension.

        Args:
            word: One of the 10,000 most frequent words.

        Returns:
            By dimension, the neighbours and their cosine similarities.

        Raises:
            EmbedlabError: The models do not have `word`.
        """
        word = self.maps.words[self.embedding.require_row(word)]
        return {dim: self.maps.find_neighbours(index, word) for index, dim in enumerate(self.dims)}

    def describe_word(self, word: str, dim: int) -> str:
        """Return a sentence on the three nearest neighbours of `word`, one of `maps.words`, at `dim`."""
        nearest = [other[:30] for other, _ in self.maps.find_neighbours(self.dims.index(dim), word)[:3]]
        return f"In {dim} dimensions, “{word[:30]}” is nearest {format_list(nearest)}."

    def __str__(self) -> str:
        best_index = self.dims.index(self.best_dim)
        index = 0 if best_index else -1
        reason = "the largest size" if self.scores[best_index] is None else "which has the best held-out score"
        return (
            f"In {self.dims[index]} dimensions, a frequent word has {self.overlaps[index]:.1f} of the "
            f"{NEIGHBOUR_COUNT} neighbours that it has in {self.best_dim}, {reason}."
        )

    def list_rows(self, word: str | None = None, **view: Any) -> Rows:
        columns = zip(self.dims, self.scores, self.overlaps, strict=True)
        rows: Rows = [{"dim": dim, "score": score, "overlap": overlap} for dim, score, overlap in columns]
        if word is None:
            return rows
        neighbours = self.neighbours(word)
        return [row | {"neighbours": list_words(neighbours[row["dim"]])} for row in rows]

    def create_figure(self, **view: Any) -> Figure:
        return create_across_figure(self)

    def collect_data(self, word: str | None = None, **view: Any) -> dict[str, Any]:
        rows = self.list_rows()
        if word is not None:
            neighbours = self.neighbours(word)
            rows = [row | {"neighbours": serialise_neighbours(neighbours[row["dim"]])} for row in rows]
        return {"best_dim": self.best_dim, "rows": rows}

    def to_command_json(self, **view: Any) -> Any:
        """Return the `rows` of `to_dict`, since the command's JSON is a list."""
        return self.collect_data(**view)["rows"]

    def format_text(self, word: str | None = None, **view: Any) -> str:
        if word is None:
            return super().format_text()
        rows = [
            [dim, "" if score is None else f"{score:.3f}", ", ".join(list_words(nearest[: 2 * TEXT_NEIGHBOUR_COUNT]))]
            for (dim, nearest), score in zip(self.neighbours(word).items(), self.scores, strict=True)
        ]
        return f"{format_table(['dim', 'held-out', f'near {word}'], rows)}\n\n{self}"
