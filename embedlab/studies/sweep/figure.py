"""A score against dimension, with the predictions drawn across it."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from embedlab.dimension.curve import CurvePoint, compute_seed_ranges
from embedlab.evaluation import get_metric
from embedlab.methods import FEATURED_METHODS, get_method_title
from embedlab.reports.figures.style import (
    BLUE,
    GREEN,
    GREY,
    OLIVE,
    ORANGE,
    PINK,
    RED,
    SKY,
    VIOLET,
    Figure,
    add_opacity,
    assemble_figure,
    create_axis,
    create_dimension_axis,
)
from embedlab.studies.predictions import Prediction
from embedlab.studies.sweep.ranking import select_best_result

if TYPE_CHECKING:
    from embedlab.studies.sweep.result import SweepResult

Trace = dict[str, Any]
_METHOD_COLOURS = [BLUE, RED, VIOLET, SKY, OLIVE]
_LINE = {"mode": "lines", "hoverinfo": "skip"}


def create_sweep_figure(
    results: Sequence[SweepResult], key: str, prediction: Prediction | None, *, small: bool = False
) -> Figure:
    """Return the curves of the metric `key`. The tolerance band and the recommendation are the best method's."""
    curves = {result.study.series.method: result.curves[key] for result in results if result.curves[key]}
    results = [result for result in results if result.curves[key]]
    best_result = select_best_result(results)
    baseline = best_result.baseline.value if best_result.baseline and get_metric(key).has_baseline else None
    values = [value for steps in curves.values() for seed_range in compute_seed_ranges(steps) for value in seed_range]
    values += [] if baseline is None else [baseline]
    padding = (max(values) - min(values)) * 0.08 or 0.01
    y_range = [min(values) - padding, max(values) + padding]

    dims = sorted({dim for result in results for dim in (*result.dims, *(step.dim for step in result.curves[key]))})
    markers = [(f"8.33 ln N = {best_result.rule:.1f}", best_result.rule, ORANGE, "dash")]
    if prediction and prediction.dim:
        markers.append((f"{prediction.label}: {round(prediction.dim, 1):g}", prediction.dim, PINK, "dot"))
    x = create_dimension_axis(dims, *(dim for _, dim, _, _ in markers))
    left, right = (10**edge for edge in x["range"])

    traces = [
        trace for method, steps in curves.items() for trace in _create_curve_traces(method, steps, small, list(curves))
    ]
    for name, dim, colour, dash in markers:
        traces.append(
            {"name": name, "x": [dim] * 2, "y": y_range, **_LINE, "line": _create_stroke(colour, small, dash)}
        )
    if baseline is not None:
        line = _create_stroke(GREY, True, "dashdot")
        traces.append(
            {"name": f"TF-IDF: {baseline:.3f}", "x": [left, right], "y": [baseline] * 2, **_LINE, "line": line}
        )
    verdict = best_result.verdicts[key]
    if best_result.has_curve and verdict.recommended:
        lower_bound, best = verdict.best_score - verdict.margin, verdict.best_score
        band = {
            "x": [left, right, right, left],
            "y": [lower_bound, lower_bound, best, best],
            "line": {"width": 0},
            **_LINE,
        }
        ring = {"x": [verdict.recommended], "y": [best_result.get_score(key, verdict.recommended)], "hoverinfo": "skip"}
        marker = {"symbol": "circle-open", "size": 15 if small else 22, "color": GREEN, "line": {"width": 3}}
        traces.append({"name": "As good as the best", **band, "fill": "toself", "fillcolor": add_opacity(GREEN, 0.2)})
        traces.append({"name": f"Use {verdict.recommended}", **ring, "mode": "markers", "marker": marker})
    if small:
        x |= {"title": None, "tickvals": [dim for dim in (2, 8, 32, 128, 512) if left < dim < right]}
        return assemble_figure(
            traces, x, create_axis("", range=y_range), showlegend=False, margin={"l": 0, "r": 0, "t": 4, "b": 0}
        )
    return assemble_figure(traces, x, create_axis(escape(get_metric(key).title), range=y_range))


def _create_stroke(colour: str, small: bool, dash: str = "solid") -> dict[str, Any]:
    return {"color": colour, "width": 2 if small else 3, "dash": dash}


def _create_curve_traces(method: str, steps: list[CurvePoint], small: bool, methods: list[str]) -> list[Trace]:
    """The main methods have fixed colours. When the colours run out, the lines are dashed."""
    cycle, index = divmod(list(dict.fromkeys([*FEATURED_METHODS, *methods])).index(method), len(_METHOD_COLOURS))
    colour, dash = _METHOD_COLOURS[index], ("solid", "longdash", "dot")[cycle % 3]
    dims, (lows, highs) = [step.dim for step in steps], zip(*compute_seed_ranges(steps), strict=True)
    band = {
        "x": dims + dims[::-1],
        "y": [*highs, *lows[::-1]],
        "fill": "toself",
        "fillcolor": add_opacity(colour, 0.25),
    }
    line = {"name": get_method_title(method), "x": dims, "y": [step.score for step in steps], "mode": "lines+markers"}
    style = {"line": _create_stroke(colour, small, dash), "marker": {"size": 5 if small else 9}}
    return [
        band | _LINE | {"line": {"width": 0}, "showlegend": False},
        line | style | {"hovertemplate": "dimension %{x}: %{y:.4f}"},
    ]
