"""A corpus is tokenised once, and stored in a directory with its source text. docs/workspace.md lists the files."""

import codecs
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from embedlab.base.arrays import Array, load_memmap
from embedlab.corpus.documents import Document, DocumentSource, FileReport
from embedlab.corpus.metadata import Metadata
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.scripts import WritingSystem
from embedlab.corpus.token_lists import format_column_note
from embedlab.corpus.token_rules import TokenRules
from embedlab.corpus.view import CorpusView

DEFAULT_MIN_COUNT = 5
MIN_COVERAGE = 0.8  # the fraction of tokens that the default minimum count keeps
_CHUNK_SIZE = 2**22  # bytes


class Corpus:
    """The files of a stored corpus. Its arrays are memory-mapped and read-only."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        counts, ids, starts, source, spans, text_starts, document_starts = (
            load_memmap(directory / f"{name}.npy")
            for name in ("counts", "ids", "starts", "source", "spans", "text_starts", "document_starts")
        )
        self.text = CorpusView(self.load_json("words"), counts, ids, starts)  # every word, however rare
        self.source = source  # UTF-8
        self.spans = spans  # passage p is source[spans[p, 0] : spans[p, 1]]
        self.text_starts = text_starts  # document d is source[text_starts[d] : text_starts[d + 1]]
        self.document_starts = document_starts  # the index of each document's first passage; a document may have none

    @cached_property
    def metadata(self) -> Metadata:
        return self.load_json("metadata")

    @cached_property
    def files(self) -> list[FileReport]:
        return [FileReport(**report) for report in self.load_json("files")]

    @cached_property
    def preparation(self) -> Preparation:
        return Preparation(**{"rules": asdict(TokenRules(version=1)), **self.load_json("preparation")})

    @cached_property
    def phrases(self) -> list[list[str]]:
        """The pairs of words that were joined, most frequent first."""
        return self.load_json("phrases")

    @cached_property
    def has_tokens(self) -> Array:
        """A boolean for each document."""
        return np.diff(self.document_starts) > 0

    def get_passage_text(self, passage: int) -> str:
        return self.source[slice(*self.spans[passage])].tobytes().decode().strip()

    def get_passage_words(self, passage: int) -> list[str]:
        return [self.text.words[i] for i in self.text.ids[self.text.starts[passage] : self.text.starts[passage + 1]]]

    def find_document_index(self, passage: int) -> int:
        return int(np.searchsorted(self.document_starts, passage, "right")) - 1

    def compute_coverage(self, min_count: int) -> float:
        """Return the fraction of tokens whose word occurs at least `min_count` times."""
        return float(self.text.counts[: self.text.count_vocabulary(min_count)].sum() / len(self.text.ids))

    def list_first_tokens(self, count: int = 14) -> list[list[str]]:
        """Return the first `count` tokens of each file."""
        text, documents = self.text, np.cumsum([0, *(report.rows for report in self.files)])
        bounds = text.starts[self.document_starts[documents]].tolist()
        return [[text.words[index] for index in text.ids[start:stop][:count]] for start, stop in pairwise(bounds)]

    def suggest_min_count(self) -> int:
        """Return DEFAULT_MIN_COUNT, or the largest smaller count whose coverage is at least MIN_COVERAGE."""
        return next(count for count in range(DEFAULT_MIN_COUNT, 0, -1) if self.compute_coverage(count) >= MIN_COVERAGE)

    def to_source(self, mask: Array | None = None, text_column: str | None = None) -> DocumentSource:
        """Return the documents where `mask` is true (default: all), taking a table's text from `text_column` if set."""
        document = 0

        def iter_documents(report: FileReport, rows: list[int]) -> Iterator[Document]:
            nonlocal document
            old_column = report.text_column
            is_swapped = bool(text_column and old_column and any(self.metadata[text_column][row] for row in rows))
            if is_swapped:
                _swap_text_column(report, text_column or "")
            for document in rows:
                fields = {name: column[document] for name, column in self.metadata.items()}
                if is_swapped:
                    text = fields.pop(report.text_column)
                    yield Document(text, {**fields, old_column: "".join(self._iter_chunks(document))})
                else:
                    for index, chunk in enumerate(self._iter_chunks(document)):
                        yield Document(chunk, None if index else fields)

        def iter_files() -> Iterator[tuple[FileReport, Iterator[Document]]]:
            first = 0
            for report in self.files:
                rows = [row for row in range(first, first + report.rows) if mask is None or mask[row]]
                first += report.rows
                if rows or mask is None:
                    copy = replace(report, notes=list(report.notes))
                    yield copy, iter_documents(copy, rows)

        return DocumentSource(iter_files(), lambda: self.text_starts[document] / len(self.source))

    def _iter_chunks(self, document: int) -> Iterator[str]:
        start, end = self.text_starts[document : document + 2].tolist()
        decoder = codecs.getincrementaldecoder("utf-8")()
        for offset in range(start, end, _CHUNK_SIZE):
            yield decoder.decode(self.source[offset : min(offset + _CHUNK_SIZE, end - 1)].tobytes())

    def load_optional_array(self, name: str) -> Array | None:
        """Return the memory-mapped array `name`, or None if this corpus has no such file."""
        return load_memmap(path) if (path := self._directory / f"{name}.npy").exists() else None

    def load_json(self, name: str) -> Any:
        return json.loads((self._directory / f"{name}.json").read_bytes())


def _swap_text_column(report: FileReport, text_column: str) -> None:
    """Make `text_column` the text column in `report`, and keep track of which columns hold stored tokens."""
    has_tokens = (note := format_column_note(text_column)) in report.notes
    if has_tokens:
        report.notes.remove(note)
    if report.writing == WritingSystem.TOKENS:
        report.add_note(format_column_note(report.text_column))
    report.text_column, report.language, report.writing = text_column, "", WritingSystem.TOKENS if has_tokens else None


def save_corpus(directory: Path, arrays: Mapping[str, Array], values: Mapping[str, Any]) -> Corpus:
    """Save each of `arrays` as NAME.npy and each of `values` as NAME.json in `directory`, and return the corpus."""
    for name, array in arrays.items():
        np.save(directory / f"{name}.npy", array)
    for name, value in values.items():
        (directory / f"{name}.json").write_text(json.dumps(value))
    return Corpus(directory)
