"""Store a copy of a corpus of random walks, with other walk settings."""

from functools import partial

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter
from embedlab.base.settings import Settings
from embedlab.ingest.corpora import run_upload, store_corpus
from embedlab.jobs.job import JobQueue, JobRequest, JobResult
from embedlab.kinds import get_kind
from embedlab.kinds.contract import Options
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

run_graph = partial(run_upload, kind="graph")  # a job that version 0.1.0 queued has no parameter "kind"


def create_walks_request(corpus: CorpusRecord, overrides: Options, name: str | None = None) -> JobRequest:
    """Return the request that copies `corpus` with `overrides` in place of those walk settings."""
    kind = get_kind(corpus.kind)
    if not kind.walk_settings:
        raise EmbedlabError(f"Walks are for graphs, and {corpus.name} is {kind.nouns.data}.")
    overrides = {key: value for key, value in overrides.items() if value is not None}
    settings = kind.resolve_walk_settings(corpus.walks | overrides, corpus.vocabulary)
    suffix = "".join(f"-{key}{value:g}" for key, value in settings.items() if value != corpus.walks[key])
    params = {"corpus": corpus.id, "walks": settings, "name": name or corpus.name[:60] + suffix}
    return JobRequest("walks", params, f"Walking {corpus.name}", JobQueue.QUICK)


def run_walks(workspace: Workspace, progress: ProgressReporter, corpus: str, walks: Settings, name: str) -> JobResult:
    record = workspace.corpora.get(corpus)
    source = get_kind(record.kind).load_source(workspace.load_corpus(record))
    copy = store_corpus(workspace, record.kind, source, name, walks, progress, own_scores=record.own_scores)
    return {"corpus": copy.id}
