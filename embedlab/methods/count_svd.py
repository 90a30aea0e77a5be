"""Raw co-occurrence counts, factorised by SVD. Most courses teach this embedding first.

M[w, c] = count(w, c), or ln(1 + count(w, c))
M ≈ U S Vᵀ                                   and the vectors are U S
"""

import numpy as np

from embedlab.base.progress import ProgressReporter, ignore_progress
from embedlab.base.settings import Setting, Settings
from embedlab.corpus.view import CorpusView
from embedlab.methods import ppmi_svd
from embedlab.methods.contract import CENTRE, DIM, SEED, WINDOW, Method, TrainingResult
from embedlab.methods.cooccurrence import RowBlocks, count_cooccurrences
from embedlab.methods.svd import compute_truncated_svd

MARKERS = ["<START>", "<END>"]


def add_markers(view: CorpusView) -> CorpusView:
    """Return `view` with MARKERS appended to its vocabulary and placed around every passage."""
    word_count, positions = len(view.words), np.column_stack([view.starts[:-1], view.starts[1:]]).ravel()
    ids = np.insert(view.ids, positions, np.tile(np.array([word_count, word_count + 1], np.int32), view.passage_count))
    counts, starts = (
        np.append(view.counts, [view.passage_count] * 2),
        view.starts + 2 * np.arange(view.passage_count + 1),
    )
    return CorpusView([*view.words, *MARKERS], counts, ids, starts, view.cache_directory)


def build_count_matrix(view: CorpusView, settings: Settings, progress: ProgressReporter = ignore_progress) -> RowBlocks:
    """Return the matrix M for `view`, transformed as `settings` specify."""
    blocks = count_cooccurrences(add_markers(view) if settings["markers"] else view, settings["window"], progress)
    for block in blocks:
        if settings["log"]:
            np.log1p(block.data, out=block.data)
        if settings["normalise"]:
            block.data /= np.repeat(np.sqrt((block * block).sum(axis=1)), np.diff(block.indptr))
    return blocks


def fit(view: CorpusView, settings: Settings, progress: ProgressReporter) -> TrainingResult:
    left, singular_values = compute_truncated_svd(
        build_count_matrix(view, settings, progress), settings["dim"], settings["seed"], progress
    )
    return TrainingResult((left * singular_values)[: len(view.words)], reproducible=True)


METHOD = Method(
    "Count SVD",
    "Factorises raw co-occurrence counts. The simplest method to explain, and a baseline that shows what PPMI adds.",
    [
        DIM,
        WINDOW,
        Setting("log", "Log counts", bool, True, 0, 1, "Use ln(1 + count), so that frequent words do not dominate."),
        Setting("normalise", "Normalise rows", bool, True, 0, 1, "Scale rows to unit length, to discount frequency."),
        Setting("markers", "<START> and <END>", bool, False, 0, 1, "Count passage boundaries as context words."),
        SEED,
        CENTRE,
    ],
    fit,
    ppmi_svd.estimate_cost,
    is_count_based=True,
    is_nested=True,
    get_max_dim=lambda vocabulary_size: vocabulary_size,
)
