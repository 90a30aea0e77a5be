"""Semantic change between two subsets of a corpus. Each split is a job of its own, and its distances are cached."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from embedlab.analysis.change import (
    MIN_TESTED_WORDS,
    RANDOM_SPLIT_COUNT,
    ShiftStatistics,
    compute_distances,
    compute_shift_statistics,
    train_subset_vectors,
)
from embedlab.analysis.field_splits import list_varying_fields, rank_fields, suggest_split
from embedlab.analysis.splits import MIN_CONTEXT_COUNT, MIN_TESTED_COUNT, MatchedSplits
from embedlab.base.arrays import load_memmap, normalise_rows
from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.metadata import resolve_field
from embedlab.corpus.preparation import Preparation
from embedlab.embedding.embedding import Embedding
from embedlab.jobs.job import JobRequest, JobResult, PendingDependencies
from embedlab.kinds import get_kind
from embedlab.studies.change import subsets
from embedlab.studies.change.result import ChangeResult
from embedlab.studies.change.subsets import BLOCKS, DOCUMENTS, IN_ORDER, MIN_DOCUMENTS, PASSAGES, RANDOM
from embedlab.studies.contract import Study
from embedlab.studies.neighbour_lists import TOP, WORD
from embedlab.studies.options import CORPUS
from embedlab.workspace.cache import CacheEntry
from embedlab.workspace.files import read_json
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

COUNTS_FILE = "tested.json"


def run_split(workspace: Workspace, progress: ProgressReporter, contrast: dict[str, Any], number: int) -> JobResult:
    """Cache the distances of split `number`, where 0 is the real split. `contrast` has the study's parameters."""
    study = ChangeStudy.from_params(contrast)
    distances = compute_distances(study.load_splits(workspace), number, progress)
    study.get_entry(workspace).write_array(distances, f"split-{number}.npy")
    return {}


def run_subset(workspace: Workspace, progress: ProgressReporter, contrast: dict[str, Any], number: int) -> JobResult:
    """Cache vectors from all the text of subset `number`, so that neighbours include words that the other lacks."""
    study = ChangeStudy.from_params(contrast)
    matched, entry = study.load_splits(workspace), study.get_entry(workspace)
    view = matched.text.select_passages(matched.splits[0][number]).drop_rare_words(MIN_CONTEXT_COUNT)
    words = view.words[: view.count_vocabulary(MIN_TESTED_COUNT)]
    vectors = normalise_rows(train_subset_vectors(view, words, len(matched.tested_ids), progress))
    entry.write_json({"words": words, "counts": view.counts[: len(words)].tolist()}, f"part-{number}.json")
    entry.write_array(vectors, f"part-{number}.npy")
    return {}


@dataclass(frozen=True)
class ChangeStudy(Study[ChangeResult]):
    """Compares two subsets of a corpus, which are selected by the values of a field or are its halves."""

    name = "change"
    version = 2
    subtasks = MappingProxyType({"split": run_split, "part": run_subset})

    corpus: str
    field: str | None
    first: tuple[str, ...]
    second: tuple[str, ...]  # if empty, every other document that has the field
    halves: str | None
    shuffle: str  # DOCUMENTS, BLOCKS or PASSAGES
    seed: int

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        first_help = "a value of the first subset, such as 1790..1899 (default: an even split); may be repeated"
        shuffle_help = "the unit of the random splits (default: documents, or long blocks where there are few)"
        return [
            CORPUS,
            Option("field", "the metadata field that defines the subsets, such as year or file (default: chosen)"),
            Option("first", first_help, metavar="VALUE", arity="repeated"),
            Option("second", "the same for the second (default: all the rest)", metavar="VALUE", arity="repeated"),
            Option("halves", "instead of a field; random halves should list no word", metavar="in-order|random"),
            Option("shuffle", shuffle_help, metavar="documents|blocks"),
            Option("seed", "of the random splits", int, default=0),
        ]

    @classmethod
    def list_view_options(cls) -> Sequence[Option]:
        return [WORD, TOP]

    @classmethod
    def plan(
        cls,
        workspace: Workspace,
        corpus: CorpusRecord,
        field: str | None = None,
        first: Sequence[str] = (),
        second: Sequence[str] = (),
        *,
        halves: str | None = None,
        shuffle: str | None = None,
        seed: int = 0,
    ) -> Self:
        """Plan the study. `field` defaults to a time field, and `first` to the values that hold half of the tokens.

        `shuffle` defaults to DOCUMENTS, or to BLOCKS if a subset has too few documents or consists mostly of one.
        """
        check_corpus(corpus)
        data = workspace.load_corpus(corpus)
        if shuffle not in (None, DOCUMENTS, BLOCKS, PASSAGES):
            raise EmbedlabError(f"shuffle must be {DOCUMENTS} or {BLOCKS}, not “{shuffle}”.")
        if seed < 0:
            raise EmbedlabError(f"seed must be 0 or more, not {seed}.")
        if halves not in (None, IN_ORDER, RANDOM):
            raise EmbedlabError(f"halves must be {IN_ORDER} or {RANDOM}, not “{halves}”.")
        if halves and (field or first or second):
            raise EmbedlabError(f"halves={halves!r} cannot be combined with field, first or second.")
        if not (halves or field or first or list_varying_fields(data)):
            halves = IN_ORDER
        if second and not first:
            raise EmbedlabError(f"second is {subsets.format_values(second)}, so first must be given too.")
        if not halves:
            field = _resolve_field(data, corpus.name, field)
            first, second = (first, second) if first else suggest_split(data, field)
        study = cls(corpus.id, field or None, tuple(first), tuple(second), halves, shuffle or DOCUMENTS, seed)
        if shuffle is None and not subsets.has_comparable_documents(data, study):
            study = replace(study, shuffle=BLOCKS)
        if not all(mask.any() for mask in subsets.split_corpus(data, study)[0]):
            raise EmbedlabError(f"The first subset, {study.names[0]}, leaves no text for the second.")
        if (
            shuffle == DOCUMENTS
            and (count := min(map(len, subsets.compute_document_sizes(data, study)))) < MIN_DOCUMENTS
        ):
            requirement = f"Shuffling whole documents needs {MIN_DOCUMENTS} in each subset"
            raise EmbedlabError(f"{requirement}, and one has {count}. Shuffle blocks instead.")
        return study

    @property
    def names(self) -> tuple[str, str]:
        """The subsets' names, for use in a sentence."""
        if self.halves:
            return ("one random half", "the other") if self.halves == RANDOM else ("the first half", "the second")
        sides = [self.first, self.second]
        if self.field == "file":
            sides = [tuple(path.rstrip("/").rpartition("/")[2] for path in paths) for paths in sides]
        first, second = subsets.format_values(sides[0]), subsets.format_values(sides[1]) or "the rest"
        return (first, second) if first != second else (f"{first} (1)", f"{second} (2)")

    def format_title(self, workspace: Workspace) -> str:
        return "Comparing {} with {}".format(*self.names)

    def get_entry(self, workspace: Workspace) -> CacheEntry:
        return self.get_cache_entry(workspace, methods=["ppmi-svd"])

    def load_splits(self, workspace: Workspace) -> MatchedSplits:
        return _compute_splits(workspace.load_corpus(workspace.corpora.get(self.corpus)), self)

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> ChangeResult | PendingDependencies:
        if not (entry := self.get_entry(workspace)).has_file(COUNTS_FILE):
            progress(ProgressUpdate("Counting words", 0))
            matched = self.load_splits(workspace)
            rows, counts = matched.tested_ids, matched.counts[0]
            tested = {"words": [matched.text.words[row] for row in rows], "counts": counts[:, rows].tolist()}
            tested |= {"tokens": counts.sum(axis=1).tolist(), "matched": matched.matched_counts[:, rows].tolist()}
            entry.write_json(tested, COUNTS_FILE)
        missing = self._list_missing_requests(entry)
        return self.load_partial_result(workspace) or PendingDependencies(
            missing, 1 - len(missing) / (RANDOM_SPLIT_COUNT + 3)
        )

    def load_partial_result(self, workspace: Workspace) -> ChangeResult | None:
        if (tested := (entry := self.get_entry(workspace)).read_json(COUNTS_FILE)) is None:
            return None
        if len(tested["words"]) < MIN_TESTED_WORDS:
            shifts, embeddings = ShiftStatistics(*np.zeros((4, 0))), list[Embedding]()
        elif self._list_missing_requests(entry):
            return None
        else:
            preparation = Preparation(**workspace.corpora.get(self.corpus).preparation)
            shifts, embeddings = _load_shifts_and_embeddings(entry, preparation)
        words, counts, tokens = tested["words"], np.array(tested["counts"]), tested["tokens"]
        return ChangeResult(words, counts, tokens, shifts, embeddings, study=self, workspace=workspace)

    def _list_missing_requests(self, entry: CacheEntry) -> list[JobRequest]:
        subtasks = [("split", index, "Split", [f"split-{index}.npy"]) for index in range(RANDOM_SPLIT_COUNT + 1)]
        subtasks += [("part", index, "Subset", [f"part-{index}.npy", f"part-{index}.json"]) for index in range(2)]
        return [
            JobRequest(kind, {"contrast": self.to_params(), "number": index}, f"{noun} {index + 1}", priority=-1)
            for kind, index, noun, files in subtasks
            if not entry.has_files(*files)
        ]


def check_corpus(corpus: CorpusRecord) -> None:
    """Raise EmbedlabError if `corpus` is of a kind that has no subsets."""
    get_kind(corpus.kind).require_text(corpus.name, "Comparing two subsets")


def _resolve_field(corpus: Corpus, corpus_name: str, field: str | None) -> str:
    field = resolve_field(corpus.metadata, field) if field else next(iter(rank_fields(corpus)), None)
    if field is None:
        raise EmbedlabError(f"No field distinguishes the documents of {corpus_name}. Add each subset as its own file.")
    if field not in list_varying_fields(corpus):
        cause = "it has only one value, or its values are too many or too long"
        raise EmbedlabError(f"The field “{field}” cannot split the documents: {cause}.")
    return field


@lru_cache(maxsize=1)
def _compute_splits(corpus: Corpus, study: ChangeStudy) -> MatchedSplits:
    return subsets.match_splits(corpus.text, *subsets.split_corpus(corpus, study), study.seed)


@lru_cache(maxsize=4)
def _load_shifts_and_embeddings(entry: CacheEntry, preparation: Preparation) -> tuple[ShiftStatistics, list[Embedding]]:
    directory, embeddings = entry.directory, []
    for index in range(2):
        vocabulary, vectors = read_json(directory / f"part-{index}.json"), load_memmap(directory / f"part-{index}.npy")
        embeddings.append(Embedding(vocabulary["words"], vectors, np.array(vocabulary["counts"]), preparation))
    distances = np.array([load_memmap(directory / f"split-{index}.npy") for index in range(RANDOM_SPLIT_COUNT + 1)])
    matched_counts = np.array(read_json(directory / COUNTS_FILE)["matched"])
    return compute_shift_statistics(distances[0], distances[1:], matched_counts), embeddings
