"""The tokenisation options of a text corpus, beside a preview of their effect."""

from functools import lru_cache
from typing import Any

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.decoding import decode_bytes
from embedlab.corpus.preparation import NUMBER_CHOICES, Preparation
from embedlab.corpus.tokenising.duplicates import mask_duplicate_documents
from embedlab.corpus.word_lists import load_standard_stop_words, parse_aliases, parse_stop_words, parse_words
from embedlab.ingest.preparation import create_prepare_request, is_in_use
from embedlab.jobs.job import JobRequest
from embedlab.ui import activity
from embedlab.ui.actions import draw_submit_button
from embedlab.ui.corpus.token_preview import draw_token_preview
from embedlab.ui.fragments import create_fragment
from embedlab.ui.state import get_workspace
from embedlab.ui.text import draw_error, show_toast
from embedlab.ui.uploading import draw_file_uploader
from embedlab.ui.view.widgets import draw_choice, draw_switch, draw_text
from embedlab.workspace.records import CorpusRecord

_NUMBER_LABELS = {"keep": "Keep", "merge": "As one word", "drop": "Drop"}
_LIST_FIELDS = {  # the label and the placeholder of each word list
    "Dictionary": ("Words and names to keep whole, one a line", "孔明\nNew York\nC++"),
    "Aliases": ("Names to count as the last on their line", "Lizzy = Eliza = Elizabeth\n孔明 = 诸葛亮"),
    "Stop words": ("Words to drop", "the of and"),
}


@create_fragment
def draw_preparation_panel(record: CorpusRecord) -> None:
    corpus = get_workspace().load_corpus(record)
    options_column, preview_column = st.columns([2, 3], gap="large")
    with options_column:
        text_column = _draw_text_column_picker(corpus)
        try:
            preparation = Preparation(**_draw_switches(corpus), **_draw_word_lists(record, corpus.preparation))
        except EmbedlabError as error:
            draw_error(str(error))
            return
    st.session_state[f"pending-{record.id}"] = preparation
    is_changed = preparation != corpus.preparation or text_column is not None

    def create_requests() -> list[JobRequest]:
        if not is_changed:
            st.toast("Nothing has been changed yet.")
        return [create_prepare_request(record, preparation, text_column)] if is_changed else []

    with preview_column:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            label = "Try a sentence of your own"
            custom_text = draw_text("sentence", label, placeholder=label, label_visibility="collapsed", max_chars=1000)
            draw_submit_button(
                "Apply to the corpus",
                f"prepare-{record.id}",
                create_requests,
                [preparation, text_column],
                type="primary" if is_changed else "secondary",
                disabled=bool(activity.list_active_jobs("prepare")),
            )
        if is_changed and is_in_use(get_workspace(), record):
            st.caption("This makes a new corpus. The current one stays, with its models and measurements.")
        draw_token_preview(corpus, preparation, text_column, custom_text)


def get_pending_preparation(record: CorpusRecord) -> Preparation | None:
    """Return the options that the panel shows for `record`, which may not have been applied yet."""
    return st.session_state.get(f"pending-{record.id}")


def _draw_text_column_picker(corpus: Corpus) -> str | None:
    """Return the selected column, or None if it is unchanged or there is no choice."""
    current = ", ".join(dict.fromkeys(report.text_column for report in corpus.files if report.text_column))
    other_fields = [field for field in corpus.metadata if field not in ("file", "folder", "sheet", current)]
    if not current or not other_fields:
        return None
    selected = draw_choice(st.selectbox, "preparation.text_column", "Text column", [current, *other_fields])
    return None if selected == current else selected


def _draw_switches(corpus: Corpus) -> dict[str, Any]:
    count_suffix = "" if corpus.preparation.drop_duplicates else f" ({_count_duplicates(corpus):,} found)"
    switches = {
        "lowercase": ("Lower case", "Otherwise “The” and “the” are two words."),
        "phrases": ("Join phrases", "Words that nearly always co-occur become one token, as in new_york."),
        "tokenised": ("Already tokenised", "Split at spaces only, and keep punctuation."),
        "simplify": ("繁體 to 简体", "Convert traditional Chinese characters to simplified ones."),
        "drop_duplicates": (f"Drop duplicate documents{count_suffix}", "Of those with the same tokens, keep one."),
        "strip_gutenberg": ("Drop Project Gutenberg's header and licence", "They are not part of the book."),
    }
    values: dict[str, Any] = {}
    with st.container(horizontal=True, gap="xsmall"):
        for name, (label, help_text) in switches.items():
            is_checked, width = getattr(corpus.preparation, name), 340 if len(label) > 18 else 170
            values[name] = draw_switch(
                f"preparation.{name}", label, is_checked, st.checkbox, help=help_text, width=width
            )
    language_help = "A two-letter code, such as tr or fa. It decides the rules for elision, the letter I and Persian."
    with st.container(horizontal=True, vertical_alignment="bottom"):
        values["language"] = draw_text(
            "preparation.language", "Language", corpus.preparation.language or "auto", help=language_help, width=100
        )
        values["numbers"] = draw_choice(
            st.segmented_control,
            "preparation.numbers",
            "Numbers",
            NUMBER_CHOICES,
            corpus.preparation.numbers,
            format_func=_NUMBER_LABELS.__getitem__,
        )
    return values


def _draw_word_lists(record: CorpusRecord, current: Preparation) -> dict[str, Any]:
    """Draw one of the word lists, and return all of them. They may be too long for a URL, so they are form content."""
    initial_texts = {
        "Dictionary": "\n".join(current.dictionary),
        "Aliases": "\n".join(" = ".join(group) for group in current.aliases),
        "Stop words": " ".join(current.stop_words),
    }
    keys = {name: f"list-{name}-{record.id}" for name in initial_texts}
    for name, text in initial_texts.items():
        st.session_state.setdefault(keys[name], text)
    name = draw_choice(st.pills, "word_list", "Word lists", list(_LIST_FIELDS))
    _draw_list_field(keys[name], *_LIST_FIELDS[name])
    if name == "Stop words":
        label = f"Add the usual ones ({record.language})"
        st.button(label, on_click=_add_standard_stop_words, args=(keys[name], record.language))
    dictionary, aliases, stop_words = (st.session_state[key] for key in keys.values())
    parsed = {"dictionary": parse_words(dictionary), "aliases": parse_aliases(aliases)}
    return parsed | {"stop_words": parse_stop_words(stop_words)}


def _add_standard_stop_words(key: str, language: str) -> None:
    try:
        standard_words = load_standard_stop_words(language)
    except EmbedlabError:
        show_toast(f"There is no list for the language “{language}”. Type the words, or add a file.")
    else:
        st.session_state[key] = " ".join(dict.fromkeys([*st.session_state[key].split(), *standard_words]))


def _draw_list_field(key: str, label: str, placeholder: str) -> None:
    def append_file() -> None:
        if file := st.session_state[f"file-{key}"]:
            try:
                st.session_state[key] = f"{st.session_state[key]}\n{decode_bytes(file.getvalue())}".strip()
            except EmbedlabError as error:
                show_toast(f"{file.name}: {error}.")

    st.text_area(label, key=key, placeholder=placeholder, height=120, persist_state="session")
    with st.popover("Add from a file", type="tertiary", icon=":material/upload:"):
        draw_file_uploader("A text file", key=f"file-{key}", on_change=append_file, max_mb=10)


@lru_cache(maxsize=4)
def _count_duplicates(corpus: Corpus) -> int:
    return int(mask_duplicate_documents(corpus.text.ids, corpus.text.starts[corpus.document_starts]).sum())
