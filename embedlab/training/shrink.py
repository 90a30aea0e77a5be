"""Store a copy of a model whose dimension is reduced by PCA."""

import time
from dataclasses import replace

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.dimension.reduction import PcaReduction
from embedlab.embedding.metadata import attach_metadata, get_metadata
from embedlab.jobs.job import JobQueue, JobRequest, JobResult
from embedlab.workspace.files import generate_id
from embedlab.workspace.records import PCA_METHOD, ModelRecord
from embedlab.workspace.workspace import Workspace


def create_shrink_request(workspace: Workspace, model: ModelRecord, dim: int, name: str | None = None) -> JobRequest:
    """Return the job that stores `model` reduced to `dim`. Raise EmbedlabError if `dim` or `name` is invalid."""
    if not isinstance(dim, int) or not 1 <= dim < model.dim:
        raise EmbedlabError(f"dim must be an integer from 1 to below the model's {model.dim}, not {dim!r}.")
    name = f"{model.name[:80]}-pca-{dim}" if name is None else workspace.check_name(name)
    return JobRequest("shrink", {"model": model.id, "dim": dim, "name": name}, f"Saving {name}", JobQueue.QUICK)


def run_shrink(workspace: Workspace, progress: ProgressReporter, model: str, dim: int, name: str) -> JobResult:
    source, start_time = workspace.models.get(model), time.perf_counter()
    embedding = workspace.load_embedding(source)
    reduced = attach_metadata(PcaReduction(embedding).reduce_to(dim), get_metadata(embedding))
    record = replace(
        source,
        id=generate_id(),
        created=time.time(),
        name=name,
        dim=dim,
        method=PCA_METHOD,
        settings={"dim": dim, "narrowed from": source.name, "centre": bool(source.settings.get("centre"))},
        seconds=time.perf_counter() - start_time,
        words_a_second=0,
        loss=[],
        odd_rows={"zero": int(reduced.is_zero.sum())},
        notes=[],
        measures={},
    )
    progress(ProgressUpdate("Saving", 0))
    return {"model": workspace.save_model(record, reduced, {}).id}
