"""Tokenise a stored corpus again with other options."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter
from embedlab.corpus.documents import Document, FileReport
from embedlab.corpus.metadata import resolve_field
from embedlab.corpus.preparation import Preparation
from embedlab.ingest.corpora import store_corpus
from embedlab.jobs.job import JobQueue, JobRequest, JobResult
from embedlab.jobs.scheduler import JobScheduler
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace


def create_prepare_request(
    corpus: CorpusRecord, preparation: Preparation, text_column: str | None = None, name: str | None = None
) -> JobRequest:
    params = {"corpus": corpus.id, "preparation": asdict(preparation), "text_column": text_column, "name": name}
    return JobRequest("prepare", params, f"Preparing {corpus.name}", JobQueue.QUICK)


def run_prepare(
    workspace: Workspace,
    progress: ProgressReporter,
    corpus: str,
    preparation: dict[str, Any],
    text_column: str | None,
    name: str | None,
) -> JobResult:
    """Store a re-tokenised copy of `corpus`. It replaces the original, unless `name` is set or that is in use."""
    old = workspace.corpora.get(corpus)
    stored = workspace.load_corpus(old)
    if text_column is not None:
        if not any(report.text_column for report in stored.files):
            raise EmbedlabError(f"{old.name} was not read from a table, so text_column={text_column!r} does not apply.")
        text_column = resolve_field(stored.metadata, text_column)
    options = {
        "preparation": Preparation(**preparation),
        "min_count": None if old.min_count == stored.suggest_min_count() else old.min_count,
        "label_column": old.label if old.label and old.label != text_column else "",
    }

    def get_replaced() -> CorpusRecord | None:
        return None if name or is_in_use(workspace, old) else old

    source = stored.to_source(text_column=text_column)
    if stored.preparation.language:  # the reports have that option's value, which must not pass for a detected one
        source.files = map(_clear_language, source.files)
    new = store_corpus(
        workspace, old.kind, source, name or old.name, options, progress, get_replaced, own_scores=old.own_scores
    )
    return {"corpus": new.id}


def _clear_language(file: tuple[FileReport, Iterable[Document]]) -> tuple[FileReport, Iterable[Document]]:
    file[0].language = ""
    return file


def is_in_use(workspace: Workspace, corpus: CorpusRecord) -> bool:
    """Return True if `corpus` is a sample or the host's, or has models, subsets, cached results or active jobs."""
    jobs = (job for job in JobScheduler(workspace).list_visible_jobs() if job.kind != "prepare")
    workspaces = [workspace.host, *workspace.list_visitors()]
    return bool(
        corpus.sample
        or not workspace.corpora.is_own(corpus)
        or any(model.corpus_id == corpus.id for each in workspaces for model in each.models.list_own())
        or any(subset.part_of == corpus.id for each in workspaces for subset in each.corpora.list_own())
        or any((workspace.corpora.get_directory(corpus) / "derived").glob("*"))
        or any(corpus.id in str(job.params) for job in jobs)
    )
