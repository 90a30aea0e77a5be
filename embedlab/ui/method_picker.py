"""Select methods. The leading ones are always shown, and the others are in a popover with their summaries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from embedlab.methods import DEFAULT_METHOD, FEATURED_METHODS, METHODS, get_method, get_method_title
from embedlab.ui.view.history import amend_view, get_value, update_view
from embedlab.ui.view.widgets import draw_choice, draw_multiple_choice, resolve_choice


def draw_method_picker() -> str:
    """Draw a picker for the view's `method`, and return that method's name."""
    selected = resolve_choice(get_value("method"), list(METHODS), DEFAULT_METHOD, get_method_title)
    with _draw_other_methods([selected], lambda name: update_view(method=name)) as names:
        return draw_choice(st.segmented_control, "method", "Method", names, selected, format_func=get_method_title)


def draw_multi_method_picker() -> list[str]:
    """Draw a picker for the view's `methods`, and return at least one method's name."""
    stored = set(get_value("methods") or ())
    selected = [name for name in METHODS if stored & {name, get_method_title(name)}] or [DEFAULT_METHOD]
    if not stored:
        amend_view(methods=None)
    with _draw_other_methods(selected, lambda name: update_view(methods=[*selected, name])) as names:
        style: dict[str, Any] = {"format_func": get_method_title, "size": "large"}
        draw_multiple_choice(st.segmented_control, "methods", "Methods", names, selected, **style)
    return selected


@contextmanager
def _draw_other_methods(selected: list[str], select_method: Callable[[str], None]) -> Iterator[list[str]]:
    """Yield the methods for the picker, and then draw a popover with the others beside it."""
    visible = [name for name in METHODS if name in FEATURED_METHODS or name in selected]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", width="content"):
        yield visible
        # The popover's key changes with the selection, which closes it.
        popover = st.popover("More", type="tertiary", key=f"more-{visible}", on_change="rerun")
        if not popover.open:
            return
        with popover, st.container(width=680, gap="xxsmall"):
            for name in (name for name in METHODS if name not in visible):
                method, callback = get_method(name), partial(select_method, name)
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    st.button(method.title, key=f"method-{name}", on_click=callback, width=160)
                    st.markdown(f":small[{method.summary}]")
