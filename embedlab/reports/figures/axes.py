"""Words projected onto two semantic axes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.reports.figures.style import BLUE, GREY, Figure, add_opacity, assemble_figure, create_axis
from embedlab.reports.figures.window import scale_width
from embedlab.reports.figures.words import compute_padded_range, create_labelled_trace, escape_word, get_word_font

MIN_WIDTH = 820  # pixels, in a window of 1280 with the sidebar open


class SemanticAxis(NamedTuple):
    negative_pole: str
    positive_pole: str
    cosines: Array  # of the plotted words
    quantiles: tuple[float, ...]  # a low and a high quantile of the whole vocabulary's cosines


def create_axes_figure(words: Sequence[str], x: SemanticAxis, y: SemanticAxis, height: int) -> Figure:
    """Return a scatter plot of `words` on `x` and `y`, over a box that spans the axes' quantiles."""
    x_range, y_range = (compute_padded_range(np.array([*item.cosines, *item.quantiles]), 0.1) for item in (x, y))
    points = np.column_stack([x.cosines, y.cosines])
    trace = create_labelled_trace(words, points, [x_range, y_range], (scale_width(MIN_WIDTH, 90), height - 80))
    trace |= {"marker": {"color": BLUE, "size": 9}, "hovertemplate": "%{hovertext}: %{x:.2f}, %{y:.2f}<extra></extra>"}
    corners = dict(zip(("x0", "x1", "y0", "y1"), map(float, (*x.quantiles, *y.quantiles)), strict=True))
    box = {"type": "rect", **corners, "fillcolor": add_opacity(GREY, 0.14), "line": {"width": 0}, "layer": "below"}
    x_layout, y_layout = _create_pole_axis(x, x_range), _create_pole_axis(y, y_range)
    return assemble_figure([trace], x_layout, y_layout, shapes=[box], margin=dict.fromkeys("lrtb", 10))


def _create_pole_axis(poles: SemanticAxis, limits: list[float]) -> dict[str, Any]:
    title = f"<b>← {escape_word(poles.negative_pole)}\u2003\u2003\u2003{escape_word(poles.positive_pole)} →</b>"
    layout = create_axis(title, range=limits, showgrid=False, zeroline=True, zerolinecolor=add_opacity(GREY, 0.6))
    layout["title"]["font"] = get_word_font(17)
    return layout
