from html import escape
from typing import TYPE_CHECKING

import numpy as np

from embedlab.analysis.comparison import NEIGHBOUR_COUNT
from embedlab.reports.figures.style import BLUE, GREEN, ORANGE, Figure, assemble_figure, create_axis

if TYPE_CHECKING:
    from embedlab.studies.compare.result import CompareResult

BIN_COUNT, MIN_BIN_SIZE = 10, 10


def create_overlap_figure(result: CompareResult) -> Figure:
    """Return the mean neighbour overlap of `result` in bins of frequency rank."""
    title = "The two models" if result.study.second else "Two seeds"
    curves = [(title, "overlap", {"color": ORANGE, "width": 4})]
    for side, (name, colour) in enumerate(zip(result.names, (BLUE, GREEN), strict=True)):
        curves.append((f"Two seeds of {escape(name[:40])}", f"seeds{side}", {"color": colour, "dash": "dash"}))
    bins = np.array_split(np.arange(result.compared_words), min(BIN_COUNT, result.compared_words // MIN_BIN_SIZE))
    traces = [
        {"name": name, "mode": "lines+markers", "line": style, "hovertemplate": "%{y:.1f}"}
        | {"x": [float(rows.mean()) for rows in bins], "y": [float(result.arrays[key][rows].mean()) for rows in bins]}
        for name, key, style in curves
        if key in result.arrays
    ]
    x_axis = create_axis("Frequency rank, most frequent first", tickformat=",")
    return assemble_figure(
        traces, x_axis, create_axis("Shared neighbours", range=[0, NEIGHBOUR_COUNT + 0.3]), showlegend=True
    )
