import numpy as np

from embedlab.base.arrays import Array
from embedlab.reports.figures.style import BLUE, Figure, assemble_figure, create_axis


def create_degree_figure(degrees: Array) -> Figure:
    """Return the distribution of the nodes' `degrees`, on logarithmic axes."""
    values, counts = np.unique(degrees, return_counts=True)
    trace = {"x": values.tolist(), "y": counts.tolist(), "mode": "markers", "marker": {"color": BLUE, "size": 8}}
    trace["hovertemplate"] = "%{y:,} nodes have %{x:,} edges<extra></extra>"

    def create_log_axis(title: str, max_value: int) -> dict[str, object]:
        mantissas = (1, 2, 5) if max_value < 300 else (1,)
        ticks = [mantissa * 10**power for power in range(8) for mantissa in mantissas]
        return create_axis(title, type="log", tickvals=ticks, tickformat="~s")

    x_axis = create_log_axis("Degree (edges of a node)", values[-1])
    return assemble_figure([trace], x_axis, create_log_axis("Nodes", int(counts.max())))
