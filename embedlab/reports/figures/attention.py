"""The figures of the attention studies."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from embedlab.dimension.attention import MIN_OVERLAP
from embedlab.dimension.fit import LinearFit
from embedlab.dimension.rule import compute_rule_dim
from embedlab.reports.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    Figure,
    assemble_figure,
    create_axis,
    create_dimension_axis,
    create_line,
)
from embedlab.reports.figures.words import get_word_font


class GrowthSeries(NamedTuple):
    head_sizes: dict[int, int]  # the needed size, by sequence length
    trend: LinearFit | None  # of the size against ln N


def create_overlap_figure(overlaps: Mapping[int, float], selected_size: int, length: int) -> Figure:
    """Return 1 - `overlaps` against head size, with a ring at `selected_size` and the rule's size for `length`."""
    sizes, errors = list(overlaps), [1 - value for value in overlaps.values()]
    ring = {"symbol": "circle-open", "size": 20, "color": BLUE, "line": {"width": 3}}
    traces = [
        create_line("", sizes, errors, BLUE, mode="lines+markers", hovertemplate="size %{x}: %{y:.1%}<extra></extra>"),
        create_line(
            f"The rule: {compute_rule_dim(length):.0f}", [compute_rule_dim(length)] * 2, [0, 1], ORANGE, "dash"
        ),
        create_line(f"{MIN_OVERLAP:.0%} overlap", [1, 2 * sizes[-1]], [1 - MIN_OVERLAP] * 2, GREEN, "dot"),
        create_line("", [selected_size], [1 - overlaps[selected_size]], BLUE, mode="markers", marker=ring),
    ]
    x_axis = create_dimension_axis(sizes) | {"title": create_axis("Head size d")["title"]}
    return assemble_figure(traces, x_axis, create_axis("Error (1 - overlap)", range=[-0.04, 1.02], tickformat=".0%"))


def create_growth_figure(lengths: Sequence[int], series: Mapping[str, GrowthSeries]) -> Figure:
    """Return the needed head size against ln N for each named `series`, with its trend, and the rule over `lengths`."""
    limits = [lengths[0], lengths[-1]]
    traces = [
        create_line(
            "The rule: 8.33 ln N", list(map(math.log, limits)), list(map(compute_rule_dim, limits)), ORANGE, "dash"
        )
    ]
    styles = [(BLUE, "circle"), (RED, "square")]
    for (name, (head_sizes, trend)), (colour, symbol) in zip(series.items(), styles, strict=False):
        x, marker = list(map(math.log, head_sizes)), {"size": 12, "color": colour, "symbol": symbol}
        label = f"{name}: slope {trend.slope:.1f}" if trend else name
        traces.append(create_line(label, x, head_sizes.values(), colour, mode="markers", marker=marker, hoverinfo="y"))
        if trend:
            traces.append(create_line("", x, [trend.intercept + trend.slope * value for value in x], colour, width=2))
    ticks = {"tickvals": list(map(math.log, lengths)), "ticktext": [f"{length:,}" for length in lengths]}
    x_range = [math.log(limits[0] / 1.2), math.log(limits[1] * 1.2)]
    x_axis = create_axis("Sequence length N (log scale)", range=x_range, **ticks)
    return assemble_figure(traces, x_axis, create_axis("Head size needed", rangemode="tozero"))


def create_split_figure(model_dim: int, overlaps: Mapping[int, float], pattern_count: int) -> Figure:
    """Return a bar for each head count in `overlaps`, coloured by whether its heads fit `pattern_count` patterns."""
    values, traces = list(overlaps.values()), []
    outcomes = [
        "Too few heads" if head_count < pattern_count else "Heads too small" if value < MIN_OVERLAP else "Enough"
        for head_count, value in overlaps.items()
    ]
    labels = {"texttemplate": "%{y:.0%}", "textposition": "outside", "textfont": get_word_font(), "hoverinfo": "skip"}
    for name, colour in (("Too few heads", GREY), ("Enough", GREEN), ("Heads too small", RED)):
        if indices := [index for index, outcome in enumerate(outcomes) if outcome == name]:
            bars = {"type": "bar", "name": name, "x": indices, "y": [values[index] for index in indices]}
            traces.append(bars | labels | {"marker": {"color": colour}, "width": 0.7})
    tick_labels = [f"{head_count} × {model_dim // head_count}" for head_count in overlaps]
    x_axis = create_axis("Heads × head size", tickvals=list(range(len(values))), ticktext=tick_labels)
    y_axis = create_axis("Overlap with the patterns", range=[0, 1.12], tickformat=".0%")
    return assemble_figure(traces, x_axis, y_axis, showlegend=True, barmode="overlay")
