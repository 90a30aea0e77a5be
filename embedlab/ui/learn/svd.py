import numpy as np
import streamlit as st

from embedlab.base.arrays import Array, normalise_rows
from embedlab.lessons.cooccurrence import factorise_counts
from embedlab.lessons.sentences import FARM_TEXT
from embedlab.maps.projections import project_pca
from embedlab.reports.figures.heatmaps import Heatmap, create_heatmap_figure
from embedlab.reports.figures.plane import create_plane_figure
from embedlab.reports.figures.style import BLUE, GREY, Figure, add_opacity, assemble_figure, create_axis
from embedlab.reports.numbers import format_count
from embedlab.ui.chart import draw_chart
from embedlab.ui.learn.lesson import FIGURE_HEIGHT, MAX_FIGURE_WORDS, Lesson, LessonText, create_control_row
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_number, draw_switch

MAX_RANK = 40


def draw_lesson(text: LessonText) -> None:
    header, (left, right) = st.container(gap="xsmall"), st.columns([8, 5], gap="small")
    with left, create_control_row():
        slider_container = st.container()
        svd = factorise_counts(text.sentences, 2, draw_switch("ppmi", "PPMI", True))
        max_rank = min(MAX_RANK, len(svd.words))
        with slider_container:
            k = draw_number(st.slider, "k", "k, the dimensions kept for each word", 4, (1, max_rank))
    with header:
        retained = f"retain{'s' * (k == 1)} {svd.compute_retained_fraction(k):.0%} of the matrix"
        draw_headline(f"{format_count(k, 'dimension')} per word, instead of {len(svd.words)}, {retained}.")
        st.write(
            "**PPMI** scores how much more often than chance two words co-occur. **SVD** finds the matrix's main "
            "components."
        )
    words = text.sentences.list_frequent_words(MAX_FIGURE_WORDS)
    rows = [svd.words.index(word) for word in words]
    original, reconstructed = (matrix[np.ix_(rows, rows)] for matrix in (svd.matrix, svd.reconstruct_matrix(k)))
    max_value = float(original.max())
    with left:
        heatmaps = [
            Heatmap(original, "The matrix", words, max_value=max_value),
            Heatmap(reconstructed, f"Rebuilt from {k}", max_value=max_value),
            Heatmap(original - reconstructed, "Residual (what is lost)", max_value=max_value),
        ]
        content = create_heatmap_figure(heatmaps, gap=0.03, top=4)
        draw_chart(
            content, "matrices", height=FIGURE_HEIGHT - 10, alt="The matrix, its reconstruction and the residual"
        )
    with right:
        draw_chart(
            _create_spectrum_figure(svd.singular_values, k), "singular-values", height=130, alt="The singular values"
        )
        content = create_plane_figure(words, project_pca(normalise_rows(svd.compute_vectors(k)))[rows], (330, 260))
        draw_chart(content, "plane", height=FIGURE_HEIGHT - 75, alt="The words in a plane")


def _create_spectrum_figure(singular_values: Array, k: int) -> Figure:
    values = singular_values[:MAX_RANK].tolist()
    marker = {"color": [BLUE] * k + [add_opacity(GREY, 0.5)] * (len(values) - k)}
    bars = {"type": "bar", "x0": 1, "y": values, "marker": marker, "hovertemplate": "%{y:.2f}<extra></extra>"}
    x_axis = create_axis("Each component's size (singular value)", showticklabels=False)
    return assemble_figure([bars], x_axis, create_axis(""), margin={"l": 4, "r": 4, "t": 4, "b": 4})


LESSON = Lesson(
    "From counts to vectors",
    draw_lesson,
    "Why might a small k be better than the whole matrix?",
    "The smallest components are mostly **noise**: accidents of this one text. Dropping them fills in pairs that "
    "never co-occurred but could have, so words with similar contexts move closer. Too small a k loses real "
    "differences as well. Choosing the dimension is a trade-off between the two.",
    r"Positive pointwise mutual information: $\text{PPMI}_{wc} = \max\left(0, \ln \frac{P(c \mid w)}{P(c)}\right)$, "
    r"with $P(c) \propto \text{count}(c)^{3/4}$ and a window of 2."
    "\n\n"
    r"Singular value decomposition: $M \approx U_k S_k V_k^\top$, and the vectors are $U_k \sqrt{S_k}$. The fraction "
    r"retained is $\sum_{i \le k} s_i^2 \big/ \sum_i s_i^2$. The plane shows the vectors' directions, projected to "
    "two dimensions by principal component analysis (PCA).",
    FARM_TEXT,
)
