"""The settings of the random walks."""

from collections.abc import Mapping
from typing import Any

from embedlab.base.settings import Setting

DEFAULT_STEP_BUDGET, MAX_STEPS = 80_000_000, 500_000_000


def _suggest_walk_count(context: Mapping[str, Any]) -> int:
    return max(2, min(10, DEFAULT_STEP_BUDGET // (context["nodes"] * context["walk_length"])))


WALK_SETTINGS = (
    Setting("walk_length", "Walk length", int, 40, 2, 1000, "The number of nodes in each walk."),
    Setting("walks", "Walks per node", int, _suggest_walk_count, 1, 1000, "How many walks start at each node."),
    Setting("p", "p", float, 1.0, 0.1, 10, "Return parameter: below 1, walks tend to go back. p = q = 1 is DeepWalk."),
    Setting("q", "q", float, 1.0, 0.1, 10, "In-out parameter: below 1, walks tend outward. Above 1, they stay local."),
)
