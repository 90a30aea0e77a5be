"""The layout around every page: navigation, the corpus and model selectors, and job progress."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from embedlab.base.errors import EmbedlabError, explain_error
from embedlab.queries.maps import ensure_default_maps
from embedlab.ui import activity
from embedlab.ui.damage import draw_damage_notices
from embedlab.ui.fragments import record_shell_state, run_page_content
from embedlab.ui.identity import get_current_owner
from embedlab.ui.manage import is_prompt_open
from embedlab.ui.navigation import ICONS, create_page
from embedlab.ui.state import draw_item_selectors, get_scheduler, get_selected_model, is_hosting
from embedlab.ui.text import draw_error
from embedlab.ui.view.history import format_query, get_page_name, read_request
from embedlab.ui.view.widgets import apply_widget_changes

LOGO = Path(__file__).with_name("logo.svg")


def draw_shell() -> None:
    st.set_page_config(page_icon=LOGO.with_name("icon.svg"), layout="wide", initial_sidebar_state=248)
    st.logo(LOGO, size="large")
    owner = get_current_owner()
    if st.session_state.setdefault("owner", owner) != owner:  # the browser's cookie has changed
        st.session_state.clear()
    current_page = st.navigation([create_page(name) for name in ICONS if is_hosting() or name != "class"])
    page_name = current_page.title.lower()
    read_request(page_name)
    apply_widget_changes()
    is_occupied = page_name in ("explore", "attention", "learn", "class") or is_prompt_open()
    activity.handle_finished_jobs(interrupt=not is_occupied)
    if get_page_name() != page_name:
        st.switch_page(create_page(get_page_name()), query_params=format_query("push"))
    with st.sidebar:
        draw_item_selectors()
        if model := get_selected_model():
            with suppress(EmbedlabError, OSError):  # the map's own page will say why
                ensure_default_maps(get_scheduler(), model)
        activity.draw_sidebar_jobs()
    with st.container():  # always there, so that a message does not shift the page and close its popovers
        failed_jobs = activity.list_failed_jobs()  # first, so that damage that fails a job meanwhile gets one notice
        draw_damage_notices()
        activity.draw_failures(failed_jobs)
    record_shell_state()
    with run_page_content():
        current_page.run()


def show_error(error: Exception) -> bool:
    """Show `error` in place of a traceback, which Streamlit still logs in the terminal."""
    draw_error(
        explain_error(error) or f"Something went wrong ({error!r}). Your corpora and models are safe: reload the page."
    )
    return True
