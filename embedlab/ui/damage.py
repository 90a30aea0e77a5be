from functools import partial
from typing import Any

import streamlit as st

from embedlab.ui.actions import draw_action_button
from embedlab.ui.activity import list_failed_jobs
from embedlab.ui.state import get_scheduler, get_workspace
from embedlab.ui.text import escape_markdown
from embedlab.workspace.item_store import DamagedItem, ItemStore


def draw_damage_notices() -> None:
    """Draw a warning and a Remove button for each of the user's damaged items."""
    for store in get_workspace().stores:
        for item in store.list_damaged():
            _dismiss_failures(item)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.warning(escape_markdown(str(item)), icon=":material/broken_image:")
                draw_action_button("Remove it", f"remove-damaged-{item.id}", partial(_remove_item, store, item))


def _dismiss_failures(item: DamagedItem) -> None:
    """Delete the jobs that failed on `item`, whose notices would repeat its own."""
    for job in list_failed_jobs():
        if job.error == str(item):
            get_scheduler().delete_job(job.id)


def _remove_item(store: ItemStore[Any], item: DamagedItem) -> None:
    store.remove(item)
    _dismiss_failures(item)
