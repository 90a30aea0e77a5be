"""Users' words in a figure. Plotly reads text as HTML, links included."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.embedding.escapes import make_whitespace_visible
from embedlab.reports.figures.labels import choose_label_positions, estimate_text_width
from embedlab.reports.figures.style import TEXT_COLOURS

MAX_LABEL_LENGTH = 24


def get_word_font(size: int = 14) -> dict[str, Any]:
    """Return a font in the light theme's text colour, which a page replaces in the dark theme."""
    return {"size": size, "color": TEXT_COLOURS["light"]}


def truncate_word(word: str) -> str:
    return make_whitespace_visible(word if len(word) <= MAX_LABEL_LENGTH else f"{word[: MAX_LABEL_LENGTH - 1]}…")


def escape_word(word: str) -> str:
    return escape(truncate_word(word), quote=False)


def create_word_axis(words: Sequence[str], spacing: float | None = None, **options: Any) -> dict[str, Any]:
    """Return an axis of `words` by index, since Plotly would read 1850 as a number and merge equal truncated labels.

    `spacing` is the pixels for each word on a horizontal axis. Words that need more are turned upright.
    """
    ticks: dict[str, Any] = {"tickvals": list(range(len(words))), "ticktext": list(map(escape_word, words))}
    ticks["tickfont"] = get_word_font(14 if spacing is None else min(14, int(0.8 * spacing)))
    if spacing is not None:
        ticks["tickangle"] = -90 * any(estimate_text_width(truncate_word(word)) > 0.9 * spacing for word in words)
    return {**ticks, "showgrid": False, "zeroline": False, "automargin": True, **options}


def compute_padded_range(values: Array, fraction: float) -> list[float]:
    padding = max(float(np.ptp(values)), 0.1) * fraction
    return [float(values.min()) - padding, float(values.max()) + padding]


def create_labelled_trace(
    words: Sequence[str],
    points: Array,
    ranges: Sequence[Sequence[float]],
    size: tuple[float, float],
    avoid: Sequence[Array] = (),
) -> dict[str, Any]:
    """Return a trace whose labels overlap neither each other nor `avoid`, in a plot of at least `size` pixels."""
    low, high = np.array(ranges).T
    pixels, line = ([tuple((point - low) / (high - low) * size) for point in each] for each in (points, avoid))
    sides = choose_label_positions([f" {truncate_word(word)}" for word in words], pixels, line, *size)
    return {
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "mode": "markers+text",
        "text": [escape_word(word) if side else "" for word, side in zip(words, sides, strict=True)],
        "textposition": [side or "top center" for side in sides],
        "textfont": get_word_font(),
        "hovertext": list(map(escape_word, words)),
        "hoverinfo": "text",
    }
