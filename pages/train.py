import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.ui import activity, training
from embedlab.ui.import_vectors import draw_import_form
from embedlab.ui.manage import draw_item_controls, draw_vector_downloads
from embedlab.ui.model_list import draw_model_list
from embedlab.ui.model_report import draw_model_report
from embedlab.ui.navigation import draw_next_steps
from embedlab.ui.state import format_corpus_title, get_selected_corpus, get_selected_model, get_workspace
from embedlab.ui.text import draw_error, draw_headline, escape_markdown
from embedlab.ui.view.history import (
    amend_view,
    get_value,
)
from embedlab.ui.view.widgets import (
    draw_tab_bar,
    has_been_open,
    resolve_choice,
)

JOB_KINDS = ("train", "demo", "import")

corpus, model, jobs = get_selected_corpus(), get_selected_model(), activity.list_active_jobs(*JOB_KINDS)
unsuccessful_job = None if jobs else activity.get_unsuccessful_job(*JOB_KINDS)

if jobs:
    job_label = "Importing" if jobs[0].kind == "import" else "Training"
    draw_headline(f"{job_label} runs in the background. You can leave this page or close the tab.")
elif unsuccessful_job:
    draw_headline(activity.describe_outcome(unsuccessful_job))
elif model:
    draw_headline(f"{model.name} is ready to explore.")
elif corpus:
    draw_headline(f"Train word vectors on {format_corpus_title(corpus)}.")
else:
    draw_headline("Train word vectors on some text, or import vectors that you have.")

form_column, report_column = st.columns([2, 3], gap="large")
is_form_valid = False
with form_column, st.container(border=True):
    tabs = ["Train", "Import vectors"]
    selected_tab = resolve_choice(get_value("tab"), tabs, tabs[corpus is None])
    if corpus is None:  # a first corpus that is added elsewhere must not switch the tab
        amend_view(tab=selected_tab)
    train_tab, import_tab = draw_tab_bar(tabs, selected_tab)
    with train_tab:
        if corpus is None:
            st.write("Training needs some text. Choose a corpus in the sidebar, or add one.")
            draw_next_steps(corpus="Pick a sample, or add your own text")
        else:
            try:
                training.draw_training_form(corpus)
                is_form_valid = True
            except EmbedlabError as error:
                draw_error(str(error))
    if has_been_open(import_tab, "import"):
        with import_tab:
            draw_import_form()
with report_column:
    for job in jobs:
        training.draw_live_training(job.id, show_loss=job is jobs[0])
    if model and not jobs:
        if unsuccessful_job:
            st.markdown(f"The selected model is still **{escape_markdown(model.name)}**.")
        draw_model_report(model)
        draw_next_steps(explore="Explore its words", dimension="Check its dimension")
    elif is_form_valid and not jobs:
        st.info("The defaults suit this corpus. Press Train, and the loss curve appears here.")

with st.container():  # always drawn, so that another model does not remount the Rename form below
    if models := get_workspace().models.all():
        st.subheader("Models", anchor=False)
        draw_model_list(models, model)
if model:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape_markdown(model.name)}**", width="content")
        draw_item_controls(get_workspace().models, model)
        draw_vector_downloads(model)
