"""HTML fragments for notebooks and reports. Every key, value and title is escaped."""

from collections.abc import Mapping, Sequence
from html import escape


def format_html_table(rows: Sequence[Mapping[str, object]]) -> str:
    """Return `rows` as an HTML table whose columns are the union of their keys, in order of first appearance.

    A missing or None cell is empty. Text is never parsed as a number, so the word "007" keeps its zeros.
    """
    from tabulate import tabulate

    keys = dict.fromkeys(key for row in rows for key in row)
    columns = {key: [_format_cell(row.get(key)) for row in rows] for key in keys}
    return str(tabulate(columns, headers="keys", tablefmt="html", disable_numparse=True))


def format_html_card(title: str, facts: Mapping[str, object]) -> str:
    """Return `title` in bold above a one-row table of `facts`."""
    return f"<div><p><strong>{escape(title)}</strong></p>\n{format_html_table([facts])}</div>"


def _format_cell(value: object) -> str:
    # tabulate reads U+0001 as a horizontal rule, and would end the table there.
    return "" if value is None else str(value).replace("\x01", "\ufffd")
