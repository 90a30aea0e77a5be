"""The function that runs each kind of job."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from embedlab.base.errors import NotFoundError
from embedlab.base.progress import ProgressReporter
from embedlab.jobs.job import JobResult, PendingDependencies
from embedlab.studies import STUDIES, get_study_type
from embedlab.workspace.workspace import Workspace

# The jobs that are not studies: by kind, the module that has `run_<kind>`.
_MODULES = {
    "sample": "ingest.corpora",
    "upload": "ingest.corpora",
    "preview": "ingest.previews",
    "prepare": "ingest.preparation",
    "graph": "ingest.graphs",
    "walks": "ingest.graphs",
    "train": "training.train",
    "import": "ingest.vectors",
    "demo": "training.demo",
    "map": "queries.maps",
    "shrink": "training.shrink",
}


def get_job_function(kind: str) -> Callable[..., JobResult | PendingDependencies]:
    """Return the function `(workspace, progress, **params)` that runs a job of `kind`, importing only what it needs."""
    if kind in STUDIES:
        return partial(_run_study, kind)
    if kind in _MODULES:
        return getattr(import_module(f"embedlab.{_MODULES[kind]}"), f"run_{kind}")
    for study_type in map(get_study_type, STUDIES):
        if kind in study_type.subtasks:
            return study_type.subtasks[kind]
    raise NotFoundError(f"There is no kind of job named {kind!r}. Another version of embedlab may have queued it.")


def _run_study(
    name: str, workspace: Workspace, progress: ProgressReporter, /, **params: Any
) -> JobResult | PendingDependencies:
    result = get_study_type(name).from_params(params).run_study(workspace, progress)
    return (
        result if isinstance(result, PendingDependencies) else {}
    )  # the result is in the cache, for `load_partial_result`
