"""A corpus's statistics, its frequency or degree distribution, and the dimension that the rule suggests."""

import streamlit as st

from embedlab.corpus.corpus import Corpus
from embedlab.corpus.metadata import list_class_fields
from embedlab.dimension.rule import compute_rule_dim
from embedlab.ingest.corpora import MIN_COUNT, set_min_count
from embedlab.kinds import get_kind
from embedlab.kinds.contract import CorpusKind
from embedlab.reports.figures.degrees import create_degree_figure
from embedlab.reports.figures.zipf import create_zipf_figure
from embedlab.studies.predictions import plan_prediction
from embedlab.ui import activity
from embedlab.ui.chart import draw_chart
from embedlab.ui.state import get_workspace
from embedlab.ui.text import escape_markdown
from embedlab.workspace.records import CorpusRecord


def draw_summary(record: CorpusRecord) -> None:
    kind, corpus = get_kind(record.kind), get_workspace().load_corpus(record)
    token = kind.nouns.token
    _draw_statistics(kind, record, corpus)
    if (degrees := kind.load_degrees(corpus)) is None:
        zipf_figure = create_zipf_figure(corpus.text, record.vocabulary, token)
        draw_chart(zipf_figure, "zipf", height=290, alt=f"Each {token}'s count against its rank")
    else:
        draw_chart(create_degree_figure(degrees), "degrees", height=290, alt="How many nodes have each number of edges")
    if kind.has_min_count:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _draw_min_count_field(record, corpus)
            if not kind.has_token_labels:
                _draw_label_picker(record, corpus)
            st.caption(f"The vocabulary covers {corpus.compute_coverage(record.min_count):.1%} of the tokens.")
    if not kind.has_text:  # text has its notes in the table of files
        st.caption(escape_markdown(" ".join(kind.list_notes(corpus)) or kind.no_notes_message))


def _draw_statistics(kind: CorpusKind, record: CorpusRecord, corpus: Corpus) -> None:
    with st.container(horizontal=True, gap="medium"):
        for statistic in kind.list_statistics(record, corpus):
            label = f"{statistic.label} N" if statistic.is_vocabulary_size else statistic.label
            st.metric(label, f"{statistic.value:,}", width="content", help=statistic.help)
        if labels := set(kind.load_token_labels(corpus).values()) - {""}:
            st.metric("Labels", f"{len(labels):,}", width="content")
        st.metric("8.33 ln N", f"{compute_rule_dim(record.vocabulary):.1f}", width="content")
        # The predictor for text needs a job, which the Dimension page starts.
        prediction = (
            None if kind.has_text else plan_prediction(get_workspace(), record).load_partial_result(get_workspace())
        )
        if prediction and prediction.dim:
            st.metric(prediction.label, f"{prediction.dim:.1f}", width="content", help=prediction.explanation)


def _draw_min_count_field(record: CorpusRecord, corpus: Corpus) -> None:
    key = f"min-count-{record.id}"
    st.session_state[key] = record.min_count

    def save_min_count() -> None:
        if st.session_state[key] != record.min_count:  # Streamlit also calls this for a field that was just unmounted
            set_min_count(get_workspace(), record, st.session_state[key])

    st.number_input(
        MIN_COUNT.label,
        1,
        int(corpus.text.counts[0]),
        key=key,
        help=MIN_COUNT.help,
        width=160,
        on_change=activity.wrap_callback(save_min_count),
        disabled=not get_workspace().corpora.is_own(record),
    )


def _draw_label_picker(record: CorpusRecord, corpus: Corpus) -> None:
    fields: list[str] = list(dict.fromkeys(["", record.label or "", *list_class_fields(corpus.metadata)]))
    key = f"label-{record.id}"

    def save_label() -> None:
        get_workspace().update_record(get_workspace().corpora, record, label=st.session_state[key] or None)

    def format_field(field: str) -> str:
        return field or "none"

    if len(fields) > 1 and get_workspace().corpora.is_own(record):
        st.session_state[key] = record.label or ""
        help_text = "With a label, a dimension is scored by how well a classifier predicts it from the vectors."
        on_change = activity.wrap_callback(save_label)
        st.selectbox("Label", fields, format_func=format_field, key=key, width=160, help=help_text, on_change=on_change)
