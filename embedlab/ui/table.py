"""Every table on a page goes through here, so that its download is safe to open in a spreadsheet."""

from typing import Any

import pandas as pd
import streamlit as st

from embedlab.embedding.escapes import escape_formula, unescape_formula


def draw_table(table: pd.DataFrame, **options: Any) -> None:
    """Draw `table`. Its CSV download holds the raw values, so =1+1 is stored as '=1+1 and displayed unescaped."""
    text_columns = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    escaped = table.copy()
    for name in text_columns:
        escaped[name] = table[name].map(_escape_cell)
    changed_columns = [name for name in text_columns if not escaped[name].equals(table[name])]
    escaped = escaped.rename(columns=_escape_cell)
    styled = (
        escaped.style.format(_unescape_cell, subset=list(map(_escape_cell, changed_columns)), na_rep="")
        if changed_columns
        else escaped
    )
    st.dataframe(styled, hide_index=True, **options)


def _escape_cell(value: Any) -> Any:
    if isinstance(value, list):  # joined by commas in the download
        return [*map(_escape_cell, value[:1]), *value[1:]]
    return escape_formula(value) if isinstance(value, str) else value


def _unescape_cell(value: Any) -> str:
    return unescape_formula(str(value))
