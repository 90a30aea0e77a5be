"""The layout that every lesson shares: navigation, the sentence input, the formula and the question."""

from collections import Counter
from functools import lru_cache, partial
from importlib import import_module
from typing import Any

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.samples import load_samples
from embedlab.corpus.view import CorpusView
from embedlab.lessons.sentences import extract_excerpts, parse_sentences
from embedlab.reports.figures.window import is_phone
from embedlab.ui.fragments import create_fragment
from embedlab.ui.learn.lesson import PLAY_INTERVAL_SECONDS, Lesson, LessonText
from embedlab.ui.state import format_corpus_title, get_selected_corpus, get_workspace
from embedlab.ui.text import draw_headline, escape_markdown
from embedlab.ui.view.history import get_view, set_view, update_view
from embedlab.ui.view.schema import LearnView, View
from embedlab.ui.view.widgets import draw_choice, draw_switch, draw_text

# Module names. A lesson's number in the URL is its position here, from 1.
LESSONS = [
    "one_hot",
    "cooccurrence",
    "svd",
    "word2vec",
    "softmax",
    "architectures",
    "geometry",
    "rule_constant",
    "hidden_dimension",
]


def get_lesson(name: str) -> Lesson:
    return import_module(f"{__package__}.{name}").LESSON


@create_fragment
def draw_course() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-bar"):
        name = _draw_navigation()
        lesson = get_lesson(name)
        st.markdown(f"**{lesson.title}**", width="stretch")
        typed_text, use_corpus = _draw_sentence_input(lesson) if lesson.example_text else ("", False)
        with st.popover("The formula", icon=":material/function:", type="tertiary"):
            st.markdown(lesson.formula, width=560)

    def draw_body() -> None:
        try:
            lesson.draw(*([_load_text(typed_text or lesson.example_text, use_corpus)] if lesson.example_text else []))
        except EmbedlabError as error:
            draw_headline(str(error))
            st.button("Back to the example", on_click=partial(update_view, text=None, own=None))

    with st.container(gap="xsmall"):
        create_fragment(draw_body, PLAY_INTERVAL_SECONDS if get_view(LearnView).playing else None)()
    with st.container(horizontal=True, vertical_alignment="center", wrap=is_phone()):
        st.markdown(f":material/help: **{lesson.question}**")
        with st.popover("Show the answer", key=f"answer-{name}"):
            st.markdown(lesson.answer, width=520)


def _draw_navigation() -> str:
    """Return the name of the selected lesson."""

    def propose_lesson(view: View, number: int) -> View:
        shared = {name: getattr(view, name) for name in ("corpus", "model", "word", "text", "own")}
        return LearnView(lesson=number, **shared)

    numbers, style = range(1, len(LESSONS) + 1), dict[str, Any](propose=propose_lesson, label_visibility="collapsed")
    number = draw_choice(st.segmented_control, "lesson", "Lesson", numbers, **style)
    is_last = number == len(LESSONS)
    st.button("Next", on_click=lambda: set_view(propose_lesson(get_view(), number + 1)), disabled=is_last)
    return LESSONS[number - 1]


def _draw_sentence_input(lesson: Lesson) -> tuple[str, bool]:
    """Return the typed text, and whether the selected corpus is to be used instead."""
    with st.popover("Your sentences", icon=":material/edit:", type="tertiary"), st.container(width=460):
        corpus = get_selected_corpus()
        label = (
            f"Use {escape_markdown(format_corpus_title(corpus))}" if corpus else "Use the corpus (there is none yet)"
        )
        use_corpus = draw_switch("own", label, disabled=not corpus)
        style = {"placeholder": lesson.example_text, "disabled": bool(use_corpus and corpus), "height": 150}
        typed_text = draw_text("text", "Or type some, in any language", "", st.text_area, **style)
        st.button("Use them")  # it needs no handler: the text area submits when it loses focus
    return typed_text.strip(), use_corpus


def _load_text(text: str, use_corpus: bool) -> LessonText:
    if not (corpus := get_selected_corpus()) or not use_corpus:
        return LessonText(sentences := parse_sentences(text), sentences.counts)
    view, sample = get_workspace().load_corpus(corpus).text, load_samples().get(corpus.sample or "")
    excerpts = extract_excerpts(view, sample.example_words[0] if sample else None)
    return LessonText(excerpts, _count_words(view, corpus.vocabulary))


@lru_cache(maxsize=2)
def _count_words(view: CorpusView, vocabulary_size: int) -> Counter[str]:
    return Counter(dict(zip(view.words[:vocabulary_size], view.counts[:vocabulary_size].tolist(), strict=True)))
