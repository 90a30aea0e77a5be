"""The input of a corpus: documents, their source, and a report on each file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.labels import MISSING_VALUES

METADATA_TABLE_PREFIX = "joined as metadata to"


class Document(NamedTuple):
    text: str
    metadata: dict[str, str] | None = None  # None marks a continuation of the previous document


@dataclass
class FileReport:
    """The outcome of reading and tokenising one file. The field names are the keys of a corpus's files.json."""

    name: str
    format: str = ""
    encoding: str = ""
    language: str = ""
    writing: str | None = None  # a `WritingSystem` value, or None until it is detected
    delimiter: str = ""  # of delimited text, as a value of the option `delimiter`, such as "comma" or "none"
    columns: list[str] = field(default_factory=list)  # the names of a table's columns
    has_header: bool | None = None  # None unless the format leaves it open, as CSV and Excel do
    text_column: str = ""
    options: dict[str, str | bool] = field(default_factory=dict)  # the reading options that were set, by name
    notes: list[str] = field(default_factory=list)  # messages from the reader
    left_out: str = ""  # the reason that the file could not be read
    size: int = 0  # the UTF-8 bytes of its text
    rows: int = 0  # the number of stored documents, including those without tokens
    documents: int = 0  # the number of documents with tokens
    tokens: int = 0
    unused: str = ""  # a description of what preprocessing removed

    def add_note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    @property
    def description(self) -> str:
        """How the file was read, such as "CSV, comma-separated, utf-8"."""
        delimiter = "one column" if self.delimiter == "none" else self.delimiter and f"{self.delimiter}-separated"
        return ", ".join(
            filter(None, [self.format, delimiter, "no header" * (self.has_header is False), self.encoding])
        )

    @property
    def problem(self) -> str:
        """The reason that the file produced no tokens, or "" if it produced some."""
        return self.left_out or ("" if self.tokens else self.unused)

    @property
    def is_lost(self) -> bool:
        """True if the file contributed neither tokens nor metadata to the corpus."""
        return not self.tokens and not self.left_out.startswith(METADATA_TABLE_PREFIX)

    @property
    def remarks(self) -> str:
        """The problem if there is one, and otherwise the writing system and all notes, as one line."""
        return self.problem or "; ".join(filter(None, [self.writing, *self.notes, self.unused]))


def find_main_language(files: Iterable[FileReport]) -> str:
    """Return the language that has the most bytes of text in `files`, or "" if there are none."""
    sizes: Counter[str] = Counter()
    for report in files:
        sizes[report.language] += report.size
    return max(sizes, key=sizes.__getitem__, default="")


@dataclass
class DocumentSource:
    """Lazily read files, and a function that returns the fraction of the input read so far.

    Iterating over the documents of an unreadable file raises EmbedlabError.
    """

    files: Iterable[tuple[FileReport, Iterable[Document]]]
    get_progress: Callable[[], float] = lambda: 0.0
    file_fields: dict[str, dict[str, str]] = field(default_factory=dict)  # metadata by file name, filled while reading


def create_document_source(documents: Sequence[Document]) -> DocumentSource:
    """Return a source of `documents`, grouped into files by their required metadata field "file"."""
    read_count = 0

    def count_documents(group: Iterable[Document]) -> Iterator[Document]:
        nonlocal read_count
        for document in group:
            read_count += 1
            yield document

    groups = groupby(documents, lambda document: (document.metadata or {})["file"])
    files = ((FileReport(name), count_documents(group)) for name, group in groups)
    return DocumentSource(files, lambda: read_count / len(documents))


def create_text_source(texts: Sequence[str], labels: Sequence[object] | None = None) -> DocumentSource:
    """Return a source with one document for each of `texts`, and `labels` as the metadata field "label"."""
    if labels is not None and len(labels) != len(texts):
        raise EmbedlabError(f"texts and labels must have the same length, not {len(texts):,} and {len(labels):,}.")
    documents = []
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise EmbedlabError(f"texts[{index}] must be a string, not {text!r:.40}.")
        label = {} if labels is None else {"label": _format_label(labels[index])}
        documents.append(Document(text, {"file": "texts", **label}))
    return create_document_source(documents)


def _format_label(label: object) -> str:
    """Return "" for None, NaN, `pd.NA` and NaT."""
    return "" if not isinstance(label, str) and str(label) in MISSING_VALUES else str(label)
