"""Hold the current view, and keep it equal to the browser's URL, with one history entry for each action.

Every request carries the query that Streamlit last knew, which is out of date if the request was sent before an update
arrived. So the query is read only in a new session, after Back or Forward, and on a link to another page. The key
`_history`, which history.js hides from the address bar, tells these apart:

- "push PATH" and "replace PATH" come with an update, and say what to do with the history entry.
- "traverse ID" comes from history.js at the start and after Back or Forward, and "adopt ID" acknowledges it.
- A link to another page has no such key.

A third word is the window's width, for which the figures are laid out. It is no part of the view.
"""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, cast

import streamlit as st

from embedlab.reports.figures.window import DEFAULT_WINDOW_WIDTH
from embedlab.ui.text import show_toast
from embedlab.ui.view.query import Query, decode_value, decode_view, encode_value, encode_view
from embedlab.ui.view.schema import VIEW_TYPES, View

HISTORY_KEY = "_history"
type Mode = Literal["push", "replace", "adopt"]


@dataclass
class _History:
    """A new rerun stops the old one at its next use of Streamlit, but never between two uses of these fields."""

    view: View | None = None
    unsent_mode: Mode | None = None
    traversal_id: str = ""
    traversal_count: int = 0
    window_width: int = DEFAULT_WINDOW_WIDTH
    link_targets: dict[type[View], View] = field(default_factory=dict)  # each page's last view


def get_view[V: View = View](view_type: type[V] | None = None) -> V:
    """Return the current view, which must be a `view_type` if that is set."""
    view = _get_history().view
    assert isinstance(view, view_type or View)
    return cast(V, view)


def get_page_name() -> str:
    return next(name for name, view_type in VIEW_TYPES.items() if type(get_view()) is view_type)


def count_traversals() -> int:
    """Return how often the view has been read from the address bar. A key that includes it is reset by Back."""
    return _get_history().traversal_count


def get_window_width() -> int:
    return _get_history().window_width


def get_value(name: str, value_type: type = str) -> Any:
    """Return the field `name` of the current view or, if `name` has a dot, that setting as a `value_type`."""
    if "." not in name:
        return getattr(get_view(), name)
    texts = (get_view().settings or {}).get(name)
    return None if texts is None else decode_value(texts, value_type)


def replace_values(view: View, changes: dict[str, Any]) -> View:
    """Return `view` with the fields and dotted settings in `changes`. None restores a default."""
    settings = dict(view.settings or {})
    for name in [name for name in changes if "." in name]:
        settings[name] = [] if changes[name] is None else encode_value(changes[name])
    values = {name: value for name, value in changes.items() if "." not in name}
    return replace(view, **values, settings={name: texts for name, texts in settings.items() if texts} or None)


def update_view(**changes: Any) -> None:
    """Apply a user's choice, as one history entry."""
    set_view(replace_values(get_view(), changes))


def amend_view(**changes: Any) -> None:
    """Apply `changes` to the current history entry, such as a default that a link must keep."""
    set_view(replace_values(get_view(), changes), "replace")


def set_view(view: View, mode: Mode = "push") -> None:
    history = _get_history()
    if view != history.view:
        history.view = history.link_targets[type(view)] = view
        history.unsent_mode = "push" if history.unsent_mode == "push" else mode
    _send_view(history)


def create_link_target(page_name: str, source: View) -> View:
    """Return the view that a link opens from `source`: the page's last one, with the keys that both pages have."""
    view_type = VIEW_TYPES[page_name]
    view = _get_history().link_targets.get(view_type, view_type())
    shared_type = next(base for base in view_type.__mro__ if isinstance(source, base))
    shared = {each.name: getattr(source, each.name) for each in fields(shared_type) if each.name != "settings"}
    return replace(view.switch_items(source.corpus, source.model), **shared).clear_scope("visit")


def read_request(page_name: str) -> None:
    """Take the view from the request for the page `page_name`, unless the request only echoes an earlier view."""
    history, query = _get_history(), {key: st.query_params.get_all(key) for key in st.query_params}
    mode, argument, width, *_ = *query.get(HISTORY_KEY, [""])[-1].split(" "), "", ""
    if history.view is None or (mode == "traverse" and argument != history.traversal_id):
        history.view, invalid_keys = decode_view(VIEW_TYPES[page_name], query)
        history.link_targets[type(history.view)] = history.view
        history.traversal_id, history.unsent_mode = argument, "adopt"
        history.traversal_count += 1
        history.window_width = decode_value([width], int) or DEFAULT_WINDOW_WIDTH
        for key in invalid_keys:
            show_toast(f"This link's value “{query[key][-1][:40]}” for {key} is invalid, so the default is shown.")
    elif not mode and page_name != get_page_name():
        set_view(
            decode_view(VIEW_TYPES[page_name], encode_view(create_link_target(page_name, history.view)) | query)[0]
        )
    _send_view(history)


def format_query(mode: Mode) -> Query:
    history, path = _get_history(), "/" if get_page_name() == "home" else f"/{get_page_name()}"
    argument = history.traversal_id if mode == "adopt" else path
    return encode_view(get_view()) | {HISTORY_KEY: [f"{mode} {argument} {history.window_width}"]}


def _send_view(history: _History) -> None:
    if history.unsent_mode:
        st.query_params.from_dict(format_query(history.unsent_mode))
        history.unsent_mode = None


def _get_history() -> _History:
    return st.session_state.setdefault("history", _History())
