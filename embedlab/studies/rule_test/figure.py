"""The dimension that was needed, against N and against the amount of text."""

import math
from typing import TYPE_CHECKING, Any

from embedlab.dimension.rule import compute_rule_dim
from embedlab.reports.figures.style import BLUE, ORANGE, Figure, add_opacity, assemble_figure, create_axis
from embedlab.reports.numbers import format_compact_number

if TYPE_CHECKING:
    from embedlab.studies.rule_test.result import Measurement, RuleTestResult


def create_vocabulary_figure(result: RuleTestResult) -> Figure:
    sizes = [each.words for each in result.by_words]
    ends = [min(sizes) / 1.3, max(sizes) * 1.3]
    traces = [
        _create_measured_trace(sizes, result.by_words),
        _create_rule_trace(ends, [compute_rule_dim(size) for size in ends]),
    ]
    if fitted := result.constant:
        low, middle, high = ([slope * math.log(n) for n in ends] for slope in (fitted.low, fitted.slope, fitted.high))
        band = {"x": ends + ends[::-1], "y": low + high[::-1], "fill": "toself", "fillcolor": add_opacity(BLUE)}
        traces.append(band | {"mode": "none", "showlegend": False, "hoverinfo": "skip"})
        traces.append(
            {"name": f"{fitted.slope:.1f} ln N", "x": ends, "y": middle, "mode": "lines", "line": {"color": BLUE}}
        )
    return _assemble_figure(traces, "Vocabulary N, with all the text", sizes)


def create_text_figure(result: RuleTestResult) -> Figure:
    tokens, size = [each.tokens for each in result.by_text], result.by_text[0].words
    traces = [
        _create_measured_trace(tokens, result.by_text),
        _create_rule_trace([min(tokens) / 1.3, max(tokens) * 1.3], [compute_rule_dim(size)] * 2),
    ]
    return _assemble_figure(traces, f"Tokens, with N = {size:,}", tokens)


def _create_measured_trace(x: list[int], measurements: list[Measurement]) -> dict[str, Any]:
    style = {
        "mode": "markers",
        "marker": {"color": BLUE, "size": 12},
        "hovertemplate": "%{x:,}: %{y:.0f}<extra></extra>",
    }
    return {"name": "Needed", "x": x, "y": [each.dim for each in measurements], **style}


def _create_rule_trace(x: list[float], y: list[float]) -> dict[str, Any]:
    return {"name": "8.33 ln N", "x": x, "y": y, "mode": "lines", "line": {"color": ORANGE, "width": 3, "dash": "dash"}}


def _assemble_figure(traces: list[dict[str, Any]], x_title: str, ticks: list[int]) -> Figure:
    x = create_axis(x_title, type="log", tickvals=ticks, ticktext=[format_compact_number(tick) for tick in ticks])
    return assemble_figure(traces, x, create_axis("Dimension", rangemode="tozero"))
