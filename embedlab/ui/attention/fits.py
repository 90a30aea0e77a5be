"""The tabs that fit heads to a pattern: at each head size, at each sequence length, and several at once."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from embedlab.dimension.attention import MAX_HEAD_SIZE, MIN_OVERLAP, PATTERNS
from embedlab.dimension.rule import RULE_CONSTANT
from embedlab.studies.attention import common
from embedlab.studies.attention.curve import OverlapCurveStudy
from embedlab.studies.attention.growth import HeadGrowthResult, HeadGrowthStudy
from embedlab.studies.attention.split import HeadSplitStudy
from embedlab.studies.contract import Study
from embedlab.ui.chart import draw_chart
from embedlab.ui.state import get_workspace
from embedlab.ui.study_control import draw_live_view, draw_study_control
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_choice, draw_switch

FIGURE_HEIGHT = 360


def draw_curve_tab() -> None:
    header = st.container()
    with _create_control_row():
        pattern_name, key_count = _draw_pattern_controls()
        length = _draw_length_slider()
        head_size = _draw_slider("Head size d", common.HEAD_SIZES, common.HEAD_SIZE.default, "d")
        study = OverlapCurveStudy.plan(get_workspace(), pattern_name, key_count, length, _draw_scaling_toggle())
    if (result := study.load_partial_result(get_workspace())) is None:
        _draw_background_prompt(study, header)
        return
    with header:
        draw_headline(result.format_sentence(head_size))
    left, right = st.columns([3, 2])
    with left:
        heatmaps = result.create_attention_figure(head_size)
        draw_chart(
            heatmaps, "heat-maps", height=FIGURE_HEIGHT - 10, alt="The target attention beside the fitted attention"
        )
    with right:
        draw_chart(result.create_figure(head_size), "errors", height=FIGURE_HEIGHT, alt="Error by head size")
    block_size = length // common.MAX_HEATMAP_SIZE
    pooling_note = f" A cell shows the maximum of {block_size} × {block_size}." * (block_size > 1)
    st.caption(
        f"A row is a query, and a column a key.{pooling_note} Overlap is the fraction of attention that matches the "
        f"target, and {MIN_OVERLAP:.0%} counts as enough. Queries and keys of norm √d are fitted freely by gradient "
        "descent, so this is the best case: a real head must compute them."
    )


def draw_growth_tab() -> None:
    header = st.container().empty()
    with _create_control_row():
        pattern_name, key_count = _draw_pattern_controls()
        max_length = _draw_slider("Up to N", common.LENGTHS[3:], common.MAX_LENGTH.default, "up_to")
        study = HeadGrowthStudy.plan(get_workspace(), pattern_name, key_count, max_length)
        is_complete = study.load_partial_result(get_workspace()).is_complete
        is_running = draw_study_control(study, f"Fit up to {max_length:,}", is_complete=is_complete)
    draw_live_view(lambda: _draw_growth_result(study.load_partial_result(get_workspace()), header), is_running)


def draw_split_tab() -> None:
    header = st.container()
    with _create_control_row():
        model_dim = _draw_slider("Model dimension", common.MODEL_DIMS, common.MODEL_DIM.default, "total")
        count = _draw_slider("Patterns at once", common.PATTERN_COUNTS, common.PATTERN_COUNT.default, "patterns")
        study = HeadSplitStudy.plan(get_workspace(), model_dim, count, _draw_length_slider(), _draw_scaling_toggle())
    if (result := study.load_partial_result(get_workspace())) is None:
        _draw_background_prompt(study, header)
        return
    with header:
        draw_headline(str(result))
    draw_chart(result.create_figure(), "heads", height=FIGURE_HEIGHT, alt="The overlap for each number of heads")
    st.caption(
        "Overlap is the fraction of attention that matches a pattern: the previous token, the two before that, or "
        "random keys. A head of any size gives one attention matrix, so patterns that share a head are mixed. With "
        "more heads than patterns, a pattern gets the mean of several."
    )


def _draw_growth_result(result: HeadGrowthResult, header: DeltaGenerator) -> None:
    with header:
        draw_headline(str(result))
    draw_chart(result.create_figure(), "growth", height=FIGURE_HEIGHT, alt="The needed head size against ln N")
    trends = [result.fit_series(scaled).trend for scaled in (True, False)]
    intervals = " and ".join(f"{trend.low:.1f} to {trend.high:.1f}" for trend in trends if trend)
    st.caption(
        f"Needed: the smallest size, up to {MAX_HEAD_SIZE:,}, that puts {MIN_OVERLAP:.0%} of its attention on the "
        "target. "
        + f"The slopes' 95% intervals are {intervals}. "
        * (all(trends) and result.is_complete)
        + f"Points near a straight line mean that growth is logarithmic. The slope is not {RULE_CONSTANT}: it depends "
        "on the scaling, the pattern and that threshold."
    )


def _draw_background_prompt(study: Study[Any], header: DeltaGenerator) -> None:
    with header:
        draw_headline("This case is large, so it is fitted in the background.")
    draw_study_control(study, "Fit it")


def _create_control_row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="medium")


def _draw_slider(label: str, choices: list[int], default: int, url_key: str) -> int:
    return draw_choice(st.select_slider, url_key, label, choices, default)


def _draw_pattern_controls() -> tuple[str, int]:
    """Return the selected pattern's name and its number of keys per query."""
    pattern_name = draw_choice(
        st.selectbox, "pattern", "Pattern", list(PATTERNS), format_func=PATTERNS.__getitem__, width=170
    )
    if pattern_name == "previous":
        return pattern_name, 1
    return pattern_name, _draw_slider("Keys per query", common.KEY_COUNTS, common.KEY_COUNT.default, "keys")


def _draw_length_slider() -> int:
    return _draw_slider("Sequence length N", common.LENGTHS, common.LENGTH.default, "n")


def _draw_scaling_toggle() -> bool:
    tooltip = "Transformers divide the scores by √d. The rule's derivation does not."
    return draw_switch("scaled", "Scale by 1/√d", common.SCALED.default, help=tooltip)
