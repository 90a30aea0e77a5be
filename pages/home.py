import streamlit as st

from embedlab.training.demo import DEMO_REQUEST
from embedlab.ui import activity
from embedlab.ui.actions import draw_action_button
from embedlab.ui.explorer import draw_explorer
from embedlab.ui.navigation import draw_next_steps
from embedlab.ui.state import get_selected_model, get_workspace, select_item
from embedlab.ui.text import draw_headline
from embedlab.ui.training import draw_live_training

draw_headline("See what word vectors learn from your text, and how many dimensions they need.")

if model := get_selected_model():
    draw_explorer(model, height=510, is_preview=True)
elif jobs := activity.list_active_jobs("demo", "train", "import"):
    st.write("A map of words appears here in a few seconds.")
    draw_live_training(jobs[0].id, show_loss=True)
elif models := get_workspace().models.all():
    st.write("This corpus has no model yet.")
    draw_next_steps(train="Train one")
    st.button("Show the newest model", key=f"show-{models[0].id}", on_click=select_item, kwargs={"model": models[0].id})
else:
    draw_action_button("Show me with the State of the Union", "demo", lambda: [DEMO_REQUEST], type="primary")

import_step = {} if get_workspace().models.all() else {"train": "Import vectors"}
draw_next_steps(corpus="Bring your own text", **import_step, dimension="Choose a dimension", learn="Learn how it works")
