"""Held-out score against training time, with a point for each method. A bar is the margin of its gap to the best."""

import math
from typing import TYPE_CHECKING

from embedlab.methods import get_method
from embedlab.reports.figures.labels import choose_label_positions
from embedlab.reports.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    Figure,
    add_opacity,
    assemble_figure,
    create_axis,
    create_line,
)
from embedlab.reports.figures.window import is_phone, scale_width

if TYPE_CHECKING:
    from embedlab.studies.race.result import RaceResult

WIDTH, HEIGHT = 850, 270  # of the plotting area on a projector, in pixels
_TICKS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000]
_STYLES = {"predicting": (BLUE, "circle"), "counting": (ORANGE, "diamond")}  # by `MethodResult.kind`


def create_race_figure(result: RaceResult) -> Figure:
    """Return the figure of `result`, in which at least one method has a score."""
    width = scale_width(WIDTH, 90)
    methods = [method for method in result.finished if method.score.value is not None]
    xs, ys = [math.log10(method.seconds) for method in methods], [method.score.value or 0 for method in methods]
    left, right, padding = min(xs) - 0.35, max(xs) + 0.35, 0.14 * (max(ys) - min(ys)) + 0.01
    margins = [result.get_margin(method) or 0 for method in methods]
    bottom = min(y - max(padding, 1.1 * margin) for y, margin in zip(ys, margins, strict=True))
    top = max(y + max(padding, 1.1 * margin) for y, margin in zip(ys, margins, strict=True))
    positions = [
        ((x - left) / (right - left) * width, (y - bottom) / (top - bottom) * HEIGHT)
        for x, y in zip(xs, ys, strict=True)
    ]
    titles = [get_method(method.method).title for method in methods]
    heights = [round(margin / (top - bottom) * HEIGHT) for margin in margins]
    bars = [(x, y + dy) for (x, y), height in zip(positions, heights, strict=True) for dy in range(-height, height, 4)]
    sides = choose_label_positions(titles, positions, bars, width, HEIGHT)
    if None in sides:  # a label that crosses a bar is better than no label
        sides = choose_label_positions(titles, positions, [], width, HEIGHT)
    traces = [create_line("Best score", [10**left, 10**right], [ys[0]] * 2, GREY, "dash", 1)]
    for kind, (colour, symbol) in _STYLES.items():
        indices = [index for index, method in enumerate(methods) if method.kind == kind]
        traces.append(
            {
                "name": kind.capitalize(),
                "mode": "markers+text",
                "x": [methods[i].seconds for i in indices],
                "y": [ys[i] for i in indices],
                "error_y": {"array": [margins[i] for i in indices], "color": add_opacity(colour, 0.5), "width": 0},
                "text": [titles[i] if sides[i] else "" for i in indices],
                "textposition": [sides[i] or "top center" for i in indices],
                "textfont": {"size": 14},
                "customdata": [titles[i] for i in indices],
                "hovertemplate": "%{customdata}: %{y:.3f} in %{x:.3g} s<extra></extra>",
                "marker": {"color": colour, "size": 13, "symbol": symbol},
            }
        )
    x_axis = create_axis(
        "Seconds of training, on one core", type="log", range=[left, right], tickvals=_TICKS[:: 1 + is_phone()]
    )
    return assemble_figure(traces, x_axis, create_axis("Held-out score", range=[bottom, top]), showlegend=True)
