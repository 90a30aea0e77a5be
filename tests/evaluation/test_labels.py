"""Missing and numeric labels, regression, and labels that cannot be predicted."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import generate_labelled_texts
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import embedlab
from embedlab.cli import main
from embedlab.corpus.labels import is_continuous
from embedlab.corpus.metadata import list_class_fields
from embedlab.evaluation.probe import create_dataset
from embedlab.kinds import get_kind
from embedlab.kinds.graph.graph import Graph, load_graph
from embedlab.studies.sweep.study import Sweep

MISSING_SPELLINGS = ["nan", "NaN", "<NA>", "None", "NaT", "NA", "N/A", "#N/A", "NULL", "null"]


def count_class_sizes(workspace, labels):
    texts, _ = generate_labelled_texts(count=len(labels))
    corpus = workspace.load_corpus(embedlab.add(texts=texts, labels=labels, name="labelled"))
    return sorted(np.bincount(create_dataset(corpus, get_kind(), "label").labels))


@pytest.fixture
def shuffled_corpus():
    texts, labels = generate_labelled_texts()
    alternating = np.argsort(np.argsort(labels, kind="stable")) % 2  # so that no topic predicts it, even by chance
    return embedlab.add(texts=texts, labels=np.unique(labels)[alternating], name="shuffled")


@pytest.mark.parametrize("missing", [[None, np.nan, np.float32("nan"), pd.NA, pd.NaT], MISSING_SPELLINGS])
def test_missing_labels_are_not_a_class(workspace, missing):
    assert count_class_sizes(workspace, ["none", "spam"] * 30 + missing * 5) == [30, 30]


@pytest.mark.parametrize(
    ("labels", "expected_sizes"),
    [
        ([1, 1.0, "1.00", "+1", 0, "-0.0"], [20, 40]),
        ([".5", "5", "0.5", "5."], [20, 20]),
        (["Good.", "good", "-1", "1"], [10, 10, 20]),
        (["9007199254740993", "9007199254740992"], [10, 10]),
    ],
)
def test_labels_are_equal_when_their_values_are(workspace, labels, expected_sizes):
    assert count_class_sizes(workspace, labels * 10) == expected_sizes


def test_node_labels_are_normalised_when_read_and_when_loaded(workspace, tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\nb,c\nc,d\nd,e\n")
    (tmp_path / "labels.csv").write_text("node,label\na,1\nb,NaN\nb,1.0\nc,NA\nd,.5\ne,5\n")
    main(["add", str(tmp_path / "edges.csv"), "--graph", "--node-labels", str(tmp_path / "labels.csv"), "--name", "g"])
    graph = load_graph(workspace.load_corpus(workspace.corpora.get_by_name("g")))
    assert dict(zip(graph.nodes, graph.labels, strict=True)) == {"a": "1", "b": "1", "c": "", "d": ".5", "e": "5"}
    assert Graph(list("abc"), np.array([[0, 1], [1, 2]]), labels=["2", "nan", "2.0"]).labels == ["2", "", "2"]


@pytest.mark.parametrize(
    ("field", "values", "expected"),
    [
        ("label", np.arange(1, 11), False),
        ("label", np.arange(77), False),
        ("product_id", np.arange(1000, 1040), False),
        ("label", [0, 0.5, 1], False),
        ("label", ["1.1", "1.2", "2.1", "2.2", "3.1", "3.2", "other"], False),
        ("label", np.arange(1, 11) / 2, True),
        ("label", [f"{n},5" for n in range(9)], True),
        ("label", [*np.arange(36) / 8, "unrated"], True),
        ("year", np.arange(1900, 1950), True),
        ("rating", np.arange(101), True),
    ],
)
def test_ratings_are_continuous_and_class_indices_are_not(field, values, expected):
    assert is_continuous(field, list(map(str, values)) * 10) == expected


def test_ratings_are_offered_as_labels_and_row_numbers_are_not():
    metadata = {"row": list(map(str, range(200))), "stars": [str(n / 50) for n in range(200)], "x": ["NA", "a"] * 100}
    assert list_class_fields(metadata) == ["stars"]


def test_ratings_are_scored_by_regression(tmp_path):
    texts, _ = generate_labelled_texts()
    noise = np.random.default_rng(0).normal(0, 0.3, 200)
    ratings = (np.array([text.count("fruit") for text in texts]) / 30 + noise).round(2)
    corpus = embedlab.add(texts=texts, labels=ratings, name="ratings")
    model = embedlab.train(corpus, dim=8)
    means = [np.mean([model[word] for word in text.split()], axis=0) for text in texts]
    expected = r2_score(ratings, cross_val_predict(make_pipeline(StandardScaler(), Ridge()), means, ratings))
    scores = embedlab.evaluate(model)
    assert scores["probe"].value == pytest.approx(expected, abs=0.02)
    assert (scores["probe"].chance, scores["probe"].used) == (0, 200)
    assert scores["tf-idf"].value > 0.7
    result = embedlab.sweep(corpus, dims=[1, 8], seeds=1, score="probe", report=tmp_path / "report.html")
    assert result.remarks[0].startswith("Regression R² is 0.9")
    assert "Classifier" not in (tmp_path / "report.html").read_text("utf-8")


def test_the_held_out_score_replaces_an_unpredictable_default_label(workspace, shuffled_corpus, tmp_path, capsys):
    result = embedlab.sweep(shuffled_corpus, seeds=1, epochs=1, report=tmp_path / "report.html")
    expected = embedlab.sweep(shuffled_corpus, seeds=1, epochs=1, score="held-out")
    assert expected.recommended
    assert (result.primary_metric, result.dims, str(result)) == ("held-out", expected.dims, str(expected))
    reason = "The label cannot be predicted above chance, so the held-out score decides."
    assert result.remarks[0] == reason
    assert reason in (tmp_path / "report.html").read_text("utf-8")

    record = workspace.corpora.get_by_name("shuffled")
    plan = Sweep.plan(workspace, record, "skipgram", epochs=1, seeds=1)
    assert result.study == plan
    main(["sweep", "shuffled", "--seeds", "1", "--epochs", "1", "--json"])
    output = json.loads(capsys.readouterr().out)
    assert (output["score"], output["recommended"]) == ("held-out", expected.recommended)


@pytest.mark.parametrize("dims", [[8], [2, 8, 32]])
def test_an_explicit_probe_reports_an_unpredictable_label(shuffled_corpus, dims):
    result = embedlab.sweep(shuffled_corpus, dims=dims, seeds=1, score="probe")
    assert (result.primary_metric, result.recommended) == ("probe:label", None)
    assert str(result).startswith("The label cannot be predicted")
    assert "where chance is 0.500" in result.remarks[0]


def test_the_seeds_of_a_sweep_wrap_around():
    result = embedlab.sweep("lee-news", dims=[4], seeds=2, seed=2**32 - 1, epochs=1)
    assert sorted(point.seed for point in result.points) == [0, 2**32 - 1]
