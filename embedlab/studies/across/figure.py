from typing import TYPE_CHECKING

from embedlab.analysis.comparison import NEIGHBOUR_COUNT
from embedlab.reports.figures.style import (
    ORANGE,
    Figure,
    assemble_figure,
    create_axis,
    create_dimension_axis,
    create_line,
)

if TYPE_CHECKING:
    from embedlab.studies.across.result import AcrossResult


def create_across_figure(result: AcrossResult) -> Figure:
    """Return the neighbour overlap of each dimension of `result` with the best dimension."""
    notes = ["" if score is None else f", held-out score {score:.3f}" for score in result.scores]
    hover = "%{x} dimensions: %{y:.1f} shared%{text}<extra></extra>"
    curve = create_line("", result.dims, result.overlaps, ORANGE, mode="lines+markers", text=notes, hovertemplate=hover)
    y_axis = create_axis(f"Neighbours shared with {result.best_dim} dimensions", range=[0, NEIGHBOUR_COUNT + 0.5])
    return assemble_figure([curve], create_dimension_axis(result.dims), y_axis)
