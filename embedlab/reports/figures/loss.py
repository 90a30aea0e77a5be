from collections.abc import Sequence

from embedlab.reports.figures.style import BLUE, Figure, assemble_figure, create_axis


def create_loss_figure(loss: Sequence[tuple[float, float]], epochs: float) -> Figure:
    trace = {
        "x": [epoch for epoch, _ in loss],
        "y": [value for _, value in loss],
        "mode": "lines+markers",
        "marker": {"size": 5},
        "line": {"color": BLUE, "width": 3},
        "hovertemplate": "epoch %{x:.1f}: %{y:.3f}<extra></extra>",
    }
    return assemble_figure([trace], create_axis("Epoch", range=[0, epochs * 1.01]), create_axis("Loss for one example"))
