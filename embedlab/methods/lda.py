"""Latent Dirichlet allocation (Blei, Ng and Jordan 2003), by scikit-learn's online inference. A dimension is a topic.

Each passage p is a mixture θ_p of topics, and each topic is a distribution over words. A word's vector is

    √(the mean of θ_p over the word's occurrences)

so the dot product of two words is the Bhattacharyya coefficient of their topic distributions.
"""

import numpy as np

from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.settings import Settings
from embedlab.corpus.view import CorpusView
from embedlab.methods.bag_of_words import build_document_term_matrix, check_passages
from embedlab.methods.contract import CENTRE, DIM, SEED, Method, TrainingResult, declare_epochs
from embedlab.methods.cost import CorpusSize, Cost
from embedlab.methods.word2vec.sampling import compute_keep_probabilities
from embedlab.methods.word2vec.settings import SAMPLE

MAX_BATCH_SIZE = 1000  # in passages


def fit(view: CorpusView, settings: Settings, progress: ProgressReporter) -> TrainingResult:
    from sklearn.decomposition import LatentDirichletAllocation

    progress(ProgressUpdate("Counting words", 0))
    rng = np.random.default_rng(settings["seed"])
    matrix = build_document_term_matrix(view).astype(
        np.float64
    )  # in float32, rare topics' probabilities are denormal and slow
    matrix.data *= compute_keep_probabilities(view.counts, settings["sample"])[matrix.indices]  # or stop words dominate
    passage_count, pass_count = matrix.shape[0], settings["epochs"] + 1
    model = LatentDirichletAllocation(
        settings["dim"],
        learning_offset=2,
        learning_decay=0.6,
        batch_size=MAX_BATCH_SIZE,
        total_samples=passage_count,
        max_doc_update_iter=30,
        random_state=settings["seed"],
    )
    topic_sums = np.zeros((len(view.words), settings["dim"]), np.float32)
    batch_count = max(min(8, passage_count), passage_count // MAX_BATCH_SIZE + 1)
    for epoch in range(pass_count):  # the last pass only infers the mixtures
        batches = np.array_split(rng.permutation(passage_count), batch_count)
        for index, batch in enumerate(matrix[rows] for rows in batches):
            fraction = (epoch + index / len(batches)) / pass_count
            progress(ProgressUpdate("Training", fraction, int(fraction * pass_count * len(view.ids))))
            if epoch < settings["epochs"]:
                model.partial_fit(batch)
            else:
                topic_sums += batch.T @ model.transform(batch)
    return TrainingResult(
        np.sqrt(topic_sums / np.maximum(topic_sums.sum(axis=1, keepdims=True), 1e-30)), reproducible=True
    )


def estimate_cost(size: CorpusSize, settings: Settings) -> Cost:
    seconds = size.token_count * (settings["epochs"] + 1) * (settings["dim"] + 120) * 1.2e-8
    return Cost(seconds, 20 * size.token_count + 16 * size.count_table_bytes(settings["dim"]))


METHOD = Method(
    "LDA",
    "A topic model with one topic per dimension. Use it for the themes of a collection; its neighbours are coarse.",
    [DIM, declare_epochs(2, 1), SAMPLE, SEED, CENTRE],
    fit,
    estimate_cost,
    is_count_based=True,
    check_input=check_passages,
)
