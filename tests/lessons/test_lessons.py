"""The numerics of the lessons, and how the Learn page handles unusual sentences."""

import html
import math
import re

import numpy as np
import pytest
from gensim.models import Word2Vec
from helpers import CS224N_COUNTS, build_test_corpus, compute_numeric_gradient, train_method
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import betainc, log_softmax
from sklearn.random_projection import johnson_lindenstrauss_min_dim
from streamlit.testing.v1 import AppTest

from embedlab.base.progress import ignore_progress
from embedlab.dimension.rule import compute_entropy_offset, solve_exact_dim
from embedlab.lessons.cooccurrence import build_count_matrix, factorise_counts
from embedlab.lessons.costs import compute_costs
from embedlab.lessons.entropy import compute_rule_constant, simulate_entropy
from embedlab.lessons.geometry import compute_distortion_bound, measure_distortions, sample_angles
from embedlab.lessons.huffman import HuffmanTree
from embedlab.lessons.sentences import FARM_TEXT, PROVERBS_TEXT, extract_excerpts, parse_sentences
from embedlab.lessons.word2vec import MAX_STEPS, Hyperparameters, compute_gradient, train_steps
from embedlab.methods.cooccurrence import count_cooccurrences
from embedlab.studies.hidden_dimension import HiddenDimensionStudy
from embedlab.ui.learn.course import LESSONS, get_lesson


def test_count_matrix_matches_reference_matrix():
    sentences = parse_sentences(PROVERBS_TEXT).add_markers()
    assert sorted(sentences.counts) == list(CS224N_COUNTS)
    matrix = build_count_matrix(sentences.iter_windows(1), list(CS224N_COUNTS))
    assert ["".join(f"{count:.0f}" for count in row) for row in matrix] == list(CS224N_COUNTS.values())
    singular_values = factorise_counts(sentences, 1, False).singular_values
    np.testing.assert_allclose(singular_values[:2], [3.15476619, 2.92742416], rtol=1e-5)


def test_counts_and_factorisation_match_ppmi_svd_training():
    view, sentences = build_test_corpus(FARM_TEXT.replace(". ", "\n")).text, parse_sentences(FARM_TEXT)
    expected_counts = sparse.vstack(count_cooccurrences(view, 2)).toarray()
    assert np.array_equal(build_count_matrix(sentences.iter_windows(2), view.words), expected_counts)
    svd = factorise_counts(sentences, 2, True)
    actual = svd.compute_vectors(4)[list(map(svd.words.index, view.words))]
    expected = train_method(view, "ppmi-svd", dim=4, window=2, centre=False).vectors
    np.testing.assert_allclose(actual @ actual.T, expected @ expected.T, atol=1e-3)
    for k in (1, 4, 15):
        residual_fraction = ((svd.matrix - svd.reconstruct_matrix(k)) ** 2).sum() / (svd.matrix**2).sum()
        assert 1 - svd.compute_retained_fraction(k) == pytest.approx(residual_fraction, abs=1e-4)


def test_chinese_sentences_are_segmented():
    assert parse_sentences("国王喜欢面包。王后喜欢蛋糕！").lines == (("国王", "喜欢", "面包"), ("王后", "喜欢", "蛋糕"))


def test_every_excerpt_contains_the_word(news):
    lines = extract_excerpts(news.text, "fire").lines
    assert [("fire" in line, len(line) <= 7) for line in lines] == [(True, True)] * 5


@pytest.mark.parametrize("rows", [[2], [0, 3, 3]])
def test_gradient_matches_central_differences(rows):
    weights, target = np.random.default_rng(0).normal(size=(2, 5, 3)), np.array([0, 0.5, 0, 0, 0.5])
    expected = compute_numeric_gradient(
        lambda: -target @ log_softmax(weights[1] @ weights[0, rows].mean(axis=0)), weights
    )
    np.testing.assert_allclose(compute_gradient(weights, rows, target)[1], expected, atol=1e-7)


@pytest.mark.parametrize("cbow", [False, True])
def test_training_reduces_loss_and_makes_similar_words_neighbours(cbow):
    sentences = parse_sentences(FARM_TEXT)
    step, words = train_steps(sentences, Hyperparameters(cbow), MAX_STEPS), list(sentences.counts)
    distances = np.linalg.norm(step.weights_after[0] - step.weights_after[0, words.index("king")], axis=1)
    assert words[np.argsort(distances)[1]] == "queen"
    assert np.mean(step.losses[-66:]) < 0.75 * np.mean(step.losses[:33])


def test_dynamic_window_samples_nearer_words_more_often():
    counts = train_steps(parse_sentences("a b c d e " * 40), Hyperparameters(window_size=4), MAX_STEPS).distance_counts
    np.testing.assert_allclose([counts[distance] / counts[1] for distance in (2, 3, 4)], [0.75, 0.5, 0.25], atol=0.05)


@given(st.lists(st.integers(1, 500), min_size=2, max_size=40))
def test_huffman_depth_matches_gensim_and_layout_contains_path(counts):
    tree, reference = HuffmanTree(counts), Word2Vec(hs=1, negative=0, min_count=1, vector_size=1)
    reference.build_vocab_from_freq({f"w{index}": count for index, count in enumerate(counts)})
    expected_depths = [len(reference.wv.get_vecattr(f"w{index}", "code")) for index in range(len(counts))]
    for depths in (expected_depths, list(map(tree.compute_depth, range(len(counts))))):
        assert tree.mean_depth == pytest.approx(np.average(depths, weights=counts))
    positions = tree.compute_layout(0, 8)
    assert set(tree.find_path(0)) <= {position.node for position in positions}
    assert sum(tree.leaf_counts[position.node] for position in positions if position.is_leaf) == len(counts)


def test_costs_match_mikolov_formulas():
    full, hierarchical = (
        {name: list(terms.values()) for name, terms in compute_costs(10, 100, 500, 2**20, is_hierarchical).items()}
        for is_hierarchical in (False, True)
    )
    assert full["NNLM"] == [1000, 500_000, 500 * 2**20]
    assert hierarchical == {
        "NNLM": [1000, 500_000, 10_000],
        "RNNLM": [250_000, 10_000],
        "CBOW": [1000, 2000],
        "Skip-gram": [1000, 20_000],
    }


@pytest.mark.parametrize("dim", [2, 3, 64, 512])
def test_near_orthogonal_fraction_follows_beta_distribution(dim):
    expected = betainc(0.5, (dim - 1) / 2, math.sin(math.radians(10)) ** 2)
    assert np.mean(abs(sample_angles(dim) - 90) < 10) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("point_count", [30, 300])
def test_distortion_is_within_johnson_lindenstrauss_bound(point_count):
    assert math.isnan(compute_distortion_bound(point_count, 64))
    for dim in (256, 2048):
        bound = compute_distortion_bound(point_count, dim)
        assert johnson_lindenstrauss_min_dim(point_count, eps=bound) in (dim - 1, dim)
        assert bound / 2 < measure_distortions(point_count)[dim][0] < bound


def test_entropy_and_rule_constant_match_reference_values():
    assert list(map(compute_rule_constant, (0.5, 1, 2))) == pytest.approx([21.251, 8.312, 4.2525], abs=1e-3)
    assert [simulate_entropy(512, dim, 1) for dim in (8, 16)] == pytest.approx([10.47, 8.54], abs=0.15)
    assert 2 * math.log(512) + compute_entropy_offset(52) < 0 < simulate_entropy(512, 52, 1)
    for scale in (0.5, 2):
        assert solve_exact_dim(1e6, scale) / math.log(1e6) == pytest.approx(compute_rule_constant(scale), rel=0.01)
        assert simulate_entropy(512, 5, scale) == pytest.approx(
            2 * math.log(512) + compute_entropy_offset(5, scale), abs=0.05
        )


@pytest.mark.parametrize("puzzle", [1, 2])
def test_sweep_recovers_true_dimension(workspace, puzzle):
    result = HiddenDimensionStudy.plan(workspace, puzzle).run_study(workspace, ignore_progress)
    assert 1 <= result.recommended / result.true_dim <= 1.5


def test_cached_sweep_is_shown_only_after_a_click(workspace):
    HiddenDimensionStudy.plan(workspace).run_study(workspace, ignore_progress)
    app = run_lesson("hidden_dimension")
    assert not app.get("bidi_component")
    app.button(key="sweep-1").click().run(timeout=120)
    assert app.get("bidi_component") and "The sweep says" in app.header[0].value


LEARN_PAGE = """
from embedlab.ui import fragments, state
from embedlab.ui.learn.course import draw_course
from embedlab.ui.view.history import read_request

read_request("learn")
state.draw_item_selectors()
fragments.record_shell_state()
draw_course()
"""


def run_lesson(name, text=""):
    app = AppTest.from_string(LEARN_PAGE)
    app.query_params.update(lesson=str(LESSONS.index(name) + 1), text=text)
    return app.run(timeout=120)


EDGE_CASES = {  # the text, and the error message that it may cause
    "empty": ("", None),
    "punctuation": ("?! …", "no words"),
    "one word": ("Hello", "at least two"),
    "one word per line": ("a\nb\nc", "at least two"),
    "500 words": (" ".join(f"w{n * n % 401}" for n in range(500)), None),
    "too long": ("word " * 1001, "up to 1,000 words"),
    "markup": ("<img src=x onerror=alert(1)> **bold** [a](http://b.c) :red[x] $y$ " + "z" * 300, None),
    "Chinese": ("国王喜欢面包。王后喜欢蛋糕。", None),
}


@pytest.mark.parametrize("case", EDGE_CASES)
@pytest.mark.parametrize("name", [name for name in LESSONS if get_lesson(name).example_text])
def test_edge_case_text_gives_figure_or_error_message(name, case):
    text, message = EDGE_CASES[case]
    app = run_lesson(name, text)
    assert not app.exception
    assert app.get("bidi_component") or (message and message in re.sub(r"[\\\u2060]", "", app.header[0].value))
    assert not any("<img" in html.unescape(element.proto.body) for element in app.get("html"))
