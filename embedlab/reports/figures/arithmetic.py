"""Vector arithmetic drawn as arrows, in the plane of its words' first two principal components."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.embedding.arithmetic import ArithmeticResult
from embedlab.embedding.embedding import Embedding
from embedlab.reports.figures.style import BLUE, GREEN, GREY, ORANGE, Figure, assemble_figure
from embedlab.reports.figures.window import scale_width
from embedlab.reports.figures.words import compute_padded_range, create_labelled_trace

MIN_WIDTH, RUNNER_UP_COUNT = 620, 4


class Marker(NamedTuple):
    label: str
    vector: Array
    colour: str
    size: int


def create_arithmetic_figure(
    embedding: Embedding, result: ArithmeticResult, height: int, runner_up_count: int = RUNNER_UP_COUNT
) -> Figure:
    """Return a figure, `height` pixels tall, of the terms of `result`, their sum and its nearest words."""
    arrows = _compute_arrows(embedding, result)
    best, *runners_up = (embedding.get_spelling(answer.word) for answer in result.neighbours[: runner_up_count + 1])

    def create_marker(word: str, colour: str, size: int) -> Marker:
        return Marker(word, embedding.unit_vectors[embedding.require_row(word)], colour, size)

    markers = [Marker("the sum", result.vector, ORANGE, 13), create_marker(best, GREEN, 14)]
    if _is_analogy(result):
        markers += [create_marker(word, BLUE, 11) for word in dict.fromkeys(term.word for term in result.terms)]
    else:
        start = len(result.terms) - len(arrows)  # 1 if the arrows start at the first word, 0 if at the origin
        markers += [create_marker(term.word, BLUE, 11) for term in result.terms[:start]]
        for (sign, word), arrow in zip(result.terms[start:], arrows, strict=True):
            markers.append(Marker(f"{'+' if sign > 0 else '−'} {word}", arrow.mean(axis=0), ORANGE, 7))
    # The sum is a linear combination of the terms, so it is left out of the fit.
    basis = _fit_plane(np.array([marker.vector for marker in markers[1:]]), arrows[0][1] - arrows[0][0])
    bold = slice(1, len(markers))
    markers += [create_marker(word, GREY, 7) for word in runners_up]
    labels, vectors, colours, sizes = map(list, zip(*markers, strict=True))
    points, arrows = np.array(vectors) @ basis, [arrow @ basis for arrow in arrows]
    residual = points[:2]  # from the sum to its nearest word

    ranges = [compute_padded_range(values, 0.14) for values in np.vstack([points, *arrows]).T]
    obstacles = [point for segment in (*arrows, residual) for point in np.linspace(segment[0], segment[1], 60)]
    trace = create_labelled_trace(labels, points, ranges, (scale_width(MIN_WIDTH, 20), height - 20), avoid=obstacles)
    if runners_up and not all(trace["text"][bold]):  # their labels have displaced a more important one
        return create_arithmetic_figure(embedding, result, height, runner_up_count=0)
    symbols = ["diamond", *["circle"] * (len(markers) - 1)]
    trace["marker"] = {"color": colours, "size": sizes, "symbol": symbols, "opacity": 1, "line": {"width": 0}}
    trace["text"][bold] = [f"<b>{text}</b>" for text in trace["text"][bold]]
    x, y = residual.T.tolist()
    residual_trace = {"x": x, "y": y, "mode": "lines", "line": {"color": GREEN, "dash": "dot"}, "hoverinfo": "skip"}
    x_axis, y_axis = ({"range": limits, "visible": False} for limits in ranges)
    layout = {"showlegend": False, "margin": dict.fromkeys("lrtb", 10), "annotations": list(map(_create_arrow, arrows))}
    return assemble_figure([residual_trace, trace], x_axis, y_axis, **layout)


def _is_analogy(result: ArithmeticResult) -> bool:
    return sorted(term.sign for term in result.terms) == [-1, 1, 1]


def _compute_arrows(embedding: Embedding, result: ArithmeticResult) -> list[Array]:
    """Return each arrow's endpoints: two parallel offsets for an analogy, and otherwise the successive partial sums."""
    unit, signs = embedding.unit_vectors[result.rows], np.array([term.sign for term in result.terms])
    if _is_analogy(result):
        (start, end), (origin,) = unit[signs > 0], unit[signs < 0]
        return [np.stack([origin, end]), np.stack([start, result.vector])]
    partial_sums = np.cumsum(signs[:, None] * unit, axis=0)
    if len(partial_sums) == 1 or signs[0] < 0:
        partial_sums = np.vstack([np.zeros(embedding.dim), partial_sums])
    return [np.stack(endpoints) for endpoints in pairwise(partial_sums)]


def _fit_plane(vectors: Array, x_direction: Array) -> Array:
    """Return the first two principal components of `vectors`, rotated so that `x_direction` points to the right."""
    basis = np.zeros((vectors.shape[1], 2))
    basis[:, : vectors.shape[1]] = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[2][:2].T
    x, y = x_direction @ basis
    angle = np.arctan2(y, x)
    return basis @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _create_arrow(endpoints: Array) -> dict[str, Any]:
    (ax, ay), (x, y) = endpoints.tolist()
    style = {"arrowcolor": ORANGE, "arrowwidth": 2.5, "arrowhead": 2, "standoff": 8, "startstandoff": 8}
    return {"ax": ax, "ay": ay, "x": x, "y": y, "axref": "x", "ayref": "y", "text": "", **style}
