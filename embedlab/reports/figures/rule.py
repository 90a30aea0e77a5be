"""The curve n = 8.33 ln N with labelled points, for vocabulary sizes and for sequence lengths."""

import math
from collections.abc import Callable, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np

from embedlab.dimension.rule import compute_rule_dim
from embedlab.reports.figures.labels import choose_label_positions
from embedlab.reports.figures.style import ORANGE, Figure, add_opacity, assemble_figure, create_axis
from embedlab.reports.figures.window import is_phone, scale_width
from embedlab.reports.numbers import format_compact_number

PLOT_WIDTH, MARGIN_HEIGHT = 870, 100  # pixels, in the default window


class RulePoint(NamedTuple):
    label: str
    size: int  # N
    dim: float  # n


class RulePointGroup(NamedTuple):
    """The points of one legend entry."""

    name: str
    colour: str
    symbol: str
    points: Sequence[RulePoint]


def create_rule_figure(
    groups: Sequence[RulePointGroup], span: tuple[int, int], x_title: str, y_title: str, height: int
) -> Figure:
    """Return the rule's curve over at least the sizes in `span`, with the points of `groups`, `height` pixels high."""
    points = [point for group in groups for point in group.points]
    left = math.log10(max(2, min(span[0], *(point.size / 2 for point in points))))
    right = math.log10(max(span[1], *(point.size * 3 for point in points)))
    dims = [compute_rule_dim(10**left), compute_rule_dim(10**right), *(point.dim for point in points)]
    is_logarithmic = max(dims) > 400  # on a linear axis, the largest dimensions would flatten the curve
    scale: Callable[[float], float] = (lambda dim: math.log10(max(1, dim))) if is_logarithmic else float
    padding = (scale(max(dims)) - scale(min(dims))) / 14
    bottom, top = max(0, scale(min(dims)) - padding), scale(max(dims)) + padding
    sizes, plot_width = np.logspace(left, right, 120).tolist(), scale_width(PLOT_WIDTH, 76)
    plot_height = height - MARGIN_HEIGHT - 22 * len(groups) * is_phone()  # there, a legend entry takes a row
    traces: list[dict[str, Any]] = [
        {
            "name": "The rule, n = 8.33 ln N (shaded: n too small)",
            "x": sizes,
            "y": [compute_rule_dim(size) for size in sizes],
            "mode": "lines",
            "line": {"color": ORANGE, "width": 3},
            "fill": "tozeroy",
            "fillcolor": add_opacity(ORANGE, 0.1),
            "hovertemplate": "N = %{x:,.0f}: n > %{y:.1f}<extra></extra>",
        }
    ]

    def to_pixels(size: float, dim: float) -> tuple[float, float]:
        x_fraction, y_fraction = (math.log10(size) - left) / (right - left), (scale(dim) - bottom) / (top - bottom)
        return x_fraction * plot_width, y_fraction * plot_height

    point_pixels = [to_pixels(point.size, point.dim) for point in points]
    curve_pixels = [to_pixels(size, compute_rule_dim(size)) for size in sizes]
    sides = iter(
        choose_label_positions([point.label for point in points], point_pixels, curve_pixels, plot_width, plot_height)
    )
    traces += [_create_group_trace(group, [next(sides) for _ in group.points]) for group in groups if group.points]
    ticks = [10**power for power in range(math.ceil(left), math.floor(right) + 1)]
    x_axis = create_axis(
        x_title, type="log", range=[left, right], tickvals=ticks, ticktext=list(map(format_compact_number, ticks))
    )
    y_options = {"type": "log", "tickvals": [2**power for power in range(13)]} if is_logarithmic else {}
    return assemble_figure(traces, x_axis, create_axis(y_title, range=[bottom, top], **y_options))


def _create_group_trace(group: RulePointGroup, sides: Sequence[str | None]) -> dict[str, Any]:
    """A point with no free side for its label shows the label only on hover."""
    labels = [escape(point.label, quote=False) for point in group.points]
    return {
        "name": group.name,
        "x": [point.size for point in group.points],
        "y": [point.dim for point in group.points],
        "mode": "markers+text",
        "marker": {"color": group.colour, "symbol": group.symbol, "size": 20 if group.symbol == "diamond" else 12},
        "text": [label if side else "" for label, side in zip(labels, sides, strict=True)],
        "textposition": [side or "top center" for side in sides],
        "textfont": {"size": 14},
        "hovertext": labels,
        "hovertemplate": "%{hovertext}<br>N = %{x:,}, n = %{y:.0f}<extra></extra>",
    }
