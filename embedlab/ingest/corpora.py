"""Store files, uploads and samples of any corpus kind in the workspace."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import IO, Any

from embedlab.base.errors import EmbedlabError, NotFoundError
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.base.settings import Setting
from embedlab.corpus.corpus import DEFAULT_MIN_COUNT, Corpus
from embedlab.corpus.documents import DocumentSource
from embedlab.corpus.names import find_merged_names
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.samples import load_samples
from embedlab.ingest.downloads import download_release_file
from embedlab.ingest.uploads import UploadId, open_upload, save_upload
from embedlab.jobs.job import JobQueue, JobRequest, JobResult
from embedlab.jobs.locks import lock_computation
from embedlab.kinds import DEFAULT_KIND, get_kind
from embedlab.kinds.contract import Options
from embedlab.workspace.files import generate_id
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

TEXT8 = "text8"  # a sample that has to be downloaded
MIN_COUNT = Setting(
    "min_count", "Minimum count", int, DEFAULT_MIN_COUNT, 1, 10**6, "Anything rarer is left out of the vocabulary."
)
UploadedFiles = Iterable[tuple[str, IO[bytes]]]


def store_corpus(
    workspace: Workspace,
    kind: str,
    source: Any,
    name: str,
    options: Options,
    progress: ProgressReporter = ignore_progress,
    get_replaced: Callable[[], CorpusRecord | None] = lambda: None,
    **fields: Any,
) -> CorpusRecord:
    """Build a corpus of `kind` from `source` and `options`, and return its record, which also gets `fields`.

    `get_replaced` is called once the corpus is built, and returns any corpus that it supersedes.
    """
    corpus_kind, corpus_id, min_count = get_kind(kind), generate_id(), options.get("min_count")
    if min_count is not None:
        min_count = MIN_COUNT.validate_value(min_count)
    with workspace.corpora.create_item(corpus_id) as directory:
        corpus, kind_fields = corpus_kind.build_corpus(source, options, directory, progress)
        min_count = (min_count or corpus.suggest_min_count()) if corpus_kind.has_min_count else 1
        record = CorpusRecord(
            id=corpus_id,
            name=name,
            kind=kind,
            documents=int(corpus.has_tokens.sum()),
            tokens=len(corpus.text.ids),
            min_count=min_count,
            vocabulary=_count_vocabulary(corpus, kind, min_count),
            preparation=corpus.preparation.to_query_options(),
            files=len(corpus.files),
            **kind_fields,
            **fields,
        )
        return workspace.publish_item(workspace.corpora, record, get_replaced())


def store_with_split_names(
    workspace: Workspace, source: DocumentSource, name: str, options: Options, progress: ProgressReporter
) -> CorpusRecord:
    """Store text like `store_corpus`, after a first segmentation that finds the names to add to its dictionary."""
    if options.get("min_count") is not None:
        MIN_COUNT.validate_value(options["min_count"])  # before the slow first pass
    with workspace.corpora.create_item(generate_id()) as directory:
        first_pass, _ = get_kind().build_corpus(source, options, directory, progress)
        options = {**options, "preparation": add_names_to_dictionary(first_pass, first_pass.preparation)}
        return store_corpus(workspace, DEFAULT_KIND, first_pass.to_source(), name, options, progress)


def add_names_to_dictionary(corpus: Corpus, preparation: Preparation) -> Preparation:
    """Return `preparation`, with the names that are under-segmented in `corpus` added to its dictionary."""
    return replace(
        preparation, dictionary=[*preparation.dictionary, *(each.name for each in find_merged_names(corpus.text))]
    )


def set_min_count(workspace: Workspace, corpus: CorpusRecord, min_count: int) -> CorpusRecord:
    """Change the minimum count of `corpus`, and return its updated record."""
    vocabulary_size = _count_vocabulary(workspace.load_corpus(corpus), corpus.kind, MIN_COUNT.validate_value(min_count))
    return workspace.update_record(workspace.corpora, corpus, min_count=min_count, vocabulary=vocabulary_size)


def _count_vocabulary(corpus: Corpus, kind: str, min_count: int) -> int:
    if not (size := corpus.text.count_vocabulary(min_count)):
        raise EmbedlabError(f"No {get_kind(kind).nouns.token} occurs {min_count:,} times. Lower the minimum count.")
    return size


def find_stored_sample(workspace: Workspace, sample: str) -> CorpusRecord | None:
    return next((record for record in workspace.corpora.all() if record.sample == sample), None)


def add_sample(workspace: Workspace, sample: str, progress: ProgressReporter = ignore_progress) -> CorpusRecord:
    """Return the record of `sample`, storing it first if need be. A classroom stores one copy, in the host's space."""
    if record := find_stored_sample(workspace, sample):  # without the lock, which a read-only workspace cannot take
        return record
    if sample == TEXT8:
        workspace.require_host("Downloading")
    with lock_computation(workspace, ["sample", sample], progress):
        record = find_stored_sample(workspace, sample) or _store_sample(workspace.host, sample, progress)
    return workspace.corpora.get(record.id)  # as this user sees it


def _store_sample(workspace: Workspace, name: str, progress: ProgressReporter) -> CorpusRecord:
    if name == TEXT8:
        source = get_kind().read_files([(f"{TEXT8}.gz", download_release_file(TEXT8, progress))], [], {}, progress)
        return store_corpus(workspace, DEFAULT_KIND, source, name, {}, progress, sample=name)
    progress(ProgressUpdate("Opening the sample", 0))
    sample = load_samples()[name]
    source = get_kind(sample.kind).read_sample(sample)
    return store_corpus(workspace, sample.kind, source, name, {"label_column": sample.label}, progress, sample=name)


def open_corpus(workspace: Workspace, name: str, progress: ProgressReporter = ignore_progress) -> CorpusRecord:
    """Return the stored corpus or the sample called `name`. A sample is stored on first use."""
    try:
        return workspace.corpora.get_by_name(name)
    except NotFoundError as error:
        if name not in (*load_samples(), TEXT8):
            raise NotFoundError(f"{error} The samples are: {', '.join(load_samples())}.") from None
        return add_sample(workspace, name, progress)


def create_sample_request(sample: str) -> JobRequest:
    return JobRequest("sample", {"sample": sample}, f"Reading {sample}", JobQueue.QUICK)


def run_sample(workspace: Workspace, progress: ProgressReporter, sample: str) -> JobResult:
    return {"corpus": add_sample(workspace, sample, progress).id}


def create_upload_request(
    workspace: Workspace,
    name: str,
    files: UploadedFiles,
    options: Options | None = None,
    kind: str = DEFAULT_KIND,
    label_files: UploadedFiles = (),
) -> JobRequest:
    """Save `files` and `label_files`, and return the request that reads them with `options` as the corpus `name`."""
    label_files = list(label_files)
    upload, reading = save_upload(workspace, [*label_files, *files]), dict(options or {})
    params = {"upload": upload, "name": name, "reading": reading, "kind": kind, "label_files": len(label_files)}
    return JobRequest(get_kind(kind).upload_job, params, f"Reading {name}", JobQueue.QUICK)


def run_upload(
    workspace: Workspace,
    progress: ProgressReporter,
    upload: UploadId,
    name: str,
    reading: Options | None = None,
    kind: str = DEFAULT_KIND,
    label_files: int = 0,
) -> JobResult:
    """Store `upload` as a corpus, with the options `reading`. Its first `label_files` files hold labels."""
    with open_upload(workspace, upload) as files:
        source = get_kind(kind).read_files(files[label_files:], files[:label_files], reading or {}, progress)
        return {"corpus": store_corpus(workspace, kind, source, name, reading or {}, progress).id}
