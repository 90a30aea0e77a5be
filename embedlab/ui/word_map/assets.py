"""The map's JavaScript and CSS, concatenated for inlining."""

from base64 import b64encode
from functools import cache
from pathlib import Path

import streamlit

_DIRECTORY = Path(__file__).parent
_SCRIPTS = [
    "dom",
    "camera",
    "labels",
    "raster",
    "colours",
    "overlay",
    "render",
    "svg",
    "lasso",
    "gestures",
    "map",
    "panel",
    "explorer",
]


@cache
def bundle_scripts(entry_point: str) -> str:
    """Return the shared scripts and then the one named `entry_point`, as one module."""
    return "\n".join((_DIRECTORY / f"{name}.js").read_text("utf-8") for name in (*_SCRIPTS, entry_point))


@cache
def format_font_face() -> str:
    """Return a CSS rule that embeds the dashboard's font, so that a saved map's labels have the same layout."""
    [path] = Path(streamlit.__file__).with_name("static").glob("static/media/SourceSansVF-Upright*.woff2")
    source = f"url(data:font/woff2;base64,{b64encode(path.read_bytes()).decode()})"
    return f'@font-face {{ font-family: "Source Sans"; font-weight: 100 900; src: {source}; }}'


@cache
def bundle_styles() -> str:
    return "\n".join((_DIRECTORY / name).read_text("utf-8") for name in ("map.css", "panel.css"))
