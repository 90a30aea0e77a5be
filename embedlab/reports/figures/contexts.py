"""The shared contexts of two words, as a diverging bar chart."""

import math
from collections.abc import Sequence

from embedlab.analysis.contexts import SharedContext
from embedlab.reports.figures.style import BLUE, ORANGE, Figure, assemble_figure, create_axis
from embedlab.reports.figures.words import create_word_axis, escape_word


def create_contexts_figure(words: tuple[str, str], contexts: Sequence[SharedContext]) -> Figure:
    """Return bars of the log lift of each of `contexts`: to the left for `words[0]`, to the right for `words[1]`."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": escape_word(words[side]),
            "x": [sign * math.log10(context.lifts[side]) for context in contexts],
            "y": list(range(len(contexts))),
            "marker": {"color": colour},
            "hovertext": [f"{item.counts[side]:,} times, {item.lifts[side]:,.0f}× chance" for item in contexts],
            "hoverinfo": "text",
        }
        for side, (sign, colour) in enumerate([(-1, BLUE), (1, ORANGE)])
    ]
    limit = math.log10(max(10, *(lift for context in contexts for lift in context.lifts))) * 1.05
    powers = range(-int(limit), int(limit) + 1)
    ticks = {"tickvals": list(powers), "ticktext": [f"{10 ** abs(power):,}" for power in powers], "tickangle": 0}
    x = create_axis("Lift: times more often than chance", range=[-limit, limit], showgrid=True, **ticks)
    y = create_word_axis([context.word for context in contexts], range=[max(len(contexts), 6) - 0.5, -0.5])
    return assemble_figure(traces, x, y, barmode="relative", bargap=0.3)
