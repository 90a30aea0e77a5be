"""Estimate the time and memory of training before it starts."""

from collections.abc import Iterator
from itertools import islice
from statistics import median

from embedlab.base.errors import EmbedlabError
from embedlab.base.resources import get_memory_limit
from embedlab.base.settings import Settings
from embedlab.methods import METHODS, get_method
from embedlab.methods.cost import CorpusSize, Cost
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

USABLE_MEMORY_FRACTION = 0.85
_OVERHEAD_BYTES = 3e8  # Python and its libraries
_MIN_CALIBRATION_SECONDS = 1  # a shorter training says little about the machine's speed


def estimate_cost(workspace: Workspace, corpus: CorpusRecord, method: str, settings: Settings) -> Cost:
    """Return the cost of training `method` on `corpus`, with the time calibrated on the workspace's last models."""
    cost = _compute_cost(CorpusSize(corpus.tokens, corpus.vocabulary), method, settings)
    return Cost(cost.seconds * median([1.0, *islice(_iter_time_ratios(workspace), 5)]), cost.bytes)


def _iter_time_ratios(workspace: Workspace) -> Iterator[float]:
    """Yield each stored model's actual training time divided by its estimate."""
    for model in workspace.models.all():
        is_comparable = model.method in METHODS and model.seconds > _MIN_CALIBRATION_SECONDS and not model.started_from
        if corpus := is_comparable and workspace.find_training_corpus(model):
            yield (
                model.seconds
                / _compute_cost(CorpusSize(corpus.tokens, model.words), model.method, model.settings).seconds
            )


def check_memory(corpus: CorpusRecord, method: str, settings: Settings) -> None:
    """Raise EmbedlabError, with the two most effective remedies, if training `method` would not fit in memory."""

    def compute_bytes(tokens: int = corpus.tokens, words: int = corpus.vocabulary, **overrides: int) -> float:
        return _compute_cost(CorpusSize(tokens, words), method, settings | overrides).bytes

    required_bytes, usable_bytes = compute_bytes(), USABLE_MEMORY_FRACTION * get_memory_limit()
    if required_bytes <= usable_bytes:
        return
    bytes_by_remedy = {  # each remedy halves one quantity
        f"lower {setting.name} ({settings[setting.name]:,})": compute_bytes(**{setting.name: half})
        for setting in get_method(method).settings
        if setting.type is int and (half := settings[setting.name] // 2) >= setting.min_value
    }
    bytes_by_remedy["raise the corpus's minimum count"] = compute_bytes(words=corpus.vocabulary // 2)
    bytes_by_remedy["train on a subset of the corpus"] = compute_bytes(tokens=corpus.tokens // 2)
    ranking = sorted(bytes_by_remedy.items(), key=lambda item: item[1])
    remedies = [remedy for remedy, byte_count in ranking if byte_count < 0.97 * required_bytes][:2]
    raise EmbedlabError(
        f"{get_method(method).title} would need about {required_bytes / 1e9:.1f} GB of memory, and this machine can "
        f"give {usable_bytes / 1e9:.1f}. To make it fit, {' or '.join(remedies) or 'use a larger machine'}."
    )


def _compute_cost(size: CorpusSize, method: str, settings: Settings) -> Cost:
    return get_method(method).estimate_cost(size, settings) + Cost(0.05, _OVERHEAD_BYTES + 8 * size.token_count)
