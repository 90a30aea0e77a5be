import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import embedlab
from embedlab.analysis.score_gap import compute_gap_margin
from embedlab.base.errors import EmbedlabError
from embedlab.cli import main
from embedlab.evaluation.score import Score
from embedlab.studies.race.result import MethodResult, RaceResult
from embedlab.training import scoring


def test_scores_match_sweep_scores_on_the_same_test_items():
    result = embedlab.race("lee-news", ["random-projection", "ppmi-svd", "cbow"], dim=16)
    assert [row.method for row in result.finished][-1] == "random-projection"
    assert len({(row.score.used, row.dim) for row in result.finished}) == 1
    for row in result.finished:
        sweep = embedlab.sweep("lee-news", row.method, dims=[16], seeds=1)
        assert row.seed_scores[0].value == pytest.approx(sweep.steps[0].score)
        values = [score.value for score in row.seed_scores]
        assert len(set(values)) == row.seed_count
        assert row.score.value == pytest.approx(np.mean(values))
    assert [row.seed_count for row in result.finished] == [3, 3, 1]
    assert not result.is_level_with_best(result.finished[-1])
    assert "Random projection" not in str(result)


def test_cached_seeds_of_another_race_do_not_change_the_result():
    def run_race(methods):
        result = embedlab.race("lee-news", methods, dim=16)
        return {row.method: row.seed_scores for row in result.finished}

    expected = run_race(["random-projection", "ppmi-svd", "lsa"])
    assert len(expected["random-projection"]) == 1
    assert len(run_race(["random-projection"])["random-projection"]) == 3
    assert run_race(["random-projection", "ppmi-svd", "lsa"]) == expected


def test_margin_matches_paired_and_welch_intervals():
    first, second = np.random.default_rng(0).random((2, 20))
    low, high = stats.ttest_rel(first, second).confidence_interval()
    assert compute_gap_margin(first[None], second[None]) == pytest.approx((high - low) / 2)
    low, high = stats.ttest_ind(first[:3], second[:3], equal_var=False).confidence_interval()
    by_seed = (np.tile(scores[:3, None], 20) for scores in (first, second))
    assert compute_gap_margin(*by_seed) == pytest.approx((high - low) / 2)
    assert compute_gap_margin(np.ones((3, 20)), np.ones((1, 20))) == 0


@pytest.mark.parametrize(("true_gap", "min_winners", "max_winners"), [(0, 0, 15), (0.06, 285, 300)])
def test_a_winner_is_named_only_beyond_seed_noise(true_gap, min_winners, max_winners):
    rng, winner_count = np.random.default_rng(0), 0
    for _ in range(300):
        scores = rng.normal(0.3, 0.02, 20) + rng.normal(0, 0.01, (2, 3, 1)) + rng.normal(0, 0.01, (2, 3, 20))
        scores[0] += true_gap
        finished = [
            MethodResult(method, 8, 1, [Score(row.mean(), 400, 400, parts=row.tolist()) for row in rows], None)
            for method, rows in zip(["cbow", "glove"], scores, strict=True)
        ]
        finished.sort(key=lambda row: -row.score.value)
        result = RaceResult(finished, [], {}, study=None, workspace=None)
        winner_count += "scores best" in str(result)
    assert min_winners <= winner_count <= max_winners
    assert f"{result.get_margin(finished[1]):.3f}" in str(result)
    assert "scores best" not in str(replace(result, pending=[None]))


@pytest.mark.parametrize("failing_seed", [0, 2])
def test_a_rejected_method_is_listed_with_its_reason(monkeypatch, failing_seed):
    def train_or_reject(method, view, settings, progress):
        if method == "lsa" and settings["seed"] == failing_seed:
            raise EmbedlabError("It needs more passages.")
        return time_training(method, view, settings, progress)

    time_training = scoring.time_training
    monkeypatch.setattr(scoring, "time_training", train_or_reject)
    result = embedlab.race("lee-news", ["lsa", "ppmi-svd"], dim=8)
    assert [row.method for row in result.finished] == ["ppmi-svd"]
    assert result.errors == {"lsa": "It needs more passages."}
    assert str(result).endswith("between seeds. LSA could not be trained. It needs more passages.")
    with pytest.raises(EmbedlabError, match=r"LSA could not be trained\. It needs more passages"):
        embedlab.race("lee-news", ["lsa"], dim=8)


def test_cached_run_is_reused_by_another_race(groups):
    first = embedlab.race(groups, ["lsa"], dim=4).finished[0]
    second = {row.method: row for row in embedlab.race(groups, ["glove", "lsa"], dim=4).finished}
    assert second["lsa"].seconds == first.seconds


@pytest.mark.gensim
def test_command_trains_all_methods_on_a_corpus_too_small_to_score(capsys):
    embedlab.add(texts=["the cat sat on the mat\nthe dog sat on the rug\n" * 5], name="tiny")
    main(["race", "tiny", "--methods", "all", "--word", "cat", "--json"])
    output = json.loads(capsys.readouterr().out)
    assert (len(output["methods"]), sorted(output["errors"])) == (11, ["lda", "lsa"])
    assert {each["kind"] for each in output["methods"]} == {"counting", "predicting"}
    assert all(each["score"] is None and len(each["neighbours"]) == 6 for each in output["methods"])
    assert "too little text" in output["sentence"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"methods": ["bert"]}, "no method"), ({"methods": []}, "at least one"), ({"dim": 0}, "dim must")],
)
def test_invalid_arguments_raise_errors(groups, options, message):
    with pytest.raises(EmbedlabError, match=message):
        embedlab.race(groups, **options)
