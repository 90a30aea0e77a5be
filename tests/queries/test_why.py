"""Shared contexts, quotations, out-of-vocabulary messages, and default query inputs."""

from collections import Counter

import numpy as np
import pytest
from helpers import build_test_corpus, generate_grouped_text, get_group, list_passages

import embedlab
from embedlab.analysis.contexts import Occurrences
from embedlab.analysis.quotes import find_quotes
from embedlab.cli import main
from embedlab.queries.examples import choose_examples


def get_highlights(quote):
    return [quote.text[slice(*span)] for span in (quote.word, quote.context) if span]


@pytest.mark.parametrize("word", ["the", "fire", "arafat"])
def test_context_counts_match_brute_force(news, word):
    expected = Counter()
    for words in list_passages(news):
        for index in (index for index, token in enumerate(words) if token == word):
            expected.update(words[max(0, index - 3) : index] + words[index + 1 : index + 4])
    counts = Occurrences(news.text, news.text.words.index(word), 3).counts
    assert {news.text.words[i]: counts[i] for i in np.flatnonzero(counts)} == expected


def test_only_words_of_the_same_group_share_contexts(groups):
    model = embedlab.train(groups, "ppmi-svd", dim=8)
    why = model.why("Tool1", "tool2")
    assert [get_group(context.word) for context in why.contexts] == ["tool"] * 13
    assert why.contexts[0].lifts == pytest.approx((4, 4), rel=0.3)  # a group has a quarter of the text
    assert model.neighbours("tool1", 20)[why.rank - 1].word == "tool2"
    assert [get_highlights(quote) for quote in why.quotes("tool2", "tool7")] == [["tool2", "tool7"]] * 3
    assert why.quotes("tool2", "town7") == why.quotes("tool2", "absent") == []
    assert model.why("tool1", "town1").contexts == []


@pytest.mark.parametrize(
    ("text", "preparation", "tokens", "expected"),
    [
        ("Tea! Steam, no teapot. A CUP of ﬁne _Tea_.", {}, ("tea", "cup"), ["Tea", "CUP"]),
        ("Said Lizzy: don’t.", {"aliases": [["Lizzy", "Elizabeth"]]}, ("elizabeth", "don't"), ["Lizzy", "don’t"]),
        (
            "In New York, 1,850.",
            {"dictionary": ["new york"], "numbers": "merge"},
            ("new_york", "<num>"),
            ["New York", "1,850"],
        ),
        ("從前，國王住在城堡裡。", {"simplify": True}, ("国王", "城堡"), ["國王", "城堡"]),
        ("far " * 90 + "(a+ [b " + "away " * 90, {"tokenised": True}, ("(a+", "[b"), ["(a+", "[b"]),
    ],
)
def test_quote_keeps_the_source_text_and_highlights_both_words(text, preparation, tokens, expected):
    (quote,) = find_quotes(build_test_corpus("Another file.", text, **preparation), np.array([1]), *tokens, limit=3)
    assert get_highlights(quote) == expected
    assert quote.text.strip("…") in text and len(quote.text) < 170
    assert quote.source == "1"


def test_every_query_explains_an_out_of_vocabulary_word():
    corpus = embedlab.add(texts=[generate_grouped_text(), "zebra zebra tool1-tool2"], name="c")
    model = embedlab.train(corpus, "ppmi-svd", dim=8, name="m")
    for query in (
        lambda word: model[word],
        model.neighbours,
        model.stability,
        lambda word: model.why("tool1", word),
        lambda word: model.arithmetic(f"tool1 - {word}"),
        lambda word: model.odd_one_out(["tool1", "tool2", word]),
        lambda word: main(["neighbours", "m", word]),
    ):
        for word, reason in [
            ("Zebra", "too rare: it occurs 2 times"),
            ("tol1", "not a word of the corpus. Near spellings: tool1"),
            ("tool1-tool2", "split at hyphens"),
        ]:
            with pytest.raises((embedlab.EmbedlabError, SystemExit), match=reason):
                query(word)


@pytest.mark.parametrize("corpus", ["kingdom", "kingdom-zh", "groups"])
def test_default_inputs_are_valid_queries(workspace, groups, corpus):
    model = embedlab.train(corpus, "ppmi-svd", dim=8)
    words, expression, poles = choose_examples(workspace, model.record)
    assert model.odd_one_out(words) in words
    assert len(model.arithmetic(expression)) == 10
    assert len(model.axis(poles[:1], poles[1:2], words)) == len(model.axis(poles[2:3], poles[3:], words)) >= 3
