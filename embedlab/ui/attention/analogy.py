"""Skip-gram's score matrix beside attention's. The same function fits both, to show that they are one problem."""

from functools import cache

import numpy as np
import streamlit as st

from embedlab.base.arrays import Array
from embedlab.dimension.attention import FittedHead, create_pattern, fit_head
from embedlab.reports.figures.heatmaps import Heatmap, create_heatmap_figure
from embedlab.ui.chart import draw_chart
from embedlab.ui.text import draw_headline

SENTENCES = ["king rules castle", "queen rules castle", "cow eats grass", "goat eats grass"]
WORDS = ["king", "queen", "rules", "castle", "cow", "goat", "eats", "grass"]
TOKENS = ["the", "old", "queen", "rules", "from", "her", "high", "tower"]
DIM = 4


def draw_analogy_tab() -> None:
    draw_headline("Skip-gram and attention both build an N × N matrix from n-dimensional vectors.")
    skipgram_head, attention_head = _fit_examples()
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Skip-gram:** which words occur near this word?")
        _draw_factors("skip-gram", skipgram_head, WORDS, "word", "context")
    with right:
        st.markdown("**Attention:** which tokens does this token attend to?")
        _draw_factors("attention", attention_head, TOKENS, "query", "key")
    st.markdown(
        "| | Skip-gram | Attention |\n|---|---|---|\n"
        f"| **N** = {len(TOKENS)} | words in the vocabulary | tokens in the sequence |\n"
        f"| **n** = {DIM} | the dimension | the head size |\n"
        "| A row | softmax of a word's dot products with every context | softmax of a query's dot products with "
        "every key |"
    )
    st.caption(
        f"One was fitted to the sentences “{'”, “'.join(SENTENCES)}”, and the other to attend to the previous token. "
        "If n is too small, no vectors can give sharply peaked rows, so the same bound on n applies to both."
    )


def _draw_factors(name: str, head: FittedHead, labels: list[str], row_role: str, column_role: str) -> None:
    heatmaps = [
        Heatmap(head.queries, f"{row_role}: N × n", labels),
        Heatmap(head.keys, f"{column_role}: N × n"),
        Heatmap(head.attention, "their softmax: N × N", column_labels=labels),
    ]
    content = create_heatmap_figure(heatmaps, [1, 1, 2.3], top=60, min_pixels=400)
    draw_chart(content, name, height=300, alt=f"The vectors and the matrix of {name}")


@cache
def _fit_examples() -> tuple[FittedHead, FittedHead]:
    """Return a head fitted to the contexts in SENTENCES, and one fitted to the previous token."""
    lines = [sentence.split() for sentence in SENTENCES]

    def find_contexts(word: str) -> Array:
        return np.resize([WORDS.index(other) for line in lines if word in line for other in line if other != word], 4)

    skipgram_head = fit_head(np.array(list(map(find_contexts, WORDS))), DIM, scaled=False)
    return skipgram_head, fit_head(create_pattern("previous", len(TOKENS), 1), DIM, scaled=False)
