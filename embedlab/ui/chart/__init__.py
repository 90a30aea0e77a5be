"""A figure on a page. st.plotly_chart validates it on the server, and then draws it two or three times."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from plotly.io.json import to_json_plotly
from starlette.responses import FileResponse
from starlette.routing import Route

from embedlab.reports.figures.style import TEXT_COLOURS, Figure

_PLOTLY_URL = f"/api/plotly-{plotly.__version__}.js"
_PLOTLY_PATH = str(files(plotly) / "package_data" / "plotly.min.js")
PLOTLY_ROUTE = Route(_PLOTLY_URL, lambda _: FileResponse(_PLOTLY_PATH, headers={"Cache-Control": "max-age=31536000"}))


@cache
def _register_component() -> Any:
    script, styles = (Path(__file__).with_name(name).read_text("utf-8") for name in ("chart.js", "chart.css"))
    return st.components.v2.component("chart", js=script, css=styles, isolate_styles=False)


def draw_chart(
    content: Figure, name: str, *, height: int, alt: str, on_click: Callable[[Any], None] | None = None
) -> None:
    """Draw a figure.

    Args:
        content: Plotly data.
        name: Its download's file name, and its key, so that it is updated in place.
        height: In pixels.
        alt: Its description for a screen reader.
        on_click: Receives the `customdata` of a clicked point.
    """
    key = f"chart-{name}"

    def handle_click() -> None:
        if on_click and (value := st.session_state[key].get("click")) is not None:
            on_click(value)

    data = {"figure": to_json_plotly(content, engine="json"), "name": name, "height": height, "alt": alt}
    data |= {"plotlyUrl": _PLOTLY_URL, "wordColour": TEXT_COLOURS["light"], "isClickable": bool(on_click)}
    _register_component()(key=key, data=data, height=height, on_click_change=handle_click)
