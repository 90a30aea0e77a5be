"""The Neighbours tab: a table of neighbours for each of several words, with their stability under retraining."""

from collections import Counter
from typing import Any

import pandas as pd
import streamlit as st

from embedlab.analysis.stability import TOP_K
from embedlab.embedding.embedding import Embedding, Neighbour
from embedlab.embedding.lists import MAX_CANDIDATE_WORDS, split_word_list
from embedlab.studies.stability import StabilityResult, StabilityStudy
from embedlab.ui.questions.form import QueryForm, format_word_list, with_query_form
from embedlab.ui.questions.stability import draw_stability_controls
from embedlab.ui.state import get_workspace
from embedlab.ui.table import draw_table
from embedlab.ui.view.history import count_traversals, update_view

MAX_WORDS, ROW_HEIGHT = 8, 30
_HINT = "Click a neighbour to give it a table too."


@with_query_form
def draw_neighbours_tab(form: QueryForm) -> None:
    embedding, placeholder = form.embedding, "All words, or a list: a novel's characters"
    rows = form.draw_word_field("Words", "words", form.default_words[:2], MAX_WORDS)
    candidate_rows = form.draw_word_field("Only among", "among", [], MAX_CANDIDATE_WORDS, placeholder)
    if not rows:
        return form.draw_answer("Type words that the model knows, to see their neighbours.")
    if form.texts["among"].strip() and not set(candidate_rows) - {rows[0]}:
        return form.draw_answer("The list of candidates needs another word that the model knows.")
    candidates = [embedding.words[row] for row in candidate_rows] or None
    result = StabilityStudy(form.model.id).load_partial_result(get_workspace())
    with st.grid(max(2, min(3, len(rows))), min_column_width=270 if result is None else 455):
        for row in rows:
            neighbours = embedding.find_nearest(
                embedding.unit_vectors[row], TOP_K, exclude=[row], among=candidate_rows or None
            )
            stability = None if result is None else result.select_word(embedding.words[row], among=candidates)
            if row == rows[0] and stability:
                form.draw_answer(str(stability), _format_verdict_counts(stability))
            elif row == rows[0]:
                form.draw_answer(*_format_answer(embedding, row, neighbours, bool(candidates)))
            _draw_table(form, row, neighbours, stability)
    return draw_stability_controls(form.model)


def _format_answer(embedding: Embedding, row: int, neighbours: list[Neighbour], is_restricted: bool) -> tuple[str, str]:
    subject = f"{'Of this list, ' if is_restricted else ''}“{embedding.spellings[row][:40]}”"
    if words := [embedding.get_spelling(neighbour.word) for neighbour in neighbours[:3]]:
        return f"{subject} is used most like {format_word_list(words)}.", _HINT
    return f"{subject} has no neighbours.", ""


def _format_verdict_counts(stability: StabilityResult) -> str:
    counts = Counter(score.verdict for score in stability.values())
    # The last of a list of candidates are expected never to be at the top, so they are not reported as shaky.
    summary = f"{counts['firm']} firm" + (f" and {counts['shaky']} shaky" if stability.candidate_rows is None else "")
    prefix = "" if stability.is_complete else "Provisional. "
    return f"{prefix}Of its {len(stability)} nearest, {summary}, after {len(stability.replicas)} retrainings. {_HINT}"


def _draw_table(form: QueryForm, row: int, neighbours: list[Neighbour], stability: StabilityResult | None) -> None:
    embedding, text = form.embedding, form.texts["words"]
    query, words = embedding.spellings[row], [embedding.get_spelling(neighbour.word) for neighbour in neighbours]
    column, key = st.column_config, f"near-{row}-{text}-{count_traversals()}"
    table: dict[str, list[Any]] = {"word": words, "cosine": [neighbour.similarity for neighbour in neighbours]}
    config = {
        "word": column.TextColumn(f"Near {query}", width=115),
        "cosine": column.NumberColumn("Cosine", format="%.3f", width=60, help="1: used alike. 0: unrelated."),
        "count": column.NumberColumn("Count", format="localized", width=55, help="Occurrences in the corpus."),
        "range": column.TextColumn("Range", width=95, help="Its minimum and maximum cosine in the retrainings."),
    }
    if embedding.counts is not None:
        table["count"] = [neighbour.count for neighbour in neighbours]
    if stability:
        top_k, run_count = stability.top_k, len(stability.replicas)
        table["stays"] = [score.stays for score in stability.values()]
        table["range"] = [score.span for score in stability.values()]
        label = "Stays" if top_k == TOP_K else f"Stays in top {top_k}"
        tooltip = f"Retrainings with it in the top {top_k}. One that lacks either word counts against it."
        config["stays"] = column.ProgressColumn(
            label, format=f"%d/{run_count}", max_value=run_count, width=115, help=tooltip
        )

    def add_selected_word() -> None:
        for index, _ in st.session_state[key].selection.cells:
            queries = dict.fromkeys([*split_word_list(embedding, text), words[index]])
            update_view(words=", ".join(list(queries)[-MAX_WORDS:]))

    layout = {"height": "content", "row_height": ROW_HEIGHT, "column_config": config}
    selection = {"key": key, "on_select": add_selected_word, "selection_mode": "single-cell"}
    draw_table(pd.DataFrame(table), alt=f"The words nearest to {query}", **layout, **selection)
