"""Rows of plain values as text and CSV."""

from typing import Any

from embedlab.reports.spreadsheet import iter_csv_blocks

Rows = list[dict[str, Any]]


def round_rows(rows: Rows) -> Rows:
    """Return `rows` for display: floats with three decimals, lists joined by commas, and None as an empty cell."""
    return [{column: _format_cell(value) for column, value in row.items()} for row in rows]


def format_text_table(rows: Rows) -> str:
    from tabulate import tabulate

    return tabulate(round_rows(rows), "keys", disable_numparse=True) if rows else ""


def format_csv(rows: Rows) -> bytes:
    """Return a CSV file whose columns are the union of the keys of `rows`, with formulas escaped."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = ([row.get(column) for column in columns] for row in rows)
    flattened = ([_format_cell(cell) if isinstance(cell, list | tuple) else cell for cell in row] for row in cells)
    return b"".join(iter_csv_blocks(columns, flattened))


def _format_cell(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return ", ".join(str(_format_cell(item)) for item in value)
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else value
