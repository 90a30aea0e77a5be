"""The report and the first tokens of each file, from a corpus that is built of only its first documents."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.build import build_corpus
from embedlab.corpus.documents import Document, DocumentSource, FileReport
from embedlab.corpus.preparation import Preparation

MAX_CHARACTERS, MAX_DOCUMENTS = 50_000, 300


def preview_source(source: DocumentSource, max_files: int) -> list[tuple[FileReport, list[str]]]:
    """Return the report and the first tokens of the first `max_files` files of `source`."""
    reports: list[FileReport] = []

    def iter_files() -> Iterator[tuple[FileReport, Iterable[Document]]]:
        for report, documents in islice(source.files, max_files):
            reports.append(report)
            yield report, _take_first_documents(documents)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        try:
            corpus = build_corpus(replace(source, files=iter_files()), Preparation(), Path(directory))
        except EmbedlabError:
            if not reports:
                raise
            return [(report, []) for report in reports]  # no file has a word, and each report says why
        return list(zip(reports, corpus.list_first_tokens(), strict=True))


def _take_first_documents(documents: Iterable[Document]) -> Iterator[Document]:
    remaining = MAX_CHARACTERS
    for text, metadata in islice(documents, MAX_DOCUMENTS):
        yield Document(text[:remaining], metadata)
        if (remaining := remaining - len(text)) <= 0:
            return
