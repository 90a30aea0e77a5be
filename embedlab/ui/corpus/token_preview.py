"""Excerpts with their tokens, marking those that the pending preparation would change."""

from difflib import SequenceMatcher
from functools import lru_cache
from html import escape

import streamlit as st

from embedlab.corpus.corpus import Corpus
from embedlab.corpus.preparation import Preparation, format_phrase
from embedlab.corpus.preview import Excerpt, estimate_phrases, preview_excerpts
from embedlab.ui.text import escape_markdown

EXCERPT_COUNT = 4


def draw_token_preview(corpus: Corpus, preparation: Preparation, text_column: str | None, custom_text: str) -> None:
    st.html(_format_preview(corpus, preparation, text_column, custom_text))
    if pairs := estimate_phrases(corpus, preparation):
        st.caption(
            escape_markdown(f"About {len(pairs):,} phrases, such as {', '.join(map(format_phrase, pairs[:8]))}.")
        )
    elif preparation.phrases:
        st.caption("No pair of words co-occurs often enough to be a phrase.")


@lru_cache(maxsize=16)
def _format_preview(corpus: Corpus, preparation: Preparation, text_column: str | None, custom_text: str) -> str:
    html = "".join(map(_format_excerpt, preview_excerpts(corpus, preparation, text_column, custom_text, EXCERPT_COUNT)))
    return f'<div class="token-preview">{html or "<p>There are no words here.</p>"}</div>'


def _format_excerpt(excerpt: Excerpt) -> str:
    chips = []
    matcher = SequenceMatcher(None, excerpt.before, excerpt.after, autojunk=False)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        tag = {"equal": "span", "delete": "del"}.get(change, "ins")
        words = excerpt.before[old_start:old_end] if change == "delete" else excerpt.after[new_start:new_end]
        chips += [f"<{tag}>{escape(word)}</{tag}>" for word in words]
    return f'<p dir="auto">{escape(excerpt.text)}</p><div dir="auto">{"".join(chips)}</div>'
