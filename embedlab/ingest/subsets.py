"""Subsets of a corpus. Each is stored as a corpus of its own, so that every page and metric works on it."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ignore_progress
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.labels import normalise_labels
from embedlab.corpus.reading.formats import split_suffix
from embedlab.corpus.subsets import SubsetFilter, format_filter, select_documents
from embedlab.corpus.view import count_words
from embedlab.ingest.corpora import store_corpus
from embedlab.kinds import get_kind
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace


def plan_subset(workspace: Workspace, parent: CorpusRecord, where: SubsetFilter) -> CorpusRecord:
    """Return the record that the subset `where` of `parent` would have, without storing anything."""
    if not where:
        return parent
    get_kind(parent.kind).require_text(parent.name, "Choosing documents")
    if stored := _find_stored_subset(workspace, parent, where):
        return stored
    hashable_where = tuple((field, tuple(values)) for field, values in where.items())
    documents, tokens, vocabulary = _compute_sizes(workspace.load_corpus(parent), hashable_where, parent.min_count)
    if not vocabulary:
        raise EmbedlabError(
            f"No word occurs {parent.min_count} times with {format_filter(where)}. Lower the minimum count."
        )
    return replace(parent, name=_format_name(parent, where), documents=documents, tokens=tokens, vocabulary=vocabulary)


def store_subset(
    workspace: Workspace, parent: CorpusRecord, where: SubsetFilter, progress: ProgressReporter = ignore_progress
) -> CorpusRecord:
    """Return the subset `where` of `parent`, storing it if it is new. An empty `where` returns `parent`."""
    if not where:
        return parent
    get_kind(parent.kind).require_text(parent.name, "Choosing documents")
    corpus = workspace.load_corpus(parent)
    if stored := _find_stored_subset(workspace, parent, where):
        return stored
    source, name = corpus.to_source(select_documents(corpus, where)), _format_name(parent, where)
    options = {"preparation": corpus.preparation, "phrases": corpus.phrases, "min_count": parent.min_count}
    options["label_column"] = _select_label(workspace, parent, where) or ""
    fields: dict[str, Any] = {"part_of": parent.id, "where": _sort_values(where), "own_scores": parent.own_scores}
    return store_corpus(workspace, parent.kind, source, name, options, progress, **fields)


def _find_stored_subset(workspace: Workspace, parent: CorpusRecord, where: SubsetFilter) -> CorpusRecord | None:
    """Return a stored subset like the one that would be stored now. Either corpus's settings may have changed."""
    expected = parent.id, _sort_values(where), parent.min_count, parent.own_scores
    for subset in workspace.corpora.all():
        is_same = (subset.part_of, subset.where, subset.min_count, subset.own_scores) == expected
        if is_same and subset.label == _select_label(workspace, parent, where):
            return subset
    return None


def _sort_values(where: SubsetFilter) -> dict[str, list[str]]:
    return {field: sorted(values) for field, values in where.items()}


def _select_label(workspace: Workspace, parent: CorpusRecord, where: SubsetFilter) -> str | None:
    """Return the label of `parent`, unless the subset has only one value of it to predict."""
    if not parent.label:
        return None
    corpus = workspace.load_corpus(parent)
    values = [corpus.metadata[parent.label][index] for index in np.flatnonzero(select_documents(corpus, where))]
    return parent.label if len(set(normalise_labels(values)) - {""}) > 1 else None


def _format_name(parent: CorpusRecord, where: SubsetFilter) -> str:
    values = [
        split_suffix(value.rpartition("/")[2])[0] if field == "file" else value.replace("..", "-")
        for field, values in where.items()
        for value in values
    ]
    return f"{parent.name[:40]}-{values[0][:40]}" + (f"+{len(values) - 1}" if len(values) > 1 else "")


@lru_cache(maxsize=4)
def _compute_sizes(
    corpus: Corpus, where: tuple[tuple[str, tuple[str, ...]], ...], min_count: int
) -> tuple[int, int, int]:
    """Return the subset's document count, token count and vocabulary size."""
    mask = select_documents(corpus, dict(where))
    ids, _ = corpus.text.extract_passages(np.repeat(mask, np.diff(corpus.document_starts)))
    return int(mask.sum()), len(ids), int((count_words(ids, len(corpus.text.words)) >= min_count).sum())
