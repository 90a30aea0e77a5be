import streamlit as st

from embedlab.corpus.samples import load_samples
from embedlab.dimension.rule import suggest_dim
from embedlab.kinds import get_kind, list_kinds
from embedlab.reports.numbers import format_count
from embedlab.ui import activity
from embedlab.ui.corpus.add_forms import draw_add_panel
from embedlab.ui.corpus.files import draw_file_table, draw_skipped_files_warning
from embedlab.ui.corpus.name_splitting import draw_split_suggestion
from embedlab.ui.corpus.preparation import draw_preparation_panel
from embedlab.ui.corpus.summary import draw_summary
from embedlab.ui.corpus.walks import draw_walks_panel
from embedlab.ui.manage import draw_item_controls
from embedlab.ui.navigation import draw_next_steps
from embedlab.ui.state import format_corpus_title, get_selected_corpus, get_workspace
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import (
    draw_expander,
)

corpus = get_selected_corpus()
if corpus:
    kind = get_kind(corpus.kind)
    size, dims = (
        format_count(corpus.vocabulary, kind.nouns.token),
        format_count(suggest_dim(corpus.vocabulary), "dimension"),
    )
    draw_headline(f"{format_corpus_title(corpus)} has {size} to learn, so the rule suggests {dims}.")
else:
    draw_headline(f"Upload {' or '.join(each.nouns.data for each in list_kinds())}, paste text, or pick a sample.")
# The panel has the same position with and without a corpus: remounting it would erase text that is being typed.
with st.container():
    if corpus:
        draw_skipped_files_warning(corpus)
        if kind.has_text:
            draw_split_suggestion(corpus)
        for job in activity.list_active_jobs("prepare"):
            activity.draw_live_progress(job.id)
summary_column, add_column = st.columns([5, 3], gap="large")
with summary_column:
    if corpus:
        draw_summary(corpus)
        draw_next_steps(train="Train a model on it")
    else:
        st.info(
            "A corpus is the text that a model learns from. Add one, and its word counts and the suggested dimension "
            "appear here. A sample is the quickest start."
        )
with add_column, st.container(border=True):
    st.subheader("Add a corpus", anchor=False)
    draw_add_panel()
if corpus:
    if kind.walk_settings:
        draw_walks_panel(corpus)
    if kind.has_text:
        st.subheader("Preparation", anchor=False)
        draw_preparation_panel(corpus)
        if (expander := draw_expander("files", f"Files ({corpus.files:,})")).open:
            with expander:
                draw_file_table(corpus)
    if sample := load_samples().get(corpus.sample or ""):
        st.caption(f"{sample.description} Source: {sample.credit}")
    with st.container(horizontal=True):
        draw_item_controls(get_workspace().corpora, corpus, "Its models stay.")
