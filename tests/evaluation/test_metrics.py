"""The tests that every registered metric must pass."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import generate_labelled_texts

import embedlab
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ignore_progress
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation import METRICS, analogies, get_metric, get_metric_types, get_test_set_types
from embedlab.evaluation.score import PART_COUNT
from embedlab.training import scoring
from embedlab.training.train import resolve_training_settings

TEST_SETS = {  # by option
    "pairs": "\n".join(f"tool{n} {group}{n + 1} {n % 7}" for n in range(20) for group in ("tool", "town")),
    "analogies": "\n".join(f"tool{n} tool{n + 1} town{n} town{n + 1}" for n in range(30)),
}


@pytest.fixture(scope="module")
def shared_workspace(tmp_path_factory):
    return embedlab.Workspace(tmp_path_factory.mktemp("metrics"))


@pytest.fixture(scope="module")
def corpora(shared_workspace):
    """Corpora that together use every metric. A metric for a new kind of data needs a corpus here."""
    workspace, (texts, labels) = shared_workspace, generate_labelled_texts(100)
    keys = [scoring.store_test_set(workspace, option, "own.txt", text.encode()) for option, text in TEST_SETS.items()]
    ratings = [text.count("fruit") + 0.5 for text in texts]
    for sample in ("lee-news", "karate", "communities"):
        embedlab.train(sample, "ppmi-svd", dim=2, workspace=workspace)
    embedlab.add(texts=texts, labels=ratings, name="ratings", workspace=workspace)
    classes = embedlab.add(texts=texts, labels=labels, name="classes", workspace=workspace)
    workspace.update_record(workspace.corpora, classes, own_scores=keys)
    return workspace.corpora.all()


def train_and_score(workspace, corpus):
    split = scoring.load_held_out_split(workspace, corpus, corpus.min_count)
    settings, keys = (
        resolve_training_settings(corpus, "ppmi-svd", {"dim": 8}),
        scoring.list_metric_keys(workspace, corpus),
    )
    return next(scoring.train_and_score(workspace, split, "ppmi-svd", settings, ignore_progress, keys=keys))


@pytest.fixture(scope="module")
def results(shared_workspace, corpora):
    return [(corpus, train_and_score(shared_workspace, corpus)) for corpus in corpora]


@pytest.fixture(params=METRICS)
def cases(request, results):
    """The metric, corpus and result for each use of one registered metric."""
    metrics = ((get_metric(key), corpus, result) for corpus, result in results for key in result.scores)
    cases = [case for case in metrics if type(case[0]) is get_metric_types()[request.param]]
    assert any(result.scores[metric.key].value is not None for metric, _, result in cases)
    return cases


def test_metric_describes_itself(cases):
    for metric, _, result in cases:
        assert all([metric.name, metric.title, metric.phrase, metric.version])
        assert metric.parent is None or metric.parent in result.scores
        assert f"{result.scores[metric.key].used:,}" in metric.format_coverage(result.scores[metric.key])
        assert metric.caption or not (metric.needs_held_out or metric.predicts_label)


def test_metric_is_found_by_key_and_short_name(shared_workspace, cases):
    for metric, corpus, _ in cases:
        keys = scoring.list_metric_keys(shared_workspace, corpus)
        for name in (metric.key, scoring.get_short_name(metric.key, keys)):
            assert scoring.find_metric_key(keys, name) == metric.key


def test_score_has_a_value_only_with_enough_items(cases):
    for metric, _, result in cases:
        score = result.scores[metric.key]
        assert 0 <= score.used <= score.total
        assert (score.value is None) == (score.used < metric.min_item_count)
        if score.value is not None:
            assert score.value <= 1
            assert len(score.parts) == PART_COUNT
            assert metric.chance in (None, score.chance)


def score_vectors(workspace, metric, corpus, embedding):
    if metric.needs_held_out:
        return metric.compute_score(embedding, scoring.load_held_out_split(workspace, corpus, corpus.min_count).items)
    return scoring.compute_scores(workspace, corpus, embedding, [metric.key])[metric.key]


def test_score_is_deterministic(shared_workspace, cases):
    for metric, corpus, result in cases:
        assert score_vectors(shared_workspace, metric, corpus, result.embedding) == result.scores[metric.key]


def test_random_vectors_score_near_chance(shared_workspace, cases):
    for metric, corpus, result in cases:
        vectors = np.random.default_rng(0).normal(size=result.embedding.vectors.shape).astype(np.float32)
        score = score_vectors(shared_workspace, metric, corpus, Embedding(result.embedding.words, vectors))
        # Random word vectors are a random projection of the counts, which still predicts a document's label.
        if score.value is not None and not metric.has_baseline:
            standard_error = np.std(score.parts, ddof=1) / np.sqrt(PART_COUNT)
            assert score.value == pytest.approx(score.chance, abs=4 * standard_error + 0.02)


def test_baseline_is_computed_only_where_declared(shared_workspace, cases):
    for metric, corpus, _ in cases:
        baseline = scoring.compute_baseline(shared_workspace, corpus, metric.key)
        assert (baseline is not None) == metric.has_baseline
        assert scoring.load_baseline(shared_workspace, corpus, metric.key) == baseline


@pytest.mark.parametrize("option", get_test_set_types())
def test_empty_test_set_is_rejected_with_its_file_name(workspace, option):
    with pytest.raises(EmbedlabError, match=r"^empty\.txt: "):
        scoring.store_test_set(workspace, option, "empty.txt", b"")


def test_google_analogies_are_answered_once_for_three_keys(workspace, monkeypatch):
    calls, answer = [], analogies.answer_analogies
    monkeypatch.setattr(analogies, "answer_analogies", lambda *arguments: calls.append(1) or answer(*arguments))
    keys, embedding = ["semantic", "google", "syntactic"], Embedding(["a", "b"], np.eye(2, dtype=np.float32))
    assert scoring.compute_scores(workspace, None, embedding, keys).keys() == set(keys)
    assert len(calls) == 1


def test_unknown_key_is_rejected():
    with pytest.raises(EmbedlabError, match="no metric with the key 'pairs'"):
        get_metric("pairs")


def test_registry_loads_neither_numba_nor_scikit_learn():
    code = "import sys, embedlab.evaluation as e; e.get_metric_versions(); print({'numba', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
