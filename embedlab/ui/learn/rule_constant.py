import math

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from embedlab.dimension.published import ALBERT_SCORES, WORD2VEC_SCORES
from embedlab.dimension.rule import compute_entropy_offset, compute_rule_dim, solve_exact_dim
from embedlab.lessons.entropy import compute_rule_constant, simulate_entropy
from embedlab.reports.figures.style import (
    BLUE,
    GREEN,
    ORANGE,
    PINK,
    RED,
    Figure,
    assemble_figure,
    create_axis,
    create_dimension_axis,
    create_line,
)
from embedlab.ui.chart import draw_chart
from embedlab.ui.learn.lesson import FIGURE_HEIGHT, Lesson, create_control_row
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_choice

VIEWS = ARGUMENT, EVIDENCE = "The argument", "The evidence"
VOCABULARY_SIZES, SCALES = [32, 64, 128, 256, 512, 1024], [0.5, 0.75, 1.0, 1.5, 2.0]


def draw_lesson() -> None:
    header, row = st.container(gap="xsmall"), create_control_row()
    with row:
        view = draw_choice(st.segmented_control, "view", "Show", VIEWS)
    if view == EVIDENCE:
        _draw_evidence(header)
        return
    with row:
        size = draw_choice(st.select_slider, "words", "Vocabulary size N", VOCABULARY_SIZES, 512)
        scale = draw_choice(st.select_slider, "scale", "Squared norm (length) of a vector, ÷ n", SCALES, 1.0)
    root = solve_exact_dim(size, scale)
    with header:
        note = " The rule uses 8.33." * (scale == 1)
        draw_headline(
            f"The entropy reaches zero at n = {root:.0f}, about {compute_rule_constant(scale):.2f} ln N.{note}"
        )
        st.write(
            "Give each word a random vector, and sample a pair by its dot product. **Entropy** measures how "
            "uncertain that choice is."
        )
    content = _create_entropy_figure(size, scale, root)
    draw_chart(content, "entropy", height=FIGURE_HEIGHT - 10, alt="Entropy against dimension")


def _create_entropy_figure(vocabulary_size: int, scale: float, root: float) -> Figure:
    dims, simulated_dims = np.linspace(1, 1.4 * root, 40), np.unique(np.linspace(2, 1.4 * root, 14).astype(int))
    predicted = [2 * math.log(vocabulary_size) + compute_entropy_offset(dim, scale) for dim in dims]
    simulated = [simulate_entropy(vocabulary_size, dim, scale) for dim in simulated_dims.tolist()]
    dot, diamond = {"size": 11, "color": BLUE}, {"size": 16, "symbol": "diamond", "color": GREEN}
    traces = [
        create_line("By the formula", dims, predicted, ORANGE),
        create_line("Simulated: never below zero", simulated_dims, simulated, BLUE, mode="markers", marker=dot),
        create_line(f"Zero at {root:.1f}", [root], [0], GREEN, mode="markers", marker=diamond),
    ]
    return assemble_figure(traces, create_axis("Dimension n"), create_axis("Entropy", zeroline=True, zerolinewidth=2))


def _draw_evidence(header: DeltaGenerator) -> None:
    with header:
        draw_headline("The rule gives the right order of magnitude, but more text can use more dimensions.")
        st.write(
            "**For:** ALBERT gains nothing past 128, and Lai et al. (2015) saw little gain past 50. "
            "**Against:** word2vec still improves at 600."
        )
    traces = [
        create_line(
            name, scores, scores.values(), colour, mode="lines+markers", hovertemplate="%{y} at %{x}<extra></extra>"
        )
        for (name, _, scores), colour in zip((ALBERT_SCORES, *WORD2VEC_SCORES), (GREEN, RED, PINK), strict=True)
    ]
    traces.append(
        create_line(
            f"The rule: {compute_rule_dim(ALBERT_SCORES.size):.0f}",
            [compute_rule_dim(ALBERT_SCORES.size)] * 2,
            [0, 90],
            ORANGE,
            "dash",
        )
    )
    content = assemble_figure(
        traces, create_dimension_axis([50, 64, 100, 128, 256, 300, 600, 768]), create_axis("Published score, %")
    )
    draw_chart(content, "evidence", height=FIGURE_HEIGHT - 10, alt="Published scores against dimension")


LESSON = Lesson(
    "Where 8.33 comes from",
    draw_lesson,
    "Change the vectors' norm. Which part of the rule still holds, and which does not?",
    "The ln N holds, and the 8.33 does not. The constant is 21 at half the squared norm, and 4.3 at double. Nothing "
    "forces real vectors to have the norm that the argument assumes. So take the rule as a first estimate, and then "
    "measure.",
    r"Su Jianlin's argument: let $p(i, j) \propto e^{\langle u_i, v_j \rangle}$, with $\langle u, v \rangle = "
    r"s\,n \cos\theta$ for random directions. Its entropy is about $2 \ln N + h_n$."
    "\n\n"
    r"At $s = 1$, $h_n \approx -0.24\,n$, so the entropy is zero at $n = 2 \ln N / 0.24 = 8.33 \ln N$. With the "
    r"unrounded $0.2406$ the constant is $8.31$."
    "\n\n"
    r"In general it is $-4 / \ln(1 - \rho^2)$, where $\rho = (\sqrt{1 + 4s^2} - 1) / 2s$.",
)
