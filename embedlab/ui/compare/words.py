"""The selected word, which the tabs share with the rest of the dashboard: its input, and tables that select another."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from embedlab.corpus.samples import load_samples
from embedlab.embedding.embedding import Embedding
from embedlab.ui.table import draw_table
from embedlab.ui.text import escape_markdown
from embedlab.ui.view.history import count_traversals, update_view
from embedlab.ui.view.widgets import draw_text
from embedlab.workspace.records import CorpusRecord

ROW_HEIGHT = 31


def select_word(word: str) -> None:
    update_view(word=word)


def list_example_words(corpus: CorpusRecord, embedding: Embedding) -> list[str]:
    """Return the sample's suggested words that `embedding` has, if `corpus` is a sample, or else its own."""
    sample = load_samples().get(corpus.sample or "")
    words = [word for word in (sample.example_words if sample else ()) if word in embedding.row_by_word]
    return words or embedding.suggest_query_words()


def draw_word_input(default: str, label: str = "Word") -> str:
    """Draw the search box, and return its text, or `default` if it is empty."""
    placeholder = f"Such as {default[:30]}"
    text = draw_text("word", label, placeholder=placeholder, icon=":material/search:", width=190)
    return text.strip(" ")[:200] or default


def draw_suggestions(message: str, words: Sequence[str]) -> None:
    st.info(escape_markdown(message))
    with st.container(horizontal=True, gap="xsmall"):
        for word in dict.fromkeys(words):
            st.button(escape_markdown(word[:40]), key=f"try-{word}", on_click=select_word, args=(word,), size="small")


def draw_word_table(table: pd.DataFrame, key: str, targets: dict[str, Sequence[str]], **options: Any) -> None:
    """Draw `table`. A click selects the row's word in `targets`: under the cell's column, or else under the first."""

    key = f"{key}-{count_traversals()}"

    def select_clicked_word() -> None:
        for row, column in st.session_state[key].selection.cells:
            words = targets.get(column, next(iter(targets.values())))
            if row < len(words):
                select_word(words[row])

    options |= {"on_select": select_clicked_word, "selection_mode": "single-cell"}
    draw_table(table, row_height=ROW_HEIGHT, key=key, **options)


def draw_neighbour_columns(word: str, titles: Sequence[str], sides: Sequence[Sequence[str]], note: str = "") -> None:
    """Draw the two neighbour lists `sides` of `word`, marking the shared ones. `note` replaces their count."""
    shared, columns = set(sides[0]) & set(sides[1]), dict(zip(("first", "second"), sides, strict=True))
    st.markdown(f"**Near “{escape_markdown(word[:30])}”**: {note or f'{len(shared)} shared'}")
    marked = {name: [f"{each} ✓" if each in shared else each for each in side] for name, side in columns.items()}
    table = pd.DataFrame({name: pd.Series(side, dtype=object) for name, side in marked.items()}).fillna("")
    config = {name: st.column_config.TextColumn(title, width=105) for name, title in zip(columns, titles, strict=True)}
    alt = f"The words nearest to {word} on each side"
    draw_word_table(table, f"sides-{word}", columns, height="content", column_config=config, alt=alt)
