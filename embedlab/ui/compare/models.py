"""The "Two models" tab: aligned maps, the neighbour overlap, and the words that differ most."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from embedlab.analysis.comparison import NEIGHBOUR_COUNT
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.embedding import UnknownWordError
from embedlab.queries.examples import choose_examples
from embedlab.queries.unknown_words import explain_unknown_word
from embedlab.studies.compare.figure import create_overlap_figure
from embedlab.studies.compare.result import CompareResult
from embedlab.studies.compare.study import CompareStudy, rank_related_models
from embedlab.studies.neighbour_lists import list_words
from embedlab.training.train import can_train_again
from embedlab.ui.chart import draw_chart
from embedlab.ui.compare.words import draw_neighbour_columns, draw_suggestions, draw_word_input, draw_word_table
from embedlab.ui.fragments import create_fragment
from embedlab.ui.navigation import draw_next_steps
from embedlab.ui.state import get_workspace
from embedlab.ui.study_control import draw_report_links, draw_study_control
from embedlab.ui.text import draw_headline, escape_markdown
from embedlab.ui.view.history import amend_view
from embedlab.ui.view.widgets import draw_choice
from embedlab.ui.word_map import draw_small_map
from embedlab.workspace.records import ModelRecord

MAP_HEIGHT, MAX_TABLE_ROWS = 400, 100
MAX_AUTOMATIC_SECONDS = 30  # retraining that takes longer waits for a click
SELF_LABEL = "Itself,  from another seed"  # no model can have this name, since names lose double spaces


def draw_models_tab(model: ModelRecord | None) -> None:
    if model is None:
        draw_headline("This needs a model.")
        draw_next_steps(train="Train or import one")
        return
    others: dict[str, ModelRecord | None] = {other.name: other for other in rank_related_models(get_workspace(), model)}
    others |= {SELF_LABEL: None} if can_train_again(get_workspace(), model) else {}
    if not others:
        draw_headline(f"{model.name} is the only model, so there is nothing to compare it with yet.")
        draw_next_steps(train="Train or import a second one")
        return
    _draw_comparison(model, others)


@create_fragment
def _draw_comparison(model: ModelRecord, others: dict[str, ModelRecord | None]) -> None:
    header, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        other = others[_draw_model_picker(model, list(others))]
    study = CompareStudy.plan(get_workspace(), model, other, maps=True)
    without_seeds = replace(study, seeds=False)
    result = study.load_partial_result(get_workspace()) or without_seeds.load_partial_result(get_workspace())
    with header:
        draw_headline(
            str(result) if result else "How far does {} agree with {}?".format(*study.load_names(get_workspace()))
        )
    if result is None:
        is_quick = sum(each.seconds for each in study.list_reseeded_models(get_workspace())) <= MAX_AUTOMATIC_SECONDS
        with controls:
            automatic = is_quick or other is not None
            is_running = draw_study_control(study if is_quick else without_seeds, "Compare", automatic=automatic)
        if is_running:
            st.skeleton(MAP_HEIGHT)
        return
    if result.error:
        st.write("Neighbours can be compared only among words that both models have. Choose another model.")
        return
    suggestions = [word for word in choose_examples(get_workspace(), model).words if word in result.maps.rows]
    suggestions = suggestions or result.maps.words[:4]
    with controls:
        query = draw_word_input(suggestions[0])
        if result.study != study:
            draw_study_control(study, "Retrain each with another seed, to measure chance")
    _draw_maps(result, model, other, query, suggestions)
    st.caption(_format_caption(result, model, other))
    _draw_most_different(result)
    st.subheader("Neighbour overlap by word frequency", anchor=False)
    draw_chart(
        create_overlap_figure(result), "agreement", height=300, alt="Shared neighbours against a word's frequency"
    )
    draw_report_links(result.study)


def _draw_model_picker(model: ModelRecord, names: list[str]) -> str:
    name = draw_choice(st.selectbox, "against", f"Compare {escape_markdown(model.name)} with", names, width=330)
    amend_view(against=name)  # the default, the most related model, changes as more are trained
    return name


def _draw_maps(
    result: CompareResult, first: ModelRecord, second: ModelRecord | None, query: str, suggestions: list[str]
) -> None:
    *map_columns, table_column = st.columns([10, 10, 7], gap="small")
    maps, word = result.maps, None
    with table_column:
        try:
            maps, word = result.extend_maps(query)
        except UnknownWordError as error:
            model = second if second and result.embeddings[0].get_row(query) is not None else first
            draw_suggestions(
                f"{model.name}: {explain_unknown_word(get_workspace(), model, query)}", error.suggestions or suggestions
            )
        except EmbedlabError as error:
            draw_suggestions(str(error), suggestions)
        else:
            draw_neighbour_columns(
                word, ["Left", "Right"], [list_words(maps.find_neighbours(side, word)) for side in (0, 1)]
            )
    for side, (column, name) in enumerate(zip(map_columns, result.names, strict=True)):
        words, points, groups, selected = maps.get_map_points(side, word)
        with column:
            draw_small_map(
                f"side-{side}",
                words,
                points,
                groups=groups,
                highlighted=selected,
                height=MAP_HEIGHT,
                camera_name="camera",
                title=name[:40],
            )


def _format_caption(result: CompareResult, first: ModelRecord, second: ModelRecord | None) -> str:
    limit = "" if result.compared_words == result.shared_words else f"the {result.compared_words:,} most frequent of "
    sentences = [
        f"Neighbours are counted among {limit}the {result.shared_words:,} words that both models have.",
        f"The maps show {len(result.maps.groups):,} of them, in the same colours, and pan and zoom together.",
    ]
    if second and any(result.seed_overlaps):
        overlaps = zip(result.names, result.seed_overlaps, strict=True)
        sentences += [
            f"Two seeds of {escape_markdown(name)} share {value:.1f}." for name, value in overlaps if value is not None
        ]
        if first.corpus_id != second.corpus_id:
            sentences.append("Two samples of the same kind of text would share fewer than two seeds do.")
    elif second:
        warning = ":orange[**How much of the difference is chance is not known:**]"
        sentences.append(f"{warning} two seeds of one model differ too.")
    return " ".join(sentences)


def _draw_most_different(result: CompareResult) -> None:
    st.subheader("The words that differ most", anchor=False)
    if not (entries := result.most_different(MAX_TABLE_ROWS)):
        st.write("None: every word has the same neighbours in both.")
        return
    table = pd.DataFrame([entry[:3] for entry in entries], columns=["Word", "Shared", "By seeds"]).dropna(axis=1)
    number_column = st.column_config.NumberColumn
    config = {
        "Shared": number_column(width=65, help=f"Of its {NEIGHBOUR_COUNT} neighbours, how many are in both models."),
        "By seeds": number_column(width=75, help="The same between two seeds of one model."),
    }
    for side, title in enumerate(("Near it on the left", "Near it on the right")):
        table[title] = [", ".join(entry.neighbours[side]) for entry in entries]
        config[title] = st.column_config.TextColumn(width=330)
    draw_word_table(table, "different", {"Word": [entry.word for entry in entries]}, height=350, column_config=config)
    st.caption(
        "Rare words differ between any two models, so each word is ranked against others of similar frequency"
        f"{', and against its own change between seeds' if any(result.seed_overlaps) else ''}."
    )
