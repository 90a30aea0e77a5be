"""A page's tabs, of which only the open one is drawn."""

from collections.abc import Callable, Mapping

import streamlit as st

from embedlab.ui.fragments import create_fragment
from embedlab.ui.view.history import get_value
from embedlab.ui.view.widgets import draw_choice, draw_tab_bar, resolve_choice

type Sections = Mapping[str, Callable[[], object]]


@create_fragment
def draw_tabs(tabs: Mapping[str, Callable[[], object] | Sections], default: str | None = None) -> None:
    """Draw the open one of `tabs`. A tab may group several sections, and the view's `tab` names the open section."""
    groups = {label: tab if isinstance(tab, Mapping) else {label: tab} for label, tab in tabs.items()}
    tab_labels = {section: label for label, sections in groups.items() for section in sections}
    section = resolve_choice(get_value("tab"), list(tab_labels), default or next(iter(tab_labels)))
    label, first_sections = tab_labels[section], {label: next(iter(sections)) for label, sections in groups.items()}
    with draw_tab_bar(list(groups), label, first_sections)[list(groups).index(label)]:
        if len(groups[label]) > 1:
            draw_choice(
                st.pills, "tab", label, list(groups[label]), section, label_visibility="collapsed", size="small"
            )
        groups[label][section]()
