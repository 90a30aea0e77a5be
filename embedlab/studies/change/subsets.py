"""The two subsets that a change study compares, and the units that its random splits shuffle."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from embedlab.analysis.change import RANDOM_SPLIT_COUNT
from embedlab.analysis.splits import MatchedSplits, Split, assign_blocks, sample_random_split
from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.subsets import get_field_values, select_documents
from embedlab.corpus.view import CorpusView

if TYPE_CHECKING:
    from embedlab.studies.change.study import ChangeStudy

# Units of a random split. Passages of one document are not independent, so PASSAGES is never a default.
DOCUMENTS, BLOCKS, PASSAGES = "documents", "blocks", "passages"
IN_ORDER, RANDOM = "in-order", "random"  # values of `halves`; random halves are a negative control
MIN_DOCUMENTS = 5  # per subset; with fewer, a random split of documents is often the real one
MAX_DOCUMENT_FRACTION = 0.5  # of its subset; above it, every random split mostly compares that document with the rest


@lru_cache(maxsize=4)
def split_corpus(corpus: Corpus, study: ChangeStudy) -> tuple[Split, Array]:
    """Return the real split of `corpus`, and the index of each passage's shuffling unit. No unit is in both subsets."""
    lengths, passage_counts = np.diff(corpus.text.starts), np.diff(corpus.document_starts)
    documents = np.repeat(np.arange(len(passage_counts)), passage_counts)
    units = documents if study.shuffle == DOCUMENTS else np.arange(len(lengths))
    if study.field is None:
        sizes = np.bincount(units, lengths)
        first = (np.cumsum(sizes) - sizes / 2 <= sizes.sum() / 2)[units]  # by each unit's midpoint
        split = first, ~first
    else:
        first, second = _select_documents(corpus, study.field, study)
        split = first[documents], second[documents]
    if study.shuffle == BLOCKS:
        units = assign_blocks(lengths, split, documents)
    if study.halves == RANDOM and units[0] != units[-1]:
        split = sample_random_split(lengths, split, units, [study.seed, 0])
    return split, units


def _select_documents(corpus: Corpus, field: str, study: ChangeStudy) -> tuple[Array, Array]:
    first = select_documents(corpus, {field: study.first})
    second = ~first & np.array(list(map(bool, get_field_values(corpus, field))))
    if study.second:
        second = select_documents(corpus, {field: study.second})
    if (first & second).any():
        values = f"first ({format_values(study.first)}) and second ({format_values(study.second)})"
        raise EmbedlabError(f"Some documents are in both subsets, {values}. Choose values that do not overlap.")
    return first, second


def match_splits(text: CorpusView, split: Split, units: Array, seed: int) -> MatchedSplits:
    """Return `split` and RANDOM_SPLITS random splits of `units`, matched in their word counts."""
    lengths = np.diff(text.starts)
    others = (sample_random_split(lengths, split, units, [seed, index + 1]) for index in range(RANDOM_SPLIT_COUNT))
    return MatchedSplits(text, [split, *others])


def compute_document_sizes(corpus: Corpus, study: ChangeStudy) -> list[Array]:
    """Return, for each subset, the token counts of its non-empty documents. `study.shuffle` must be DOCUMENTS."""
    (split, documents), lengths = split_corpus(corpus, study), np.diff(corpus.text.starts)
    subset_sizes = (np.bincount(documents, lengths * mask) for mask in split)
    return [sizes[sizes > 0] for sizes in subset_sizes]


def has_comparable_documents(corpus: Corpus, study: ChangeStudy) -> bool:
    """Return True if each subset has MIN_DOCUMENTS that fit in the other, and none above MAX_DOCUMENT_FRACTION."""
    subset_sizes = compute_document_sizes(corpus, study)
    min_total = min(sizes.sum() for sizes in subset_sizes)
    return all(
        np.count_nonzero(sizes <= min_total) >= MIN_DOCUMENTS and sizes.max() <= MAX_DOCUMENT_FRACTION * sizes.sum()
        for sizes in subset_sizes
    )


def format_values(values: Sequence[str]) -> str:
    """Return a short name for the subset that a field's `values` select."""
    labels = [_format_value(value)[:40] for value in values[:2]]
    return f"{', '.join(labels)} and {len(values) - 2} more" if len(values) > 2 else " and ".join(labels)


def _format_value(value: str) -> str:
    low, separator, high = value.partition("..")
    if not separator or value.strip(".-0123456789"):
        return value
    return f"{low}–{high}" if low and high else f"{low} onwards" if low else f"up to {high}"
