import json

import numpy as np
import pytest
from helpers import add_files, build_test_corpus, get_group
from hypothesis import given
from hypothesis import strategies as st
from planted_change import generate_topical_documents, generate_topical_lines, generate_topical_text, join_lines

import embedlab
from embedlab.analysis.change import compute_shift_statistics
from embedlab.analysis.field_splits import rank_fields, suggest_split
from embedlab.analysis.splits import MatchedSplits, assign_blocks, sample_random_split
from embedlab.cli import main
from embedlab.studies.change.study import ChangeStudy
from embedlab.studies.change.subsets import split_corpus

SWAP = ("fruit3", "ship4")


def add_two_subsets(first, second):
    return embedlab.add(texts=[first, second], labels=["old", "new"], name="parts")


def test_swapped_words_rank_first_with_neighbours_in_each_subset(capsys):
    add_two_subsets(generate_topical_text(seed=1), generate_topical_text(seed=2, swap=SWAP))
    result = embedlab.change("parts", "label", "old")
    assert {each.word for each in result.changed[:2]} == set(SWAP)
    assert len(result.changed) <= 4
    frame = result.to_frame()
    assert sorted(frame["word"]) == sorted(result.words)
    assert list(frame[frame["changed"]]["word"]) == [each.word for each in result.changed]
    assert [{get_group(neighbour.word) for neighbour in side} for side in result.neighbours("Fruit3", 5)] == [
        {"fruit"},
        {"ship"},
    ]

    main(["change", "parts", "--field", "label", "--first", "old", "--word", "ship4", "--json"])
    output = json.loads(capsys.readouterr().out)
    assert [each["word"] for each in output["words"]] == [each.word for each in result.changed]
    assert "shuffled long blocks of text, so it tells whether these texts differ" in output["sentence"]
    assert output["parts"] == ["old", "the rest"]
    assert [get_group(side[0]["word"]) for side in output["neighbours"]] == ["ship", "fruit"]


def test_random_halves_give_few_false_positives():
    add_two_subsets(generate_topical_text(seed=1), generate_topical_text(seed=2, swap=SWAP))
    assert sum(len(embedlab.change("parts", halves="random", seed=seed).changed) for seed in range(3)) <= 1


def add_documents(documents, labels):
    return embedlab.add(texts=documents, labels=list(labels), name="documents")


def test_randomly_assigned_documents_list_words_only_when_passages_are_shuffled():
    labels = np.random.default_rng(0).permutation(["a", "b"] * 12).tolist()
    add_documents([join_lines(lines) for lines in generate_topical_documents()], labels)
    result = embedlab.change("documents", "label")
    assert (result.shuffle, result.changed) == ("documents", [])
    assert str(result).endswith("The test shuffled whole documents.")
    by_passages = embedlab.change("documents", "label", shuffle="passages")
    assert len(by_passages.changed) >= 5
    assert "not independent" in str(by_passages)


def test_shuffling_documents_finds_swapped_words():
    documents = [join_lines(lines, SWAP * (index % 2)) for index, lines in enumerate(generate_topical_documents())]
    add_documents(documents, "ab" * 12)
    result = embedlab.change("documents", "label")
    assert result.shuffle == "documents"
    assert {each.word for each in result.changed} == set(SWAP)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([10] * 5, [10] * 5, "documents"),
        ([10] * 4, [10] * 20, "blocks"),
        ([10] * 9 + [91], [10] * 20, "blocks"),  # one document is most of a subset
        ([10] * 5, [60] * 5, "blocks"),  # no document of the second subset fits in the first
        ([10] * 5, [10] * 20 + [60], "documents"),
    ],
)
def test_default_unit_depends_on_document_sizes(workspace, first, second, expected):
    texts = [generate_topical_text(line_count, seed) for seed, line_count in enumerate(first + second)]
    record = add_documents(texts, "a" * len(first) + "b" * len(second))
    assert ChangeStudy.plan(workspace, record, "label", ["a"]).shuffle == expected


@pytest.mark.parametrize("halves", ["in-order", "random"])
@pytest.mark.parametrize(("document_count", "expected"), [(1, "blocks"), (3, "blocks"), (21, "documents")])
def test_halves_divide_no_unit(workspace, halves, document_count, expected):
    texts = [generate_topical_text(420 // document_count, seed) for seed in range(document_count)]
    record = embedlab.add(texts=texts, name="documents")
    study = ChangeStudy.plan(workspace, record, halves=halves)
    (first, second), units = split_corpus(workspace.load_corpus(record), study)
    assert study.shuffle == expected
    assert not set(units[first]) & set(units[second])
    assert 19 <= len(set(units)) <= 22
    assert abs(first.mean() - 0.5) < 0.05


def test_blocks_are_contiguous_and_stay_within_a_document():
    documents = np.repeat([0, 1, 2, 3], [100, 3, 4, 30])
    blocks = assign_blocks(np.full(137, 7), (documents == 0, documents > 0), documents)
    assert set(np.diff(blocks)) == {0, 1}
    assert [len(set(blocks[documents == index])) for index in range(4)] == [27, 1, 1, 8]
    assert len(set(blocks)) == 37


@pytest.mark.parametrize("smaller_side", [0, 1])
def test_unit_larger_than_the_smaller_subset_stays_in_the_larger(smaller_side):
    lengths, units = np.array([10] * 20 + [500]), np.arange(21)
    split = (units >= 5, units < 5) if smaller_side else (units < 5, units >= 5)
    assert all(
        lengths[sample_random_split(lengths, split, units, seed)[smaller_side]].sum() == 50 for seed in range(20)
    )


def test_frequency_change_alone_is_not_significant():
    rng, rare = np.random.default_rng(0), {f"{topic}0" for topic in ("fruit", "tool", "beast", "town")}
    subsampled = [
        [word for word in line if word not in rare or rng.random() < 0.08] for line in generate_topical_lines(seed=2)
    ]
    add_two_subsets(generate_topical_text(seed=1), join_lines(subsampled))
    result = embedlab.change("parts", "label", "old", "new")
    assert rare <= set(result.words)
    assert not rare & {each.word for each in result.changed}


def test_single_document_is_split_into_halves(tmp_path):
    text = generate_topical_text(seed=1) + "\n" + generate_topical_text(seed=2, swap=SWAP)
    result = embedlab.change(add_files(tmp_path, {"book.txt": text})[1])
    assert "the first half and the second" in str(result)
    assert {each.word for each in result.changed[:2]} == set(SWAP)


@given(st.lists(st.integers(1, 50), min_size=4, max_size=60), st.integers(0, 99), st.integers(1, 2))
def test_random_split_preserves_passages_and_subset_sizes(lengths, seed, passages_per_unit):
    lengths, indices = np.array(lengths), np.arange(len(lengths))
    real_split, units = (indices < 2, indices >= 3), indices // passages_per_unit
    first, second = sample_random_split(lengths, real_split, units, seed)
    assert first.any() and second.any() and not (first & second).any()
    assert ((first | second) == (real_split[0] | real_split[1])).all()
    assert not set(units[first]) & set(units[second])
    assert abs(lengths[first].sum() - lengths[real_split[0]].sum()) <= np.bincount(units, lengths).max()


def test_every_split_trains_on_the_same_count_of_each_word():
    text = build_test_corpus(generate_topical_text(400), generate_topical_text(200, 1, swap=("fruit0", "ship20"))).text
    real, lengths = (np.arange(600) < 400, np.arange(600) >= 400), np.diff(text.starts)
    matched = MatchedSplits(
        text, [real, *(sample_random_split(lengths, real, np.arange(600), seed) for seed in range(3))]
    )
    for side in range(2):
        views = [matched.create_view(split, side) for split in range(4)]
        counts = [dict(zip(view.words, np.bincount(view.ids).tolist(), strict=True)) for view in views]
        assert len(counts[0]) > 50
        assert all(each == counts[0] for each in counts)
        assert all(view.starts[-1] == len(view.ids) for view in views)


@pytest.mark.parametrize("degrees_of_freedom", [100, 4])
def test_shift_test_controls_false_positives_and_detects_a_true_shift(degrees_of_freedom):
    false_positives, counts = 0, np.tile(np.geomspace(15, 5000, 3000), (2, 1))
    for seed in range(10):
        noise = np.random.default_rng(seed).standard_t(degrees_of_freedom, (13, 3000))
        distances = ((1 + 0.05 * noise) * counts[0] ** -0.15) ** 2
        false_positives += len(compute_shift_statistics(distances[0], distances[1:], counts).changed)
    assert false_positives <= 3
    distances[0, 2000] = 1
    assert compute_shift_statistics(distances[0], distances[1:], counts).changed[0] == 2000


def test_default_split_is_by_time_at_the_median_token(tmp_path, workspace):
    rows = [f"{'word ' * (90 if year == 1900 else 10)},{year},{'ab'[year % 2]}" for year in range(1900, 1912)]
    corpus, record = add_files(tmp_path, {"t.csv": "\n".join(["text,year,side", *rows])})
    assert rank_fields(corpus) == ["year", "side"]
    assert suggest_split(corpus, "year") == (["1900..1901"], ["1902..1911"])
    assert ChangeStudy.plan(workspace, record).names == ("1900–1901", "1902–1911")
    assert ChangeStudy.plan(workspace, record, "SIDE").names == ("a", "b")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"field": "label"}, "Too little text to tell"),
        ({"field": "colour"}, "no column “colour”"),
        ({"field": "label", "first": "old", "second": ["old", "new"]}, "in both subsets"),
        ({"field": "label", "first": ["old", "new"]}, "old and new, leaves no text for the second"),
        ({"field": "label", "second": "old"}, "first must be given too"),
        ({"field": "label", "shuffle": "documents"}, "needs 5 in each subset, and one has 1"),
        ({"field": "label", "halves": "random"}, "cannot be combined with field"),
        ({"shuffle": "words"}, "documents or blocks"),
        ({"halves": "thirds"}, "in-order or random"),
        ({"seed": -1}, "0 or more"),
    ],
)
def test_invalid_arguments_raise_errors(options, message):
    add_two_subsets("a few words here", "and a few more")
    with pytest.raises(embedlab.EmbedlabError, match=message):
        embedlab.change("parts", **options)
