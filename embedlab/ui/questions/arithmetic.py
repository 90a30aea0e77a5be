"""The Arithmetic tab, for expressions such as king − man + woman."""

import pandas as pd
import streamlit as st

from embedlab.embedding.arithmetic import ArithmeticResult, evaluate_expression, parse_expression
from embedlab.embedding.lists import look_up_words
from embedlab.reports.figures.arithmetic import create_arithmetic_figure
from embedlab.ui.chart import draw_chart
from embedlab.ui.questions.form import QueryForm, with_query_form
from embedlab.ui.table import draw_table

HEIGHT, MIN_MARGIN = 380, 0.02


@with_query_form
def draw_arithmetic_tab(form: QueryForm) -> None:
    embedding = form.embedding
    expression = form.draw_text_field("Add and subtract words", "sum", form.examples.expression)
    words = [term.word for term in parse_expression(embedding, expression)]
    if missing := look_up_words(embedding, words, len(words)).missing:
        form.draw_missing_words("sum", missing)
        return form.draw_answer(f"This model cannot add or subtract “{missing[0][:40]}”.")
    result = evaluate_expression(embedding, expression)
    answers = [embedding.get_spelling(answer.word) for answer in result.neighbours]
    form.draw_answer(f"{result} ≈ {answers[0][:40]}", _format_detail(form, result, answers))
    left, right = st.columns([5, 2], gap="medium")
    with left:
        alt = f"{result}, drawn as arrows"
        draw_chart(create_arithmetic_figure(embedding, result, HEIGHT), "arithmetic", height=HEIGHT, alt=alt)
    with right:
        table = pd.DataFrame(
            {"Nearest the sum": answers, "Cosine": [answer.similarity for answer in result.neighbours]}
        )
        config = {"Cosine": st.column_config.NumberColumn(format="%.3f")}
        draw_table(table, height="content", row_height=31, column_config=config)
    st.caption(
        f"The figure projects {embedding.dim} dimensions to two. That preserves sums but distorts distances, so trust "
        "the table. The default example is one that the model solves, if there is one. Many analogies fail."
    )
    return None


def _format_detail(form: QueryForm, result: ArithmeticResult, answers: list[str]) -> str:
    detail, best, unfiltered = (
        "The input words are excluded from the answers.",
        result.neighbours[0],
        result.unfiltered_nearest,
    )
    if unfiltered.word == best.word:
        detail += " This one ranks first even when they are included."
    else:
        word = form.embedding.get_spelling(unfiltered.word)[:40]
        detail += f" Otherwise “{word}” would rank first, {unfiltered.similarity:.2f} against {best.similarity:.2f}."
    if len(answers) > 1 and best.similarity - result.neighbours[1].similarity < MIN_MARGIN:
        detail += f" “{answers[1][:40]}” is nearly as close."
    return detail
