from functools import partial

import streamlit as st

from embedlab.ui import activity
from embedlab.ui.explorer import draw_explorer
from embedlab.ui.manage import draw_vector_downloads
from embedlab.ui.navigation import draw_next_steps
from embedlab.ui.questions.arithmetic import draw_arithmetic_tab
from embedlab.ui.questions.axes import draw_axes_tab
from embedlab.ui.questions.groups import draw_heat_map_tab, draw_odd_one_out_tab
from embedlab.ui.questions.neighbours import draw_neighbours_tab
from embedlab.ui.questions.why import draw_why_tab
from embedlab.ui.state import format_corpus_title, get_selected_corpus, get_selected_model
from embedlab.ui.tabs import draw_tabs
from embedlab.ui.text import draw_headline
from embedlab.ui.training import draw_live_training

if model := get_selected_model():
    draw_tabs(
        {
            "Map": partial(draw_explorer, model),
            "Neighbours": {"Neighbours": partial(draw_neighbours_tab, model), "Why": partial(draw_why_tab, model)},
            "Directions": {"Arithmetic": partial(draw_arithmetic_tab, model), "Axes": partial(draw_axes_tab, model)},
            "Word groups": {
                "Heat map": partial(draw_heat_map_tab, model),
                "Odd one out": partial(draw_odd_one_out_tab, model),
            },
        }
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        draw_next_steps(dimension=f"Is {model.dim} the right dimension?")
        draw_vector_downloads(model)
elif jobs := activity.list_active_jobs("train", "demo", "import"):
    draw_headline("The map appears here when the vectors are ready.")
    draw_live_training(jobs[0].id, show_loss=True)
elif corpus := get_selected_corpus():
    draw_headline(f"{format_corpus_title(corpus)} has no model to explore yet.")
    draw_next_steps(train="Train one")
else:
    draw_headline("This page needs some vectors to explore.")
    draw_next_steps(corpus="Pick a sample, or add your own text", train="Import vectors")
