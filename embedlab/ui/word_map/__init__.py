"""The word map as a Streamlit component."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

from embedlab.base.arrays import Array
from embedlab.ui.view.history import count_traversals, get_value, replace_values, set_view
from embedlab.ui.view.schema import View
from embedlab.ui.view.widgets import bind_component
from embedlab.ui.word_map.assets import bundle_scripts, bundle_styles

_COLOUR_COUNT = 24  # the palette in three shades, as in colours.js


@cache
def _register_component() -> Any:
    script = bundle_scripts("component")
    return st.components.v2.component("word_map", js=script, css=bundle_styles(), isolate_styles=False)


def mount_component(key: str, data: dict[str, Any], to_changes: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Draw the component with `data`. `to_changes` turns one of its proposals into changes of the view."""
    acknowledged_ids = st.session_state.setdefault("map_proposal_ids", {})

    def apply_proposal(view: View, state: Mapping[str, Any]) -> View:
        if (proposal := state.get("proposal")) and proposal["id"] != acknowledged_ids.get(key):
            view = replace_values(view, to_changes(proposal))
            acknowledged_ids[key] = proposal["id"]
            set_view(view, "replace" if proposal["mode"] == "replace" else "push")
        return view

    bind_component(key, apply_proposal)
    data = data | {"acknowledgedIds": list(acknowledged_ids.values()), "traversalCount": count_traversals()}
    state = _register_component()(key=key, data=data, on_proposal_change=lambda: None)
    if proposal := state.get("proposal"):  # after a restart of the server, the URL already has its effect
        acknowledged_ids.setdefault(key, proposal["id"])


def get_proposed_text(proposal: Mapping[str, Any], *names: str) -> dict[str, str | None]:
    """Return those of `names` that `proposal` has, with None for an empty one."""
    return {name: str(proposal[name]) or None for name in names if name in proposal}


def draw_small_map(
    key: str,
    words: Sequence[str],
    points: Array,
    *,
    groups: Array | Sequence[int] | None = None,
    highlighted: Sequence[int] = (),
    height: int,
    camera_name: str,
    title: str = "",
) -> None:
    """Draw `words` at `points`, coloured by `groups`. They are sent on every rerun, so pass a few thousand at most.

    Earlier words are labelled first. `highlighted` holds the index of a word and then those of its neighbours.
    A click sets the view's `word`. Maps with the same `camera_name`, a key of the view, share their pan and zoom.
    """
    codes = np.zeros(len(words), int) if groups is None else np.asarray(groups) % _COLOUR_COUNT
    payload = {"words": list(words), "axes": points.astype(float).round(4).T.tolist(), "codes": codes.tolist()}
    data = {"points": payload, "highlighted": list(map(int, highlighted)), "height": height, "title": title}

    def to_changes(proposal: dict[str, Any]) -> dict[str, Any]:
        return get_proposed_text(proposal, "word") | {camera_name: str(proposal["camera"]) or None}

    mount_component(key, data | {"cameraName": camera_name, "camera": get_value(camera_name) or ""}, to_changes)
