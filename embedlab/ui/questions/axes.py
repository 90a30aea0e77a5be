"""The Axes tab, which projects words onto two semantic axes that the user defines."""

import numpy as np
import pandas as pd
import streamlit as st

from embedlab.embedding.axes import MAX_POLE_WORDS, MAX_PROJECTED_WORDS, compute_axis, find_extreme_rows
from embedlab.reports.figures.axes import SemanticAxis, create_axes_figure
from embedlab.ui.chart import draw_chart
from embedlab.ui.questions.form import QueryForm, with_query_form
from embedlab.ui.table import draw_table

HEIGHT = 410
POLE_KEYS = ["left", "right", "bottom", "top"]


@with_query_form
def draw_axes_tab(form: QueryForm) -> None:
    embedding = form.embedding
    poles = [
        form.draw_word_field(key.capitalize(), key, form.examples.poles[index : index + 1], MAX_POLE_WORDS)
        for index, key in enumerate(POLE_KEYS)
    ]
    input_rows = form.draw_word_field("Words to place", "placed", [], MAX_PROJECTED_WORDS, "The outermost")
    if not all(poles):
        return form.draw_answer("Each pole of an axis needs a word that the model knows.")
    x, y = (embedding.compute_cosines(compute_axis(embedding, *pair)) for pair in (poles[:2], poles[2:]))
    rows = input_rows or find_extreme_rows(embedding, x, y, exclude=[row for pole in poles for row in pole])
    if not rows:
        return form.draw_answer("The model has no other words to plot.")
    words = form.get_spellings(rows)
    left, right, bottom, top = (", ".join(form.get_spellings(pole))[:30] for pole in poles)
    leftmost, rightmost, lowest, highest = (
        f"“{words[find_extreme(values[rows])][:40]}”" for values in (x, y) for find_extreme in (np.argmin, np.argmax)
    )
    if len(rows) == 1:
        nearer_poles = f"{right if x[rows[0]] > 0 else left}, and to {top if y[rows[0]] > 0 else bottom}"
        form.draw_answer(f"{leftmost} leans to {nearer_poles}.")
    else:
        detail = f"{lowest} leans most to {bottom}, and {highest} to {top}."
        detail += "" if input_rows else " These are the frequent words with the most extreme positions."
        form.draw_answer(f"{leftmost} leans most to {left}, and {rightmost} to {right}.", detail)
    x_axis, y_axis = (
        SemanticAxis(negative, positive, values[rows], tuple(np.quantile(values[~embedding.is_zero], [0.05, 0.95])))
        for negative, positive, values in ((left, right, x), (bottom, top, y))
    )
    draw_chart(create_axes_figure(words, x_axis, y_axis, HEIGHT), "axes", height=HEIGHT, alt="Words on two axes")
    st.caption(
        "A word's position is its cosine with the direction from one pole to the other. On each axis, 90% of the "
        "vocabulary lies in the grey box, so a position inside it means little. Several words per pole reduce noise."
    )
    with st.expander("The numbers"):
        table = {"Word": words, f"Across: {left} to {right}": x[rows], f"Up: {bottom} to {top}": y[rows]}
        draw_table(pd.DataFrame(table).round(3))
    return None
