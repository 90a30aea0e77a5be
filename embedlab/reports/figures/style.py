import math
import tomllib
from typing import Any

from embedlab.base.paths import SITE_DIRECTORY
from embedlab.reports.figures.window import scale_width

Figure = dict[str, Any]  # plain data: building plotly.graph_objects would take longer than the rest of a page

_THEME = tomllib.loads((SITE_DIRECTORY / ".streamlit" / "config.toml").read_text("utf-8"))["theme"]
PALETTE: list[str] = _THEME["chartCategoricalColors"]
BLUE, ORANGE, GREEN, RED, PINK, SKY, OLIVE, VIOLET = PALETTE
TEXT_COLOURS: dict[str, str] = {name: _THEME[name]["textColor"] for name in ("light", "dark")}
GREY = "#8a94a0"
FONT_SIZE = 15


def add_opacity(colour: str, opacity: float = 0.15) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def create_line(
    name: str, x: Any, y: Any, colour: str, dash: str = "solid", width: int = 3, **options: Any
) -> dict[str, Any]:
    """Return a line trace. It is omitted from the legend if `name` is empty."""
    hover = {} if "hovertemplate" in options else {"hoverinfo": "skip"}
    stroke = {"mode": "lines", "line": {"color": colour, "width": width, "dash": dash}, "showlegend": bool(name)}
    return {"name": name, "x": list(map(float, x)), "y": list(map(float, y)), **stroke, **hover, **options}


def create_axis(title: str, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "font": {"size": FONT_SIZE}},
        "tickfont": {"size": 14},
        "zeroline": False,
        **options,
    }


def create_dimension_axis(dims: list[int], *also: float) -> dict[str, Any]:
    """Return a logarithmic axis over `dims` and `also`, with a tick at each dimension whose label fits."""
    left, right = math.log10(min(dims[0], *also, math.inf) / 1.12), math.log10(max(dims[-1], *also, 0) * 1.12)
    ticks = dims[:1]
    for dim in dims[1:]:
        if math.log10(dim / ticks[-1]) > (right - left) * 36 / scale_width(864, 80):
            ticks.append(dim)
    return create_axis("Dimension", type="log", tickvals=ticks, range=[left, right])


def assemble_figure(traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": FONT_SIZE}}
    shared = {"margin": {"l": 10, "r": 10, "t": 34, "b": 10}, "font": {"size": FONT_SIZE}, "legend": legend}
    return {"data": traces, "layout": {**shared, "xaxis": x, "yaxis": y, "dragmode": False, **layout}}
