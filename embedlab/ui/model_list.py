"""The table of stored models, with their settings and scores."""

from typing import Any

import pandas as pd
import streamlit as st

from embedlab.evaluation import get_metric
from embedlab.evaluation.score import TOO_FEW_ITEMS
from embedlab.methods import get_method_title
from embedlab.studies.evaluate import EvaluationResult, EvaluationStudy, explain_missing_scores
from embedlab.ui import activity
from embedlab.ui.state import get_workspace, select_item
from embedlab.ui.study_control import draw_study_control, is_running
from embedlab.ui.table import draw_table
from embedlab.ui.text import escape_markdown
from embedlab.ui.view.history import count_traversals
from embedlab.workspace.files import compute_digest
from embedlab.workspace.records import ModelRecord

MAX_AUTOMATIC_SECONDS = 10  # the held-out score trains the model again, so a slower model waits for a click


def draw_model_list(models: list[ModelRecord], selected: ModelRecord | None) -> None:
    """Draw a row for each of `models`, and start scoring `selected` if that is quick."""
    corpus_names = {corpus.id: corpus.name for corpus in get_workspace().corpora.all()}
    rows, incomplete, selected_result = [], [], None
    for model in models:
        study = EvaluationStudy.plan(get_workspace(), model)
        result = study.load_partial_result(get_workspace())
        if result is None or not result.is_complete:
            incomplete.append(study)
            if model == selected and (model.seconds < MAX_AUTOMATIC_SECONDS or not study.needs_training):
                activity.ensure_job(study.create_request(get_workspace()))
        if model == selected:
            selected_result = result
        row: dict[str, Any] = {"Name": model.name, "Corpus": corpus_names.get(model.corpus_id or "", "none")}
        row |= {"Method": get_method_title(model.method), "Dimension": model.dim, "Words": model.words}
        values = {get_metric(key).title: value for key, value in result.main_values.items()} if result else {}
        rows.append(row | values | {"Settings": model.format_settings()})

    _draw_table(models, pd.DataFrame(rows))
    if selected and (reasons := explain_missing_scores(get_workspace(), selected)):
        st.caption(escape_markdown(" ".join(reasons)))
    if pending := [study for study in incomplete if not is_running(study)]:  # the sidebar shows the others' progress
        draw_study_control(pending, f"Score {len(pending)} more", primary=False)
    if selected_result:
        _draw_coverage(selected_result)


def _draw_table(models: list[ModelRecord], table: pd.DataFrame) -> None:
    # A selection is an index into these rows.
    key = f"models-{compute_digest([model.id for model in models])}-{count_traversals()}"

    def select_model() -> None:
        for row, _ in st.session_state[key].selection.cells:
            select_item(model=models[row].id)

    columns = {name: st.column_config.NumberColumn(format="%.3f") for name in table.select_dtypes("float")}
    columns["Words"] = st.column_config.NumberColumn(format="localized")
    table = table[[*table.columns.drop("Settings"), "Settings"]]
    selection: dict[str, Any] = {"key": key, "on_select": select_model, "selection_mode": "single-cell"}
    draw_table(table, column_config=columns, placeholder="", **selection)


def _draw_coverage(result: EvaluationResult) -> None:
    scores = ((get_metric(key), score) for key, score in result.scores.items())
    rows = [{"Score": m.title, "Value": score.value, "Coverage": m.format_coverage(score)} for m, score in scores]
    with st.expander("The selected model's scores, with their coverage"):
        columns = {"Value": st.column_config.NumberColumn(format="%.3f")}
        draw_table(pd.DataFrame(rows), column_config=columns, placeholder=TOO_FEW_ITEMS)
