"""Read and write the arrays of stored items. This module imports NumPy, which listing a workspace does not need."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from embedlab.base.arrays import Array, load_memmap
from embedlab.base.caches import SharedLruCache
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.preparation import Preparation
from embedlab.embedding.embedding import Embedding
from embedlab.embedding.metadata import attach_metadata, get_metadata
from embedlab.embedding.ngrams import NgramTable
from embedlab.workspace.files import read_json, write_json
from embedlab.workspace.item_store import ItemStore
from embedlab.workspace.records import CorpusRecord, ModelRecord

# An item's arrays are immutable, so its directory is a sufficient cache key.
_CORPORA, _EMBEDDINGS = SharedLruCache[Corpus](8), SharedLruCache[Embedding](8)


def load_corpus(store: ItemStore[CorpusRecord], record: CorpusRecord) -> Corpus:
    """Return the shared instance of the corpus `record`, whose files are verified when it is first loaded."""
    return _CORPORA.get(store.get_directory(record), lambda: Corpus(store.verify_directory(record)))


def load_embedding(store: ItemStore[ModelRecord], record: ModelRecord) -> Embedding:
    """Return the shared instance of the model `record`'s embedding, whose files are verified when first loaded."""
    return _EMBEDDINGS.get(store.get_directory(record), lambda: _read_embedding(store.verify_directory(record), record))


def load_optional_array(directory: Path, name: str) -> Array | None:
    """Return `name`.npy in `directory`, memory-mapped, or None if there is no such file."""
    return load_memmap(path) if (path := directory / f"{name}.npy").exists() else None


def save_embedding(directory: Path, embedding: Embedding, extra_arrays: Mapping[str, Array]) -> None:
    """Write `embedding`, and each of `extra_arrays` as NAME.npy, to `directory`."""
    counts = {} if embedding.counts is None else {"counts": embedding.counts}
    for name, array in {"vectors": embedding.vectors, **counts, **extra_arrays}.items():
        np.save(directory / f"{name}.npy", np.asarray(array, order="C"), allow_pickle=False)  # a view is slow to write
    write_json(directory / "words.json", embedding.words)
    if metadata := get_metadata(embedding):
        write_json(directory / "metadata.json", metadata)


def _read_embedding(directory: Path, record: ModelRecord) -> Embedding:
    counts, table, mean = (load_optional_array(directory, name) for name in ("counts", "pieces", "mean"))
    subwords = (
        None if table is None else NgramTable(table, record.settings["shortest"], record.settings["longest"], mean)
    )
    words, vectors = read_json(directory / "words.json"), load_memmap(directory / "vectors.npy")
    metadata = read_json(path) if (path := directory / "metadata.json").exists() else {}
    return attach_metadata(Embedding(words, vectors, counts, Preparation(**record.preparation), subwords), metadata)
