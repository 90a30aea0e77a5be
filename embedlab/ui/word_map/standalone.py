"""A map as one HTML file that needs no server."""

import json
import tomllib
from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np

from embedlab.base.paths import SITE_DIRECTORY
from embedlab.maps.nearest import compute_knn
from embedlab.queries.maps import PROJECTION_TITLES, WordMap
from embedlab.ui.word_map.assets import bundle_scripts, bundle_styles, format_font_face
from embedlab.ui.word_map.layers import serialise_points
from embedlab.ui.word_map.lookup import NEIGHBOUR_COUNT, list_columns

MAX_QUERY_WORDS = 10_000  # words whose neighbours are stored in the page

_TEMPLATE = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style id="map-font">{font}</style>
<style>
:root {{ {variables} }}
body {{ margin: 1rem; font-family: var(--st-font); }}
html {{ color: var(--st-text-color); background: var(--st-background-color); }}
h1 {{ margin: 0 0 0.75rem; font-size: 1.2rem; }}
.word-explorer {{ height: calc(100vh - 4.5rem); }}
{style}
</style>
<h1>{title}</h1>
<script id="data" type="application/json">{data}</script>
<script type="module">{script}</script>
"""


def render_standalone_page(
    word_map: WordMap, name: str, result: dict[str, Any], colouring: object, view: Mapping[str, str]
) -> bytes:
    """Return `word_map` as an HTML page with the title `name`.

    It opens on the lookup `result`, with the "camera", "lasso" and "theme" in `view`.
    """
    data = {
        "points": serialise_points(word_map, slice(None)),
        "colouring": colouring,
        "view": {key: view.get(key, "") for key in ("camera", "lasso")},
        "initialResult": result | {"csvUrl": None, "stability": ""},
        "columns": list_columns(word_map.embedding),
        **_serialise_neighbours(word_map),
    }
    return _TEMPLATE.format(
        title=escape(f"{name}: {PROJECTION_TITLES[word_map.config.projection]} of {len(word_map.rows):,} words"),
        font=format_font_face(),
        variables=_format_css_variables("dark" if view.get("theme") == "dark" else "light"),
        style=bundle_styles(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=bundle_scripts("standalone"),
    ).encode()


def _serialise_neighbours(word_map: WordMap) -> dict[str, Any]:
    """Return the first words' neighbours in the whole vocabulary, as on the screen, and not only among the map's."""
    embedding, queries = word_map.embedding, word_map.rows[:MAX_QUERY_WORDS]
    unit, candidates = embedding.unit_vectors, embedding.ranked_rows
    indices, cosines = compute_knn(unit[queries], unit[candidates], min(NEIGHBOUR_COUNT + 1, len(candidates)))
    columns = np.argsort(candidates[indices] == queries[:, None], axis=1, kind="stable")[:, :-1]  # without the query
    rows, cosines = (np.take_along_axis(values, columns, 1) for values in (candidates[indices], cosines))
    other_rows = np.setdiff1d(rows, word_map.rows).tolist()
    all_rows = np.array([*word_map.rows, *other_rows])
    word_indices = np.zeros(len(unit), int)
    word_indices[all_rows] = np.arange(len(all_rows))
    positions = zip(other_rows, word_map.locate_rows(other_rows), strict=True)
    vocabulary = {
        "otherWords": [{"word": embedding.spellings[row], "position": position} for row, position in positions],
        "counts": (all_rows + 1 if embedding.counts is None else embedding.counts[all_rows]).tolist(),
    }
    rounded = (cosines.astype(float) * 1000).round().astype(int).tolist()
    return {"neighbourIndices": word_indices[rows].tolist(), "cosines": rounded, "vocabulary": vocabulary}


def _format_css_variables(mode: str) -> str:
    theme = tomllib.loads((SITE_DIRECTORY / ".streamlit" / "config.toml").read_text("utf-8"))["theme"]
    values = {
        **{f"{name}-color": theme[mode][f"{name}Color"] for name in ("primary", "background", "text")},
        "secondary-background-color": theme[mode]["secondaryBackgroundColor"],
        "chart-categorical-colors": ",".join(theme["chartCategoricalColors"]),
        "border-color": "#8884",
        "base-radius": theme["baseRadius"],
        "font": '"Source Sans", sans-serif',
    }
    return " ".join(f"--st-{name}: {value};" for name, value in values.items())
