from html import escape

import numpy as np

from embedlab.corpus.view import CorpusView
from embedlab.reports.figures.style import BLUE, GREY, Figure, add_opacity, assemble_figure, create_axis


def create_zipf_figure(view: CorpusView, vocabulary_size: int, noun: str) -> Figure:
    """Return count against rank on log axes, with the ranks beyond `count_vocabulary` in grey. `noun` names a token."""
    total = len(view.words)
    sampled_ranks = np.geomspace(1, total, 400).round().astype(int)
    ranks = np.unique(np.r_[sampled_ranks, vocabulary_size, min(vocabulary_size + 1, total)])
    segments = [(f"Kept: {vocabulary_size:,} {noun}s", BLUE, ranks[ranks <= vocabulary_size])]
    if vocabulary_size < total:
        segments.append((f"Too rare: {total - vocabulary_size:,}", GREY, ranks[ranks >= vocabulary_size]))
    traces = [
        {
            "name": name,
            "x": segment_ranks.tolist(),
            "y": view.counts[segment_ranks - 1].tolist(),
            "hovertext": [escape(view.words[rank - 1], quote=False) for rank in segment_ranks],
            "mode": "lines" if total > 50 else "lines+markers",
            "line": {"color": colour, "width": 3},
            "fill": "tozeroy",
            "fillcolor": add_opacity(colour, 0.12),
            "hovertemplate": "<b>%{hovertext}</b><br>rank %{x:,}, count %{y:,}<extra></extra>",
        }
        for name, colour, segment_ranks in segments
    ]
    log_scale = {
        "type": "log",
        "tickvals": [10**power for power in range(10)] if view.counts[0] > 30 else [1, 2, 5, 10, 20, 50, 100, 1000],
        "tickformat": "~s",
    }
    x_axis, y_axis = create_axis(f"Rank of the {noun} (the Zipf plot)", **log_scale), create_axis("Count", **log_scale)
    return assemble_figure(traces, x_axis, y_axis, showlegend=True, hovermode="x")
