"""Import vectors from files, arrays, a model directory, Hugging Face or a download, and store them as a model."""

import codecs
import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.settings import Setting
from embedlab.corpus.preparation import Preparation
from embedlab.embedding.embedding import Embedding
from embedlab.embedding.export import detect_format
from embedlab.embedding.metadata import attach_metadata
from embedlab.embedding.reading.contract import ReadOptions
from embedlab.embedding.reading.formats import read_files
from embedlab.embedding.reading.raw_vectors import MAX_WORDS, RawVectors, prefix_errors
from embedlab.embedding.reading.readers import get_reader
from embedlab.embedding.reading.screening import screen_rows
from embedlab.embedding.reading.token_table import VOCABULARY_FILES, read_token_table
from embedlab.ingest import hub
from embedlab.ingest.downloads import download_release_file
from embedlab.ingest.gensim_data import GLOVE
from embedlab.ingest.hub_names import is_hub_url, parse_model_name
from embedlab.ingest.uploads import open_upload, save_upload
from embedlab.jobs.job import JobRequest, JobResult
from embedlab.workspace.records import IMPORT_METHOD, ModelRecord
from embedlab.workspace.workspace import Workspace

LIMIT = Setting(
    "limit", "Keep only the first K words", int, MAX_WORDS, 1, MAX_WORDS, "The rest of the file is not read."
)
_DECIMALS = {"point": ".", ".": ".", "comma": ",", ",": ","}
_SUFFIXES = re.compile(
    r"(\.(txt|vec|bin|glove|npy|npz|[ct]sv|jsonl?|ndjson|parquet|safetensors|model|kv|pkl|gz|bz2|xz|zst|zip))+$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ImportOptions:
    name: str | None = None
    limit: int | None = None
    encoding: str | None = None
    format: str | None = None
    word_column: str | None = None
    vector_column: str | None = None
    decimal: str | None = None

    def validate(self, workspace: Workspace) -> ImportOptions:
        """Return these options normalised. Raises EmbedlabError for an invalid one."""
        try:
            encoding = self.encoding and codecs.lookup(self.encoding).name
            b"ab".decode(encoding or "utf-8", "ignore")  # rejects non-text codecs, such as zlib
        except LookupError, ValueError:
            raise EmbedlabError(f"There is no encoding named “{self.encoding}”.") from None
        name = None if self.name is None else workspace.check_name(self.name)
        if self.format is not None:
            get_reader(self.format)
        if self.decimal is not None and self.decimal not in _DECIMALS:
            raise EmbedlabError(f"decimal must be point or comma, not {self.decimal!r}.")
        limit = None if self.limit is None else LIMIT.validate_value(self.limit)
        return replace(self, name=name, limit=limit, encoding=encoding or None)

    def to_read_options(self) -> ReadOptions:
        decimal = _DECIMALS.get(self.decimal or "")
        return ReadOptions(self.limit, self.encoding, self.format, self.word_column, self.vector_column, decimal)


def create_upload_request(
    workspace: Workspace, files: Sequence[tuple[str, IO[bytes]]], options: ImportOptions
) -> JobRequest:
    params = vars(options.validate(workspace)) | {"upload": save_upload(workspace, files)}
    return JobRequest("import", params, f"Importing {_select_vectors_name(name for name, _ in files)[:80]}")


def create_hub_request(workspace: Workspace, model: str, options: ImportOptions) -> JobRequest:
    model = parse_model_name(model)
    return JobRequest("import", vars(options.validate(workspace)) | {"model": model}, f"Importing {model}")


def create_glove_request(workspace: Workspace, glove: str, options: ImportOptions) -> JobRequest:
    return JobRequest("import", vars(options.validate(workspace)) | {"glove": glove}, f"Importing {glove}")


def run_import(
    workspace: Workspace,
    progress: ProgressReporter,
    name: str | None,
    limit: int | None,
    encoding: str | None,
    upload: str = "",
    model: str = "",
    glove: str = "",
    **table_options: str | None,
) -> JobResult:
    """Import the staged `upload`, the Hugging Face `model` or the `glove` download. None is read as a local path."""
    options = ImportOptions(name, limit, encoding, **table_options)
    if upload:
        with open_upload(workspace, upload) as files:
            return {"model": _import_files(workspace, files, options, progress).id}
    workspace.require_host("Downloading")
    if model:
        read_table = partial(read_token_table, model, limit=limit)
        read = partial(hub.read_model, model, read_table, progress)
        return {"model": _import_vectors(workspace, model, read, options, progress).id}
    return {"model": _import_files(workspace, [(glove, download_release_file(glove, progress))], options, progress).id}


def import_source(
    workspace: Workspace, source: str, words: Path | None, options: ImportOptions, progress: ProgressReporter
) -> ModelRecord:
    """Import `source`, a path or a name, for the command line and Python. `words` is the path of a word list.

    A local path takes precedence, and a mistyped file name causes no network request.
    """
    options, path = options.validate(workspace), Path(os.path.expanduser(source))  # noqa: PTH111 - ~ may name no user
    if path.is_dir():
        model = path.resolve().name
        read = partial(read_token_table, model, partial(_find_file, path), options.limit)
        return _import_vectors(workspace, model, read, options, progress)
    if path.exists():
        words = words or _find_adjacent_word_list(path)
        return _import_files(workspace, [(file.name, file) for file in (path, words) if file], options, progress)
    if source in GLOVE:
        request = create_glove_request(workspace, source, options)
    elif is_hub_url(source) or (
        re.fullmatch(r"\w[\w.-]*/[\w.-]+", source) and not _SUFFIXES.search(source) and not path.parent.exists()
    ):
        request = create_hub_request(workspace, source, options)
    else:
        raise EmbedlabError(
            f"There is no file or directory {source}. A Hugging Face model is named with its owner, as in "
            "openai-community/gpt2, and a download as in glove-wiki-gigaword-50."
        )
    return workspace.models.get(run_import(workspace, progress, **request.params)["model"])


def import_from_memory(
    workspace: Workspace,
    source: object,
    words: Sequence[object] | None,
    options: ImportOptions,
    progress: ProgressReporter,
) -> ModelRecord:
    """Import `source`, an array or a DataFrame, with the screening and the limits that apply to a file."""
    from embedlab.embedding.reading.in_memory import read_from_memory  # imports pandas

    options = options.validate(workspace)
    read = partial(read_from_memory, source, words, options.to_read_options())
    options = replace(options, name=options.name or "vectors")
    return _import_vectors(workspace, "Python", read, options, progress, error_prefix="source")


def _find_file(directory: Path, name: str) -> Path | None:
    return directory / name if (directory / name).is_file() else None


def _find_adjacent_word_list(path: Path) -> Path | None:
    """Return the word list that an export writes next to `path`, or the tokeniser's file next to model weights."""
    names = [*VOCABULARY_FILES] if path.suffix == ".safetensors" else []
    if (file_format := detect_format(path.name)) and file_format.write_labels:
        names.append(file_format.get_labels_path(path).name)
    return next(filter(None, (_find_file(path.parent, name) for name in names)), None)


def _select_vectors_name(names: Iterable[str]) -> str:
    """Return the first of the file `names` that is not named like a word list."""
    return min(names, key=lambda name: bool(re.search("meta|vocab|words|label|token", name, re.IGNORECASE)))


def _import_files(
    workspace: Workspace, files: Sequence[tuple[str, Path]], options: ImportOptions, progress: ProgressReporter
) -> ModelRecord:
    read = partial(read_files, files, options.to_read_options(), progress)
    return _import_vectors(workspace, _select_vectors_name(name for name, _ in files), read, options, progress)


def _import_vectors(
    workspace: Workspace,
    source: str,
    read: Callable[[], RawVectors],
    options: ImportOptions,
    progress: ProgressReporter,
    error_prefix: str = "",
) -> ModelRecord:
    start_time = time.perf_counter()
    progress(ProgressUpdate("Reading the vectors", 0))
    raw = read()
    progress(ProgressUpdate("Checking the rows", 0))
    with prefix_errors(error_prefix or source):
        screened = screen_rows(raw)
    notes = [*raw.notes, *screened.notes]
    if len(raw.vectors) == options.limit != raw.row_count:
        total = f" of {raw.row_count:,}" if raw.row_count else ""
        notes.insert(0, f"Only the first {options.limit:,}{total} rows were read.")
    embedding = Embedding(screened.words, screened.vectors, None, Preparation(lowercase=False))
    record = ModelRecord(
        name=options.name or _SUFFIXES.sub("", source.rpartition("/")[2]),
        dim=embedding.dim,
        words=len(embedding.words),
        method=IMPORT_METHOD,
        settings={"source": source, "format": raw.format},
        preparation={"lowercase": False},
        corpus_id=None,
        min_count=None,
        seconds=time.perf_counter() - start_time,
        words_a_second=0,
        reproducible=True,
        loss=[],
        odd_rows=screened.counts,
        notes=notes,
    )
    progress(ProgressUpdate("Saving", 0))
    return workspace.save_model(record, attach_metadata(embedding, screened.metadata), {})
