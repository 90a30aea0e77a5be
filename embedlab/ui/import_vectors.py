"""The import form: upload files, name a Hugging Face model, or download GloVe."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.reading.readers import READERS
from embedlab.ingest import vectors
from embedlab.ingest.gensim_data import GLOVE
from embedlab.ingest.vectors import LIMIT, ImportOptions
from embedlab.jobs.job import JobRequest
from embedlab.kinds.options import ENCODING, FORMAT, InputOption
from embedlab.ui.actions import FormState, draw_form_button, get_form_state
from embedlab.ui.reading_fields import draw_reading_fields, get_reading_options
from embedlab.ui.state import get_workspace
from embedlab.ui.uploading import draw_file_uploader
from embedlab.ui.view.widgets import draw_choice

_READING_OPTIONS = (
    ENCODING,
    replace(FORMAT, choices={name: name for name in READERS}),
    InputOption("word_column", "the column that names the rows: its heading, its number or none", label="Word column"),
    InputOption("vector_column", "the column of vectors, if several hold lists", label="Vector column"),
    InputOption("decimal", "", label="Decimal separator", choices={"Point": "point", "Comma": "comma"}),
)


def draw_import_form() -> None:
    """Draw the import form. A visitor can only upload files, since downloads are restricted to the host."""
    sources = ["Files"] if get_workspace().is_visitor else list(_SOURCE_FIELDS)
    source = draw_choice(st.segmented_control, "source", "From", sources, label_visibility="collapsed")
    form = get_form_state(f"import-{source}")
    key, state = form.field_key, st.session_state

    def create_requests() -> list[JobRequest]:
        reading_options = get_reading_options(_READING_OPTIONS, key)
        options = ImportOptions(state[f"{key}-name"].strip() or None, state[f"{key}-limit"], **reading_options)
        return [create_request(options)]

    create_request = _SOURCE_FIELDS[source](form)
    with st.expander("Options"):
        st.text_input("Name", key=f"{key}-name", placeholder="automatic")
        st.number_input(
            LIMIT.label, 1, int(LIMIT.max_value), None, 10_000, key=f"{key}-limit", placeholder="all", help=LIMIT.help
        )
        if source == "Files":
            draw_reading_fields(_READING_OPTIONS, key)
    style = {"type": "primary", "icon": ":material/upload:", "width": "stretch"}
    draw_form_button("Import", form, create_requests, disabled=source == "Files" and not state[key], **style)


def _draw_file_fields(form: FormState) -> Callable[[ImportOptions], JobRequest]:
    draw_file_uploader(
        "word2vec, GloVe, fastText .vec, CSV, JSON, Parquet or .npy, compressed or not. Add any separate word list.",
        accept_multiple_files=True,
        key=form.field_key,
    )

    def create_request(options: ImportOptions) -> JobRequest:
        if not (files := st.session_state[form.field_key]):
            raise EmbedlabError("Choose a file of vectors first.")
        return vectors.create_upload_request(get_workspace(), [(file.name, file) for file in files], options)

    return create_request


def _draw_hub_fields(form: FormState) -> Callable[[ImportOptions], JobRequest]:
    default_model = "google-bert/bert-base-uncased"
    st.text_input("Model", default_model, key=form.field_key, help="Its name, or its URL.")
    st.caption("Downloads the model's weights, once, and imports its token embeddings. Try openai-community/gpt2.")
    return lambda options: vectors.create_hub_request(get_workspace(), st.session_state[form.field_key], options)


def _draw_glove_fields(form: FormState) -> Callable[[ImportOptions], JobRequest]:
    st.selectbox("Trained on", GLOVE, format_func=GLOVE.__getitem__, key=form.field_key)
    st.caption("Downloads Stanford's English vectors (Pennington, Socher and Manning 2014), once.")
    return lambda options: vectors.create_glove_request(get_workspace(), st.session_state[form.field_key], options)


_SOURCE_FIELDS = {"Files": _draw_file_fields, "Hugging Face": _draw_hub_fields, "GloVe": _draw_glove_fields}
