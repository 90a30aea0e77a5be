from html import escape

import numpy as np
import streamlit as st

from embedlab.lessons.sentences import PROVERBS_TEXT
from embedlab.reports.figures.heatmaps import Heatmap, create_heatmap_figure
from embedlab.reports.numbers import format_count
from embedlab.ui.chart import draw_chart
from embedlab.ui.learn.lesson import FIGURE_HEIGHT, MAX_FIGURE_WORDS, Lesson, LessonText, create_control_row, quote_word
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_choice, draw_number


def draw_lesson(text: LessonText) -> None:
    header, max_size = st.container(gap="xsmall"), len(text.counts)
    with create_control_row():
        size = draw_number(st.slider, "words", "Vocabulary size", max_size, (1, max_size)) if max_size > 1 else 1
        words = list(text.counts)[: min(size, MAX_FIGURE_WORDS)]
        a = words.index(draw_choice(st.selectbox, "first", "One word", words, words[:3][-1], width=170))
        b = words.index(draw_choice(st.selectbox, "second", "Another", words, words[:6][-1], width=170))
    vectors = np.eye(len(words))
    with header:
        draw_headline(
            f"With {format_count(size, 'word')}, a word's vector is {format_count(size, 'number')}: "
            "a single 1, and zeros."
        )
        st.write(
            "Each number is one **dimension**. The **dot product** compares two vectors: multiply them in each "
            "dimension, and sum." + f" The first {MAX_FIGURE_WORDS} are shown." * (size > MAX_FIGURE_WORDS)
        )
    left, right = st.columns([2, 3], gap="medium", vertical_alignment="center")
    with left:
        title, cells = "Each row is a word's vector", [(a, a), (b, b)]
        matrix = Heatmap(vectors, title, words, number_format=".0f", outlined_cells=cells)
        draw_chart(create_heatmap_figure([matrix], top=4), "one-hot", height=FIGURE_HEIGHT, alt="The one-hot vectors")
    with right:
        rows = np.array([vectors[a], vectors[b], vectors[a] * vectors[b]])
        product = Heatmap(rows, "", [words[a], words[b], "multiplied"], number_format=".0f", show_zeros=True)
        draw_chart(
            create_heatmap_figure([product], top=4), "product", height=150, alt="The two vectors, and their product"
        )
        pair = f"{quote_word(words[a])} and {quote_word(words[b])}"
        conclusion = "a word matches itself" if a == b else f"{pair} have no similarity"
        st.html(f'<p class="conclusion">The dot product is <b>{rows[2].sum():.0f}</b>: {escape(conclusion)}.</p>')


LESSON = Lesson(
    "One-hot vectors",
    draw_lesson,
    "Which two different words are the most similar here?",
    "None. Their 1s are in different dimensions, so every dot product is 0. “Cat” is as far from “kitten” as from "
    "“tax”, and each new word adds a dimension to every vector. We want **embeddings**: vectors with few dimensions, "
    "in which similar words are close.",
    r"Word $i$ has the vector $e_i$, with a 1 at index $i$. So $e_i \cdot e_j = 1$ if $i = j$, and otherwise $0$.",
    PROVERBS_TEXT,
)
