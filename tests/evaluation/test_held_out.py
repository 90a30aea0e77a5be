from itertools import batched

import numpy as np
import pytest
from helpers import build_test_corpus, train_method
from scipy.stats import rankdata
from sklearn.preprocessing import normalize

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.near_duplicates.groups import group_near_duplicates
from embedlab.evaluation.held_out import CHANCE, hold_out_text, select_held_out_passages, select_training_text


def select_held_out(text):
    return select_held_out_passages(text, group_near_duplicates(text.ids, text.starts), np.random.default_rng(0))


@pytest.fixture(scope="module")
def held_out(news):
    return hold_out_text(news.text, 5)


def test_score_matches_a_numpy_reference(held_out):
    vectors = train_method(held_out.training, "ppmi-svd").vectors
    unit = normalize(normalize(vectors) - normalize(vectors).mean(axis=0))
    ranks = [
        rankdata(-unit[candidates] @ unit[context[context >= 0]].sum(axis=0))[0]
        for context, candidates in zip(held_out.contexts, held_out.candidates, strict=True)
    ]
    assert held_out.score(vectors).value == pytest.approx(np.mean(1 / np.array(ranks)), abs=1e-3)
    assert held_out.score(vectors).value > 2 * CHANCE


def test_random_and_constant_vectors_score_chance(held_out):
    shape = len(held_out.training.words), 24
    assert round(CHANCE, 3) == 0.174
    assert held_out.score(np.random.default_rng(0).normal(size=shape)).value == pytest.approx(CHANCE, abs=0.03)
    assert held_out.score(np.ones(shape)).value == pytest.approx(CHANCE)
    with pytest.raises(EmbedlabError, match="NaN"):
        held_out.score(np.full(shape, np.nan))


def test_negatives_are_distinct_frequency_matched_and_outside_the_context(held_out):
    for context, candidates in zip(held_out.contexts, held_out.candidates, strict=True):
        assert len(set(candidates)) == 21
        assert not set(candidates) & set(context)
        assert np.abs(candidates - candidates[0]).max() <= 200
    assert 0 < held_out.candidates.min() <= held_out.candidates.max() < len(held_out.training.words)


def test_five_percent_is_held_out_together_with_its_duplicates(news):
    texts = [news.get_passage_text(passage) for passage in range(news.text.passage_count)]
    doubled = build_test_corpus(*texts, *texts)
    is_held_out = select_held_out(doubled.text)
    assert np.diff(doubled.text.starts)[is_held_out].sum() / len(doubled.text.ids) == pytest.approx(0.05, abs=0.01)
    sides = [{doubled.get_passage_text(p) for p in np.flatnonzero(side)} for side in (is_held_out, ~is_held_out)]
    assert not sides[0] & sides[1]


def test_rewrapped_duplicate_does_not_leak_into_training(news):
    words = [news.text.words[i] for i in news.text.ids[:20_000]]
    wrapped = ("\n".join(map(" ".join, batched(words, line_length, strict=False))) for line_length in (90, 37))
    text = build_test_corpus(*wrapped).text
    is_held_out = select_held_out(text)

    def collect_ngrams(view):
        passages = ([view.words[i] for i in ids] for ids in np.split(view.ids, view.starts[1:-1]))
        return {tuple(passage[start : start + 8]) for passage in passages for start in range(len(passage) - 7)}

    assert collect_ngrams(text.select_passages(is_held_out)) & collect_ngrams(text.select_passages(~is_held_out))
    assert not collect_ngrams(text.select_passages(is_held_out)) & collect_ngrams(
        select_training_text(text, is_held_out)
    )
    assert len(select_training_text(text, is_held_out).ids) > 0.85 * len(text.ids)


def test_training_fraction_keeps_the_questions_and_lowers_the_score(news, held_out):
    quarter = hold_out_text(news.text, 5, fraction=0.25)
    assert np.array_equal(quarter.candidates, held_out.candidates)
    assert len(quarter.training.ids) / len(held_out.training.ids) == pytest.approx(0.25, abs=0.07)
    scores = [split.score(train_method(split.training, "ppmi-svd").vectors).value for split in (quarter, held_out)]
    assert 1.5 * CHANCE < scores[0] < scores[1]


@pytest.mark.parametrize("text", ["one", "one two\n" * 500, "a few words\nand some more"], ids=range(3))
def test_too_little_text_gives_no_score(text):
    held_out = hold_out_text(build_test_corpus(text).text, 1)
    assert held_out.score(np.ones((len(held_out.training.words), 2))).value is None
