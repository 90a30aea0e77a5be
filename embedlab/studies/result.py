"""What every study returns. The page, the command, the notebook and the report all show this one object."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from embedlab.base.errors import EmbedlabError, NotFoundError
from embedlab.base.html import format_html_table
from embedlab.base.packages import describe_versions
from embedlab.kinds import get_kind
from embedlab.reports.figures.style import Figure
from embedlab.reports.report import Report, Section
from embedlab.reports.tables import Rows, format_csv, format_text_table, round_rows
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.workspace import Workspace

if TYPE_CHECKING:
    import plotly.graph_objects as go
    from pandas import DataFrame

    from embedlab.studies.contract import Study

MAX_NOTEBOOK_ROWS = 30


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(ABC):
    """The result of a study. A subclass is declared with the same `dataclass` arguments as this class.

    `**view` stands for the study's view options, which all have defaults. A subclass names those that it uses.

    Attributes:
        study: The planned study, whose fields are the settings that made this result.
        workspace: Where its inputs are stored.
    """

    study: Study[Any] = field(kw_only=True)
    workspace: Workspace = field(kw_only=True)

    @abstractmethod
    def __str__(self) -> str:
        """Return the answer in one sentence."""

    @abstractmethod
    def list_rows(self, **view: Any) -> Rows:
        """Return the main table, as a dict of plain values for each row."""

    @abstractmethod
    def create_figure(self, **view: Any) -> Figure | None:
        """Return the main figure as Plotly data, or None if there is nothing to draw."""

    def collect_data(self, **view: Any) -> dict[str, Any]:
        """Return the study's own keys of `to_dict`."""
        return {"rows": self.list_rows(**view)}

    @property
    def is_complete(self) -> bool:
        """False while jobs remain, so that the answer may still change."""
        return True

    @property
    def error(self) -> str | None:
        """Why a finished study has no answer. A page shows it, and the command and the API raise it."""
        return None

    @property
    def warnings(self) -> list[str]:
        """Sentences on what was left out, such as scores whose package is missing."""
        return []

    @property
    def versions(self) -> str:
        """The versions of Python and the libraries. A result that caches them returns those that computed it."""
        return describe_versions()

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The study's `name`, `version` and `settings`, the `versions` of the software, and its `inputs`' SHA-256."""
        inputs = {record.name: _hash_item(self.workspace, record) for record in self.study.load_inputs(self.workspace)}
        identity = {"study": self.study.name, "version": self.study.version, "settings": self.study.to_params()}
        return identity | {"versions": self.versions, "inputs": inputs}

    def to_dict(self, **view: Any) -> dict[str, Any]:
        """Return the result as JSON data: `sentence`, the study's own keys, and `provenance`.

        Args:
            **view: The study's view options, such as `word`.

        Raises:
            EmbedlabError: A view option is invalid, or an input has been removed.
        """
        return {"sentence": str(self), **self.collect_data(**view), "provenance": self.provenance}

    def to_frame(self, **view: Any) -> DataFrame:
        """Return the main table as a pandas DataFrame.

        Args:
            **view: The study's view options, such as `word`.

        Raises:
            EmbedlabError: A view option is invalid.
        """
        from pandas import DataFrame

        return DataFrame(self.list_rows(**view))

    def plot(self, **view: Any) -> go.Figure:
        """Return the main figure as a Plotly figure.

        Args:
            **view: The study's view options, such as `word`.

        Raises:
            EmbedlabError: There is nothing to draw, or a view option is invalid.
        """
        import plotly.graph_objects as go

        if (figure := self.create_figure(**view)) is None:
            raise EmbedlabError(f"There is nothing to plot. {self}")
        return go.Figure(figure).update_layout(template="plotly_white")

    def to_command_json(self, **view: Any) -> Any:
        """Return what `--json` prints. Only a command with another documented shape overrides this."""
        return self.to_dict(**view)

    def format_text(self, **view: Any) -> str:
        """Return what the command prints: the table, and the sentence on the last line."""
        return "\n\n".join(filter(None, [format_text_table(self.list_rows(**view)), str(self)]))

    def list_csv_rows(self, **view: Any) -> Rows:
        return self.list_rows(**view)

    def create_report(self, *others: Any, **view: Any) -> Report:
        """Return the content of the HTML report. `others` are further results that a page shows in the same figure."""
        provenance, names = self.provenance, " and ".join(self.provenance["inputs"])
        facts = provenance["settings"] | {f"{name} sha256": value for name, value in provenance["inputs"].items()}
        facts |= {"study": f"{self.study.name}, version {self.study.version}", "versions": self.versions}
        sections = [
            Section(figure=self.create_figure(**view)),
            Section("The numbers", rows=round_rows(self.list_rows(**view))),
            Section("Settings and versions", rows=[{"Name": name, "Value": value} for name, value in facts.items()]),
        ]
        return Report(f"{self.study.name}: {names}" if names else self.study.name, str(self), self.warnings, sections)

    def _repr_html_(self) -> str:
        rows = self.list_rows()
        note = f"<p>The first {MAX_NOTEBOOK_ROWS} of {len(rows):,} rows.</p>" if len(rows) > MAX_NOTEBOOK_ROWS else ""
        return f"<p><b>{escape(str(self))}</b></p>{format_html_table(round_rows(rows[:MAX_NOTEBOOK_ROWS]))}{note}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"


def _hash_item(workspace: Workspace, record: CorpusRecord | ModelRecord) -> str:
    if isinstance(record, CorpusRecord):
        return get_kind(record.kind).compute_content_hash(workspace.load_corpus(record))
    return hashlib.sha256(np.ascontiguousarray(workspace.load_embedding(record).vectors).data).hexdigest()


def format_report(format_name: str, results: Sequence[StudyResult], **view: Any) -> bytes:
    """Return `results` as an "html" report or a "csv" table. Raise NotFound for another `format_name`."""
    if format_name == "csv":
        return format_csv([row for result in results for row in result.list_csv_rows(**view)])
    if format_name != "html":
        raise NotFoundError(f"A report's format is html or csv, not {format_name!r}.")
    return results[0].create_report(*results[1:], **view).format_html()
