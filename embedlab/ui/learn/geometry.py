import math

import numpy as np
import streamlit as st

from embedlab.base.arrays import Array
from embedlab.lessons.geometry import DIMS, PAIR_COUNT, compute_distortion_bound, measure_distortions, sample_angles
from embedlab.reports.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Figure,
    add_opacity,
    assemble_figure,
    create_axis,
    create_dimension_axis,
    create_line,
)
from embedlab.ui.chart import draw_chart
from embedlab.ui.learn.lesson import FIGURE_HEIGHT, Lesson, create_control_row
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_choice

TOLERANCE_DEGREES = 10
POINT_COUNTS = [10, 30, 100, 300, 1000]


def draw_lesson() -> None:
    header, height = st.container(), FIGURE_HEIGHT - 30
    with create_control_row():
        dim = draw_choice(st.select_slider, "n", "Dimensions n", DIMS, 3)
        point_count = draw_choice(st.select_slider, "points", "Points N", POINT_COUNTS, 300, width=260)
    angles = sample_angles(dim)
    with header:
        fraction = np.mean(abs(angles - 90) < TOLERANCE_DEGREES)
        tolerance = f"within {TOLERANCE_DEGREES}° of a right angle"
        draw_headline(f"In {dim:,} dimensions, {fraction:.0%} of random pairs are {tolerance}.")
    left, right = st.columns(2, gap="medium")
    with left:
        draw_chart(_create_angle_figure(angles), "angles", height=height, alt="The angles between random vectors")
        st.write(
            f"The angles of {PAIR_COUNT:,} random pairs. Vectors at a right angle are **orthogonal**: their dot "
            "product is 0."
        )
    with right:
        content = _create_distortion_figure(point_count, dim)
        draw_chart(content, "distortion", height=height, alt="Distortion against dimension")
        bound = compute_distortion_bound(point_count, dim)
        bound_text = "gives no bound yet" if math.isnan(bound) else f"bounds it at {bound:.0%}"
        st.write(
            f"A random projection of {point_count:,} one-hot vectors changes squared distances by up to "
            f"**{measure_distortions(point_count)[dim][0]:.0%}**. The Johnson-Lindenstrauss (JL) lemma {bound_text}."
        )


def _create_angle_figure(angles: Array) -> Figure:
    counts, edges = np.histogram(angles, np.arange(0, 181, 2.5))
    centres = (edges[:-1] + 1.25).tolist()
    colours = [GREEN if abs(centre - 90) < TOLERANCE_DEGREES else add_opacity(GREY, 0.7) for centre in centres]
    bars = {"type": "bar", "x": centres, "y": counts.tolist(), "marker": {"color": colours}, "hoverinfo": "skip"}
    return assemble_figure(
        [bars], create_axis("Angle", range=[0, 180], dtick=30, ticksuffix="°"), create_axis("Pairs"), bargap=0.1
    )


def _create_distortion_figure(point_count: int, selected_dim: int) -> Figure:
    maxima, medians = zip(*measure_distortions(point_count).values(), strict=True)
    bounds = {dim: compute_distortion_bound(point_count, dim) for dim in np.geomspace(32, DIMS[-1], 60)}
    bounds = {dim: bound for dim, bound in bounds.items() if not math.isnan(bound)}
    ring = {"symbol": "circle-open", "size": 20, "color": BLUE, "line": {"width": 3}}
    traces = [
        create_line("Worst pair", DIMS, maxima, BLUE),
        create_line("Median", DIMS, medians, GREY),
        create_line("JL bound", bounds, bounds.values(), ORANGE, "dash"),
        create_line("", [selected_dim], [maxima[DIMS.index(selected_dim)]], BLUE, mode="markers", marker=ring),
    ]
    y_axis = create_axis("Distortion", type="log", tickvals=[0.03, 0.1, 0.3, 1, 3, 10], tickformat=",.0%")
    return assemble_figure(traces, create_dimension_axis([2, 8, 32, 128, 512, 2048]), y_axis)


LESSON = Lesson(
    "High-dimensional geometry",
    draw_lesson,
    "Go from 30 points to 900. By what factor must the dimension grow to keep the same bound?",
    "Only by a factor of 2. The Johnson-Lindenstrauss lemma requires a dimension that grows with the logarithm of N, "
    "and 900 is 30 squared. That is why a few hundred dimensions can represent a hundred thousand words.",
    r"The cosine of two random directions has mean $0$ and standard deviation $1/\sqrt{n}$."
    "\n\n"
    r"Johnson and Lindenstrauss: there is a projection to $n$ dimensions that keeps all squared distances among $N$ "
    r"points within a factor $1 \pm \varepsilon$, if $n \ge 4 \ln N \big/ (\varepsilon^2/2 - \varepsilon^3/3)$. "
    r"Multiplying by a random matrix, a **random projection**, often does. $\varepsilon$ is the **distortion**.",
)
