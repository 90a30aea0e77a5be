"""How the selected model was trained or imported."""

from collections import Counter

import streamlit as st

from embedlab.methods import get_method_title
from embedlab.reports.figures.loss import create_loss_figure
from embedlab.reports.numbers import format_compact_number, format_duration
from embedlab.ui.chart import draw_chart
from embedlab.ui.text import escape_markdown
from embedlab.ui.training import LOSS_HEIGHT
from embedlab.workspace.records import IMPORT_METHOD, ModelRecord


def draw_model_report(model: ModelRecord) -> None:
    if model.method == IMPORT_METHOD:
        _draw_import_report(model)
    else:
        _draw_training_report(model)


def _draw_import_report(model: ModelRecord) -> None:
    counts = Counter(model.odd_rows)
    with st.container(horizontal=True, gap="medium"):
        st.metric("Words × dimension", f"{model.words:,} × {model.dim}", width="content")
        st.metric("Zero rows", f"{counts['zero']:,}", width="content")
        st.metric("NaN rows", f"{counts['not_finite']:,}", width="content")
        st.metric("Duplicate rows", f"{counts['duplicate_word'] + counts['duplicate_vector']:,}", width="content")
    lines = [f"Source: {model.format_settings()}.", "The values and the letter case are unchanged.", *model.notes]
    st.markdown("\n".join(f"- {escape_markdown(line)}" for line in lines))


def _draw_training_report(model: ModelRecord) -> None:
    with st.container(horizontal=True, gap="medium"):
        st.metric("Words × dimension", f"{model.words:,} × {model.dim}", width="content")
        if model.words_a_second:
            st.metric("Training time", format_duration(model.seconds), width="content")
            st.metric("Words per second", format_compact_number(model.words_a_second), width="content")
    if model.loss:
        draw_chart(
            create_loss_figure(model.loss, model.loss[-1][0]),
            "loss",
            height=LOSS_HEIGHT,
            alt="The loss during training",
        )
    else:
        st.info(f"{get_method_title(model.method)} reports no loss curve. Its scores are in the table below.")
    if model.notes:
        st.write(escape_markdown(" ".join(model.notes)))
    st.caption(escape_markdown(model.format_settings()))
