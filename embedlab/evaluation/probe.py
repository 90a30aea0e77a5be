"""The linear probe: how well the mean of a document's word vectors, or a token's own vector, predicts its label.

Classes are scored by the accuracy of logistic regression, and continuous labels by the R² of ridge regression. Both are
cross-validated, with the same folds for every model and for the TF-IDF baseline.
"""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from embedlab.base.arrays import Array, compute_offsets
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.labels import is_continuous, parse_number
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation.contract import ItemSource, Metric
from embedlab.evaluation.score import Score, compute_mean_score
from embedlab.kinds import get_kind, list_kinds
from embedlab.kinds.contract import CorpusKind

FOLD_COUNT, REPEAT_COUNT = 5, 2
MIN_EXAMPLES, MAX_EXAMPLES = 50, 5000
MAX_CANDIDATES = 4 * MAX_EXAMPLES  # documents that are searched for near-duplicates
RIDGE_PENALTIES = np.logspace(0, 5, 11)


@dataclass(frozen=True, eq=False)
class ProbeDataset:
    """Labelled examples as bags of words."""

    words: list[str]
    counts: Any  # sparse: examples × words
    labels: Array  # class indices, or continuous values
    total: int  # the examples in the corpus, including those that are not used
    is_regression: bool

    @property
    def is_usable(self) -> bool:
        return len(self.labels) >= MIN_EXAMPLES and len(set(self.labels)) > 1


class ProbeMetric(Metric):
    """Its key is "probe:FIELD" for classes, and "regression:FIELD" for a continuous label."""

    version = 2
    key_prefixes = ("probe", "regression")
    name = "probe"
    phrase = "the probe"
    min_item_count = MIN_EXAMPLES
    predicts_label = True
    requirement = "The probe needs a corpus with labels."

    @property
    def title(self) -> str:
        return "Regression R²" if self._is_regression else "Classifier accuracy"

    @property
    def caption(self) -> str:
        features = "its vector" if self._kind.has_token_labels else "the mean of its words' vectors"
        task = f"predicts a {self._kind.nouns.example}'s label from {features}"
        baseline = " The baseline is TF-IDF: the same kind of model on weighted word counts, with no vectors."
        text = f"The classifier {task}."
        if self._is_regression:
            text = (
                f"The label is continuous, so ridge regression {task}. R² is the fraction of its variance that is "
                "explained: guessing the mean scores 0, and perfection 1."
            )
        return text + baseline * self.has_baseline

    @property
    def item_noun(self) -> str:
        return f"{self._kind.nouns.example}s"

    @property
    def chance(self) -> float | None:
        return 0.0 if self._is_regression else None

    @property
    def has_baseline(self) -> bool:
        return not self._kind.has_token_labels

    @property
    def _field(self) -> str:
        return self.key.partition(":")[2]

    @property
    def _is_regression(self) -> bool:
        return self.key.startswith("regression:")

    @property
    def _kind(self) -> CorpusKind:
        return next((kind for kind in list_kinds() if kind.token_label_field == self._field), get_kind())

    @classmethod
    def list_keys(cls, source: ItemSource) -> list[str]:
        field = source.record and source.record.label
        return [_create_key(source.load_corpus(), source.kind, field)] if field else []

    def is_preferred(self, source: ItemSource) -> bool:
        """Labels say what the vectors are for, so they decide if there are enough of them."""
        return self.load_items(source).is_usable

    def load_items(self, source: ItemSource) -> ProbeDataset:
        return create_dataset(source.load_corpus(), source.kind, self._field)

    def compute_score(self, embedding: Embedding, items: ProbeDataset) -> Score:
        from sklearn.linear_model import LogisticRegression, RidgeCV
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        rows = {
            column: embedding.row_by_word[word]
            for column, word in enumerate(items.words)
            if word in embedding.row_by_word
        }
        counts = items.counts[:, list(rows)]
        means = counts @ embedding.vectors[list(rows.values())] / np.maximum(1, counts.sum(axis=1))[:, None]
        estimator = RidgeCV(RIDGE_PENALTIES) if items.is_regression else LogisticRegression(alpha=10)
        features = means.astype(float) if items.is_regression else means
        return _cross_validate(make_pipeline(StandardScaler(), estimator), features, items)

    def compute_baseline(self, items: ProbeDataset) -> Score:
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.linear_model import LogisticRegression, Ridge
        from sklearn.pipeline import make_pipeline

        estimator = Ridge(alpha=1) if items.is_regression else LogisticRegression(alpha=0.1)
        return _cross_validate(make_pipeline(TfidfTransformer(sublinear_tf=True), estimator), items.counts, items)


METRIC = ProbeMetric


@lru_cache(maxsize=2)
def _create_key(corpus: Corpus, kind: CorpusKind, field: str) -> str:
    return f"{'regression' if is_continuous(field, kind.load_labels(corpus, field)) else 'probe'}:{field}"


def _cross_validate(estimator: Any, features: Any, dataset: ProbeDataset) -> Score:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

    if not dataset.is_usable:
        return Score(None, len(dataset.labels), dataset.total)
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.linear_model")
    outcomes, labels = np.zeros(len(dataset.labels)), dataset.labels
    splitter = RepeatedKFold if dataset.is_regression else RepeatedStratifiedKFold
    for train, test in splitter(n_splits=FOLD_COUNT, n_repeats=REPEAT_COUNT, random_state=0).split(outcomes, labels):
        predicted = estimator.fit(features[train], labels[train]).predict(features[test])
        if dataset.is_regression:  # each example's term of R²
            outcomes[test] += ((labels[test] - labels.mean()) ** 2 - (labels[test] - predicted) ** 2) / labels.var()
        else:
            outcomes[test] += predicted == labels[test]
    chance = 0.0 if dataset.is_regression else float(np.bincount(labels).max() / len(labels))
    return compute_mean_score(outcomes / REPEAT_COUNT, dataset.total, MIN_EXAMPLES, chance)


@lru_cache(maxsize=2)
def create_dataset(corpus: Corpus, kind: CorpusKind, field: str) -> ProbeDataset:
    """Return the examples of `corpus` that have a label in `field`.

    A group of near-duplicate documents contributes one, so that no copy in another fold reveals its label.
    """
    from scipy import sparse

    labels = kind.load_labels(corpus, field)
    is_regression = is_continuous(field, labels)
    valid = {label for label in set(labels) if label and (not is_regression or parse_number(label) is not None)}
    order = np.random.default_rng(0).permutation(len(labels)).tolist()
    candidates = [index for index in order if labels[index] in valid]
    if kind.has_token_labels:  # each example is a document of one token
        selected, targets = _encode_labels(labels, candidates, is_regression)
        tokens = [corpus.text.words[index] for index in selected]
        return ProbeDataset(tokens, sparse.eye_array(len(tokens)).tocsr(), targets, len(labels), is_regression)

    starts = corpus.text.starts[corpus.document_starts]
    documents = {index: corpus.text.ids[starts[index] : starts[index + 1]] for index in candidates[:MAX_CANDIDATES]}
    selected, targets = _encode_labels(labels, _remove_near_duplicates(documents), is_regression)

    bags = [np.unique(documents[index], return_counts=True) for index in selected]
    word_ids, columns = np.unique(np.concatenate([np.empty(0, int), *(ids for ids, _ in bags)]), return_inverse=True)
    values = np.concatenate([np.empty(0), *(counts for _, counts in bags)]).astype(np.float32)
    row_starts = np.cumsum([0, *(len(ids) for ids, _ in bags)], dtype=np.int32)
    counts = sparse.csr_array((values, columns.astype(np.int32), row_starts), shape=(len(selected), len(word_ids)))
    words = [corpus.text.words[word_id] for word_id in word_ids]
    return ProbeDataset(words, counts, targets, int(corpus.has_tokens.sum()), is_regression)


def _remove_near_duplicates(documents: dict[int, Array]) -> list[int]:
    """Return the index of the first of `documents` in each group of near-duplicates."""
    from embedlab.corpus.near_duplicates.groups import group_near_duplicates

    indices, lengths = list(documents), np.array(list(map(len, documents.values())), int)
    groups = group_near_duplicates(
        np.concatenate([np.empty(0, np.int32), *documents.values()]), compute_offsets(lengths)
    )
    return [indices[position] for position in np.sort(np.unique(groups, return_index=True)[1])]


def _encode_labels(labels: Sequence[str], candidates: list[int], is_regression: bool) -> tuple[list[int], Array]:
    """Return up to MAX_EXAMPLES of `candidates`, without classes that cannot fill every fold, and their targets."""
    candidates = candidates[:MAX_EXAMPLES]
    if is_regression:
        values = np.array([parse_number(labels[index]) for index in candidates], float)
        return candidates, values / (np.abs(values).max(initial=0) or 1)  # otherwise their squares may overflow
    class_sizes = Counter(labels[index] for index in candidates)
    selected = [index for index in candidates if class_sizes[labels[index]] >= FOLD_COUNT]
    return selected, np.unique([labels[index] for index in selected], return_inverse=True)[1]
