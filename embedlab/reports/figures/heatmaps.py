"""Matrices as heatmaps, alone or side by side."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.reports.figures.style import BLUE, GREY, ORANGE, RED, Figure, add_opacity
from embedlab.reports.figures.window import is_phone, scale_width
from embedlab.reports.figures.words import create_word_axis, get_word_font

_BACKGROUND = add_opacity(GREY, 0.08)  # translucent, so that it suits both themes
_TITLE_STYLE = {"y": 0, "xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "top", "showarrow": False}


class Heatmap(NamedTuple):
    values: Array
    title: str = ""
    row_labels: Sequence[str] = ()
    column_labels: Sequence[str] = ()
    max_value: float | None = None  # where the colour saturates; by default the largest magnitude
    number_format: str = ""  # if set, the non-zero values are printed in their cells
    outlined_cells: Sequence[tuple[int, int]] = ()
    show_zeros: bool = False


def create_heatmap_figure(
    heatmaps: Sequence[Heatmap], widths: Sequence[float] = (), gap: float = 0.05, top: int = 30, min_pixels: int = 700
) -> Figure:
    """Return `heatmaps` side by side, with the relative `widths`, in a figure that is `min_pixels` wide by default.

    `gap` (a fraction of the width) is the space for row labels, and `top` (pixels) the margin for column labels.
    """
    fractions = np.array(widths or [1] * len(heatmaps), float)
    fractions *= (1 - gap * (len(heatmaps) - 1)) / fractions.sum()
    layout: dict[str, Any] = {"margin": {"l": 4, "r": 4, "t": top, "b": 4}, "annotations": [], "shapes": []}
    traces, left_edges = [], np.cumsum([0, *(fractions[:-1] + gap)]).tolist()
    for index, (heatmap, left) in enumerate(zip(heatmaps, left_edges, strict=True)):
        suffix, right = str(index + 1) if index else "", min(1, left + float(fractions[index]))
        x, y, (row_count, column_count) = f"x{suffix}", f"y{suffix}", heatmap.values.shape
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in _create_cell_traces(heatmap)]
        width = scale_width(min_pixels, 90) * float(fractions[index])
        x_options = {"side": "top", "range": [-0.5, column_count - 0.5], "domain": [left, right], "anchor": y}
        layout[f"xaxis{suffix}"] = create_word_axis(heatmap.column_labels, width / column_count, **x_options)
        layout[f"yaxis{suffix}"] = create_word_axis(heatmap.row_labels, range=[row_count - 0.5, -0.5], anchor=x)
        if heatmap.title:
            lines = (
                textwrap.wrap(
                    heatmap.title.replace(" × ", "\u00a0×\u00a0"), int(width / 6.3) + 2, break_long_words=False
                )
                if is_phone()
                else [heatmap.title]
            )
            title = {
                "text": "<br>".join(lines),
                "x": (left + right) / 2,
                "font": get_word_font(13 if is_phone() else 15),
            }
            layout["annotations"].append(title | _TITLE_STYLE)
            layout["margin"]["b"] = max(layout["margin"]["b"], 13 + 17 * len(lines))
        for row, column in heatmap.outlined_cells:
            box = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5, "xref": x, "yref": y}
            layout["shapes"].append({"type": "rect", **box, "line": {"color": ORANGE, "width": 3}})
    return {"data": traces, "layout": {**layout, "dragmode": False, "showlegend": False}}


def _create_cell_traces(heatmap: Heatmap) -> list[dict[str, Any]]:
    values, opacity = np.asarray(heatmap.values, float), 0.6 if heatmap.number_format else 1
    max_value, gap = heatmap.max_value or float(abs(values).max()) or 1, 2 if max(values.shape) <= 32 else 0
    scale = [
        [0, add_opacity(RED, opacity)],
        [0.5, add_opacity(RED, 0.03)],
        [0.5, add_opacity(BLUE, 0.03)],
        [1, add_opacity(BLUE, opacity)],
    ]
    cells = {"type": "heatmap", "showscale": False, "xgap": gap, "ygap": gap}
    background = {"z": np.zeros(values.shape, int).tolist(), "colorscale": [[0, _BACKGROUND], [1, _BACKGROUND]]}
    is_visible = abs(values) >= max_value / 200
    z = np.where(is_visible, values.round(3), None).tolist()  # type: ignore[call-overload]
    foreground = {"z": z, "zmin": -max_value, "zmax": max_value, "colorscale": scale, "hoverongaps": False}
    traces = [cells | background | {"hoverinfo": "skip"}, cells | foreground | {"hovertemplate": "%{z}<extra></extra>"}]
    if heatmap.number_format:
        rows, columns = (indices.tolist() for indices in np.nonzero(is_visible | heatmap.show_zeros))
        text = [format(value, heatmap.number_format) for value in values[rows, columns]]
        style = {"mode": "text", "textfont": get_word_font(), "hoverinfo": "skip"}
        traces.append({"x": columns, "y": rows, "text": text, **style})
    return traces
