"""The contract that every method in the registry must satisfy."""

import numpy as np
import pytest
from helpers import CS224N_TEXT, build_test_corpus, generate_grouped_text, get_group, train_method

from embedlab.base.errors import Cancelled, EmbedlabError
from embedlab.embedding.embedding import Embedding
from embedlab.methods import METHODS, get_method

pytestmark = pytest.mark.parametrize("method", METHODS)

PASSAGE_METHODS = ("lsa", "lda")
PARAGRAPHS = [
    "The river rose in the night, and by morning the lower fields were under water. The farmers moved their cattle to "
    "the hill behind the church, where the grass was thin but dry. Nobody in the village could remember a wetter "
    "spring, and the old bridge, which had stood for two hundred years, was closed to carts.",
    "A clerk counted sacks of flour at the mill, then wrote each total in his ledger before dinner.",
    "Two sisters kept bees near the orchard and sold honey on market days to passing travellers.",
]


def has_setting(method, name):
    return any(setting.name == name for setting in get_method(method).settings)


@pytest.fixture(scope="module")
def news_view(news):
    return news.text.select_passages(np.arange(news.text.passage_count) < 60).drop_rare_words(5)


@pytest.mark.parametrize("dim", [1, 7, 33])
def test_vectors_are_finite_with_expected_shape(method, grouped_view, dim):
    if (method, dim) == ("lda", 1):  # every passage is wholly about the only topic
        with pytest.raises(EmbedlabError, match=r"same vector\. Raise dim"):
            train_method(grouped_view, method, dim=dim)
        return
    vectors = train_method(grouped_view, method, dim=dim).vectors
    assert vectors.shape == (60, dim)
    assert vectors.dtype == np.float32
    assert np.isfinite(vectors).all()


def test_planted_groups_are_recovered(method, grouped_view):
    embedding = Embedding(grouped_view.words, train_method(grouped_view, method, dim=8).vectors)
    pairs = [(word, neighbour.word) for word in embedding.words for neighbour in embedding.find_neighbours(word, 14)]
    assert np.mean([get_group(word) == get_group(neighbour) for word, neighbour in pairs]) > 0.97  # chance gives 0.24


def test_seed_determines_vectors(method, news_view):
    first, repeated, other = (train_method(news_view, method, seed=seed) for seed in (2**32 - 1, 2**32 - 1, 2))
    assert first.reproducible
    assert np.array_equal(first.vectors, repeated.vectors)
    assert not np.array_equal(first.vectors, other.vectors)


def test_centring_can_be_undone(method, grouped_view):
    centred, raw = train_method(grouped_view, method), train_method(grouped_view, method, centre=False)
    np.testing.assert_allclose(centred.vectors.mean(axis=0), 0, atol=1e-5)
    np.testing.assert_allclose(centred.vectors + centred.arrays["mean"], raw.vectors, atol=1e-5)


def test_progress_is_monotonic(method, grouped_view):
    updates = []
    train_method(grouped_view, method, updates.append)
    assert updates
    for stage in {update.stage for update in updates}:
        fractions = [update.fraction for update in updates if update.stage == stage]
        assert fractions == sorted(fractions)
        assert 0 <= fractions[0] <= fractions[-1] <= 1


def test_continuable_method_returns_output_vectors(method, grouped_view):
    assert get_method(method).can_continue == ("outputs" in train_method(grouped_view, method).arrays)


def test_progress_can_cancel(method, grouped_view):
    def cancel(update):
        if update.fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        train_method(grouped_view, method, cancel)


@pytest.mark.parametrize(
    "text",
    ["two words", CS224N_TEXT, PARAGRAPHS[0], "\n".join(PARAGRAPHS), "\n".join(PARAGRAPHS[:1] * 30)],
    ids=["two words", "two lines", "one paragraph", "three paragraphs", "repeated paragraph"],
)
def test_tiny_corpus_trains_unless_method_compares_passages(method, text):
    view = build_test_corpus(text).text
    if method in PASSAGE_METHODS:
        with pytest.raises(EmbedlabError, match=r"more distinct passages.*set method"):
            train_method(view, method)
        return
    vectors = train_method(view, method).vectors
    assert len(vectors) == len(view.words)
    assert np.isfinite(vectors).all()


@pytest.mark.parametrize(("text", "cause"), [("word word", "at least 2 different"), ("a\nword\nlist", "no context")])
def test_text_without_word_pairs_is_rejected(method, text, cause):
    with pytest.raises(EmbedlabError, match=cause):
        train_method(build_test_corpus(text).text, method)


def test_mostly_single_token_passages_are_rejected(method):
    rows = np.random.default_rng(0).integers(200, size=(6000, 2))
    text = "\n".join(f"item{a} item{b}" if index % 50 == 0 else f"item{a}" for index, (a, b) in enumerate(rows))
    with pytest.raises(EmbedlabError, match="200 of 200 words have almost no context"):
        train_method(build_test_corpus(text).text, method)


def test_words_without_context_get_zero_vectors(method):
    view = build_test_corpus(generate_grouped_text(400) + "\nalone\nsolitary\necho echo" * 9).text
    embedding = Embedding(view.words, train_method(view, method, dim=8).vectors)
    expected = set() if get_method(method).uses_subwords else {"alone", "solitary", "echo"}
    assert {view.words[row] for row in np.flatnonzero(embedding.is_zero)} == expected
    np.testing.assert_allclose(embedding.vectors.mean(axis=0), 0, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("rate", 1, "diverged at learning rate 1: .* Set rate to"),
        ("rate", 0.0001, "Raise rate from 0.0001"),
        ("sample", 1e-12, "Raise sample"),
        ("xmax", 10**6, "Lower xmax"),
    ],
)
def test_error_names_setting_that_prevents_learning(method, news_view, name, value, message):
    with pytest.raises(EmbedlabError, match=message if has_setting(method, name) else "no setting"):
        train_method(news_view, method, dim=48, **{name: value})


@pytest.mark.parametrize("setting", [{"dim": 0}, {"dim": 2.5}, {"dim": 10**6}, {"window": "5"}, {"colour": 1}])
def test_error_names_invalid_setting(method, grouped_view, setting):
    with pytest.raises(EmbedlabError, match=next(iter(setting))):
        train_method(grouped_view, method, **setting)
