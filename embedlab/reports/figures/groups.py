"""The cosines within a short list of words."""

from collections.abc import Sequence

import numpy as np

from embedlab.base.arrays import Array
from embedlab.reports.figures.style import BLUE, GREY, ORANGE, RED, Figure, add_opacity, assemble_figure, create_axis
from embedlab.reports.figures.window import is_phone, scale_width
from embedlab.reports.figures.words import create_word_axis, escape_word, get_word_font

MAX_ANNOTATED_WORDS, MIN_ANNOTATED_CELL_WIDTH = 18, 20  # pixels


def create_odd_one_out_figure(words: Sequence[str], means: Array) -> Figure:
    """Return a bar chart of `means`, the mean cosine of each of `words` with the others, lowest first."""
    order = np.argsort(means, kind="stable")
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": means[order].tolist(),
        "y": list(range(len(words))),
        "marker": {"color": [ORANGE] + [BLUE] * (len(words) - 1)},
        "texttemplate": "%{x:.2f}",
        "textposition": "outside",
        "textfont": get_word_font(),
        "hoverinfo": "skip",
    }
    padding = 0.18 if is_phone() else 0.06  # for the numbers
    x = create_axis(
        "Mean cosine with the other words", range=[min(0, means.min() - padding), max(0.1, means.max() + padding)]
    )
    return assemble_figure(
        [bars], x, create_word_axis([words[index] for index in order], autorange="reversed"), bargap=0.35
    )


def create_heat_map_figure(words: Sequence[str], cosines: Array) -> Figure:
    """Return a heat map of the pairwise `cosines` of `words`. Zero is transparent, so it suits both themes."""
    labels = list(map(escape_word, words))
    cells = {
        "type": "heatmap",
        "z": cosines.astype(float).round(3).tolist(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [
            [0, add_opacity(RED, 0.7)],
            [0.5, add_opacity(RED, 0.02)],
            [0.5, add_opacity(BLUE, 0.02)],
            [1, add_opacity(BLUE, 0.7)],
        ],
        "colorbar": {"thickness": 12, "outlinewidth": 0, "title": {"text": "Cosine"}, "tickcolor": GREY},
        "xgap": 2,
        "ygap": 2,
        "hovertext": [[f"{a}, {b}" for b in labels] for a in labels],
        "hovertemplate": "%{hovertext}: %{z:.2f}<extra></extra>",
    }
    cell_width = scale_width(750, 110 if is_phone() else 200) / len(words)
    traces, font = [cells | {"showscale": not is_phone()}], get_word_font(min(14, int(cell_width / 1.9)))
    # In a separate trace, the numbers take the theme's text colour.
    if len(words) <= MAX_ANNOTATED_WORDS and cell_width >= MIN_ANNOTATED_CELL_WIDTH:
        y, x = np.indices(cosines.shape).reshape(2, -1).tolist()
        numbers = [f"{round(cosine, 2) + 0:.2f}" for cosine in cosines.ravel().tolist()]
        numbers = [text.replace("0.", ".").replace("1.00", "1") for text in numbers] if is_phone() else numbers
        traces.append({"x": x, "y": y, "text": numbers, "mode": "text", "textfont": font, "hoverinfo": "skip"})
    limits = [-0.5, len(words) - 0.5]
    return assemble_figure(
        traces,
        create_word_axis(words, cell_width, side="top", range=limits),
        create_word_axis(words, range=limits[::-1]),
    )
