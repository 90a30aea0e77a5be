"""Offer to fix Chinese names that the segmenter merged with an adjacent character."""

from functools import lru_cache

import pandas as pd
import streamlit as st

from embedlab.corpus.corpus import Corpus
from embedlab.corpus.full_names import find_split_names, predict_split_names
from embedlab.corpus.names import MergedName, find_merged_names
from embedlab.ingest.corpora import add_names_to_dictionary
from embedlab.ingest.preparation import create_prepare_request
from embedlab.jobs.job import JobRequest
from embedlab.reports.figures.window import is_phone
from embedlab.reports.numbers import format_count
from embedlab.ui import activity
from embedlab.ui.actions import draw_action_button
from embedlab.ui.corpus.preparation import get_pending_preparation
from embedlab.ui.state import get_workspace
from embedlab.ui.table import draw_table
from embedlab.ui.text import escape_markdown
from embedlab.workspace.records import CorpusRecord

MIN_MERGED_MENTIONS = 50  # over all names; with fewer, no suggestion is shown


def draw_split_suggestion(record: CorpusRecord) -> None:
    corpus = get_workspace().load_corpus(record)
    names = _find_names(corpus)
    if split_names := _find_split_names(corpus):
        st.info(
            f"The dictionary splits {_format_full_names(split_names)} into a surname and a name, so they have no "
            "vectors of their own. To keep one whole, add it to the dictionary under Preparation.",
            icon=":material/content_cut:",
        )
    if sum(each.merged_count for each in names) < MIN_MERGED_MENTIONS:
        return

    def create_requests() -> list[JobRequest]:
        preparation = get_pending_preparation(record) or corpus.preparation
        return [create_prepare_request(record, add_names_to_dictionary(corpus, preparation))]

    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=is_phone()):
        examples = "、".join(next(form for form in each.forms if form.startswith(each.name)) for each in names[:3])
        removed = predict_split_names(names)
        st.markdown(
            f":material/content_cut: **{format_count(len(names), 'name')}** often have a character attached, as in "
            f"{examples}." + (f" Splitting also removes {_format_full_names(removed)}." if removed else ""),
            width="stretch",
        )
        with st.popover("Review", type="tertiary"):
            rows = [
                (
                    each.name,
                    each.standalone_count / (each.standalone_count + each.merged_count),
                    " ".join(list(each.forms)[:6]),
                )
                for each in names
            ]
            config = {"Alone": st.column_config.NumberColumn(format="percent", step=0.01)}
            draw_table(pd.DataFrame(rows, columns=["Name", "Alone", "Merged forms"]), column_config=config, width=560)
            st.caption(
                "Each merged form would get a vector of its own. Splitting puts the names in the dictionary "
                "under Preparation, where any can be taken out again."
            )
        is_busy = bool(activity.list_active_jobs("prepare"))
        draw_action_button("Split them", f"split-names-{record.id}", create_requests, type="primary", disabled=is_busy)


def _format_full_names(names: list[str]) -> str:
    return f"the full name{'s' * (len(names) > 1)} {escape_markdown('、'.join(names))}"


@lru_cache(maxsize=4)
def _find_split_names(corpus: Corpus) -> list[str]:
    dictionary = corpus.preparation.dictionary
    return find_split_names(corpus.text, dictionary) if dictionary else []


@lru_cache(maxsize=4)
def _find_names(corpus: Corpus) -> list[MergedName]:
    return [] if corpus.preparation.tokenised else find_merged_names(corpus.text)
