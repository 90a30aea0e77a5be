"""fastText's input vectors, each the mean of a word's own row and its n-grams' rows.

A token's vector is composed once, and trained on its whole context in a buffer, like an ordinary input row. Its
change is then added to each of its rows. fastText does both for every pair of words.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel
from embedlab.base.errors import EmbedlabError
from embedlab.base.settings import Settings
from embedlab.embedding.ngrams import hash_ngrams
from embedlab.methods.word2vec.minibatch import MAX_INPUTS
from embedlab.methods.word2vec.sampling import Batch, locate_row
from embedlab.methods.word2vec.simd import LANES, load, load_scalar, prefetch, store
from embedlab.methods.word2vec.tables import allocate_aligned, initialise_rows


class Subwords(NamedTuple):
    starts: Array  # by word, into `rows`
    rows: Array  # offsets into `table`
    table: Array  # the flattened n-gram vectors


def create_subwords(words: Sequence[str], settings: Settings, row_size: int, rng: np.random.Generator) -> Subwords:
    """Return the n-gram rows of `words`, in a new random table. Raise EmbedlabError if the lengths are out of order."""
    shortest, longest, bucket_count = settings["shortest"], settings["longest"], settings["buckets"]
    if shortest > longest:
        raise EmbedlabError(f"shortest ({shortest}) must not be above longest ({longest}).")
    starts, hashes = hash_ngrams(words, shortest, longest)
    table = allocate_aligned(bucket_count * row_size)
    initialise_rows(table.reshape(-1, row_size)[:, : settings["dim"]], rng)
    return Subwords(starts, (hashes % np.int64(bucket_count)) * row_size, table)


@compile_kernel
def select_input_table(batch: Batch, subwords: Subwords | None) -> Array:
    """Return the table in which input rows are trained. A buffer's second half keeps the rows as they were composed."""
    if subwords is None:
        return batch.inputs
    return allocate_aligned(2 * MAX_INPUTS * batch.row_size)


@compile_inline
def locate_input_row(batch: Batch, subwords: Subwords | None, word: int, index: int) -> int:
    """Return the offset in `select_input_table` of `word`, which is the input at `index` in its minibatch."""
    return locate_row(batch, word) if subwords is None else index * batch.row_size


@compile_inline
def prefetch_input(batch: Batch, subwords: Subwords | None, word: int) -> None:
    prefetch(batch.inputs, locate_row(batch, word), batch.row_size)
    if subwords is not None:
        for index in range(load_scalar(subwords.starts, word), load_scalar(subwords.starts, word + 1)):
            prefetch(subwords.table, load_scalar(subwords.rows, index), batch.row_size)


@compile_inline
def compose_input(batch: Batch, subwords: Subwords | None, buffer: Array, word: int, index: int) -> None:
    if subwords is not None:
        row = locate_input_row(batch, subwords, word, index)
        _compose_row(batch, subwords, word, buffer, row)
        for offset in range(row, row + batch.row_size, LANES):
            store(buffer, offset + len(buffer) // 2, load(buffer, offset))


@compile_inline
def distribute_change(batch: Batch, subwords: Subwords | None, buffer: Array, word: int, index: int) -> None:
    """Add the change of the input at `index` since `compose_input` to each row of `word`."""
    if subwords is not None:
        row = locate_input_row(batch, subwords, word, index)
        for column in range(0, batch.row_size, LANES):
            change = load(buffer, row + column) - load(buffer, row + column + len(buffer) // 2)
            offset = locate_row(batch, word) + column
            store(batch.inputs, offset, load(batch.inputs, offset) + change)
            for ngram in range(load_scalar(subwords.starts, word), load_scalar(subwords.starts, word + 1)):
                offset = load_scalar(subwords.rows, ngram) + column
                store(subwords.table, offset, load(subwords.table, offset) + change)


@compile_kernel
def compose_vectors(batch: Batch, subwords: Subwords) -> Array:
    """Return the input vector of every word, with its padding."""
    vectors = np.zeros((len(subwords.starts) - 1, batch.row_size), np.float32)
    for word in range(len(vectors)):
        _compose_row(batch, subwords, word, vectors[word], 0)
    return vectors


@compile_inline
def _compose_row(batch: Batch, subwords: Subwords, word: int, target: Array, row: int) -> None:
    start, stop = load_scalar(subwords.starts, word), load_scalar(subwords.starts, word + 1)
    scale = np.float32(1) / np.float32(stop - start + 1)
    for column in range(0, batch.row_size, LANES):
        total = load(batch.inputs, locate_row(batch, word) + column)
        for index in range(start, stop):
            total = total + load(subwords.table, load_scalar(subwords.rows, index) + column)
        store(target, row + column, total * scale)
