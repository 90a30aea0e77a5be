import math

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec
from helpers import train_method

import embedlab
from embedlab.base.progress import ignore_progress
from embedlab.corpus.view import CorpusView, reindex_by_frequency
from embedlab.evaluation.held_out import hold_out_text
from embedlab.methods import contract, get_method
from embedlab.methods.word2vec.sampling import compute_keep_probabilities

WORD2VEC_METHODS = pytest.mark.parametrize("method", ["skipgram", "cbow"])
KERNEL_METHODS = pytest.mark.parametrize("method", ["skipgram", "cbow", "skipgram-hs", "cbow-hs", "fasttext"])
UNTRAINED_LOSS = 6 * math.log(2)


def create_zipf_view(word_count):
    weights = 1 / np.arange(1, word_count + 1)
    ids = np.random.default_rng(0).choice(word_count, 10_000, p=weights / weights.sum()).astype(np.int32)
    return CorpusView(
        *reindex_by_frequency([f"w{number}" for number in range(word_count)], ids), ids, np.arange(0, 10_001, 200)
    )


def fit_unchecked(view, method_name, **overrides):
    """Run the kernel without the contract, which refuses a short run that learns nothing."""
    method = get_method(method_name)
    settings = method.resolve_settings(overrides, token_count=len(view.ids), vocabulary_size=len(view.words), dim=16)
    result = method.fit(view, settings, ignore_progress)
    assert result.diagnostics.loss_ratio <= 2
    return result.subtract_mean()


def list_sentences(view):
    return [[view.words[i] for i in view.ids[a:b]] for a, b in zip(view.starts, view.starts[1:], strict=False)]


@pytest.fixture(scope="module")
def held_out(news):
    return hold_out_text(news.text, 5)


@WORD2VEC_METHODS
@pytest.mark.parametrize("rate", [None, 0.25])
@pytest.mark.parametrize("window", [1, 5, 50])
@pytest.mark.parametrize("word_count", [5, 50, 300])
def test_tiny_vocabularies_stay_stable(method, word_count, window, rate):
    result = fit_unchecked(create_zipf_view(word_count), method, window=window, rate=rate, sample=0, epochs=5)
    assert np.abs(result.vectors).max() < 10
    assert result.loss[-1][1] < 0.7 * UNTRAINED_LOSS


@KERNEL_METHODS
@pytest.mark.parametrize("window", [5, 50])
@pytest.mark.parametrize("run_length", [2, 10])
def test_runs_of_one_word_stay_stable(method, window, run_length):
    view = create_zipf_view(100)
    ids = np.repeat(view.ids[::run_length], run_length)
    repeated = CorpusView(*reindex_by_frequency(view.words, ids), ids, view.starts)
    assert np.abs(fit_unchecked(repeated, method, window=window, sample=0, epochs=5).vectors).max() < 20


def test_diverged_run_suggests_rate_and_is_not_stored(workspace):
    corpus = embedlab.add(texts="a b c d e a b a c a " * 2000, name="c")
    with pytest.raises(embedlab.EmbedlabError, match=r"diverged.*0\.25 or lower"):
        embedlab.train(corpus, rate=1, window=50, sample=0)
    assert not list(workspace.models.root.iterdir())


@WORD2VEC_METHODS
def test_training_reduces_loss(method, held_out):
    curve = fit_unchecked(held_out.training, method, epochs=2, rate=0.025, sample=0).loss
    assert curve[0][1] == pytest.approx(UNTRAINED_LOSS, rel=0.15)
    assert curve[-1] == (2, pytest.approx(2.7, abs=0.4))


@WORD2VEC_METHODS
def test_held_out_score_matches_gensim(method, held_out):
    view = held_out.training
    sentences = list_sentences(view)
    reference = Word2Vec(sentences, vector_size=32, sg=method == "skipgram", epochs=20, min_count=1, workers=1)
    actual = train_method(view, method, dim=32, epochs=20, sample=1e-3, rate=0.025 if method == "skipgram" else None)
    assert held_out.score(actual.vectors).value > held_out.score(reference.wv[view.words]).value - 0.02


@pytest.mark.parametrize(
    ("method", "model_class", "options"),
    [
        ("skipgram-hs", Word2Vec, {"sg": 1, "hs": 1, "negative": 0}),
        ("cbow-hs", Word2Vec, {"hs": 1, "negative": 0}),
        ("fasttext", FastText, {"sg": 1, "bucket": 50_000}),
    ],
)
def test_variants_score_as_well_as_gensim(method, model_class, options, held_out):
    view, buckets = held_out.training, {"buckets": 50_000} if "bucket" in options else {}
    reference = model_class(list_sentences(view), vector_size=32, epochs=20, min_count=1, workers=1, **options)
    actual = train_method(view, method, dim=32, epochs=20, sample=1e-3, rate=0.025, **buckets)
    expected = reference.wv[view.words]
    assert held_out.score(actual.vectors).value > held_out.score(expected - expected.mean(axis=0)).value - 0.02
    assert actual.loss[-1][1] < 0.95 * actual.loss[0][1]


def test_keep_probabilities_match_gensim(held_out):
    view = held_out.training
    reference = Word2Vec(min_count=1, sample=1e-3)
    reference.build_vocab(list_sentences(view))
    expected = [reference.wv.get_vecattr(word, "sample_int") / 2**32 for word in view.words]
    np.testing.assert_allclose(compute_keep_probabilities(view.counts, 1e-3), expected, atol=1e-6)
    assert (compute_keep_probabilities(view.counts, 0) == 1).all()


@KERNEL_METHODS
@pytest.mark.parametrize("threads", [2, 8])
def test_multithreaded_run_keeps_score_and_is_marked_irreproducible(method, threads, held_out):
    serial, parallel = (train_method(held_out.training, method, dim=32, threads=count) for count in (1, threads))
    assert not parallel.reproducible
    assert held_out.score(parallel.vectors).value > held_out.score(serial.vectors).value - 0.04


def test_training_accepts_more_threads_than_passages(grouped_view):
    view = grouped_view.select_passages(np.arange(grouped_view.passage_count) < 2)
    result = fit_unchecked(view, "skipgram", threads=8, epochs=1, sample=0)
    assert np.isfinite(result.vectors).all()


def test_defaults_scale_with_the_corpus(monkeypatch):
    monkeypatch.setattr(contract, contract.count_cores.__name__, lambda: 4)
    method = get_method("skipgram")
    small, medium, large = (
        method.resolve_settings({}, token_count=n, vocabulary_size=999, dim=80) for n in (1e4, 2e6, 2e7)
    )
    assert small["epochs"] > medium["epochs"] > large["epochs"]
    assert small["sample"] > medium["sample"] == 1e-4
    assert (small["threads"], medium["threads"], large["threads"]) == (1, 1, 4)


def test_short_run_above_chance_is_accepted(held_out):
    result = train_method(held_out.training, "skipgram", dim=63, epochs=5, sample=1e-3, rate=0.025)
    assert held_out.score(result.vectors).value > 0.25  # seeds give 0.28 to 0.30, and chance 0.17
