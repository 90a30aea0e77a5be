"""A self-contained HTML report of any result."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from embedlab.base.html import format_html_table
from embedlab.base.packages import get_package_directory
from embedlab.reports.figures.style import Figure
from embedlab.reports.tables import Rows


@dataclass(frozen=True)
class Section:
    """Its parts are shown in this order, and empty ones are omitted."""

    heading: str = ""
    figure: Figure | None = None
    code: str = ""
    rows: Rows | None = None
    text: str = ""


@dataclass(frozen=True)
class Report:
    subject: str
    sentence: str
    remarks: Sequence[str]
    sections: Sequence[Section]

    def format_html(self) -> bytes:
        """Return one file that needs no network."""
        from jinja2 import Template

        template = Template(
            Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True, trim_blocks=True
        )
        plotly = (get_package_directory("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")
        return template.render(report=self, plotly=plotly, format_table=format_html_table, dumps=json.dumps).encode()
