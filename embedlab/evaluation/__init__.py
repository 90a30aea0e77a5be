"""The registry of metrics. Naming a module here adds its scores to every study, page and report.

Importing the registry or a metric's module loads neither numba nor scikit-learn.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from embedlab.base.errors import EmbedlabError

if TYPE_CHECKING:
    from embedlab.evaluation.contract import Metric

METRICS = {  # in the order in which their scores are shown
    "held-out": "held_out",
    "links": "links",
    "probe": "probe",
    "pairs": "pairs",
    "analogies": "analogies",
}


def get_metric_types() -> dict[str, type[Metric]]:
    """Return the class of each registered metric, by its name in METRICS."""
    return {name: import_module(f"{__name__}.{module}").METRIC for name, module in METRICS.items()}


@cache
def get_metric(key: str) -> Metric:
    """Return the metric for the stored `key`, such as "held-out" or "probe:topic". Raise EmbedlabError if unknown."""
    for metric_type in get_metric_types().values():
        if key in metric_type.fixed_keys or (":" in key and key.partition(":")[0] in metric_type.key_prefixes):
            return metric_type(key)
    raise EmbedlabError(f"There is no metric with the key {key!r}.")


def list_fixed_metrics() -> list[Metric]:
    """Return the metrics whose keys depend on no label and no user's file."""
    return [metric_type(key) for metric_type in get_metric_types().values() for key in metric_type.fixed_keys]


def get_test_set_types() -> dict[str, type[Metric]]:
    """Return the class of each metric that reads a user's file, by its option, such as "pairs"."""
    return {option: each for each in get_metric_types().values() if (option := each.file_option)}


@cache
def get_metric_versions() -> dict[str, int]:
    """Return the version of each registered metric. They are part of the key of every cached score."""
    return {name: metric_type.version for name, metric_type in get_metric_types().items()}
