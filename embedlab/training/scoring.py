"""Apply the metrics of `embedlab.evaluation` to stored corpora and models. A metric is identified by its key."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from typing import Any

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.resources import limit_blas_threads, limit_to_one_core
from embedlab.base.settings import Settings
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.decoding import decode_bytes
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.view import CorpusView
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation import get_metric, get_metric_types, get_test_set_types, list_fixed_metrics
from embedlab.evaluation.contract import HeldOutItems, Metric
from embedlab.evaluation.score import Score
from embedlab.kinds import get_kind
from embedlab.kinds.contract import CorpusKind
from embedlab.training.train import attach_count_cache, can_train_again, time_training
from embedlab.workspace.cache import CacheEntry, get_cache_entry
from embedlab.workspace.files import compute_digest, read_json, write_json
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.workspace import Workspace

_LOCKS = defaultdict[type[Metric], threading.Lock](threading.Lock)  # threads that start together share their items


@dataclass(frozen=True)
class _WorkspaceSource:
    """The `ItemSource` of a stored corpus."""

    workspace: Workspace
    record: CorpusRecord | None
    min_count: int = 1
    fraction: float = 1

    @property
    def kind(self) -> CorpusKind:
        return _get_corpus_kind(self.record)

    def load_corpus(self) -> Corpus:
        return self.workspace.load_corpus(self._require_record())

    def load_passage_groups(self) -> Array:
        from embedlab.training.passage_groups import load_passage_groups  # it loads numba

        return load_passage_groups(self.workspace, self._require_record())

    def load_test_set(self, key: str) -> Any:
        return read_json(self.workspace.get_test_set_path(key))

    def load_items(self, metric: Metric) -> Any:
        with _LOCKS[type(metric)]:
            return metric.load_items(self)

    def _require_record(self) -> CorpusRecord:
        if self.record is None:
            raise EmbedlabError("This score needs the model's corpus, which is not in the workspace.")
        return self.record


def _get_corpus_kind(corpus: CorpusRecord | None) -> CorpusKind:
    return get_kind(corpus.kind) if corpus else get_kind()


def get_held_out_key(corpus: CorpusRecord | None) -> str:
    """Return the key of the metric that defines the held-out split of `corpus`."""
    return _get_corpus_kind(corpus).default_metric


def list_metric_keys(workspace: Workspace, corpus: CorpusRecord | None, test_set_keys: Sequence[str] = ()) -> list[str]:
    """Return the keys of the available metrics that apply to `corpus`, then its test sets and `test_set_keys`."""
    source = _WorkspaceSource(workspace, corpus)
    keys = [key for metric_type in get_metric_types().values() for key in metric_type.list_keys(source)]
    keys += [*(corpus.own_scores if corpus else []), *test_set_keys]
    return [key for key in dict.fromkeys(keys) if not get_metric(key).unavailable_reason]


def list_model_metric_keys(workspace: Workspace, model: ModelRecord, test_set_keys: Sequence[str] = ()) -> list[str]:
    """Return `list_metric_keys` of the corpus of `model`, without the held-out metric if it cannot be retrained."""
    keys = list_metric_keys(workspace, workspace.find_training_corpus(model), test_set_keys)
    return [key for key in keys if not get_metric(key).needs_held_out or can_train_again(workspace, model)]


def explain_unavailable_metrics(corpus: CorpusRecord | None = None) -> str | None:
    """Return why `list_metric_keys` omits metrics that apply to `corpus`, or None if it omits none."""
    metrics = (metric for metric in list_fixed_metrics() if metric.applies_to(_get_corpus_kind(corpus)))
    return " ".join(dict.fromkeys(filter(None, (metric.unavailable_reason for metric in metrics)))) or None


def select_default_key(workspace: Workspace, corpus: CorpusRecord) -> str:
    """Return the key of the primary metric for `corpus`, if the user selects none."""
    source = _WorkspaceSource(workspace, corpus)
    for metric in map(get_metric, list_metric_keys(workspace, corpus)):
        with _LOCKS[type(metric)]:
            if metric.is_preferred(source):
                return metric.key
    return get_held_out_key(corpus)


def get_short_name(key: str, keys: Sequence[str] = ()) -> str:
    """Return the name of `key` in `--score` and JSON. A test set goes by its file name if `keys` has several alike."""
    metric = get_metric(key)
    if option := metric.test_set_option:
        return option if sum(get_metric(other).test_set_option == option for other in keys) == 1 else metric.title
    return metric.name


def find_metric_key(keys: Sequence[str], name: str) -> str:
    """Return the first of `keys` whose key, short name or title is `name`. Raise EmbedlabError if there is none."""
    for key in keys:
        if name in (key, get_short_name(key, keys), get_metric(key).title):
            return key
    for metric in list_fixed_metrics():
        if name in (metric.key, metric.title) and metric.unavailable_reason:
            raise EmbedlabError(metric.unavailable_reason)
    requirement = metric_type.requirement if (metric_type := get_metric_types().get(name)) else ""
    choices = f"Choose from: {', '.join(get_short_name(key, keys) for key in keys)}."
    raise EmbedlabError(" ".join(filter(None, [f"There is no score {name!r}.", requirement, choices])))


def store_test_set(workspace: Workspace, option: str, file_name: str, content: bytes) -> str:
    """Parse and store the `content` of a user's file for `option`, such as "pairs", and return its metric's key."""
    try:
        items = get_test_set_types()[option].parse_test_set(decode_bytes(content))
    except EmbedlabError as error:
        raise EmbedlabError(f"{file_name}: {error}") from None
    workspace.check_disk_quota(len(content))
    key = f"{option}:{compute_digest(items)}:{file_name}"
    workspace.get_test_set_path(key).parent.mkdir(exist_ok=True)
    write_json(workspace.get_test_set_path(key), items)
    return key


def compute_scores(
    workspace: Workspace, corpus: CorpusRecord | None, embedding: Embedding, keys: Iterable[str]
) -> dict[str, Score]:
    """Return the scores of `embedding` for `keys`, except for metrics with `needs_held_out`; see `train_and_score`."""
    source, scores = _WorkspaceSource(workspace, corpus), dict[str, Score]()
    with limit_blas_threads():
        for metric in map(get_metric, keys):
            if metric.key not in scores and not metric.needs_held_out:
                scores |= metric.compute_related_scores(embedding, source.load_items(metric))
    return scores


def load_baseline(workspace: Workspace, corpus: CorpusRecord, key: str) -> Score | None:
    """Return the cached baseline of the metric `key` on `corpus`, or None if it has none or it is not computed yet."""
    stored = get_metric(key).has_baseline and _get_baseline_entry(workspace, corpus, key).read_json()
    return Score(**stored) if stored else None


def compute_baseline(workspace: Workspace, corpus: CorpusRecord, key: str) -> Score | None:
    """Return the baseline of the metric `key` on `corpus`, computing and caching it if needed. None if it has none."""
    metric, entry = get_metric(key), _get_baseline_entry(workspace, corpus, key)
    if metric.has_baseline and not entry.has_file():
        with limit_blas_threads():
            entry.write_json(asdict(metric.compute_baseline(_WorkspaceSource(workspace, corpus).load_items(metric))))
    return load_baseline(workspace, corpus, key)


def _get_baseline_entry(workspace: Workspace, corpus: CorpusRecord, key: str) -> CacheEntry:
    return get_cache_entry(workspace, corpus, "tf-idf", key.partition(":")[2] or key, scored=True)


@dataclass(frozen=True)
class HeldOutSplit:
    """A corpus split into training data and the test items of its held-out metric."""

    corpus: CorpusRecord
    min_count: int
    fraction: float
    metric: Metric
    items: HeldOutItems

    @property
    def training(self) -> CorpusView:
        return self.items.training


def load_held_out_split(
    workspace: Workspace, corpus: CorpusRecord, min_count: int, fraction: float = 1
) -> HeldOutSplit:
    """Return the split of `corpus` that every study shares. A `fraction` below 1 reduces only the training data."""
    metric = get_metric(get_held_out_key(corpus))
    items = _WorkspaceSource(workspace, corpus, min_count, fraction).load_items(metric)
    return HeldOutSplit(corpus, min_count, fraction, metric, items)


def use_single_thread(settings: Settings) -> Settings:
    """Return `settings` with one thread, which is reproducible. A study runs separate models on the other cores."""
    return settings | {"threads": 1} if "threads" in settings else dict(settings)


@dataclass(frozen=True)
class ScoredEmbedding:
    embedding: Embedding
    scores: dict[str, Score]  # by key, with the held-out metric first
    seconds: float  # of training alone


def train_and_score(
    workspace: Workspace,
    split: HeldOutSplit,
    method: str,
    settings: Settings,
    progress: ProgressReporter,
    *,
    keys: Sequence[str] = (),
    dims: Sequence[int] = (),
    is_benchmark: bool = False,
) -> Iterator[ScoredEmbedding]:
    """Train one model on the training data of a split, and score it.

    Args:
        workspace: The workspace that holds the corpus and the test sets.
        split: The result of `load_held_out_split`.
        method: The method's name.
        settings: All of the method's settings, usually through `use_single_thread`.
        progress: Receives the updates of training and scoring.
        keys: The metrics to compute in addition to the held-out one.
        dims: The prefixes of the vectors to score, for a nested method. The default is `settings["dim"]`.
        is_benchmark: Train on one core and without cached counts, so that methods' times are comparable.

    Yields:
        The embedding and its scores for each of `dims`.

    Raises:
        EmbedlabError: The method rejects the training data or its own result.
    """
    if is_benchmark:
        view = replace(split.training, cache_directory=None)
    else:
        selection = {"min_count": split.min_count, "share": split.fraction, "held out": split.metric.version}
        view = attach_count_cache(workspace, split.corpus, split.training, settings, selection)
    with limit_to_one_core() if is_benchmark else nullcontext():
        trained, seconds = time_training(method, view, settings, progress)
    vectors = trained.vectors
    del trained  # its other arrays are larger than the vectors
    preparation, dims = Preparation(**split.corpus.preparation), dims or [settings["dim"]]
    for index, dim in enumerate(dims):
        progress(ProgressUpdate("Scoring", index / len(dims)))
        embedding = Embedding(view.words, vectors[:, :dim], preparation=preparation)
        scores = {split.metric.key: split.metric.compute_score(embedding, split.items)}
        yield ScoredEmbedding(embedding, scores | compute_scores(workspace, split.corpus, embedding, keys), seconds)
