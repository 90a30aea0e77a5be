"""Widgets that show a key of the view, and propose a new view when the user changes them.

A widget never holds a value of its own. When the view changes from elsewhere, as on Back, the widget is replaced by a
new one, so that a request that was already under way cannot bring its old value back.
"""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import streamlit as st

from embedlab.ui.view.history import get_value, get_view, replace_values, set_view
from embedlab.ui.view.schema import View

type Proposal = Callable[[View, Any], View]  # from the current view and a widget's new value

_IS_HIDDEN = ContextVar("is_hidden", default=False)


@dataclass
class Binding:
    key: str
    initial_value: Any
    value: Any  # the last one that the view and the widget agreed on
    identity: object
    propose: Proposal
    view_type: type[View] = View


def bind_widget(name: str, value: Any, identity: object = None, propose: Proposal | None = None) -> Binding:
    """Return the binding of a widget that shows `value`. Draw the widget with its `key`.

    Args:
        name: The view's field, or a dotted setting.
        value: The view's value, or its default.
        identity: Anything else that needs a new widget when it changes, such as the options.
        propose: Returns the view for a new value. By default it sets `name`.
    """
    bindings, propose = _get_bindings(), propose or (lambda view, new_value: replace_values(view, {name: new_value}))
    binding = bindings.get(name)
    if binding is None or (binding.value, binding.identity) != (value, identity) or binding.key not in st.session_state:
        binding = bindings[name] = Binding(f"view-{name}-{secrets.token_hex(4)}", value, value, identity, propose)
    binding.propose, binding.view_type = propose, type(get_view())
    return binding


def bind_component(key: str, propose: Proposal) -> None:
    """Call `propose` when the state of the component `key` changes. Such a component follows the view by itself."""
    binding = _get_bindings().setdefault(key, Binding(key, None, None, None, propose))
    binding.propose, binding.view_type = propose, type(get_view())


def apply_widget_changes() -> None:
    """Apply every widget's new value to the view. Unlike a callback, this is repeated if a rerun interrupts it."""
    for binding in list(_get_bindings().values()):
        value = st.session_state.get(binding.key, binding.value)
        if value != binding.value and binding.view_type is type(get_view()):
            view = binding.propose(get_view(), value)
            binding.value = value
            set_view(view)


@contextmanager
def hide_widgets(is_hidden: bool) -> Iterator[None]:
    """If `is_hidden`, as in a closed popover, the widgets in this block return their values without being drawn."""
    token = _IS_HIDDEN.set(is_hidden)
    try:
        yield
    finally:
        _IS_HIDDEN.reset(token)


def resolve_choice[T](value: object, options: Sequence[T], default: T, format_func: Callable[[T], str] = str) -> T:
    """Return the option that `value` equals or is the label of, or else `default`."""
    if value is None:
        return default
    return next((option for option in options if value in (option, str(option), format_func(option))), default)


def draw_choice[T](
    widget: Callable[..., Any],
    name: str,
    label: str,
    options: Sequence[T],
    default: T | None = None,
    *,
    format_func: Callable[[T], str] = str,
    propose: Proposal | None = None,
    **style: Any,
) -> T:
    """Draw `widget` (a selectbox, select_slider, segmented_control or pills). The default is the first option."""
    value = resolve_choice(get_value(name), options, options[0] if default is None else default, format_func)
    if widget == st.selectbox:
        style["index"] = options.index(value)
    elif widget == st.select_slider:
        style["value"] = value
    else:
        style |= {"default": value, "required": True}
    _get_widget(widget)(
        label, options, format_func=format_func, key=bind_widget(name, value, list(options), propose).key, **style
    )
    return value


def draw_multiple_choice(
    widget: Callable[..., Any],
    name: str,
    label: str,
    options: Sequence[str],
    default: Sequence[str] = (),
    *,
    format_func: Callable[[str], str] = str,
    **style: Any,
) -> list[str]:
    """Draw `widget` (a multiselect, segmented_control or pills), and return the selected options."""
    values = list(default) if (stored := get_value(name, list)) is None else stored
    if style.get("accept_new_options"):
        options = list(dict.fromkeys([*options, *values]))
    values = list(dict.fromkeys(filter(None, (resolve_choice(each, options, "", format_func) for each in values))))
    style |= {} if widget == st.multiselect else {"selection_mode": "multi"}
    _get_widget(widget)(
        label, options, default=values, format_func=format_func, key=bind_widget(name, values, options).key, **style
    )
    return values


def draw_range_slider(name: str, label: str, options: Sequence[str], default: Sequence[str], **style: Any) -> list[str]:
    """Draw a slider for a range of `options`, and return its first and last option."""
    stored = get_value(name, list) or []
    low, high = sorted(stored if len(stored) == 2 and {*stored} <= {*options} else default, key=options.index)
    st.select_slider(label, options, (low, high), key=bind_widget(name, (low, high), options).key, **style)
    return [low, high]


def draw_number[N: (int, float)](
    widget: Callable[..., Any], name: str, label: str, default: N, limits: tuple[N, N] | None, **style: Any
) -> N:
    """Draw `widget` (a slider or number_input). A value from the URL is clipped to `limits`."""
    value = default if (stored := get_value(name, type(default))) is None else stored
    if limits:
        value = min(max(value, limits[0]), limits[1])
    _get_widget(widget)(label, *limits or (), value=value, key=bind_widget(name, value, limits).key, **style)
    return value


def draw_optional_number(name: str, label: str, limits: tuple[int, int], **style: Any) -> int | None:
    """Draw a number field that may be empty."""
    value = None if (stored := get_value(name)) is None else min(max(stored, limits[0]), limits[1])
    binding = bind_widget(name, value, limits)
    st.session_state.setdefault(binding.key, value)  # a field whose default is a number cannot be emptied
    st.number_input(label, *limits, None, key=binding.key, **style)
    return value


def draw_switch(
    name: str, label: str, default: bool = False, widget: Callable[..., Any] = st.toggle, **style: Any
) -> bool:
    value = default if (stored := get_value(name, bool)) is None else stored
    _get_widget(widget)(label, value, key=bind_widget(name, value).key, **style)
    return value


def draw_text(
    name: str, label: str, default: str = "", widget: Callable[..., Any] = st.text_input, **style: Any
) -> str:
    """Draw a text field. Emptying it restores `default`."""

    def propose_text(view: View, text: str) -> View:
        return replace_values(view, {name: text if text.strip() else None})

    value = get_value(name) or default
    _get_widget(widget)(label, value, key=bind_widget(name, value, propose=propose_text).key, **style)
    return value


def draw_expander(name: str, label: str) -> Any:
    """Draw an expander, whose `open` attribute says whether its content is needed."""
    binding = bind_widget(name, bool(get_value(name)), label)
    return st.expander(label, binding.initial_value, key=binding.key, on_change="rerun")


def draw_tab_bar(labels: Sequence[str], selected: str, values: Mapping[str, str] | None = None) -> Sequence[Any]:
    """Draw tabs, and return their containers. Opening one sets the view's `tab` to its label, or to its of `values`."""

    def propose_tab(view: View, label: str) -> View:
        return replace_values(view, {"tab": (values or {}).get(label, label)})

    binding = bind_widget("tab-bar", selected, labels, propose_tab)
    return st.tabs(labels, default=binding.initial_value, key=binding.key, on_change="rerun")


def has_been_open(tab: Any, name: str) -> bool:
    """Return True if the tab or expander `tab` is open, or was earlier. Its form is then drawn, to keep its content."""
    names = st.session_state.setdefault("opened_forms", set())
    names |= {name} if tab.open else set()
    return name in names


def _get_widget(widget: Callable[..., Any]) -> Callable[..., Any]:
    return (lambda *_, **__: None) if _IS_HIDDEN.get() else widget


def _get_bindings() -> dict[str, Binding]:
    return st.session_state.setdefault("view_bindings", {})
