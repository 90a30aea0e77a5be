"""The "Race of methods" tab: held-out score against training time, and each method's neighbours of a word."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from embedlab.base.errors import EmbedlabError
from embedlab.base.resources import count_cores
from embedlab.methods import METHODS, get_method_title
from embedlab.methods.contract import MAX_DIM
from embedlab.reports.numbers import format_estimate
from embedlab.studies.race.result import RaceResult
from embedlab.studies.race.study import DEFAULT_METHODS, SEED_COUNT, RaceStudy
from embedlab.ui.chart import draw_chart
from embedlab.ui.compare.words import draw_word_input, list_example_words
from embedlab.ui.state import get_workspace
from embedlab.ui.study_control import draw_live_view, draw_report_links, draw_study_control
from embedlab.ui.table import draw_table
from embedlab.ui.text import draw_error, draw_headline, escape_markdown
from embedlab.ui.view.widgets import draw_multiple_choice, draw_optional_number
from embedlab.workspace.records import CorpusRecord

_NUMBER_COLUMNS = {  # the title, the format and the help of each
    "score": ("Score", "%.3f", "The held-out score, averaged over the seeds."),
    "margin": ("Margin", "%.3f", "The gap to the best that test items and seeds can explain, at 95% confidence."),
    "seeds": ("Seeds", "%d", "How many times the method was trained."),
    "seed_std": ("Seed SD", "%.4f", "The standard deviation of the score between seeds."),
    "seconds": ("Seconds", "%.1f", "Of one training run, on one core."),
}


def draw_race_tab(corpus: CorpusRecord) -> None:
    header, style = st.container(), dict[str, Any](format_func=get_method_title, label_visibility="collapsed")
    selected = draw_multiple_choice(st.pills, "racing", "Methods", list(METHODS), DEFAULT_METHODS, **style)
    controls = st.container(horizontal=True, vertical_alignment="center")
    with controls:
        style = {"placeholder": "Dimension: the rule's", "width": 210, "label_visibility": "collapsed"}
        dim = draw_optional_number("race_dim", "Dimension", (1, MAX_DIM), **style)
    if not selected:
        draw_error("Select at least one method.")
        return
    try:
        study = RaceStudy.plan(get_workspace(), corpus, [name for name in METHODS if name in selected], dim)
    except EmbedlabError as error:
        draw_error(str(error))
        return
    result = study.load_ranking(get_workspace())
    with controls:
        label = "Finish the race" if result.finished else "Start the race"
        is_running = draw_study_control(study, label, is_complete=result.is_complete)
    if is_running:
        draw_live_view(lambda: _draw_ranking(study.load_ranking(get_workspace()), header), is_live=True)
        return
    if result.pending:
        slowest = max(run.estimate_seconds(get_workspace()) for run in result.pending)
        seconds = max(slowest, study.estimate_remaining_seconds(get_workspace(), result.pending) / count_cores()) + 2
        controls.caption(f"It takes {format_estimate(seconds)}, or less if few methods are close.")
    _draw_ranking(result, header)
    if result.finished:
        _draw_table(corpus, result)
        draw_report_links(study)


def _draw_ranking(result: RaceResult, header: DeltaGenerator) -> None:
    with header:
        draw_headline(result.summary)
    if figure := result.create_figure():
        draw_chart(figure, "race", height=370, alt="Each method's held-out score against its training time")
    elif result.pending and not result.finished:
        st.write(
            "Each method trains on the same text, at the same dimension, on one core. "
            "Then each must predict masked words in the same held-out passages, on which none was trained."
        )
    for message in result.error_messages:
        st.warning(escape_markdown(message))


def _draw_table(corpus: CorpusRecord, result: RaceResult) -> None:
    best = result.finished[0]
    word = draw_word_input(list_example_words(corpus, best.embedding)[0], "Neighbours of")
    is_known = best.embedding.get_row(word) is not None
    if not is_known:
        spellings = ", ".join(best.embedding.suggest_spellings(word))
        st.info(
            escape_markdown(
                f"“{word[:40]}” is not in the training vocabulary." + f" Try: {spellings}." * bool(spellings)
            )
        )
    table = result.to_frame(word=word if is_known else None)
    table["method"] = table["method"].map(get_method_title)
    table["neighbours"] = table["neighbours"].str.join(", ") if is_known else ""
    config = {"method": "Method", "kind": "Kind", "neighbours": st.column_config.TextColumn("Neighbours", width=500)}
    for name, (title, pattern, description) in _NUMBER_COLUMNS.items():
        config[name] = st.column_config.NumberColumn(title, format=pattern, help=description, width=70)
    draw_table(table, column_config=config, height="content", placeholder="")
    if result.has_scores:
        st.caption(
            f"{best.score.used:,} test items at {best.dim} dimensions; chance is {best.score.chance:.3f}. "
            f"Each method has its default settings, and those near the best train with {SEED_COUNT} seeds. "
            "A method whose bar reaches the dashed line is level with the best. "
            "The score rewards topical similarity, so it underrates NNLM and RNNLM, which learn syntax."
        )
