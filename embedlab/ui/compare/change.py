"""The "Two parts of the corpus" tab: the words whose use differs significantly between two subsets."""

import pandas as pd
import streamlit as st

from embedlab.analysis.change import MAX_FALSE_DISCOVERY_RATE, RANDOM_SPLIT_COUNT
from embedlab.analysis.splits import MIN_TESTED_COUNT
from embedlab.base.errors import EmbedlabError
from embedlab.reports.numbers import format_compact_number
from embedlab.studies.change.figure import create_change_figure
from embedlab.studies.change.result import ChangeResult
from embedlab.studies.change.subsets import RANDOM
from embedlab.studies.neighbour_lists import TEXT_NEIGHBOUR_COUNT, list_words
from embedlab.ui.chart import draw_chart
from embedlab.ui.compare.subset_picker import draw_subset_picker, get_splittable_corpus
from embedlab.ui.compare.words import (
    draw_neighbour_columns,
    draw_suggestions,
    draw_word_input,
    draw_word_table,
    select_word,
)
from embedlab.ui.fragments import create_fragment
from embedlab.ui.state import get_workspace
from embedlab.ui.study_control import MAX_AUTOMATIC_TOKENS, draw_report_links, draw_study_control
from embedlab.ui.text import draw_headline
from embedlab.workspace.records import CorpusRecord

FIGURE_HEIGHT = 400


@create_fragment
def draw_change_tab(corpus: CorpusRecord) -> None:
    header, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    corpus = get_splittable_corpus(corpus)
    try:
        with controls:
            study = draw_subset_picker(corpus)
    except EmbedlabError as error:
        with header:
            draw_headline(str(error))
        return
    result = study.load_partial_result(get_workspace())
    with header:
        draw_headline(result.summary if result else "Which words differ in use between {} and {}?".format(*study.names))
    if result is None:
        st.write(f"Each subset gets its own vectors, and so do the subsets of {RANDOM_SPLIT_COUNT} random splits.")
        if draw_study_control(study, "Find out", automatic=corpus.tokens <= MAX_AUTOMATIC_TOKENS):
            st.skeleton(FIGURE_HEIGHT - 100)
    elif result.error:
        st.write("Choose larger subsets, or add more text.")
    else:
        header.write(result.interpretation)
        suggestions = [result.words[row] for row in result.shifts.ranking[:4]]
        with controls:
            query = draw_word_input(suggestions[0])
        _draw_result(result, query, suggestions)
        draw_report_links(study)


def _draw_result(result: ChangeResult, query: str, suggestions: list[str]) -> None:
    figure_column, table_column = st.columns([5, 2], gap="medium")
    word = result.find_spelling(query)
    with figure_column:
        alt = "Each word's distance between the subsets, against its distance in random splits"
        figure = create_change_figure(result, result.word_rows.get(word or ""))
        draw_chart(figure, "change", height=FIGURE_HEIGHT, alt=alt, on_click=lambda row: select_word(result.words[row]))
    with table_column:
        if word is None:
            spellings = [each for embedding in result.embeddings for each in embedding.suggest_spellings(query, 2)]
            draw_suggestions(
                f"Neither subset has “{query[:40]}” {MIN_TESTED_COUNT} times or more.", spellings or suggestions
            )
        else:
            sides = list(map(list_words, result.neighbours(word)))
            draw_neighbour_columns(word, result.study.names, sides, _format_verdict(result, word))
    st.caption(_format_caption(result))
    if result.changed:
        st.subheader("The words that changed", anchor=False)
        _draw_changed_words(result)


def _format_verdict(result: ChangeResult, word: str) -> str:
    if (row := result.word_rows.get(word)) is None:
        return "too rare to test"
    return ":orange[**changed**]" if float(result.shifts.q[row]) <= MAX_FALSE_DISCOVERY_RATE else "not significant"


def _format_caption(result: ChangeResult) -> str:
    sizes = " and ".join(map(format_compact_number, result.tokens))
    sentences = [
        f"The subsets have {sizes} tokens, and share {len(result.words):,} words that are frequent enough to test.",
        "Click a point to select its word.",
        f"Each is tested against {RANDOM_SPLIT_COUNT} random splits of the {result.shuffle}, which match the "
        "real one in size and in each word's counts.",
    ]
    if result.study.halves == RANDOM:
        sentences.append("These two subsets are random too, so this is what no change looks like.")
    elif result.changed:
        rate = f"{MAX_FALSE_DISCOVERY_RATE:.0%}"
        sentences.append(f"About {rate} of the listed words may be there by chance (the false discovery rate).")
        sentences.append("A change of use may be a new meaning, or only a new topic or style.")
    else:
        sentences.append("More text would show smaller changes.")
    return " ".join(sentences)


def _draw_changed_words(result: ChangeResult) -> None:
    number_column, frame = st.column_config.NumberColumn, result.to_frame(top=len(result.changed))
    q_help = "The false discovery rate of the shortest list that has this word."
    config = {
        "Distance": number_column(format="%.2f", width=70, help="1 − the cosine between its vectors in the subsets."),
        "By chance": number_column(format="%.2f", width=80, help="The same in a typical random split."),
        "q": number_column(format="%.4f", width=65, help=q_help),
    }
    table, sides = (
        pd.DataFrame({"Word": frame["word"]}),
        list(zip(("first", "second"), result.study.names, strict=True)),
    )
    for side, name in sides:
        table[f"Near it in {name}"] = [", ".join(words[:TEXT_NEIGHBOUR_COUNT]) for words in frame[f"{side}_neighbours"]]
        config[f"Near it in {name}"] = st.column_config.TextColumn(width=290)
    table[["Distance", "By chance", "q"]] = frame[["distance", "by_chance", "q"]]
    for side, name in sides:
        table[f"Count in {name}"] = frame[f"{side}_count"]
    height = 350 if len(table) > 10 else "content"
    draw_word_table(table, "changed", {"Word": list(frame["word"])}, height=height, column_config=config)
