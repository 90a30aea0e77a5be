"""The forms that add a corpus: an upload tab for each corpus kind, pasted text, and the samples."""

import io
import re
from functools import partial
from typing import IO

import streamlit as st
from streamlit.typing import UploadedFile

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.samples import explain_unavailable_samples, load_samples
from embedlab.ingest.corpora import TEXT8, create_sample_request, create_upload_request, find_stored_sample
from embedlab.jobs.job import JobRequest
from embedlab.kinds import DEFAULT_KIND, get_kind, list_kinds
from embedlab.kinds.contract import CorpusKind
from embedlab.ui import activity
from embedlab.ui.actions import Action, FormState, draw_action_button, draw_form_button, get_form_state
from embedlab.ui.corpus.file_preview import draw_file_preview
from embedlab.ui.reading_fields import draw_reading_fields, get_reading_options
from embedlab.ui.state import get_workspace, select_item
from embedlab.ui.text import escape_markdown
from embedlab.ui.uploading import draw_file_uploader
from embedlab.ui.view.history import get_value
from embedlab.ui.view.widgets import draw_tab_bar, has_been_open, resolve_choice


def draw_add_panel() -> None:
    other_kinds = [kind for kind in list_kinds() if kind.name != DEFAULT_KIND]
    titles = ["Upload", "Paste", *(kind.name.capitalize() for kind in other_kinds), "Samples"]
    upload_tab, paste_tab, *kind_tabs, samples_tab = draw_tab_bar(
        titles, resolve_choice(get_value("tab"), titles, titles[0])
    )
    if has_been_open(upload_tab, "upload"):
        with upload_tab:
            _draw_text_form(get_form_state("upload"))
    if has_been_open(paste_tab, "paste"):
        with paste_tab:
            _draw_paste_form(get_form_state("paste"))
    for kind, tab in zip(other_kinds, kind_tabs, strict=True):
        if has_been_open(tab, kind.name):
            with tab:
                _draw_kind_form(kind, get_form_state(kind.name))
    if samples_tab.open:
        with samples_tab:
            _draw_samples()
    for job in activity.list_active_jobs("sample", *(kind.upload_job for kind in list_kinds())):
        activity.draw_live_progress(job.id)


def _draw_text_form(form: FormState) -> None:
    kind, key, is_directory = get_kind(), form.field_key, st.session_state.get("upload-directory", False)
    files_key = f"{key}-directory" if is_directory else key

    def create_requests() -> list[JobRequest]:
        if not (files := st.session_state[files_key]):
            raise EmbedlabError("Choose a file first.")
        directory, slash, _ = files[0].name.partition("/")
        suffix = f"+{len(files) - 1}" if len(files) > 1 else ""
        default_name = directory if slash else directory.partition(".")[0] + suffix
        options = get_reading_options(kind.options, key)
        name = _get_typed_name(key) or default_name
        return [create_upload_request(get_workspace(), name, [(file.name, file) for file in files], options)]

    label = kind.files_label
    selected_files = draw_file_uploader(
        label, accept_multiple_files="directory" if is_directory else True, key=files_key
    )
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.toggle("A whole folder", key="upload-directory")
        _draw_options(kind, key)
    _draw_submit_row(form, "Read the files", create_requests, is_empty=not selected_files)
    _draw_preview(kind, key, selected_files)


def _draw_paste_form(form: FormState) -> None:
    key = form.field_key

    def create_requests() -> list[JobRequest]:
        text = st.session_state[key]
        default_name = "-".join(re.findall(r"\w{1,12}", text.strip()[:2000].lower())[:2])
        if not default_name:
            raise EmbedlabError("There are no words in the box. Paste some text first.")
        content = io.BytesIO(text.encode("utf-8-sig", errors="replace"))  # the BOM settles the encoding
        return [
            create_upload_request(get_workspace(), _get_typed_name(key) or default_name, [("pasted text", content)])
        ]

    placeholder = "A paragraph is enough to try. A book does better."
    st.text_area("Your text", height=190, key=key, placeholder=placeholder)
    _draw_submit_row(form, "Read the text", create_requests)


def _draw_kind_form(kind: CorpusKind, form: FormState) -> None:
    key = form.field_key

    def list_files(uploader_key: str) -> list[tuple[str, IO[bytes]]]:
        return [(file.name, file)] if (file := st.session_state.get(uploader_key)) else []

    def create_requests() -> list[JobRequest]:
        if not (files := list_files(key)):
            raise EmbedlabError("Choose a file first.")
        name = _get_typed_name(key) or files[0][0].partition(".")[0]
        options = get_reading_options(kind.options, key)
        return [create_upload_request(get_workspace(), name, files, options, kind.name, list_files(f"labels-{key}"))]

    selected_file = draw_file_uploader(kind.files_label, key=key)
    if kind.label_files:
        draw_file_uploader(kind.label_files.label, key=f"labels-{key}")
    with st.container(horizontal=True, horizontal_alignment="right"):
        _draw_options(kind, key)
    _draw_submit_row(form, f"Read the {kind.nouns.corpus}", create_requests, is_empty=not selected_file)
    _draw_preview(kind, key, [selected_file] if selected_file else [])


def _draw_options(kind: CorpusKind, key: str) -> None:
    with (
        st.popover("Reading options", type="tertiary", key=f"options-{kind.name}"),
        st.container(width=420),
        st.grid(2, min_column_width=150, vertical_alignment="bottom"),
    ):
        draw_reading_fields(kind.options, key)


def _draw_preview(kind: CorpusKind, key: str, files: list[UploadedFile]) -> None:
    with st.container():  # always drawn, so that the elements below keep their position
        if files:
            draw_file_preview(kind, files, get_reading_options(kind.options, key))


def _draw_submit_row(form: FormState, label: str, action: Action, is_empty: bool = False) -> None:
    with st.container(horizontal=True, wrap=False):
        st.text_input("Name", key=f"name-{form.field_key}", placeholder="Name (optional)", label_visibility="collapsed")
        draw_form_button(label, form, action, type="primary", disabled=is_empty)


def _get_typed_name(key: str) -> str:
    """Return the validated name in the form `key`, or "" if none was typed."""
    name = st.session_state[f"name-{key}"].strip()
    return name and get_workspace().check_name(name)


def _draw_samples() -> None:
    for sample in load_samples().values():
        _draw_sample_button(sample.title, sample.name, sample.description, disabled=bool(sample.unavailable_reason))
    description = "17M words of Wikipedia, the usual benchmark for word2vec. It is downloaded once, from gensim-data."
    if not get_workspace().is_visitor:
        _draw_sample_button("text8 (downloads 32 MB)", TEXT8, description)
    for reason in explain_unavailable_samples():
        st.caption(escape_markdown(reason))


def _draw_sample_button(label: str, name: str, description: str, disabled: bool = False) -> None:
    action = partial(_open_sample, name)
    draw_action_button(label, f"sample-{name}", action, help=description, disabled=disabled, width="stretch")


def _open_sample(name: str) -> list[JobRequest]:
    if stored := find_stored_sample(get_workspace(), name):
        select_item(corpus=stored.id)
        return []
    return [create_sample_request(name)]
