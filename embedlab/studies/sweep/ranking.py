"""Several methods' sweeps of one corpus, as one answer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from embedlab.methods import get_method_title

if TYPE_CHECKING:
    from embedlab.studies.sweep.result import SweepResult


def select_best_result(results: Sequence[SweepResult]) -> SweepResult:
    """Return the result with the best score among those that have a verdict.

    Different metrics cannot be compared, so a method whose probe is primary ranks above one whose probe was rejected.
    """
    return max(
        results,
        key=lambda each: (each.has_curve, bool(each.recommended), not each.rejected_probe, each.verdict.best_score),
    )


def format_overall_sentence(results: Sequence[SweepResult]) -> str:
    best = select_best_result(results)
    if len(results) == 1 or best.recommended is None:
        return str(best)
    is_compared = sum(result.has_curve for result in results) > 1
    return f"{get_method_title(best.study.series.method)}{' scores highest.' if is_compared else ':'} {best}"
