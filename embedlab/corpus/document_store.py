"""The first stage of building a corpus: store the raw text and the metadata of its documents."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.corpus import limits
from embedlab.corpus.decoding import detect_language
from embedlab.corpus.disk_array import DiskArray
from embedlab.corpus.documents import Document, DocumentSource, FileReport
from embedlab.corpus.metadata import Metadata, resize_columns, set_fields
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.scripts import WritingSystem, detect_writing_system
from embedlab.corpus.token_lists import StringList, format_column_note, is_token_column
from embedlab.corpus.token_rules import select_spelling, set_spelling

_SAMPLE_LENGTH, _LANGUAGE_SAMPLE_LENGTH = 20_000, 2000  # characters
_LIST_SAMPLE_DOCUMENTS, _LIST_SAMPLE_LENGTH = 300, 1_000_000
_PROGRESS_INTERVAL = 200_000  # bytes; each file adds 1,000, so that empty files also advance it


@dataclass
class DocumentStore:
    source: DiskArray  # UTF-8; every document ends with a line break
    starts: array[int] = field(default_factory=lambda: array("q"))  # each document's byte offset
    metadata: Metadata = field(default_factory=dict)
    files: list[FileReport] = field(default_factory=list)  # each has `rows` documents, in this order


def store_documents(
    source: DocumentSource, target: DiskArray, preparation: Preparation, progress: ProgressReporter
) -> DocumentStore:
    """Append the text of `source` to `target`, and return the offsets, metadata and file reports."""
    store, next_update = DocumentStore(target), 0

    def report_progress() -> None:
        nonlocal next_update
        if (work := len(target) + 1000 * len(store.files)) >= next_update:
            next_update = work + _PROGRESS_INTERVAL
            progress(ProgressUpdate("Reading", source.get_progress()))
        limits.check_byte_count(len(target))

    for report, documents in source.files:
        store.files.append(report)
        limits.check_file_count(len(store.files))
        first_document, start = len(store.starts), len(target)
        try:
            sample = _store_file(store, report, _format_lists(documents, report), report_progress)
            _detect_conventions(report, sample, preparation)
        except limits.CorpusTooLargeError:
            raise
        except EmbedlabError as error:  # roll back, so that no file is stored partially
            report.left_out = str(error)
            target.truncate(start)
            del store.starts[first_document:]
            resize_columns(store.metadata, first_document, pad=False)
        report.rows, report.size = len(store.starts) - first_document, len(target) - start
        report_progress()
    for document, name in enumerate(store.metadata.get("file", []) if source.file_fields else []):
        set_fields(store.metadata, document, _format_fields(source.file_fields.get(name, {}), set()))
    resize_columns(store.metadata, len(store.starts), pad=True)
    return store


def _store_file(
    store: DocumentStore, report: FileReport, documents: Iterable[Document], report_progress: Callable[[], None]
) -> str:
    """Append `documents` to `store`, and return a sample of their text."""
    sample, first_document = "", len(store.starts)
    for text, fields in documents:
        if fields is not None:
            if len(store.starts) > first_document:
                store.source.append(b"\n")
            set_fields(store.metadata, len(store.starts), {"file": report.name, **fields})
            store.starts.append(len(store.source))
        store.source.append(text.encode(errors="replace"))
        if len(sample) < _SAMPLE_LENGTH:
            sample += _slice_middle(text, _SAMPLE_LENGTH) + "\n"  # the beginning may be a preface in another language
        report_progress()
    if len(store.starts) > first_document:
        store.source.append(b"\n")
    return sample


def _detect_conventions(report: FileReport, sample: str, preparation: Preparation) -> None:
    """Record the writing system, language and spelling rules of `sample` in `report`."""
    if report.writing is None:
        report.writing = detect_writing_system(sample)
    if not sample.strip() or (preparation.has_rules and report.language):  # a subset keeps those of the whole file
        return
    if preparation.language:
        report.language = preparation.language
    elif len(sample) > 2 * _LANGUAGE_SAMPLE_LENGTH or not report.language:
        report.language = detect_language(_slice_middle(sample, _LANGUAGE_SAMPLE_LENGTH))
    if not preparation.has_rules:
        set_spelling(report, select_spelling(preparation.language, sample))


def _format_lists(documents: Iterable[Document], report: FileReport) -> Iterator[Document]:
    """Yield `documents` with each StringList as text, and record in `report` which columns have lists of tokens."""
    documents, sample, length = iter(documents), [], 0
    for document in documents:
        sample.append(document)
        length += len(document.text)
        if len(sample) >= _LIST_SAMPLE_DOCUMENTS or length >= _LIST_SAMPLE_LENGTH:
            break
    if has_tokens := is_token_column([text for text, _ in sample]):
        report.writing = WritingSystem.TOKENS
    rows = [fields for _, fields in sample if fields]
    list_columns = {name for row in rows for name, cell in row.items() if isinstance(cell, StringList)}
    token_columns = {name for name in list_columns if is_token_column([row.get(name, "") for row in rows])}
    for name in sorted(token_columns):
        report.add_note(format_column_note(name))
    for text, fields in chain(sample, documents):
        if fields and StringList in map(type, fields.values()):
            fields = _format_fields(fields, token_columns)
        yield Document(text.format_lines(has_tokens) if isinstance(text, StringList) else text, fields)


def _format_fields(fields: Mapping[str, str], token_columns: set[str]) -> dict[str, str]:
    return {
        name: cell.format_lines(name in token_columns) if isinstance(cell, StringList) else cell
        for name, cell in fields.items()
    }


def _slice_middle(text: str, length: int) -> str:
    start = max(0, (len(text) - length) // 2)
    return text[start : start + length]
