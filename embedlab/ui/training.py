"""The Train page's form, and the progress of a training job."""

from functools import partial

import streamlit as st

from embedlab.dimension.rule import suggest_dim
from embedlab.ingest.subsets import plan_subset
from embedlab.kinds import get_kind
from embedlab.methods import get_method
from embedlab.methods.contract import DIM
from embedlab.reports.figures.loss import create_loss_figure
from embedlab.reports.numbers import format_count, format_estimate, format_gigabytes
from embedlab.training.budget import check_memory, estimate_cost
from embedlab.training.train import create_train_request, resolve_training_settings
from embedlab.training.warm_start import explain_invalid_start
from embedlab.ui import activity
from embedlab.ui.actions import draw_submit_button
from embedlab.ui.chart import draw_chart
from embedlab.ui.corpus.subsets import draw_subset_picker
from embedlab.ui.method_picker import draw_method_picker
from embedlab.ui.settings_form import draw_setting_field, draw_setting_fields
from embedlab.ui.state import get_scheduler, get_workspace
from embedlab.ui.text import escape_markdown
from embedlab.ui.view.widgets import draw_choice, draw_expander, hide_widgets
from embedlab.workspace.records import CorpusRecord, ModelRecord

LOSS_HEIGHT = 300


def draw_training_form(corpus: CorpusRecord) -> None:
    """Draw the method, subset and settings for `corpus`, and Train. Raise EmbedlabError if a setting is invalid."""
    method_name = draw_method_picker()
    method = get_method(method_name)
    st.caption(method.summary)
    parent_corpus, where = draw_subset_picker(corpus)
    corpus = plan_subset(get_workspace(), parent_corpus, where)
    if where:
        st.caption(f"{format_count(corpus.documents, 'document')}, {format_count(corpus.tokens, 'token')}.")
    dim_container, expander = st.container(), draw_expander("more", "More settings, scaled to this corpus")
    with expander:
        st.text_input("Name", key="model-name", placeholder="automatic")
        with st.container():  # always drawn, so that a first usable model does not remount the fields below
            start = _draw_start_picker(corpus, method_name)
    fill_defaults = partial(resolve_training_settings, corpus, method_name, start=start)
    with dim_container:
        if start:
            dim = start.dim
            st.caption(f"It starts from {escape_markdown(start.name)}, and so has {format_count(dim, 'dimension')}.")
        else:
            dim = draw_setting_field(DIM, fill_defaults({})["dim"], f"{method_name}.dim")
            vocabulary = format_count(corpus.vocabulary, get_kind(corpus.kind).nouns.token)
            st.caption(f"The rule suggests {suggest_dim(corpus.vocabulary)} for {vocabulary}.")
    with expander, hide_widgets(not expander.open):
        settings = draw_setting_fields(
            [each for each in method.settings if each.name != "dim"],
            fill_defaults,
            {"dim": dim},
            method_name,
        )
    check_memory(corpus, method_name, settings)

    model_name = st.session_state["model-name"].strip() or None
    draw_submit_button(
        "Train",
        f"train-{parent_corpus.id}",
        lambda: [create_train_request(get_workspace(), parent_corpus, method_name, settings, model_name, where, start)],
        [method_name, settings, model_name, where, start and start.id],
        type="primary",
        icon=":material/play_arrow:",
        width="stretch",
    )
    cost = estimate_cost(get_workspace(), corpus, method_name, settings)
    run_count = 2 if start and not method.can_continue else 1  # a run from random vectors measures the gain
    duration = format_estimate(run_count * cost.seconds)
    st.caption(f"It takes {duration}, and {format_gigabytes(cost.bytes)} of memory.", text_alignment="center")


def _draw_start_picker(corpus: CorpusRecord, method: str) -> ModelRecord | None:
    models = {m.name: m for m in get_workspace().models.all() if not explain_invalid_start(m, corpus, method)}
    if not models:
        return None
    effect = "The gain over random initialisation is measured."
    if get_method(method).can_continue:
        effect = "Its vocabulary is kept, and this corpus's new words are added."
    help_text = f"Initialise from a word2vec model's vectors (a warm start). {effect} The result is a new model."
    name = draw_choice(
        st.selectbox, "start", "Start from", ["", *models], format_func=lambda name: name or "nothing", help=help_text
    )
    return models.get(name)


@st.fragment(run_every=activity.REFRESH_SECONDS)
def draw_live_training(job_id: str, show_loss: bool) -> None:
    """Draw the progress of the job `job_id`, and its loss so far if `show_loss`."""
    job = get_scheduler().get(job_id)
    if job is None:
        return
    st.markdown(f"**{escape_markdown(job.title)}**")
    activity.draw_progress_row(job)
    if show_loss and job.loss:
        epochs = job.params.get("settings", {}).get("epochs", job.loss[-1][0])
        draw_chart(create_loss_figure(job.loss, epochs), "live-loss", height=LOSS_HEIGHT, alt="The loss so far")
