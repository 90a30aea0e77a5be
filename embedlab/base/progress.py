from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ProgressUpdate:
    """The progress of one stage of a task, as a `fraction` from 0 to 1."""

    stage: str
    fraction: float
    words: int = 0  # the number of tokens read or trained on in this stage
    loss: Sequence[tuple[float, float]] = ()  # the (epoch, loss) pairs so far


ProgressReporter = Callable[[ProgressUpdate], None]
"""A callback that is called several times a second, from any thread. It raises `Cancelled` to stop the task."""


def ignore_progress(update: ProgressUpdate) -> None:
    """Discard `update`. This is the default progress callback."""
