"""Save token sequences that have no source text."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.corpus.corpus import Corpus, save_corpus
from embedlab.corpus.documents import FileReport
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.view import CorpusView, reindex_by_frequency

VERBATIM = Preparation(lowercase=False, tokenised=True)  # so that a search matches a token exactly


def save_sequences(
    directory: Path,
    sequences: CorpusView,
    files: list[FileReport],
    arrays: Mapping[str, Array],
    values: Mapping[str, Any],
) -> Corpus:
    """Save `sequences` as a corpus of one document, with the kind's own `arrays` and JSON `values` beside it.

    `sequences.ids` is renumbered in place, by descending count and then by the present order.
    """
    words, counts = reindex_by_frequency(sequences.words, sequences.ids)
    token_arrays = {"counts": counts, "ids": sequences.ids, "starts": sequences.starts}
    token_arrays["document_starts"] = np.array([0, sequences.passage_count])
    empty_text = {"source": np.empty(0, np.uint8), "spans": np.empty((0, 2), int), "text_starts": np.zeros(2, int)}
    common_values = {"words": words, "metadata": {"file": [files[0].name]}, "files": list(map(vars, files))}
    all_values = {**common_values, "phrases": [], "preparation": asdict(VERBATIM), **values}
    return save_corpus(directory, {**token_arrays, **empty_text, **arrays}, all_values)
