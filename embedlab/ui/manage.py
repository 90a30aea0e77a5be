"""Rename, delete, share and download the selected corpus or model."""

from functools import lru_cache, partial

import streamlit as st

from embedlab.embedding.export import FORMATS
from embedlab.ui.actions import draw_action_button
from embedlab.ui.routes import format_labels_url, format_vectors_url
from embedlab.ui.state import get_workspace, is_hosting
from embedlab.ui.text import escape_markdown
from embedlab.workspace.item_store import ItemStore
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.sharing import is_sample

_PROMPT = "item-prompt-"  # the prefix of the popovers' keys


def is_prompt_open() -> bool:
    """Return True if a Rename or Delete prompt is open. Selecting another item would take it from under the user."""
    return any(st.session_state.get(key) for key in st.session_state if str(key).startswith(_PROMPT))


def draw_item_controls[R: (CorpusRecord, ModelRecord)](store: ItemStore[R], record: R, consequence: str = "") -> None:
    """Draw the Rename, Delete and Share controls of `record`. `consequence` is appended to the delete prompt."""
    if not store.is_own(record):
        st.caption(f"This {store.noun} is the host's.", width="content")
        return

    def rename_item() -> None:
        get_workspace().update_record(store, record, name=st.session_state[f"name-{record.id}"])

    with (
        st.popover("Rename", icon=":material/edit:", key=f"{_PROMPT}{record.id}-{record.name}", on_change="rerun"),
        st.form(f"renaming-{record.id}", border=False),
    ):
        st.text_input("New name", record.name, key=f"name-{record.id}")
        draw_action_button("Save", f"rename-{record.id}", rename_item, widget=st.form_submit_button)
    with st.popover("Delete", icon=":material/delete:", key=f"{_PROMPT}{record.id}", on_change="rerun"):
        st.write(f"Delete **{escape_markdown(record.name)}** permanently? {consequence}")
        draw_action_button(
            f"Delete this {store.noun}", f"delete-{record.id}", partial(store.remove, record), type="primary"
        )
    if is_hosting():
        draw_share_button(record)


def draw_share_button(record: CorpusRecord | ModelRecord) -> None:
    """Draw the host's control that shares `record` with the class, or makes it private."""
    if is_sample(record):
        st.caption("Samples are always shared.", width="content")
        return
    is_shared = get_workspace().is_shared(record)
    draw_action_button(
        "Stop sharing" if is_shared else "Share with the class",
        f"{'unshare' if is_shared else 'share'}-{record.id}",
        partial(get_workspace().set_shared, record, not is_shared),
        icon=":material/lock:" if is_shared else ":material/groups:",
    )


def draw_vector_downloads(model: ModelRecord) -> None:
    """Draw a popover with a download link for `model` in each export format."""
    with st.popover("Download vectors", icon=":material/download:"):
        for name, export_format in FORMATS.items():
            st.link_button(export_format.title, format_vectors_url(model, name), width="stretch")
            if export_format.write_labels:
                st.link_button("Projector words", format_labels_url(model, name), width="stretch")
        if caveat := _get_export_caveat(model.id):
            st.caption(caveat, width=260)


@lru_cache(maxsize=32)
def _get_export_caveat(model_id: str) -> str | None:
    return FORMATS["word2vec"].get_warning(get_workspace().load_embedding(get_workspace().models.get(model_id)).words)
