"""The controls under the map. Each is bound to the URL."""

from functools import lru_cache
from typing import Any

import streamlit as st

from embedlab.corpus.corpus import Corpus
from embedlab.kinds import get_kind
from embedlab.maps.projections import MIN_DIST, N_NEIGHBOURS, PERPLEXITY
from embedlab.queries.maps import DEFAULT_FIT_COUNTS, PROJECTION_TITLES, MapConfig
from embedlab.ui.state import get_workspace
from embedlab.ui.view.widgets import draw_choice, draw_switch
from embedlab.ui.word_map.layers import COLUMN_PREFIX, FIELD_PREFIX, list_colour_columns
from embedlab.workspace.records import ModelRecord

_FIT_COUNTS = {"umap": [1000, 2000, 5000, 10_000, 20_000, 50_000], "tsne": [1000, 2000, 3000, 5000, 10_000]}


def draw_colour_picker(model: ModelRecord) -> str:
    """Draw the colourings that apply to `model`, and return the key of the selected one."""
    record = get_workspace().find_training_corpus(model)
    kind = get_kind(record.kind) if record else get_kind()
    fields = _list_colour_fields(get_workspace().load_corpus(record)) if record else []
    labels = {name: f"Colour by {name}" for name in ("region", "frequency", "similarity")}
    if record and record.label and kind.has_token_labels:  # first, so that it is the default
        labels = {FIELD_PREFIX + record.label: "Colour by label"} | labels
    labels |= {FIELD_PREFIX + field: f"Most used in which {field}" for field in fields}
    columns = list_colour_columns(get_workspace().load_embedding(model))
    # A column may have the name of a built-in colouring.
    labels |= {COLUMN_PREFIX + name: f"Colour by “{name}”" for name in columns}
    style: dict[str, Any] = {"format_func": labels.__getitem__, "label_visibility": "collapsed", "width": 215}
    return draw_choice(st.selectbox, "colour", "Colour", list(labels), **style)


def draw_projection_controls(selection: str) -> MapConfig:
    """Draw the projection's controls, and return their values as the settings of a map of `selection`."""
    style: dict[str, Any] = {"format_func": PROJECTION_TITLES.__getitem__, "label_visibility": "collapsed"}
    projection = draw_choice(st.segmented_control, "projection", "Projection", list(PROJECTION_TITLES), **style)
    dims, min_dist = 3 if draw_switch("is_3d", "3D") else 2, MIN_DIST
    with st.popover("Settings", type="tertiary", disabled=projection == "pca"):
        if projection == "pca":
            return MapConfig("pca", dims, selection=selection)
        tooltip = "A low value preserves local structure, and a high value global structure."
        if projection == "umap":
            k = _draw_slider("Neighbours", [5, 10, 15, 30, 50, 100], N_NEIGHBOURS, "n_neighbors", tooltip)
            tooltip = "How tightly similar words may be packed."
            min_dist = _draw_slider("Minimum distance", [0.0, 0.05, 0.1, 0.25, 0.5, 0.8], MIN_DIST, "min_dist", tooltip)
        else:
            k = _draw_slider("Perplexity", [5, 10, 20, 30, 50, 100], PERPLEXITY, "perplexity", tooltip)
        tooltip = "The projection is fitted to the most frequent words. Each rarer word is drawn beside its nearest."
        options, default = _FIT_COUNTS[projection], DEFAULT_FIT_COUNTS[projection]
        fit_count = _draw_slider("Words laid out", options, default, f"{projection}_words", tooltip)
    return MapConfig(projection, dims, fit_count, k, min_dist, selection)


def _draw_slider(label: str, options: list[Any], default: Any, key: str, tooltip: str) -> Any:
    return draw_choice(st.select_slider, key, label, options, default, help=tooltip, width=280)


@lru_cache(maxsize=4)
def _list_colour_fields(corpus: Corpus) -> list[str]:
    """Return the metadata fields that have 2 to 300 distinct short values in a sample of the documents."""
    samples = {field: set(column[:: len(column) // 5000 + 1]) - {""} for field, column in corpus.metadata.items()}
    return [field for field, values in samples.items() if 1 < len(values) <= 300 and max(map(len, values)) < 200]
