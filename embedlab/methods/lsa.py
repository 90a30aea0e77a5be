"""Latent semantic analysis (Deerwester et al. 1990). Its documents are the corpus's passages.

M[w, p] = (1 + ln count of w in p) · idf(w)       with each passage scaled to length 1
M ≈ U S Vᵀ                                        and the vectors are U √S
"""

import numpy as np

from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.settings import Settings
from embedlab.corpus.view import CorpusView
from embedlab.methods.bag_of_words import build_document_term_matrix, check_passages
from embedlab.methods.contract import CENTRE, DIM, SEED, Method, TrainingResult
from embedlab.methods.cost import CorpusSize, Cost
from embedlab.methods.svd import compute_truncated_svd, estimate_svd_cost


def fit(view: CorpusView, settings: Settings, progress: ProgressReporter) -> TrainingResult:
    from sklearn.feature_extraction.text import TfidfTransformer

    progress(ProgressUpdate("Counting words", 0))
    matrix = TfidfTransformer(sublinear_tf=True).fit_transform(build_document_term_matrix(view)).T.tocsr()
    middle = int(np.searchsorted(matrix.indptr, matrix.nnz / 2))  # one block for each of two threads
    blocks = [matrix[:middle], matrix[middle:]]
    left, singular_values = compute_truncated_svd(blocks, settings["dim"], settings["seed"], progress)
    return TrainingResult(left * np.sqrt(singular_values), reproducible=True)


def estimate_cost(size: CorpusSize, settings: Settings) -> Cost:
    nonzero_count, passage_count = 0.7 * size.token_count, size.token_count / 60
    factorising = estimate_svd_cost(nonzero_count, max(passage_count, size.vocabulary_size), settings["dim"])
    return Cost(size.token_count * 1.5e-7, 24 * nonzero_count) + factorising


METHOD = Method(
    "LSA",
    "Factorises the TF-IDF matrix of words by passages. Finds related words (doctor, hospital) more than similar ones.",
    [DIM, SEED, CENTRE],
    fit,
    estimate_cost,
    is_count_based=True,
    check_input=check_passages,
    is_nested=True,
    get_max_dim=lambda vocabulary_size: vocabulary_size,
)
