from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.reports.figures.labels import choose_label_positions
from embedlab.reports.figures.style import BLUE, GREY, ORANGE, Figure, add_opacity, assemble_figure, create_axis
from embedlab.reports.figures.window import scale_width

if TYPE_CHECKING:
    from embedlab.studies.change.result import ChangeResult

MAX_LABELS, MAX_OBSTACLES, MAX_UNCHANGED_POINTS = 40, 400, 4000
WIDTH, HEIGHT = 560, 300  # of the plot on a small screen, in pixels; labels that fit there also fit on a larger one


def create_change_figure(result: ChangeResult, selected_row: int | None) -> Figure:
    """Return each word's real distance against that in random splits, with the word at `selected_row` marked.

    An unchanged word lies near the diagonal, however rare and noisy it is.
    """
    width = scale_width(WIDTH, 80)
    x, y, changed = result.shifts.by_chance, result.shifts.distance, result.shifts.changed
    max_x, max_y = float(x.max()) * 1.05 + 0.01, float(max(x.max(), y.max())) * 1.1 + 0.01
    unchanged = np.setdiff1d(np.arange(len(x)), changed)
    unchanged = unchanged[:: len(unchanged) // MAX_UNCHANGED_POINTS + 1]

    def create_trace(name: str, rows: Array | list[int], **marker: Any) -> dict[str, Any]:
        points = {"x": x[rows].astype(float).round(3).tolist(), "y": y[rows].astype(float).round(3).tolist()}
        hover = "%{text}: %{y:.2f}, and %{x:.2f} by chance<extra></extra>"
        words = [escape(result.words[row][:30], quote=False) for row in rows]
        points["customdata"] = list(map(int, rows))  # which a click reports
        return {"name": name, **points, "mode": "markers", "marker": marker, "text": words, "hovertemplate": hover}

    selected = [] if selected_row is None else [selected_row]
    candidates = list(dict.fromkeys([*selected, *changed[:MAX_LABELS].tolist()]))
    positions = [(x[row] / max_x * width, y[row] / max_y * HEIGHT) for row in candidates]
    highest = np.argsort(x - y)[:MAX_OBSTACLES]  # the points that a label could cover
    obstacles = [(x[row] / max_x * width, y[row] / max_y * HEIGHT) for row in highest if row not in candidates]
    sides = choose_label_positions(
        [f" {result.words[row][:30]} " for row in candidates], positions, obstacles, width, HEIGHT
    )
    labelled = [row for row, side in zip(candidates, sides, strict=True) if side]
    labels = {"mode": "text+markers", "textposition": [side for side in sides if side], "textfont": {"size": 14}}
    diagonal = {"x": [0, max_x], "y": [0, max_x], "mode": "lines", "line": {"color": GREY, "dash": "dash"}}
    traces = [
        create_trace("Changed", changed, color=add_opacity(ORANGE, 0.85), size=7),
        create_trace("Not significant", unchanged, color=add_opacity(GREY, 0.35), size=4),
        {"name": "No change", **diagonal, "hoverinfo": "skip"},
        create_trace("", selected, color=BLUE, size=13) | {"showlegend": False},
        create_trace("", labelled, opacity=0, size=9) | labels | {"showlegend": False},
    ]
    x_axis = create_axis("Distance in random splits: larger for rare words", range=[0, max_x])
    return assemble_figure(
        traces, x_axis, create_axis("Distance between the subsets", range=[0, max_y]), showlegend=True
    )
