"""A few words as labelled points in the plane. `size` is a figure's width and height in pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.reports.figures.style import BLUE, GREY, ORANGE, Figure, add_opacity, assemble_figure
from embedlab.reports.figures.window import scale_width
from embedlab.reports.figures.words import compute_padded_range, create_labelled_trace


def create_plane_figure(words: Sequence[str], points: Array, size: tuple[int, int]) -> Figure:
    """Return a scatter plot of `words` at `points`. Words whose points coincide share a label."""
    ranges, clusters = [compute_padded_range(column, 0.25) for column in points.T], dict[int, list[str]]()
    for word, point in zip(words, points, strict=True):
        clusters.setdefault(int(np.argmax(np.linalg.norm(points - point, axis=1) < 0.03)), []).append(word)
    trace = create_labelled_trace(
        list(map(", ".join, clusters.values())), points[list(clusters)], ranges, _scale_size(size)
    )
    return _create_framed_figure([trace | {"marker": {"color": BLUE, "size": 10}}], ranges)


def create_update_figure(words: Sequence[str], before: Array, after: Array, size: tuple[int, int]) -> Figure:
    """Return the input and output vectors `after` a step, with lines from `before`. Both arrays are 2 × words × 2."""
    limit = max(1.5, np.ceil(2.4 * abs(after).max()) / 2)  # quantised, so that the axes seldom change between steps
    ranges, traces = [[-limit, limit]] * 2, list[dict[str, Any]]()
    for starts, ends, colour in zip(before, after, (BLUE, ORANGE), strict=True):
        segments = np.stack([starts.T, ends.T], axis=2).tolist()  # by coordinate, then by word
        x, y = ([value for segment in coordinate for value in (*segment, None)] for coordinate in segments)
        style = {"mode": "lines", "line": {"color": colour, "width": 3}, "showlegend": False, "hoverinfo": "skip"}
        traces.append({"x": x, "y": y, **style})
    outputs = {"name": "Output", "mode": "markers", "marker": {"color": ORANGE, "size": 9, "symbol": "diamond-open"}}
    inputs = {"name": "Input vectors", "marker": {"color": BLUE, "size": 10}}
    traces.append(create_labelled_trace(words, after[0], ranges, _scale_size(size)) | inputs)
    traces.append(create_labelled_trace(words, after[1], ranges, size) | outputs)
    return _create_framed_figure(traces, ranges, top=34)


def _scale_size(size: tuple[int, int]) -> tuple[float, float]:
    return scale_width(size[0], 8), size[1]


def _create_framed_figure(traces: list[dict[str, Any]], ranges: Sequence[Sequence[float]], top: int = 4) -> Figure:
    frame = {"showline": True, "mirror": True, "linecolor": add_opacity(GREY, 0.4)}
    grid = {"showticklabels": False, "showgrid": False, "zeroline": True, "zerolinecolor": add_opacity(GREY, 0.25)}
    x_axis, y_axis = (frame | grid | {"range": list(limits)} for limits in ranges)
    return assemble_figure(traces, x_axis, y_axis, margin={"l": 4, "r": 4, "t": top, "b": 4})
