"""Vector arithmetic, outliers, similarity matrices and axes, compared with gensim and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity

import embedlab
from embedlab.embedding.arithmetic import (
    MINUS_SIGNS,
    PLUS_SIGNS,
    evaluate_expression,
    format_expression,
    parse_expression,
)
from embedlab.embedding.axes import find_extreme_rows
from embedlab.embedding.embedding import Embedding
from embedlab.embedding.groups import compute_cluster_order
from embedlab.embedding.lists import look_up_words

SPECIAL_WORDS = [
    "king",
    "man",
    "woman",
    "well-known",
    "well",
    "known",
    "c++",
    "c",
    "-",
    "new_york",
    "国王",
    "男人",
    "女人",
    "1,000",
]
WORDS = [*SPECIAL_WORDS, *(f"w{number}" for number in range(200))]
VECTORS = (np.random.default_rng(0).normal(size=(len(WORDS), 12)) * np.linspace(1, 5, len(WORDS))[:, None]).astype("f4")
EMBEDDING = Embedding(WORDS, VECTORS)
MODEL = embedlab.Model(None, EMBEDDING)
KEYED_VECTORS = MODEL.keyed_vectors()


def sample_words(min_size, max_size):
    return st.lists(st.sampled_from(WORDS), min_size=min_size, max_size=max_size, unique=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("King-man+woman", "+king -man +woman"),
        ("king − man ＋ woman = ?", "+king -man +woman"),
        ("国王－男人＋女人＝", "+国王 -男人 +女人"),
        ("国王—男人+女人", "+国王 -男人 +女人"),
        ("well-known-man", "+well-known -man"),
        ("well - known", "+well -known"),
        ("c++-c+man", "+c++ -c +man"),
        ("-man+New York", "-man +new_york"),
        ("king-man + woman", "+king -man +woman"),
        ('king - "-"', "+king --"),
    ],
)
def test_expression_is_parsed_against_the_vocabulary(text, expected):
    assert " ".join("+-"[sign < 0] + word for sign, word in evaluate_expression(EMBEDDING, text).terms) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "such as king"),
        ("king +", "such as king"),
        ("king + + man", "such as king"),
        ("king man woman", "such as king"),
        ("kng-man+woman", "“kng” is not.*Near spellings: king"),
        ("king-man - woman", "“king-man” is not"),
        ("king - king", "cancel out"),
        ("__import__('os')", "is not in"),
        ("+".join(WORDS[20:33]), "up to 12 words"),
        ("-" * 200, "up to 12 words"),
        ("king" * 100, "up to 300 characters"),
    ],
)
def test_invalid_expression_is_rejected(text, message):
    with pytest.raises(embedlab.EmbedlabError, match=message):
        MODEL.arithmetic(text)


@given(sample_words(1, 6), st.data())
def test_arithmetic_matches_gensim(words, data):
    signs = [data.draw(st.sampled_from(PLUS_SIGNS + MINUS_SIGNS)) for _ in words]
    text = " ".join(f'{sign} "{word}"' for sign, word in zip(signs, words, strict=True))
    positive = [word for sign, word in zip(signs, words, strict=True) if sign in PLUS_SIGNS]
    gensim_neighbours = KEYED_VECTORS.most_similar(positive, [word for word in words if word not in positive])
    expected = [(word, pytest.approx(cosine, abs=1e-5)) for word, cosine in gensim_neighbours]
    result = evaluate_expression(EMBEDDING, text)
    assert [neighbour[:2] for neighbour in result.neighbours] == expected
    [(_, max_cosine)] = KEYED_VECTORS.similar_by_vector(result.vector, 1)
    assert result.unfiltered_nearest.similarity == pytest.approx(max_cosine, abs=1e-5)
    assert parse_expression(EMBEDDING, format_expression(result.terms)) == result.terms


@given(sample_words(3, 10))
def test_odd_one_out_matches_gensim(words):
    assert MODEL.odd_one_out(words) == KEYED_VECTORS.doesnt_match(words)


@given(sample_words(2, 30))
def test_restricted_neighbours_and_similarities_match_scikit_learn(words):
    cosines = cosine_similarity(KEYED_VECTORS[words])
    np.testing.assert_allclose(MODEL.similarities(words), cosines, atol=1e-5)
    expected = [words[index] for index in np.argsort(-cosines[0])[1:6]]
    assert [neighbour.word for neighbour in MODEL.neighbours(words[0], 5, among=words)] == expected


@given(sample_words(4, 9))
def test_axis_points_between_the_pole_means(words):
    direction = KEYED_VECTORS.get_mean_vector(words[1:3]) - KEYED_VECTORS.get_mean_vector(words[:1])
    expected = KEYED_VECTORS.cosine_similarities(direction, KEYED_VECTORS[words])
    np.testing.assert_allclose(list(MODEL.axis(words[:1], words[1:3], words).values()), expected, atol=1e-5)


def test_extreme_rows_skip_the_excluded_rows():
    x, y = EMBEDDING.unit_vectors[:, :2].T
    rows = find_extreme_rows(EMBEDDING, x, y, exclude=[x.argmax()], count=4)
    assert rows == [np.argsort(x)[-2], y.argmax(), x.argmin(), y.argmin()]


def test_cluster_order_makes_each_cluster_contiguous():
    groups = np.arange(12) % 3
    vectors = np.eye(3)[groups] + np.random.default_rng(0).normal(0, 0.1, (12, 3))
    assert np.count_nonzero(np.diff(groups[compute_cluster_order(cosine_similarity(vectors))])) == 2


@pytest.mark.parametrize(
    ("text", "expected_words", "expected_missing"),
    [
        ("king man  King", ["king", "man"], []),
        ("国王、男人，女人", ["国王", "男人", "女人"], []),
        ("New York, 1,000\nold york", ["new_york", "1,000"], ["old york"]),
        ("new york", ["new_york"], []),
        ("king,queen", ["king"], ["queen"]),
    ],
)
def test_word_list_is_split_against_the_vocabulary(text, expected_words, expected_missing):
    result = look_up_words(EMBEDDING, text, 10)
    assert ([WORDS[row] for row in result.rows], result.missing) == (expected_words, expected_missing)


@pytest.mark.parametrize("convert", [tuple, np.array, pd.Index, pd.Series, pd.Categorical])
def test_word_lists_may_be_arrays_or_series(convert):
    words = ["king", "man", "woman", "国王"]
    assert MODEL.neighbours(np.str_("king"), among=convert(words)) == MODEL.neighbours("king", among=words)
    assert MODEL.odd_one_out(convert(words)) == MODEL.odd_one_out(words)
    assert MODEL.similarities(convert(words)).equals(MODEL.similarities(words))
    assert MODEL.axis(convert(words[:1]), convert(words[1:3]), convert(words)) == MODEL.axis("king", words[1:3], words)


def test_invalid_word_lists_are_rejected():
    for call, message in [
        (lambda: MODEL.odd_one_out("king, King, man"), "three different"),
        (lambda: MODEL.axis("king", "king", "man"), "must differ"),
        (lambda: MODEL.axis([], "king", "man"), "needs a word"),
        (lambda: MODEL.similarities("king " * 30_000), "up to 100,000 characters"),
        (lambda: MODEL.axis(WORDS, "king", "man"), "up to 20 words"),
        (lambda: MODEL.similarities(pd.Series(["king", None])), r"words\[1\] must be a string"),
    ]:
        with pytest.raises(embedlab.EmbedlabError, match=message):
            call()
