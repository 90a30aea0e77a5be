"""Copies of a text are grouped, and no split separates them."""

import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import build_test_corpus, train_method

import embedlab
from embedlab.base.arrays import compute_offsets
from embedlab.corpus.near_duplicates.groups import group_near_duplicates
from embedlab.dimension.pip import estimate_pip
from embedlab.evaluation.held_out import CHANCE, hold_out_text, select_held_out_passages
from embedlab.evaluation.planted import generate_planted_text

VOCABULARY_SIZE = 1500
EDITS = {
    "prefix": lambda words, filler: [VOCABULARY_SIZE, *words],
    "suffix": lambda words, filler: [*words, *filler[:3]],
    "changed": lambda words, filler: [*words[:2], filler[0], *words[3:]],
    "dropped": lambda words, filler: [*words[:2], *words[3:]],
    "quoted": lambda words, filler: [*filler[:20], *words, *filler[20:]],
}


def generate_texts(count, length, seed=0):
    return np.random.default_rng(seed).integers(VOCABULARY_SIZE, size=(count, length)).tolist()


def edit_texts(texts, edit):
    return list(map(EDITS[edit], texts, generate_texts(len(texts), 40, seed=1), strict=True))


def format_texts(texts):
    return [" ".join(f"w{word}" for word in words) for words in texts]


def group_texts(texts):
    return group_near_duplicates(np.concatenate(texts).astype(np.int32), compute_offsets(list(map(len, texts))))


def assert_score_is_chance(texts, **preparation):
    held_out = hold_out_text(build_test_corpus(*texts, **preparation).text, 1)
    score = held_out.score(train_method(held_out.training, "ppmi-svd", dim=128).vectors)
    assert score.value == pytest.approx(CHANCE, abs=0.025)


@pytest.mark.parametrize("length", [5, 6, 40, 1000])
@pytest.mark.parametrize("edit", EDITS)
def test_each_copy_joins_its_original_and_no_other_text(edit, length):
    originals = generate_texts(200, length)
    first, second = np.split(group_texts(originals + edit_texts(originals, edit)), 2)
    assert np.mean(first == second) >= 0.99
    assert len(set(first)) == 200


@pytest.mark.parametrize("edit", EDITS)
def test_copies_of_random_lines_score_chance(edit):
    lines = generate_texts(4000, 6)
    assert_score_is_chance(format_texts(lines + edit_texts(lines, edit)))


def test_chinese_reposts_score_chance():
    lines = ["".join(chr(0x4E00 + word) for word in words) for words in generate_texts(4000, 10)]
    assert_score_is_chance(lines + [f"转发：{line}" for line in lines])


@pytest.mark.parametrize("widths", [(6, 7), (6, 90), (37, 90)])
def test_an_edited_copy_with_shifted_passages_scores_chance(widths):
    original = generate_texts(1, 40_000)[0]
    copy = [0 if index % 12 == 0 else word for index, word in enumerate(original)]
    documents = [
        "\n".join(format_texts(words[start : start + width] for start in range(0, len(words), width)))
        for words, width in zip((original, copy), widths, strict=True)
    ]
    assert_score_is_chance(documents)


def test_a_chain_of_similar_texts_does_not_become_one_group():
    words = generate_texts(1, 5000)[0]
    groups = group_texts([words[start : start + 20] for start in range(0, 4980, 2)])
    assert np.bincount(groups).max() < 0.05 * len(groups)


def test_a_common_phrase_does_not_join_the_texts_that_contain_it():
    phrase = [1, 2, 3, 4, 5]
    assert len(set(group_texts([phrase, *([*words, *phrase] for words in generate_texts(300, 30))]))) == 301


def test_a_dominant_group_is_neither_split_nor_held_out():
    post = generate_texts(1, 12, seed=2)[0]
    reposts = [[*post, *words] for words in generate_texts(3000, 2, seed=3)]
    text = build_test_corpus(*format_texts(reposts + generate_texts(1000, 12))).text
    groups = group_near_duplicates(text.ids, text.starts)
    assert (len(set(groups[:3000])), len(set(groups))) == (1, 1001)
    for seed in range(20):
        held_out_mask = select_held_out_passages(text, groups, np.random.default_rng(seed))
        assert (held_out_mask[:3000].sum(), held_out_mask[3000:].sum()) == (0, pytest.approx(50, abs=1))


def test_groups_do_not_depend_on_the_hash_seed():
    script = (
        "import numpy as np; from embedlab.corpus.near_duplicates.groups import group_near_duplicates as group;"
        "print(group(np.random.default_rng(0).integers(9, size=3000, dtype='i4'), np.arange(0, 3001, 6)).tolist())"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


def test_copies_do_not_change_the_pip_noise_estimate():
    lines = generate_planted_text(8, words=150, sentences=6000).splitlines()
    original_estimate = estimate_pip(build_test_corpus("\n".join(lines)).text)
    repeated = estimate_pip(
        build_test_corpus("\n".join(f"{prefix} {line}" for prefix in "abcd" for line in lines)).text
    )
    assert repeated.noise == pytest.approx(original_estimate.noise, rel=0.2)


@pytest.mark.parametrize("edit", EDITS)
def test_edited_copies_do_not_leak_random_labels(edit):
    reviews, labels = generate_texts(200, 12), np.random.default_rng(0).choice(["a", "b"], 200).tolist()
    corpus = embedlab.add(texts=format_texts(reviews + edit_texts(reviews, edit)), labels=labels * 2, name="reviews")
    scores = embedlab.evaluate(embedlab.train(corpus, "ppmi-svd", dim=64))
    assert (scores["probe"].used, scores["probe"].total) == (200, 400)
    assert max(scores["probe"].value, scores["tf-idf"].value) < 0.62
