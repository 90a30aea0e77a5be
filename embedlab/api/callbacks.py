"""Adapt a user's progress callback to the internal `ProgressReporter` interface."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import cast

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ignore_progress

ProgressCallback = Callable[[str, float], object] | ProgressReporter | None


def adapt_progress(callback: ProgressCallback) -> ProgressReporter:
    """Wrap `callback(stage, fraction)`. A callback with one parameter, like the command line's, is not wrapped."""
    if callback is None:
        return ignore_progress
    if _accepts_arguments(callback, 2):
        report = cast(Callable[[str, float], None], callback)
        return lambda update: report(update.stage, min(1.0, max(0.0, float(update.fraction))))
    if _accepts_arguments(callback, 1):
        return cast(ProgressReporter, callback)
    raise EmbedlabError("progress must be a function that takes two arguments: stage and fraction.")


def _accepts_arguments(callback: Callable[..., object], argument_count: int) -> bool:
    try:
        inspect.signature(callback, annotation_format=Format.FORWARDREF).bind(*range(argument_count))
    except TypeError:
        return False
    except ValueError:  # a built-in without a signature
        pass
    return True
