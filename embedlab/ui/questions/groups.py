"""The Odd one out and Heat map tabs, which compare the words of a short list."""

from itertools import combinations

import numpy as np
import pandas as pd
import streamlit as st

from embedlab.analysis.stability import find_odd_ones_out
from embedlab.embedding.groups import (
    MAX_GROUP_SIZE,
    compute_cluster_order,
    compute_mean_similarities,
    compute_similarities,
)
from embedlab.queries.examples import choose_related_words
from embedlab.reports.figures.groups import create_heat_map_figure, create_odd_one_out_figure
from embedlab.studies.stability import load_replicas
from embedlab.ui.chart import draw_chart
from embedlab.ui.questions.form import QueryForm, with_query_form
from embedlab.ui.state import get_workspace
from embedlab.ui.table import draw_table
from embedlab.ui.view.widgets import draw_switch

MIN_MARGIN = 0.03


@with_query_form
def draw_odd_one_out_tab(form: QueryForm) -> None:
    embedding, defaults = form.embedding, form.default_words
    related = [defaults[0], *choose_related_words(embedding, defaults[0], 3)]
    unrelated = [word for word in defaults if word not in related][-1:]
    rows = form.draw_word_field("Three words or more", "odd", [*related[:2], *unrelated, *related[2:]], MAX_GROUP_SIZE)
    means, words = compute_mean_similarities(embedding.unit_vectors[rows]), form.get_spellings(rows)
    outlier, runner_up = np.argsort(means, kind="stable")[:2].tolist()
    detail = f"Its mean cosine with the others is {means[outlier]:.2f}. "
    detail += f"Next comes “{words[runner_up][:40]}”, with {means[runner_up]:.2f}."
    if votes := find_odd_ones_out(load_replicas(get_workspace(), form.model), rows):
        detail += f" {votes.count(outlier)} of {len(votes)} retrainings select the same word."
    caveat = ", but only just" if means[runner_up] - means[outlier] < MIN_MARGIN else ""
    form.draw_answer(f"“{words[outlier][:40]}” is the odd one out{caveat}.", detail)
    height, alt = max(380, 80 + 24 * len(rows)), "Each word's mean cosine with the others"
    draw_chart(create_odd_one_out_figure(words, means), "odd-one-out", height=height, alt=alt)


@with_query_form
def draw_heat_map_tab(form: QueryForm) -> None:
    embedding = form.embedding
    groups = [[word, *choose_related_words(embedding, word, 2)] for word in form.default_words[:4]]
    default = list(dict.fromkeys(word for group in groups for word in group))
    rows = form.draw_word_field("Words", "group", default, MAX_GROUP_SIZE)
    with form.fields:
        keep_order = draw_switch("ordered", "Keep my order")
    if len(rows) < 2:
        return form.draw_answer("A heat map needs at least two words that the model knows.")
    if not keep_order:
        rows = [rows[index] for index in compute_cluster_order(compute_similarities(embedding, rows))]
    cosines, words = compute_similarities(embedding, rows), form.get_spellings(rows)
    pairs = [(cosines[i, j], f"“{words[i][:40]}” and “{words[j][:40]}”") for i, j in combinations(range(len(rows)), 2)]
    (min_cosine, farthest_pair), (max_cosine, nearest_pair) = min(pairs), max(pairs)
    if len(pairs) == 1:
        form.draw_answer(f"{nearest_pair} have a cosine of {max_cosine:.2f}.", "1 means used alike, and 0 unrelated.")
    else:
        detail = f"Their cosine is {max_cosine:.2f}, where 1 means used alike and 0 unrelated. "
        detail += f"Least similar: {farthest_pair}, {min_cosine:.2f}."
        form.draw_answer(f"Of these words, {nearest_pair} are the most similar.", detail)
    height = max(420, 110 + 22 * len(rows))
    draw_chart(
        create_heat_map_figure(words, cosines), "heat-map", height=height, alt="The cosine of each pair of words"
    )
    with st.expander("The numbers"):
        table = pd.DataFrame(cosines.astype(float).round(3), columns=words)
        table.insert(0, " ", words, allow_duplicates=True)
        draw_table(table)
    return None
