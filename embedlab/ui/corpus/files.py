"""The report on how each input file was read."""

from functools import lru_cache

import pandas as pd
import streamlit as st

from embedlab.corpus.corpus import Corpus
from embedlab.reports.numbers import format_count
from embedlab.ui.state import get_workspace
from embedlab.ui.table import draw_table
from embedlab.ui.text import escape_markdown
from embedlab.workspace.records import CorpusRecord


def draw_skipped_files_warning(record: CorpusRecord) -> None:
    if record.files_left_out:
        first = next(report for report in get_workspace().load_corpus(record).files if report.is_lost)
        message = f"{first.name[-80:]} was left out: {first.problem}."
        if count := record.files_left_out - 1:
            message += f" So {'was' if count == 1 else 'were'} {format_count(count, 'other file')}: see Files, below."
        st.warning(escape_markdown(message), icon=":material/warning:")


def draw_file_table(record: CorpusRecord) -> None:
    table = _build_table(get_workspace().load_corpus(record))
    count_columns = {name: st.column_config.NumberColumn(format="localized") for name in ("Documents", "Tokens")}
    wide_columns = {"File": st.column_config.TextColumn(width=290), "Remarks": st.column_config.TextColumn(width=290)}
    draw_table(table, column_config=count_columns | wide_columns, placeholder="")


@lru_cache(maxsize=2)
def _build_table(corpus: Corpus) -> pd.DataFrame:
    """Return a row for each file, with those that have no tokens first. Empty columns are dropped."""
    rows = [
        {
            "File": report.name,
            "Remarks": ("Left out: " if report.is_lost else "") + report.remarks,
            "Read as": report.description,
            "First tokens": " ".join(tokens),
            "Language": report.language,
            "Text column": report.text_column,
            "Columns": ", ".join(report.columns),
            "Documents": report.documents or None,
            "Tokens": report.tokens or None,
        }
        for report, tokens in sorted(
            zip(corpus.files, corpus.list_first_tokens(), strict=True), key=lambda file: bool(file[1])
        )
    ]
    table = pd.DataFrame(rows).astype({"Documents": "Int64", "Tokens": "Int64"})
    return table[[name for name in table if table[name].fillna(0).astype(bool).any()]]
