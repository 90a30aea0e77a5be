"""Warm starts, fastText's vectors for unseen words, and the memory budget."""

import json

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import ft_ngram_hashes
from helpers import generate_grouped_text, get_group
from hypothesis import given
from hypothesis import strategies as st

import embedlab
from embedlab.base.errors import EmbedlabError
from embedlab.base.resources import get_memory_limit
from embedlab.cli import main
from embedlab.embedding.ngrams import NgramTable, hash_ngrams
from embedlab.training import budget


@pytest.fixture
def second_corpus():
    """A corpus of only fruit and tools, in which fruit99 replaces fruit14."""
    lines = [line for line in generate_grouped_text(800, seed=1).splitlines() if line.startswith(("fruit", "tool"))]
    return embedlab.add(texts=["\n".join(lines).replace("fruit14", "fruit99")], name="more")


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_warm_start_adds_words_and_preserves_the_original(method, groups, second_corpus, workspace):
    original = embedlab.train(groups, method, dim=12, name="old")
    files = {path: path.read_bytes() for path in workspace.models.get_directory(original.record).glob("*.*")}
    continued = embedlab.train(second_corpus, start="old")
    assert (continued.record.method, continued.record.dim, continued.record.started_from) == (method, 12, "old")
    assert set(continued.words) == {*original.words, "fruit99"}
    for word in ("fruit99", "fruit14", "town3", "tool1"):
        assert {get_group(neighbour.word) for neighbour in continued.neighbours(word, 10)} == {get_group(word)}
    expected_offset = original["town1"] - original["beast2"]
    np.testing.assert_allclose(continued["town1"] - continued["beast2"], expected_offset, atol=1e-5)
    assert files == {path: path.read_bytes() for path in files}
    assert len(embedlab.train(groups, start=continued).words) == 61


def test_nnlm_starts_from_word2vec_and_reports_the_gain(capsys):
    embedlab.train("lee-news", dim=24, name="table")
    main(["train", "lee-news", "--method", "nnlm", "--start", "table", "--epochs", "1", "--json"])
    summary = json.loads(capsys.readouterr().out)
    cold_perplexity = embedlab.train("lee-news", "nnlm", dim=24, epochs=1).record.measures["perplexity"]
    assert summary["measures"]["perplexity_from_nothing"] == cold_perplexity
    assert f"gained {1 - summary['measures']['perplexity'] / cold_perplexity:.1%}" in summary["notes"][1]


@pytest.mark.parametrize(
    ("start_method", "options", "message"),
    [
        ("ppmi-svd", {}, "Only a skip-gram or CBOW model"),
        ("skipgram", {"method": "glove"}, "GloVe cannot start"),
        ("skipgram", {"method": "cbow"}, "continue it with that method"),
        ("skipgram", {"dim": 9}, "dim must be 8"),
    ],
)
def test_invalid_warm_start_is_rejected(groups, start_method, options, message):
    with pytest.raises(EmbedlabError, match=message):
        embedlab.train(groups, start=embedlab.train(groups, start_method, dim=8), **options)


def test_unseen_word_vector_matches_gensim():
    reference = FastText(
        [line.split() for line in generate_grouped_text(50).splitlines()], vector_size=8, bucket=500, min_count=1
    ).wv
    subwords = NgramTable(reference.vectors_ngrams, reference.min_n, reference.max_n, None)
    for word in ("fruits", "工具箱", "é"):
        np.testing.assert_allclose(subwords.compute_vector(word), reference[word], atol=1e-6)


@given(st.lists(st.text(min_size=1, max_size=12), min_size=1, max_size=4), st.integers(1, 6), st.integers(0, 4))
def test_ngram_hashes_match_gensim(words, min_length, extra_length):
    offsets, hashes = hash_ngrams(words, min_length, min_length + extra_length)
    expected = [sorted(ft_ngram_hashes(word, min_length, min_length + extra_length, 2**32)) for word in words]
    assert [sorted(part) for part in np.split(hashes, offsets[1:-1])] == expected


def test_a_stored_fasttext_model_finds_neighbours_for_an_unseen_word(groups):
    embedlab.train(groups, "fasttext", dim=12, name="pieces")
    model = embedlab.load("pieces")
    assert "beasts" not in model.words
    assert {get_group(neighbour.word) for neighbour in model.neighbours("Beasts", 10)} == {"beast"}


def test_memory_error_names_the_setting_to_lower(groups, monkeypatch, workspace):
    monkeypatch.setattr(budget, "USABLE_MEMORY_FRACTION", 1.7e9 / get_memory_limit())
    with pytest.raises(EmbedlabError, match=r"would need about 3\d\.\d GB.*lower (buckets|dim)"):
        embedlab.train(groups, "fasttext", dim=2000, buckets=2_000_000)
    with pytest.raises(EmbedlabError, match="would need"):
        embedlab.sweep(groups, "fasttext", dims=[8, 2000], buckets=2_000_000)
    assert not workspace.models.all()


def test_warm_start_keeps_known_vectors_of_words_without_context(groups):
    original = embedlab.train(groups, dim=12)
    lines = [line for line in generate_grouped_text(400, seed=1).splitlines() if line.startswith("fruit")]
    corpus = embedlab.add(texts=["\n".join(lines + ["town1", "alone"] * 9)], name="isolated")
    continued = embedlab.train(corpus, start=original)
    assert not continued["alone"].any()
    assert {get_group(neighbour.word) for neighbour in continued.neighbours("town1", 10)} == {"town"}
    with pytest.raises(EmbedlabError, match="diverged at learning rate 1"):
        embedlab.train(corpus, start=original, rate=1, window=50, sample=0)
