"""The Dimension page's last tab: reduce a stored model by PCA, and save the result."""

import pandas as pd
import streamlit as st

from embedlab.evaluation import get_metric
from embedlab.studies.survival import SurvivalResult, SurvivalStudy
from embedlab.training.shrink import create_shrink_request
from embedlab.ui import activity
from embedlab.ui.chart import draw_chart
from embedlab.ui.navigation import draw_next_steps
from embedlab.ui.state import get_workspace
from embedlab.ui.study_control import draw_report_links, draw_study_control
from embedlab.ui.table import draw_table
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_number
from embedlab.workspace.records import ModelRecord


def draw_survival_tab(model: ModelRecord | None) -> None:
    """Draw the survival study of `model`, which starts without a click."""
    if model is None:
        draw_headline("This needs a model.")
        draw_next_steps(train="Train or import one")
        return
    study = SurvivalStudy.plan(get_workspace(), model)
    if result := study.load_partial_result(get_workspace()):
        _draw_result(model, result)
    else:
        draw_headline(f"Does {model.name} have more dimensions than it needs?")
        draw_study_control(study, "Find out", automatic=True)


def _draw_result(model: ModelRecord, result: SurvivalResult) -> None:
    draw_headline(f"Too wide? {result}")
    smaller_dims, dim = result.dims[:-1], result.recommended
    if smaller_dims:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            default = min(dim, smaller_dims[-1])
            dim = draw_number(st.number_input, "to", "Narrow it to", default, (1, model.dim - 1), width=170)
            request = create_shrink_request(get_workspace(), model, dim)
            activity.draw_start_button("Save the smaller model", [request], explore=True)
    draw_chart(result.create_figure(dim), "what-survives", height=420, alt="What survives PCA, against dimension")
    st.caption(
        "PCA keeps the directions of largest variance. ALBERT makes the same point about BERT, whose 768 embedding "
        "dimensions it replaces with 128. A dimension passes if its neighbour recall (the fraction of each word's ten "
        "nearest neighbours that it keeps) is at least 70%, and no score falls by more than 1% or the noise."
        + (" The held-out score is absent, because this model has seen that text." if model.corpus_id else "")
    )
    draw_report_links(result.study, dim=dim)
    titles = ["Dimension", "Neighbour recall", "Explained variance", *(get_metric(key).title for key in result.curves)]
    with st.expander("The numbers"):
        draw_table(pd.DataFrame([dict(zip(titles, row.values(), strict=False)) for row in result.list_rows()]).round(3))
