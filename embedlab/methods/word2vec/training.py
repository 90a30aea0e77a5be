"""Run a word2vec kernel over a corpus, in shuffled batches on several threads, with a decaying learning rate."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.settings import Setting, Settings
from embedlab.corpus.view import CorpusView
from embedlab.methods.contract import Method, TrainingResult, WarmStart
from embedlab.methods.validation import MAX_LOSS_RATIO, Diagnostics, sample_rows
from embedlab.methods.word2vec.huffman import build_paths
from embedlab.methods.word2vec.minibatch import choose_minibatch_size
from embedlab.methods.word2vec.negatives import plan_tiles
from embedlab.methods.word2vec.sampling import (
    Batch,
    build_unigram_table,
    compute_keep_probabilities,
    compute_keep_thresholds,
    subsample,
)
from embedlab.methods.word2vec.settings import estimate_cost, estimate_token_work
from embedlab.methods.word2vec.spans import build_spans
from embedlab.methods.word2vec.subwords import compose_vectors, create_subwords
from embedlab.methods.word2vec.tables import Tables
from embedlab.methods.word2vec.tile import count_columns

Kernel = Callable[[Batch, Any, Any, Any, float, np.uint64], tuple[float, float]]

BATCH_TOKENS = 100_000  # kept tokens at the reference settings, which take some tens of milliseconds
CURVE_POINT_COUNT = 50


def create_word2vec_method(
    title: str,
    summary: str,
    kernel: Kernel,
    declared_settings: Sequence[Setting],
    *,
    averages_context: bool = False,
    can_continue: bool = False,
) -> Method:
    """Return the method that trains with `kernel`. `averages_context` is true for CBOW.

    Without the setting "negative" it uses hierarchical softmax, and with "buckets" character n-grams.
    """

    def fit(
        view: CorpusView, settings: Settings, progress: ProgressReporter, start: WarmStart | None = None
    ) -> TrainingResult:
        trainer = Trainer(kernel, view, settings, averages_context, start)
        result = trainer.run(progress)
        return replace(result, arrays={"outputs": trainer.tables.outputs}) if can_continue else result

    uses_subwords = any(setting.name == "buckets" for setting in declared_settings)
    warm_start: dict[str, Any] = {"fit_from": fit, "can_continue": True} if can_continue else {}
    estimate = partial(estimate_cost, averages_context=averages_context)
    return Method(
        title, summary, declared_settings, fit, estimate, uses_subwords=uses_subwords, version=4, **warm_start
    )


class Trainer:
    def __init__(
        self,
        kernel: Kernel,
        view: CorpusView,
        settings: Settings,
        averages_context: bool,
        start: WarmStart | None = None,
    ) -> None:
        self.kernel, self.view, self.settings = kernel, view, settings
        # The samples do not depend on the dimension, so that a sweep's gaps between dimensions are less noisy.
        self.rng, weight_rng = np.random.default_rng(settings["seed"]).spawn(2)
        epochs, window, negative_count = settings["epochs"], settings["window"], settings.get("negative", 0)
        kept_counts = view.counts * compute_keep_probabilities(view.counts, settings["sample"])
        self.paths = None if negative_count else build_paths(view.counts)
        self.target_count = (
            np.average(np.diff(self.paths.starts), weights=kept_counts) if self.paths else negative_count + 1
        )
        step_size = settings["rate"] * (1 if averages_context else window + 1) * self.target_count / 6
        self.tables = Tables(kept_counts * epochs, settings["dim"], settings["threads"], step_size, weight_rng)
        if start:
            self.tables.fill_known_rows(start.is_known, start.inputs, start.outputs)
        self.keep_thresholds = compute_keep_thresholds(view.counts, settings["sample"])
        tile_count, positive_count = plan_tiles(settings, averages_context)
        self.batch = Batch(
            view.ids,
            view.starts,
            build_unigram_table(view.counts, self.rng) if negative_count else np.zeros(0, np.int32),
            self.tables.weights[0].ravel(),
            self.tables.weights[1].ravel(),
            self.tables.locate_copies(0),
            row_size=self.tables.row_size,
            column_count=count_columns(settings["dim"]),
            window=window,
            negative_count=negative_count,
            tile_count=tile_count,
            positive_count=positive_count,
            minibatch_size=choose_minibatch_size(settings, averages_context),
        )
        has_spans = negative_count and not averages_context
        self.spans = build_spans(window, tile_count, positive_count) if has_spans else None
        self.subwords = (
            create_subwords(view.words, settings, self.tables.row_size, weight_rng) if "buckets" in settings else None
        )
        epoch_work = kept_counts.sum() * max(1, estimate_token_work(settings | {"dim": max(settings["dim"], 256)}))
        batch_count = math.ceil(max(epoch_work / BATCH_TOKENS, 2 * CURVE_POINT_COUNT / epochs))
        self.batches_per_epoch = min(view.passage_count, batch_count)
        self.batch_results = np.zeros((self.batches_per_epoch * epochs, 2))  # summed loss and example count
        self.finished_count = 0
        self._schedule = enumerate(self._iter_batches())
        self._lock, self._stop = threading.Lock(), threading.Event()

    def run(self, progress: ProgressReporter) -> TrainingResult:
        threads = self.settings["threads"]
        initial_rows = sample_rows(self.compose_vectors())
        with ThreadPoolExecutor(threads) as pool:
            try:
                progress(self._create_update())
                workers = [pool.submit(self._run_worker, thread) for thread in range(threads)]
                while wait(workers, timeout=0.1).not_done:
                    progress(update := self._create_update())
                    if self._compute_loss_ratio(update) > MAX_LOSS_RATIO:
                        break  # the contract refuses this run, so the rest would be wasted
            finally:
                self._stop.set()
            for worker in workers:
                worker.result()
        final_update = self._create_update()
        progress(final_update)
        if not final_update.loss:
            sample = self.settings["sample"]
            raise EmbedlabError(f"Subsampling left no word pairs. Raise sample from {sample:g}, or set it to 0.")
        diagnostics = Diagnostics(initial_rows, self._compute_loss_ratio(final_update))
        arrays = {"pieces": self.get_ngram_vectors()} if self.subwords else {}
        return TrainingResult(
            self.compose_vectors().copy(), threads == 1, final_update.loss, arrays, diagnostics=diagnostics
        )

    def get_ngram_vectors(self) -> Array:
        assert self.subwords
        return self.subwords.table.reshape(-1, self.tables.row_size)[:, : self.settings["dim"]]

    def compose_vectors(self) -> Array:
        """Return each word's input vector, from the shared rows."""
        if self.subwords is None:
            return self.tables.inputs
        batch = self.batch._replace(copies=self.batch.copies._replace(word_count=0))
        return compose_vectors(batch, self.subwords)[:, : self.settings["dim"]]

    def train_batch(self, batch: Batch, passages: Array, rate: float, seed: np.uint64) -> tuple[float, float]:
        """Subsample `passages` and train on them. Return the summed loss and the number of examples."""
        tokens, starts = subsample(self.view.ids, self.view.starts, passages, self.keep_thresholds, seed)
        batch = batch._replace(tokens=tokens, starts=starts)
        return self.kernel(batch, self.spans, self.paths, self.subwords, rate, ~seed)

    def _iter_batches(self) -> Iterator[tuple[Array, np.uint64]]:
        for _ in range(self.settings["epochs"]):
            for passages in np.array_split(self.rng.permutation(self.view.passage_count), self.batches_per_epoch):
                yield passages, np.uint64(self.rng.integers(2**64, dtype=np.uint64))

    def _run_worker(self, thread: int) -> None:
        batch = self.batch._replace(copies=self.tables.locate_copies(thread))
        while not self._stop.is_set():
            with self._lock:
                item = next(self._schedule, None)
            if item is None:
                return
            index, (passages, seed) = item
            rate = self.settings["rate"] * (1 - index / len(self.batch_results))
            self.batch_results[index] = self.train_batch(batch, passages, rate, seed)
            with self._lock:
                self.finished_count += 1

    def _create_update(self) -> ProgressUpdate:
        finished_count, batch_count, epochs = self.finished_count, len(self.batch_results), self.settings["epochs"]
        ends = np.unique(np.linspace(0, batch_count, CURVE_POINT_COUNT + 1).astype(int))
        ends = ends[ends <= finished_count]
        sums = np.add.reduceat(self.batch_results[: ends[-1]], ends[:-1]).tolist()
        intervals = zip(ends[1:].tolist(), sums, strict=True)
        curve = [(end * epochs / batch_count, loss / count) for end, (loss, count) in intervals if count]
        token_count = len(self.view.ids) * epochs * finished_count // batch_count
        return ProgressUpdate("Training", finished_count / batch_count, token_count, curve)

    def _compute_loss_ratio(self, update: ProgressUpdate) -> float:
        untrained_loss = self.target_count * math.log(2)
        return float(np.max([loss for _, loss in update.loss], initial=0)) / untrained_loss
