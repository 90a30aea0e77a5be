"""Select a subset of the documents by their metadata, such as one file or a range of years."""

from collections.abc import Callable
from contextlib import suppress
from posixpath import commonpath
from typing import Any

import streamlit as st

from embedlab.analysis.field_splits import MAX_LISTED_VALUES, format_range, is_ordinal, list_varying_fields
from embedlab.base.errors import NotFoundError
from embedlab.ui.state import get_workspace
from embedlab.ui.view.widgets import draw_multiple_choice, draw_range_slider
from embedlab.workspace.records import CorpusRecord


def draw_subset_picker(corpus: CorpusRecord) -> tuple[CorpusRecord, dict[str, list[str]]]:
    """Draw the filter, and return the parent of `corpus` (or `corpus`, if it has none) and the selected values."""
    parent = corpus
    with suppress(NotFoundError):
        parent = get_workspace().corpora.get(corpus.part_of or "")
    choices = list_varying_fields(get_workspace().load_corpus(parent))
    defaults = corpus.where if parent is not corpus else {}
    if not choices:
        return parent, {}
    style: dict[str, Any] = {"format_func": "by {}".format, "placeholder": f"All {parent.documents:,} documents"}
    fields = draw_multiple_choice(st.multiselect, "subset", "Train on", list(choices), list(defaults), **style)
    where = {name: _draw_value_picker(name, choices[name], defaults.get(name, []), f"where.{name}") for name in fields}
    return parent, {field: values for field, values in where.items() if values}


def _draw_value_picker(field: str, options: list[str], defaults: list[str], key: str) -> list[str]:
    label = f"Which {field}"
    if is_ordinal(options):
        ends = [end for value in defaults for end in value.split("..") if end in options] or options
        low, high = draw_range_slider(key, label, options, (ends[0], ends[-1]), label_visibility="collapsed")
        return [] if (low, high) == (options[0], options[-1]) else [format_range(low, high)]
    return draw_multiple_choice(
        st.multiselect,
        key,
        label,
        list(dict.fromkeys([*defaults, *options[:MAX_LISTED_VALUES]])),
        defaults,
        format_func=create_value_formatter(field, options),
        placeholder=label + ("? Choose one or several" if len(options) <= MAX_LISTED_VALUES else "? Choose or type"),
        accept_new_options=len(options) > MAX_LISTED_VALUES,
        label_visibility="collapsed",
    )


def create_value_formatter(field: str, options: list[str]) -> Callable[[str], str]:
    """Return a formatter for the `options` of `field`. It drops the directory that all files share."""
    directory = f"{commonpath([name.lstrip('/') for name in options])}/" if field == "file" else ""
    return lambda value: value.removeprefix(directory)
