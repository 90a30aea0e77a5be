"""The registry of studies. One line here gives a study its job kind, its command and its reports.

Importing this loads no study, so that `embedlab --help` stays fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from embedlab.base.errors import NotFoundError

if TYPE_CHECKING:
    from embedlab.studies.contract import Study


class StudyEntry(NamedTuple):
    location: str  # "module:class", within this package
    command: str | None = None  # None if it has no command, or a hand-written one
    summary: str = ""  # of the command


# By `Study.name`.
STUDIES = {
    "evaluate": StudyEntry("evaluate:EvaluationStudy", "evaluate", "score a stored model"),
    "survival": StudyEntry("survival:SurvivalStudy"),
    "sweep": StudyEntry("sweep.study:Sweep", "sweep", "measure quality against dimension, and recommend one"),
    "trial": StudyEntry("rule_test.study:RuleTest"),
    "pip": StudyEntry("pip:PipStudy"),
    "minge": StudyEntry("minge:MingeStudy"),
    "compare": StudyEntry("compare.study:CompareStudy", "compare", "measure how far two models agree, and where not"),
    "change": StudyEntry("change.study:ChangeStudy", "change", "list the words whose use differs between subsets"),
    "slider": StudyEntry("across.study:AcrossStudy", "across", "list a word's neighbours at 2 to 256 dimensions"),
    "race": StudyEntry("race.study:RaceStudy", "race", "compare methods by quality and training time"),
    "stability": StudyEntry("stability:StabilityStudy"),
    "attention-curve": StudyEntry("attention.curve:OverlapCurveStudy"),
    "attention-growth": StudyEntry("attention.growth:HeadGrowthStudy"),
    "attention-split": StudyEntry("attention.split:HeadSplitStudy"),
    "hidden-dimension": StudyEntry("hidden_dimension:HiddenDimensionStudy"),
}


def get_study_type(name: str) -> type[Study[Any]]:
    """Import the study that is registered as `name`. Raise NotFound if there is none."""
    if name not in STUDIES:
        raise NotFoundError(f"There is no study named {name!r}. Choose from: {', '.join(STUDIES)}.")
    module, _, class_name = STUDIES[name].location.partition(":")
    return getattr(import_module(f"{__name__}.{module}"), class_name)
