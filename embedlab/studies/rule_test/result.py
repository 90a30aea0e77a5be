"""The needed dimension at each vocabulary size and amount of text, with lines fitted through it."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from embedlab.dimension.fit import LinearFit, fit_line
from embedlab.dimension.rule import RULE_CONSTANT
from embedlab.jobs.job import PendingDependencies
from embedlab.reports.figures.style import Figure
from embedlab.reports.tables import Rows, format_text_table
from embedlab.studies.result import StudyResult
from embedlab.studies.rule_test.figure import create_vocabulary_figure


class Measurement(NamedTuple):
    words: int
    tokens: int
    dim: float | None  # None: not measured yet, still rising, or too little text to tell


@dataclass(frozen=True, eq=False, repr=False)
class RuleTestResult(StudyResult):
    """How the needed dimension grows.

    Attributes:
        by_words: At each vocabulary size, with all the text.
        by_text: At each amount of text, with one vocabulary.
        pending: The models that are still to be trained.
    """

    by_words: list[Measurement]
    by_text: list[Measurement]
    pending: PendingDependencies

    @property
    def constant(self) -> LinearFit | None:
        """The fitted c in n = c ln N, or None with too few measurements."""
        return _fit_measured([(math.log(each.words), each.dim) for each in self.by_words], through_origin=True)

    @property
    def growth_with_words(self) -> LinearFit | None:
        """Dimensions for each doubling of N. Unlike the constant, this is not helped by passing through zero."""
        return _fit_measured([(math.log2(each.words), each.dim) for each in self.by_words], through_origin=False)

    @property
    def growth_with_text(self) -> LinearFit | None:
        """Dimensions for each doubling of the text."""
        return _fit_measured([(math.log2(each.tokens), each.dim) for each in self.by_text], through_origin=False)

    def __str__(self) -> str:
        if (fitted := self.constant) is None:
            return "There is too little text to tell whether the rule holds here."
        position = "above" if fitted.high < RULE_CONSTANT else "below" if fitted.low > RULE_CONSTANT else "inside"
        margin = fitted.high - fitted.slope
        return f"Here n ≈ ({fitted.slope:.1f} ± {margin:.1f}) ln N. The rule's 8.33 is {position} that range."

    @property
    def is_complete(self) -> bool:
        return not self.pending.requests

    def list_rows(self, **view: Any) -> Rows:
        return [each._asdict() for each in self.by_words + self.by_text]

    def create_figure(self, **view: Any) -> Figure | None:
        return create_vocabulary_figure(self) if self.by_words else None

    def collect_data(self, **view: Any) -> dict[str, Any]:
        groups = {"by_words": self.by_words, "by_text": self.by_text}
        constant = {"constant": self.constant and self.constant._asdict()}
        return constant | {name: [each._asdict() for each in group] for name, group in groups.items()}

    def format_text(self, **view: Any) -> str:
        rows = [
            {"N": f"{words:,}", "tokens": f"{tokens:,}", "needed": f"{dim:.0f}" if dim else "unclear"}
            for words, tokens, dim in self.by_words + self.by_text
        ]
        return "\n".join([format_text_table(rows), "", *self.details, str(self)])

    @property
    def details(self) -> list[str]:
        """A sentence on each measured growth rate, beside the rule's."""
        growths = (
            ("vocabulary", self.growth_with_words, f"{RULE_CONSTANT * math.log(2):+.1f}"),
            ("text", self.growth_with_text, "0"),
        )
        return [
            f"Doubling the {quantity} changes the needed dimension by {line.slope:+.1f} "
            f"(95% interval {line.low:+.1f} to {line.high:+.1f}). The rule says {predicted}."
            for quantity, line, predicted in growths
            if line
        ]


def _fit_measured(points: list[tuple[float, float | None]], through_origin: bool) -> LinearFit | None:
    measured = [(x, y) for x, y in points if y is not None]
    return fit_line([x for x, _ in measured], [y for _, y in measured], through_origin=through_origin)
