import streamlit as st

from embedlab.lessons.cooccurrence import build_count_matrix
from embedlab.lessons.sentences import PROVERBS_TEXT
from embedlab.reports.figures.heatmaps import Heatmap, create_heatmap_figure
from embedlab.ui.chart import draw_chart
from embedlab.ui.learn.lesson import (
    FIGURE_HEIGHT,
    MAX_FIGURE_WORDS,
    Lesson,
    LessonText,
    create_control_row,
    draw_player,
    draw_window,
    quote_word,
)
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_number, draw_switch


def draw_lesson(text: LessonText) -> None:
    draw_headline("Slide a window along the text, and count the words that co-occur in it.")
    with create_control_row():
        player_container = st.container(horizontal=True, vertical_alignment="center", key="player")
        window_size = draw_number(st.slider, "reach", "Window, on each side", 1, (1, 5), width=170)
        use_markers = draw_switch("markers", r"\<START\> and \<END\>", True)
    sentences = text.sentences.add_markers() if use_markers else text.sentences
    windows = list(sentences.iter_windows(window_size))
    with player_container:
        step = draw_player(len(windows), initial_step=2)
    current, vocabulary_size = windows[step - 1], len(sentences.counts)
    words = sorted(sentences.list_frequent_words(MAX_FIGURE_WORDS, [current.word, *current.context]))
    total = sum(len(window.context) for window in windows[:step])
    note = f"The row of {quote_word(current.word)} gains {len(current.context)}. Co-occurrences so far: {total:,}."
    note += f" {len(words)} of the {vocabulary_size:,} words are shown." * (len(words) < vocabulary_size)
    draw_window(current, note=note)
    cells = [(words.index(current.word), words.index(word)) for word in current.context]
    max_count = max(2, float(build_count_matrix(windows, words).max()))
    matrix = Heatmap(build_count_matrix(windows[:step], words), "", words, words, max_count, ".0f", cells)
    draw_chart(create_heatmap_figure([matrix]), "counts", height=FIGURE_HEIGHT, alt="The co-occurrence counts so far")


LESSON = Lesson(
    "The co-occurrence matrix",
    draw_lesson,
    "Could two words get similar rows without ever co-occurring?",
    "Yes. “Tea” and “coffee” are seldom adjacent, but both have “hot”, “cup” and “drink” in their **context**, the "
    "words within the window. So their rows are similar. That similar contexts imply similar meanings is the "
    "**distributional hypothesis**. A row is already a word vector, but it still has one dimension for each word.",
    r"$M_{wc}$ counts how often the context word $c$ occurs within the window of $w$. Once all the text is read, "
    r"$M_{wc} = M_{cw}$. The two markers let the start and the end of a sentence count as context.",
    PROVERBS_TEXT,
)
