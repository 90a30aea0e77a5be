"""The rule's head size for a sequence length and its inverse, with published and uploaded models for comparison."""

import json
from functools import partial
from typing import Annotated

import msgspec
import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.dimension.model_config import AttentionShape, read_config
from embedlab.dimension.published import TRANSFORMERS
from embedlab.dimension.rule import compute_max_size, compute_rule_dim, suggest_dim
from embedlab.reports.figures.rule import RulePoint, RulePointGroup, create_rule_figure
from embedlab.reports.figures.style import BLUE, GREEN, ORANGE, RED
from embedlab.reports.numbers import format_count
from embedlab.ui.chart import draw_chart
from embedlab.ui.text import draw_headline, escape_markdown, show_toast
from embedlab.ui.uploading import draw_file_uploader
from embedlab.ui.view.history import count_traversals, get_view, update_view
from embedlab.ui.view.schema import AttentionView
from embedlab.ui.view.widgets import draw_number

FIGURE_HEIGHT = 400
_Size = Annotated[int, msgspec.Meta(ge=1, le=2**53)]


def draw_calculator_tab() -> None:
    header, (length_column, size_column, dim_column, upload_column) = st.container(), st.columns([4, 4, 4, 3])
    with length_column:
        length = draw_number(st.number_input, "length", "Sequence length N", 512, (2, 10**9), step=512)
        min_size = suggest_dim(length)
        st.markdown(f"needs a head size of **{min_size}**")
    with size_column:
        max_length = compute_max_size(draw_number(st.number_input, "head_size", "Head size", 64, (1, 1024), step=8))
        st.markdown(f"supports up to **{max_length:{',' if max_length < 1e12 else '.1e'}}** tokens")
    with dim_column:
        dim = draw_number(st.number_input, "width", "Model dimension", 768, (1, 10**6), step=64)
        power_of_two = 1 << (min_size - 1).bit_length()
        heads = format_count(dim // min_size, "head")
        st.markdown(f"fits **{heads}** of {min_size}, or {dim // power_of_two:,} of {power_of_two}")
    with upload_column:
        st.space(12)
        with st.popover("Add a model", icon=":material/add:", width="stretch"):
            uploaded = _draw_config_uploader()
    with header:
        draw_headline(f"For a sequence of {length:,} tokens, the rule asks for heads of size {min_size} or more.")
    models = [RulePoint(*model) for model in TRANSFORMERS]
    uploaded_points = [RulePoint(model.name, model.length or length, model.head_size) for model in uploaded]
    groups = [
        RulePointGroup(
            "Your length", ORANGE, "diamond", [RulePoint(f"N = {length:,}", length, compute_rule_dim(length))]
        ),
        RulePointGroup("Your models", GREEN, "square", uploaded_points),
        RulePointGroup(
            "Above the rule", BLUE, "circle", [model for model in models if model.dim > compute_rule_dim(model.size)]
        ),
        RulePointGroup(
            "Below the rule",
            RED,
            "triangle-down",
            [model for model in models if model.dim <= compute_rule_dim(model.size)],
        ),
    ]
    content = create_rule_figure(groups, (50, 2 * 10**6), "Sequence length N", "Head size n", FIGURE_HEIGHT)
    draw_chart(content, "attention-rule", height=FIGURE_HEIGHT, alt="Head size against sequence length, with the rule")
    for model in uploaded:
        st.write(_describe_model(model, length))
    st.caption("It is an analogy, not a law: it leaves out the 1/√n scaling, and the models below the curve work.")


def _describe_model(model: AttentionShape, selected_length: int) -> str:
    subject = f"**{escape_markdown(model.name)}** has heads of size {model.head_size}"
    if model.length:
        return f"{subject} for {model.length:,} tokens. The rule asks for {suggest_dim(model.length)}."
    return (
        f"{subject}, and its config.json gives no length, so set **Sequence length N** above. "
        f"For {selected_length:,} tokens the rule asks for {suggest_dim(selected_length)}."
    )


def _draw_config_uploader() -> list[AttentionShape]:
    """Draw the upload field, and return the models in the view. Only a file's shape is kept, so a link has it too."""
    texts, key = get_view(AttentionView).configs or [], f"configs-{count_traversals()}"

    def add_configs() -> None:
        shapes = []
        for file in st.session_state[key]:
            try:
                shapes.append(json.dumps(read_config(file.getvalue()), ensure_ascii=False))
            except EmbedlabError as error:
                show_toast(f"{file.name}: {error}.")
        update_view(configs=list(dict.fromkeys([*texts, *shapes])) or None)

    key += f"-{len(texts)}"
    draw_file_uploader(
        "Its config.json", accept_multiple_files=True, key=key, max_mb=1, width=360, on_change=add_configs
    )
    if texts:
        st.button("Remove the added models", on_click=partial(update_view, configs=None))
    return list(filter(None, map(_parse_shape, texts)))


def _parse_shape(text: str) -> AttentionShape | None:
    try:
        return AttentionShape(*msgspec.json.decode(text, type=tuple[str, _Size | None, _Size]))
    except msgspec.DecodeError:  # the URL was edited
        return None
