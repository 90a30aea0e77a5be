"""The Why tab: the contexts that two words share, and excerpts from the documents."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from embedlab.analysis.quotes import Quote
from embedlab.kinds import get_kind
from embedlab.queries.examples import choose_related_words
from embedlab.queries.unknown_words import explain_missing_corpus
from embedlab.queries.why import SimilarityEvidence, explain_similarity
from embedlab.reports.figures.contexts import create_contexts_figure
from embedlab.reports.figures.style import BLUE, GREY, ORANGE, add_opacity
from embedlab.reports.numbers import format_count
from embedlab.ui.chart import draw_chart
from embedlab.ui.questions.form import QueryForm, format_word_list, with_query_form
from embedlab.ui.state import get_workspace
from embedlab.ui.table import draw_table
from embedlab.ui.text import escape_markdown
from embedlab.ui.view.widgets import draw_choice

MAX_PLOTTED_CONTEXTS, MAX_NEIGHBOUR_RANK = 10, 100


@with_query_form
def draw_why_tab(form: QueryForm) -> None:
    first_rows = form.draw_word_field("Word", "first", form.default_words[:1], 1)
    default = choose_related_words(form.embedding, form.get_spellings(first_rows)[0], 1) if first_rows else []
    second_rows = form.draw_word_field("Other word", "second", default, 1)
    if not first_rows or not second_rows:
        return form.draw_answer("Type two words that the model knows, to see what they have in common.")
    first, second = form.get_spellings(first_rows + second_rows)
    if (corpus := get_workspace().find_training_corpus(form.model)) is None:
        cosine = form.embedding.unit_vectors[first_rows[0]] @ form.embedding.unit_vectors[second_rows[0]]
        sentence = f"“{first[:40]}” and “{second[:40]}” have a cosine of {cosine:.2f}, with no text to show why."
        return form.draw_answer(sentence, explain_missing_corpus(form.model, "Finding shared contexts"))
    result = explain_similarity(get_workspace(), form.model, first, second)
    form.draw_answer(*_format_answer(result))
    if not result.contexts:
        return _draw_quotes(result, None)
    contexts, alt = result.contexts[:MAX_PLOTTED_CONTEXTS], f"The contexts that {first} and {second} share"
    left, right = st.columns([2, 3], gap="medium")
    with left:
        draw_chart(create_contexts_figure(result.words, contexts), "shared-contexts", height=390, alt=alt)
    with right:
        if (kind := get_kind(corpus.kind)).has_text:
            _draw_quotes(result, _draw_context_picker([context.word for context in contexts]))
        else:
            st.write(f"These {kind.nouns.token}s occur near both of them in {kind.nouns.contexts}.")
    return _draw_context_table(result)


def _format_answer(result: SimilarityEvidence) -> tuple[str, str]:
    first, second = (f"“{word[:40]}”" for word in result.words)
    detail = (
        f"Their cosine is {result.similarity:.2f}, which makes {second} neighbour {result.rank:,} of {first}. They "
        f"co-occur within {format_count(result.window, 'word')} {format_count(result.cooccurrence_count, 'time')}."
    )
    is_neighbour = result.rank <= MAX_NEIGHBOUR_RANK
    if not result.contexts:
        warning = " Their similarity has little support: test its stability under Neighbours." if is_neighbour else ""
        return f"{first} and {second} share no context more often than chance.", detail + warning
    shared = format_word_list([context.word for context in result.contexts[:3]])
    return f"{first} and {second} {'' if is_neighbour else 'are not near, though '}both occur beside {shared}.", detail


def _draw_context_picker(options: list[str]) -> str:
    style: dict[str, Any] = {"wrap": True, "size": "small", "label_visibility": "collapsed"}
    return draw_choice(st.pills, "beside", "Lines beside", options, format_func=escape_markdown, **style)


def _draw_quotes(result: SimilarityEvidence, context: str | None) -> None:
    for word, colour in zip(result.words, (BLUE, ORANGE), strict=True):
        st.html("".join(_format_quote(quote, colour) for quote in result.quotes(word, context, limit=2)))


def _format_quote(quote: Quote, colour: str) -> str:
    highlights = sorted((span, fill) for span, fill in ((quote.word, colour), (quote.context, GREY)) if span)
    html, offset = "", 0
    for (start, end), fill in highlights:
        style = f"background:{add_opacity(fill, 0.3)};color:inherit;font-weight:600;border-radius:3px;padding:0 2px"
        html += f'{escape(quote.text[offset:start])}<mark style="{style}">{escape(quote.text[start:end])}</mark>'
        offset = end
    style = "margin:0 0 .5rem;padding-left:.7rem;line-height:1.35;overflow-wrap:anywhere"
    source = f'<cite style="opacity:.65;font-size:.85rem">{escape(quote.source)}</cite>'
    return f'<p style="{style};border-left:3px solid {colour}">{html}{escape(quote.text[offset:])}<br>{source}</p>'


def _draw_context_table(result: SimilarityEvidence) -> None:
    with st.expander(f"The {format_count(len(result.contexts), 'strongest shared context')}, in numbers"):
        table: dict[str, list[object]] = {"Context": [context.word for context in result.contexts]}
        for side, word in enumerate(result.words):
            table[f"Count with {word}"] = [context.counts[side] for context in result.contexts]
            table[f"Lift with {word}"] = [round(context.lifts[side], 1) for context in result.contexts]
        draw_table(pd.DataFrame(table))
        st.caption(
            "Lift is the co-occurrence count divided by the count expected by chance. A context is listed if both are "
            "at least 2 for each word. Even unrelated words share a few. This describes the text, not the training."
        )
