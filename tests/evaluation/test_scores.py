"""Word pairs and analogies against gensim's evaluators, and the probe against scikit-learn."""

import json

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import generate_labelled_texts
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import embedlab
from embedlab.analysis.field_splits import list_varying_fields
from embedlab.cli import main
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.subsets import select_documents
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation.analogies import load_google_analogies, parse_analogies
from embedlab.evaluation.pairs import BENCHMARK_FILES, compute_spearman, parse_pairs
from embedlab.training.scoring import compute_scores, list_metric_keys

PAIRS = [("tiger", "cat", 7.35), ("北京", "中国", 8.0), ("null", "NA", 0.5)]


def convert_to_gensim(embedding):
    vectors = KeyedVectors(embedding.dim)
    vectors.add_vectors(embedding.words, embedding.vectors)
    return vectors


def create_cased_embedding():
    """Return words in several letter cases, with vectors for which some analogies hold."""
    random = np.random.default_rng(0)
    vectors = {}
    for a, b, c, d in load_google_analogies()[0][::12]:
        for word in (a, b, c):
            vectors.setdefault(word, random.normal(size=24))
        vectors.setdefault(d, vectors[b] - vectors[a] + vectors[c] + random.normal(0, 0.3, 24))
    vectors |= {word.upper(): vector + random.normal(0, 0.2, 24) for word, vector in list(vectors.items())[::3]}
    words = random.permutation(list(vectors))[:700].tolist()
    return Embedding(words, np.array([vectors[word] for word in words], np.float32), None, Preparation(lowercase=False))


@pytest.mark.parametrize("kind", ["trained", "cased"])
def test_english_scores_agree_with_gensim(workspace, kind):
    embedding = embedlab.train("sotu", "ppmi-svd", dim=40).embedding if kind == "trained" else create_cased_embedding()
    scores = compute_scores(workspace, None, embedding, list_metric_keys(workspace, None))
    reference = convert_to_gensim(embedding)
    for name, file in BENCHMARK_FILES.items() if kind == "trained" else ():
        _, (correlation, _), unknown_percent = reference.evaluate_word_pairs(datapath(file))
        assert scores[name].value == pytest.approx(correlation, abs=1e-5)
        assert scores[name].used / scores[name].total == pytest.approx(1 - unknown_percent / 100)
    *sections, _ = reference.evaluate_word_analogies(datapath("questions-words.txt"))[1]
    for name, selected in (("google", sections), ("semantic", sections[:5]), ("syntactic", sections[5:])):
        correct = sum(len(section["correct"]) for section in selected)
        total = correct + sum(len(section["incorrect"]) for section in selected)
        assert correct > 5
        assert (scores[name].used, scores[name].value) == (total, pytest.approx(correct / total, abs=1e-6))


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3))
def test_spearman_agrees_with_scipy_on_ties(points):
    a, b = np.array(points).T
    assert compute_spearman(a, b) == (pytest.approx(spearmanr(a, b)[0]) if np.ptp(a) and np.ptp(b) else 0)


@pytest.mark.parametrize(
    "text",
    [
        "tiger\tcat\t7.35\n北京\t中国\t8\nnull\tNA\t.5",
        "# a comment, with commas\ntiger cat  7.35\r\n\r\n北京 中国 8.0\r\nnull NA 0.5\r\n",
        'My ratings;;\n\nword 1;word 2;score\n"tiger";cat;7,35\n北京;中国;8\n;;\nnull;NA;0,5\n',
        "score,a,b\n７.35,tiger,cat\n8,北京,中国\n0.5,null,NA",
        ",a,b,pos,rating,sd\n0,tiger,cat,N,7.35,1\n1,北京,中国,N,8,1\n2,null,NA,N,0.5,1\n",
    ],
    ids=range(5),
)
def test_pair_file_layouts_are_parsed(text):
    assert parse_pairs(text) == PAIRS


@pytest.mark.parametrize("text", [": royal\nman king woman queen\n\na b c d\n", "man,king,woman,queen\na,b,c,d"])
def test_analogy_file_layouts_are_parsed(text):
    assert parse_analogies(text) == [("man", "king", "woman", "queen"), ("a", "b", "c", "d")]


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_pairs, "a b 1\nc d high\ne f 2", "Line 2"),
        (parse_pairs, "one,two,score\na,b,n/a\nc,d,2", "Line 2"),
        (parse_analogies, ": title\na b c\na b c d", "Line 2"),
        (parse_pairs, "just some prose", "No line holds two words"),
        (parse_pairs, "", "No line"),
        (parse_analogies, "a b c d\n\na b c", "Line 3"),
        (parse_analogies, "a b 1", "No line holds four"),
    ],
)
def test_malformed_test_set_error_names_the_line(parse, text, message):
    with pytest.raises(embedlab.EmbedlabError, match=message):
        parse(text)


def test_user_test_sets_are_scored_with_their_coverage(groups, tmp_path, capsys):
    model = embedlab.train(groups, name="m")
    ratings = [f"tool{n},{other}{n + 1},{9 if other == 'tool' else 1}" for n in range(14) for other in ("tool", "town")]
    (tmp_path / "mine.csv").write_text("\n".join([*ratings, "tool1,unheard,5"]), "utf-16")
    (tmp_path / "few.txt").write_text("tool1 tool2 town1 town2")
    main(["evaluate", "m", "--pairs", str(tmp_path / "mine.csv"), "--analogies", str(tmp_path / "few.txt"), "--json"])
    scores = json.loads(capsys.readouterr().out)
    reference = convert_to_gensim(model.embedding)
    expected = reference.evaluate_word_pairs(tmp_path / "mine.csv", ",", encoding="utf-16")[1][0]
    assert scores["pairs"] == {"score": pytest.approx(expected), "used": 28, "total": 29, "coverage": 28 / 29}
    assert [scores[name]["note"] for name in ("analogies", "wordsim-353")] == ["too few usable items"] * 2
    assert embedlab.sweep(groups, dims=[1, 8], seeds=1, pairs=tmp_path / "mine.csv", score="pairs").steps[1].score > 0.8


def test_held_out_score_of_a_model_equals_its_sweep_point():
    model = embedlab.train("lee-news", dim=24, seed=3)
    assert (
        embedlab.evaluate(model)["held-out"].value
        == embedlab.sweep("lee-news", dims=[24], seed=3, seeds=1).steps[0].score
    )


def test_the_probe_agrees_with_scikit_learn():
    texts, labels = generate_labelled_texts()
    model = embedlab.train(embedlab.add(texts=texts, labels=labels, name="reviews"), dim=8)
    means = [np.mean([model[word] for word in text.split()], axis=0) for text in texts]
    expected = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), means, labels).mean()
    scores = embedlab.evaluate(model)
    assert (scores["probe"].value, scores["probe"].chance) == (pytest.approx(expected, abs=0.03), 0.5)
    assert scores["tf-idf"].value > 0.85


def test_duplicate_documents_do_not_leak_labels_across_folds():
    texts, _ = generate_labelled_texts(count=100)
    labels = np.random.default_rng(0).choice(["a", "b"], 100).tolist()
    scores = embedlab.evaluate(embedlab.train(embedlab.add(texts=texts * 5, labels=labels * 5, name="copies"), dim=64))
    assert (scores["probe"].used, scores["probe"].total) == (100, 500)
    assert max(scores["probe"].value, scores["tf-idf"].value) < 0.7


def test_primary_metric_is_held_out_with_too_few_labels():
    texts, labels = generate_labelled_texts(count=12)
    result = embedlab.sweep(embedlab.add(texts=texts, labels=labels, name="few"), dims=[4], seeds=1)
    assert result.primary_metric == "held-out"
    assert result.get_coverage("probe:label").value is None


def test_subsets_and_cuts_read_labels_by_value(workspace):
    labels = ["1", "1.0", "0", "NaN", "0.0"]
    corpus = workspace.load_corpus(embedlab.add(texts=[f"text {n}" for n in range(5)], labels=labels, name="five"))
    assert list_varying_fields(corpus)["label"] == ["0", "1"]
    assert select_documents(corpus, {"label": ["1.0"]}).tolist() == [True, True, False, False, False]
