"""The definition of a lesson, and the widgets that several lessons share."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import streamlit as st

from embedlab.lessons.sentences import Sentences, Window
from embedlab.reports.figures.words import truncate_word
from embedlab.ui.view.history import amend_view, get_view, update_view
from embedlab.ui.view.schema import LearnView
from embedlab.ui.view.widgets import draw_number

FIGURE_HEIGHT = 350  # pixels
MAX_FIGURE_WORDS = 16  # the row labels that fit in that height
PLAY_INTERVAL_SECONDS = 0.7
_VISIBLE_RADIUS = 7  # words on each side of a window's centre


class LessonText(NamedTuple):
    sentences: Sentences
    counts: Counter[str]  # of the whole corpus, if the sentences are excerpts from one


@dataclass(frozen=True)
class Lesson:
    title: str
    draw: Callable[..., None]  # takes a LessonText if `example_text` is set, and otherwise no argument
    question: str
    answer: str
    formula: str  # Markdown
    example_text: str = ""


def create_control_row() -> Any:
    return st.container(horizontal=True, vertical_alignment="center", gap="medium")


def quote_word(word: str) -> str:
    return f"“{truncate_word(word)}”"


def draw_player(max_step: int, initial_step: int = 1, skip_count: int = 0) -> int:
    """Draw Play, Step, a button that advances `skip_count` steps and a slider, and return the current step.

    While it plays, the course reruns the lesson on a timer, and each rerun advances one step in the same history entry.
    """
    view = get_view(LearnView)
    step = min(max(1, view.step or initial_step) + bool(view.playing), max_step)
    if view.playing:
        amend_view(step=step, playing=step < max_step or None)
        if step == max_step:
            st.rerun()  # which stops the timer

    def advance_steps(step_count: int) -> None:
        update_view(step=min(max_step, (get_view(LearnView).step or initial_step) + step_count))

    with st.container(horizontal=True, width="content", gap="xsmall"):
        label, icon = ("Pause", ":material/pause:") if view.playing else ("Play", ":material/play_arrow:")
        if st.button(label, icon=icon, type="primary", width=96):
            update_view(playing=not view.playing or None, step=1 if step == max_step else step - bool(view.playing))
            st.rerun()
        st.button("Step", on_click=advance_steps, args=(1,))
        if skip_count:
            st.button(f"+{skip_count}", on_click=advance_steps, args=(skip_count,))
    limits = 1, max_step
    return draw_number(st.slider, "step", "Steps", step, limits, label_visibility="collapsed") if max_step > 1 else 1


def draw_window(window: Window, max_size: int = 0, note: str = "") -> None:
    """Draw the sentence of `window` with its centre and context marked. Other words within `max_size` are outlined."""
    spans, (sentence, centre, size) = [], window
    for position in range(max(0, centre - _VISIBLE_RADIUS), min(len(sentence), centre + _VISIBLE_RADIUS + 1)):
        distance = abs(position - centre)
        role = "centre" if not distance else "context" if distance <= size else "skipped" * (distance <= max_size)
        spans.append(f'<span class="{role}">{escape(truncate_word(sentence[position]))}</span>')
    st.html(f'<div class="context-window">{"".join(spans)}<p>{escape(note)}</p></div>')
