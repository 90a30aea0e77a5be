"""The "Dimension slider" tab: the same words and their neighbours, from 2 dimensions up to 256."""

import streamlit as st

from embedlab.analysis.comparison import NEIGHBOUR_COUNT
from embedlab.base.errors import EmbedlabError
from embedlab.methods import METHODS, get_method_title
from embedlab.studies.across.result import AcrossResult
from embedlab.studies.across.study import AcrossStudy
from embedlab.studies.neighbour_lists import list_words
from embedlab.ui.chart import draw_chart
from embedlab.ui.compare.words import draw_neighbour_columns, draw_suggestions, draw_word_input, list_example_words
from embedlab.ui.fragments import create_fragment
from embedlab.ui.state import get_workspace
from embedlab.ui.study_control import MAX_AUTOMATIC_TOKENS, draw_report_links, draw_study_control
from embedlab.ui.table import draw_table
from embedlab.ui.text import draw_headline, escape_markdown
from embedlab.ui.view.widgets import draw_choice
from embedlab.ui.word_map import draw_small_map
from embedlab.workspace.records import CorpusRecord

MAP_HEIGHT = 400


@create_fragment
def draw_slider_tab(corpus: CorpusRecord) -> None:
    header, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with controls:
        method = draw_choice(st.selectbox, "by", "Method", list(METHODS), format_func=get_method_title, width=150)
    try:
        study = AcrossStudy.plan(get_workspace(), corpus, method, maps=True)
    except EmbedlabError as error:
        with header:
            draw_headline(str(error))
        return
    if (result := study.load_partial_result(get_workspace())) is None:
        with header:
            draw_headline(f"What do {study.dims[-1]} dimensions capture that {study.dims[0]} do not?")
        with controls:
            is_running = draw_study_control(study, "Train them", automatic=corpus.tokens <= MAX_AUTOMATIC_TOKENS)
        st.write(f"This takes a model at each of {len(study.dims)} dimensions. A sweep's models are reused.")
        if is_running:
            st.skeleton(MAP_HEIGHT - 50)
        return

    suggestions = list_example_words(corpus, result.embedding)
    with controls:
        dim = draw_choice(st.select_slider, "at", "Dimensions", result.dims)
        query = draw_word_input(suggestions[0])
    row, index = result.embedding.get_row(query), result.dims.index(dim)
    word = None if row is None else result.maps.words[row]
    with header:
        unknown = f"“{query[:40]}” is not among these models' {len(result.maps.words):,} most frequent words."
        draw_headline(result.describe_word(word, dim) if word else unknown)
    map_column, table_column = st.columns([5, 2], gap="medium")
    with map_column:
        words, points, groups, selected = result.maps.get_map_points(index, word)
        draw_small_map(
            "slides",
            words,
            points,
            groups=groups,
            highlighted=selected,
            height=MAP_HEIGHT,
            camera_name="slider_camera",
            title=f"{dim} dimensions",
        )
    with table_column:
        if word is None:
            draw_suggestions("Try one of these:", result.embedding.suggest_spellings(query) or suggestions)
        else:
            _draw_neighbours(result, word, dim)
    st.caption(_format_caption(result, index))
    if word:
        _draw_table(result, word)
    st.subheader("Neighbour overlap by dimension", anchor=False)
    draw_chart(result.create_figure(), "across", height=320, alt=str(result))
    draw_report_links(study)


def _draw_neighbours(result: AcrossResult, word: str, dim: int) -> None:
    """Compare `dim` with the best dimension or, if it is the best, with an adjacent one."""
    best_dim, best_index = result.best_dim, result.dims.index(result.best_dim)
    dims = dim, best_dim if dim != best_dim else result.dims[best_index - 1 if best_index else 1]
    sides = [list_words(result.maps.find_neighbours(result.dims.index(each), word)) for each in dims]
    titles = [f"In {each}{' (best)' if each == best_dim and any(result.scores) else ''}" for each in dims]
    draw_neighbour_columns(word, titles, sides)


def _format_caption(result: AcrossResult, index: int) -> str:
    sentences = []
    if (score := result.scores[index]) is not None:
        sentences.append(f"The held-out score here is **{score:.3f}**, where guessing scores {result.chance:.3f}.")
    if result.dims[index] != result.best_dim:
        overlap = f"**{result.overlaps[index]:.1f}** of the {NEIGHBOUR_COUNT} neighbours"
        sentences.append(f"A frequent word has {overlap} that it has in {result.best_dim} dimensions.")
    if result.dims[index] == 2:
        sentences.append("In 2 dimensions a unit vector is only an angle, so the words lie along curves.")
    sentences.append(
        f"The map has the {len(result.maps.groups):,} most frequent words, coloured by their clusters in "
        f"{result.best_dim} dimensions. Each dimension is one model from one seed, so some of the movement is chance."
    )
    return " ".join(sentences)


def _draw_table(result: AcrossResult, word: str) -> None:
    st.subheader(f"“{escape_markdown(word[:30])}” at every dimension", anchor=False)
    table = result.to_frame(word=word).drop(columns="overlap").dropna(axis=1)
    table["neighbours"] = table["neighbours"].str.join(", ")
    config = {
        "dim": st.column_config.NumberColumn("Dimensions", width=90),
        "score": st.column_config.NumberColumn("Held-out score", format="%.3f", width=110),
        "neighbours": st.column_config.TextColumn("Neighbours", width=720),
    }
    draw_table(table, column_config=config)
