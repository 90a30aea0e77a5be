"""The dashboard's entry point. Start it with `embedlab` or `streamlit run app.py`."""

import streamlit as st

from embedlab.ui.lifespan import lifespan
from embedlab.ui.middleware import MIDDLEWARE
from embedlab.ui.routes import ROUTES
from embedlab.ui.shell import draw_shell, show_error

# Streamlit finds this assignment by parsing the file, so it cannot move into a function.
app = st.App(draw_shell, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan, on_script_error=show_error)
