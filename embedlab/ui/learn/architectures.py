import streamlit as st

from embedlab.lessons.costs import compute_costs
from embedlab.reports.numbers import format_compact_number
from embedlab.ui.learn.lesson import Lesson, create_control_row
from embedlab.ui.navigation import create_page
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_choice, draw_number, draw_switch

# The layers, from input to output: the labels of each one's boxes, and the index of the cost term that computes it.
LAYERS = {
    "NNLM": [("the|cow|eats", None), ("concatenated vectors", 0), ("hidden layer", 1), ("grass", 2)],
    "RNNLM": [("eats", None), ("its vector", None), ("hidden layer ↻", 0), ("grass", 1)],
    "CBOW": [("the|cow|grass", None), ("mean of vectors", 0), ("", None), ("eats", 1)],
    "Skip-gram": [("eats", None), ("its vector", 0), ("", None), ("the|cow|grass", 1)],
}
YEARS = {"NNLM": 2003, "RNNLM": 2010, "CBOW": 2013, "Skip-gram": 2013}


def draw_lesson() -> None:
    header = st.container()
    with create_control_row():
        context_size = draw_number(st.slider, "n", "N, context words", 10, (2, 20))
        dim = draw_number(st.slider, "dim", "D, dimensions", 100, (50, 1000), step=50)
        hidden_size = draw_number(st.slider, "hidden", "H, hidden units", 500, (50, 1000), step=50)
        sizes = [10**power for power in range(2, 8)]
        size = draw_choice(st.select_slider, "words", "V, vocabulary", sizes, 10**5, format_func=format_compact_number)
        hierarchical = draw_switch("tree", "Hierarchical softmax")
    costs = compute_costs(context_size, dim, hidden_size, size, hierarchical)
    with header:
        ratio = sum(costs["NNLM"].values()) / sum(costs["CBOW"].values())
        draw_headline(
            f"Word2vec drops the hidden layer. Here NNLM does {ratio:,.{int(ratio < 10)}f} times CBOW's work."
        )
    st.html(f'<div class="networks">{"".join(_format_diagram(name, terms) for name, terms in costs.items())}</div>')
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(
            "Multiplications per example; orange is the costliest step. NNLM is a neural network language model, and "
            "RNNLM a recurrent one. All four predict words, whereas PPMI-SVD only counts."
        )
        label = ":primary[**Race them on your corpus**]"
        st.page_link(create_page("compare"), label=label, query_params={"compare": "Race of methods"})


def _format_diagram(name: str, terms: dict[str, float]) -> str:
    html, largest_term = "", max(terms, key=terms.__getitem__)
    for depth, (labels, term_index) in enumerate(LAYERS[name]):
        term = "" if term_index is None else list(terms)[term_index]
        if depth:
            cost = f"{term} = {format_compact_number(terms[term])}" if term else ""
            html += f'<p class="{"costliest" * (term == largest_term)}">{"↓" if labels else "&nbsp;"} {cost}</p>'
        boxes = "".join(f"<span>{label}</span>" for label in labels.split("|"))
        html += f"<div>{boxes if labels else '<i>no hidden layer</i>'}</div>"
    total = format_compact_number(sum(terms.values()))
    return f"<section><h4>{name} <small>{YEARS[name]}</small></h4>{html}<h4>{total} in total</h4></section>"


LESSON = Lesson(
    "From NNLM to word2vec",
    draw_lesson,
    "Switch on hierarchical softmax. Which step of NNLM now costs most, and how does word2vec avoid it?",
    "The hidden layer, N·D·H. Word2vec removed it. That gives a worse predictor, but one so fast that it can train on "
    "far more text, and the vectors gain more from the text than they lose with the layer. Count-based methods skip "
    "prediction altogether, and the race shows how close they come.",
    "From Mikolov et al. (2013):\n\n"
    r"**NNLM:** $ND + NDH + HV$ &emsp; **RNNLM:** $H^2 + HV$"
    "\n\n"
    r"**CBOW:** $ND + DV$ &emsp; **Skip-gram:** $N(D + DV)$"
    "\n\n"
    r"With hierarchical softmax, $V$ becomes $\log_2 V$. The paper writes $C$ for skip-gram's $N$.",
)
