"""Parts of a page that rerun by themselves, and the error handling that they share with the whole page."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

import streamlit as st

from embedlab.base.errors import CorruptFileError, EmbedlabError, NotFoundError
from embedlab.reports.figures.window import WINDOW_WIDTH
from embedlab.ui.job_tracker import get_tracker
from embedlab.ui.navigation import StopPage
from embedlab.ui.state import reload_selection
from embedlab.ui.text import draw_error
from embedlab.ui.view.history import get_view, get_window_width
from embedlab.ui.view.widgets import apply_widget_changes


@contextmanager
def run_page_content() -> Iterator[None]:
    """Show an EmbedlabError in place. Rerun the page if something that it reads has been removed, or is damaged.

    A fragment needs its own, since Streamlit reports a fragment's exception before the page can catch it.
    """
    WINDOW_WIDTH.set(get_window_width())
    try:
        yield
    except StopPage:
        pass
    except (EmbedlabError, FileNotFoundError) as error:
        is_missing = isinstance(error, NotFoundError | CorruptFileError | FileNotFoundError)
        if is_missing and st.session_state.get("last_recovery_time", 0) < time.monotonic() - 1:
            st.session_state["last_recovery_time"] = time.monotonic()
            st.rerun()
        if not isinstance(error, EmbedlabError):
            raise
        draw_error(str(error))


def record_shell_state() -> None:
    """Call this once the shell is drawn. A fragment reruns the whole page if the shell has since become outdated."""
    st.session_state["shell_state"] = _get_shell_state()


def create_fragment[**P](draw: Callable[P, object], interval_seconds: float | None = None) -> Callable[P, None]:
    """Return `draw` as a fragment: a change of one of its widgets, or the interval, reruns it and not the page."""

    @wraps(draw)
    def draw_fragment(*args: P.args, **kwargs: P.kwargs) -> None:
        apply_widget_changes()
        if st.session_state.get("shell_state") != _get_shell_state():
            st.rerun()
        with run_page_content():
            draw(*args, **kwargs)

    return st.fragment(draw_fragment, run_every=interval_seconds)


def _get_shell_state() -> object:
    view, tracker = get_view(), get_tracker()
    records = repr(reload_selection())  # as text, since a NaN would never equal itself
    return type(view), view.corpus, view.model, records, tracker.error, set(tracker.followed_ids)
