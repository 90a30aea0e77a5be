"""The prediction that stands beside the rule. Each corpus kind names the study that makes it."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from embedlab.kinds import get_kind
from embedlab.studies import get_study_type
from embedlab.studies.contract import Study
from embedlab.studies.result import StudyResult
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(StudyResult):
    """A dimension that is predicted without training.

    Attributes:
        label: The predictor's name in a legend.
        dim: None if there is too little data.
    """

    label: str
    dim: float | None

    @property
    @abstractmethod
    def explanation(self) -> str:
        """A caption for the figure."""

    def collect_data(self, **view: Any) -> dict[str, Any]:
        return {"dim": self.dim, **super().collect_data()}


def plan_prediction(workspace: Workspace, corpus: CorpusRecord, **options: Any) -> Study[Prediction]:
    """Plan the predictor of `corpus`'s kind, with those of `options` that it takes."""
    study_type = get_study_type(get_kind(corpus.kind).predictor)
    names = {option.name for option in study_type.list_options()}
    return study_type.plan(workspace, corpus, **{name: options[name] for name in names & options.keys()})
