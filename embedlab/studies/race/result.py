"""Methods ranked by held-out score, with the margin of each one's gap to the best."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

import numpy as np

from embedlab.analysis.score_gap import compute_gap_margin
from embedlab.base.formatting import format_list
from embedlab.embedding.embedding import Embedding, Neighbour
from embedlab.evaluation.score import Score
from embedlab.methods import get_method, get_method_title
from embedlab.reports.figures.style import Figure
from embedlab.reports.tables import Rows
from embedlab.studies.neighbour_lists import format_table, list_words, serialise_neighbours
from embedlab.studies.race.figure import create_race_figure
from embedlab.studies.result import StudyResult

if TYPE_CHECKING:
    from embedlab.studies.race.study import MethodConfig

TABLE_NEIGHBOUR_COUNT = 6  # the JSON has ten


@dataclass(frozen=True)
class MethodResult:
    """One method's result.

    Attributes:
        method: Its name.
        dim: The dimension.
        seconds: The training time of the first seed, on one core.
        seed_scores: The held-out score of each seed.
        embedding: Of the first seed.
    """

    method: str
    dim: int
    seconds: float
    seed_scores: list[Score]
    embedding: Embedding

    @cached_property
    def score(self) -> Score:
        """The mean over the seeds."""
        first = self.seed_scores[0]
        if first.value is None:
            return first
        parts = np.mean([score.parts for score in self.seed_scores], axis=0).tolist()
        return replace(first, value=fmean(score.value or 0 for score in self.seed_scores), parts=parts)

    @property
    def seed_count(self) -> int:
        return len(self.seed_scores)

    @property
    def seed_std(self) -> float | None:
        """The standard deviation of the score between seeds, or None with one seed."""
        return stdev(score.value or 0 for score in self.seed_scores) if self.seed_count > 1 else None

    @property
    def kind(self) -> str:
        return "counting" if get_method(self.method).is_count_based else "predicting"

    def neighbours(self, word: str, k: int = 10) -> list[Neighbour]:
        """Find a word's nearest neighbours in this method's embedding.

        Args:
            word: A word of the training vocabulary.
            k: How many to find.

        Returns:
            The neighbours, nearest first. The list is empty if the word's vector is zero.

        Raises:
            EmbedlabError: The vocabulary does not have `word`.
        """
        return (
            [] if self.embedding.is_zero[self.embedding.require_row(word)] else self.embedding.find_neighbours(word, k)
        )

    def compute_margin(self, other: MethodResult) -> float:
        """Return the 95% margin of the gap to `other`, from the shared test items and from both methods' seeds."""
        return compute_gap_margin(*(np.array([score.parts for score in each.seed_scores]) for each in (self, other)))


@dataclass(frozen=True, eq=False, repr=False)
class RaceResult(StudyResult):
    """The ranking of the methods. The view option `word` adds each method's neighbours of that word.

    Attributes:
        finished: The methods that have a result, best first.
        pending: The training runs that are needed next.
        errors: By method, why it could not be trained.
    """

    finished: list[MethodResult]
    pending: list[MethodConfig]
    errors: dict[str, str]

    def get_margin(self, finish: MethodResult) -> float | None:
        """Get the half-width of the 95% confidence interval of a method's gap to the best.

        Args:
            finish: One of `finished`.

        Returns:
            The margin, or None if that method is the best or there are no scores.
        """
        best = self.finished[0]
        return None if finish is best or best.score.value is None else best.compute_margin(finish)

    def is_level_with_best(self, method: MethodResult) -> bool:
        """Return True if the gap between `method`, one of `finished`, and the best is within its margin."""
        best = self.finished[0]
        if best.score.value is None or method.score.value is None:
            return False
        return best.score.value - method.score.value <= best.compute_margin(method)

    @property
    def has_scores(self) -> bool:
        return bool(self.finished) and self.finished[0].score.value is not None

    @property
    def is_complete(self) -> bool:
        return not self.pending

    @property
    def error(self) -> str | None:
        return None if self.finished or self.pending else " ".join(self.error_messages)

    @property
    def error_messages(self) -> list[str]:
        return [f"{get_method_title(method)} could not be trained. {error}" for method, error in self.errors.items()]

    @property
    def summary(self) -> str:
        """The verdict on the methods that could be trained."""
        if not self.finished:
            return (
                "Which method suits this corpus? Race them to see." if self.pending else "No method could be trained."
            )
        best, *others = self.finished
        if not self.has_scores:
            return "There is too little text to score the methods. Judge them by their neighbours."
        title, score = get_method_title(best.method), f"{best.score.value:.3f}"
        if self.pending:
            return f"So far: {title} leads with {score}, which may be noise."
        if not others:
            return f"{title} scores {score}, with a standard deviation of {best.seed_std:.3f} between seeds."
        tied = list(filter(self.is_level_with_best, self.finished))
        if len(tied) == 1:
            second, margin = others[0], best.compute_margin(others[0])
            runner_up = f"{second.score.value:.3f} for {get_method_title(second.method)}"
            return f"{title} scores best, {score} against {runner_up}; noise explains up to {margin:.3f}."
        names = format_list([get_method_title(each.method) for each in tied[:3]] + ["others"] * (len(tied) > 3))
        fastest = get_method_title(min(tied, key=lambda each: each.seconds).method)
        margin = max(map(best.compute_margin, tied[1:]))
        return f"{names} are level at the top, within noise of {margin:.3f}, and {fastest} is the quickest of them."

    def __str__(self) -> str:
        return " ".join([self.summary, *self.error_messages])

    def list_rows(self, word: str | None = None, **view: Any) -> Rows:
        return [
            {"method": each.method, "kind": each.kind, "score": each.score.value, "margin": self.get_margin(each)}
            | {"seeds": each.seed_count, "seed_std": each.seed_std, "seconds": each.seconds}
            | ({} if word is None else {"neighbours": list_words(each.neighbours(word, TABLE_NEIGHBOUR_COUNT))})
            for each in self.finished
        ]

    def create_figure(self, **view: Any) -> Figure | None:
        return create_race_figure(self) if self.has_scores else None

    def collect_data(self, word: str | None = None, **view: Any) -> dict[str, Any]:
        methods = [
            row | {"neighbours": [] if word is None else serialise_neighbours(method.neighbours(word))}
            for row, method in zip(self.list_rows(), self.finished, strict=True)
        ]
        best = self.finished[0]
        return {"dim": best.dim, "questions": best.score.used, "methods": methods, "errors": self.errors}

    def format_text(self, word: str | None = None, **view: Any) -> str:
        header, rows = ["method", "kind", "held-out", "margin", "seeds", "seconds"], []
        for row in self.list_rows(word):
            scores = ("" if row[key] is None else f"{row[key]:.3f}" for key in ("score", "margin"))
            neighbours = [] if word is None else [", ".join(row["neighbours"])]
            rows.append([row["method"], row["kind"], *scores, row["seeds"], f"{row['seconds']:.1f}", *neighbours])
        return f"{format_table(header if word is None else [*header, f'near {word}'], rows)}\n\n{self}"
