import json
import math
import random
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import generate_labelled_texts

import embedlab
from embedlab.base.errors import Cancelled
from embedlab.cli import main
from embedlab.dimension.curve import CurvePoint, ScoredModel
from embedlab.dimension.grid import choose_next_dims
from embedlab.dimension.seeds import choose_dims_to_repeat
from embedlab.dimension.verdict import Outcome, interpolate_dimension, recommend_dimension
from embedlab.evaluation.planted import generate_planted_text
from embedlab.evaluation.score import Score
from embedlab.ingest.corpora import open_corpus
from embedlab.methods import get_method, ppmi_svd
from embedlab.methods.svd import compute_truncated_svd
from embedlab.studies.sweep.points import Series
from embedlab.studies.sweep.result import SweepResult
from embedlab.studies.sweep.study import Sweep

SKIPGRAM = {8: 0.441, 16: 0.484, 32: 0.514, 48: 0.526, 64: 0.525, 96: 0.526, 128: 0.524, 256: 0.515}
PPMI_SVD = {8: 0.398, 16: 0.466, 32: 0.504, 48: 0.521, 64: 0.528, 96: 0.535, 128: 0.540, 256: 0.546}


def create_curve(scores, spread=0.0):
    return [CurvePoint(dim, [score - spread, score, score + spread], [], 0.174) for dim, score in scores.items()]


def test_recommendation_is_smallest_dimension_within_tolerance():
    verdict = recommend_dimension(create_curve({**SKIPGRAM, 48: 0.523}))
    assert (verdict.outcome, verdict.recommended, verdict.best, verdict.as_good_up_to) == (Outcome.SETTLED, 48, 96, 128)
    assert verdict.format_sentence("corpus", "") == "Use 48: it is within 1% of the best on this corpus."


def test_seed_noise_widens_tolerance():
    noisy = recommend_dimension(create_curve(SKIPGRAM, spread=0.01))
    assert (noisy.recommended, noisy.as_good_up_to) == (32, 256)
    assert "within the noise" in noisy.format_sentence("corpus", "")
    assert recommend_dimension(create_curve(SKIPGRAM, spread=0.1)).outcome == Outcome.TOO_LITTLE


def test_rising_curve_is_reported():
    assert "still rising at 256" in recommend_dimension(create_curve(PPMI_SVD, spread=0.001)).format_sentence(
        "corpus", ""
    )


@pytest.mark.parametrize("method", ["skipgram", "ppmi-svd"])
def test_default_sweep_brackets_rule_and_finds_knee(method):
    result = embedlab.sweep("lee-news", method, seeds=2)
    scores = {step.dim: step.score for step in result.steps}
    assert min(scores) < result.rule / 4 and max(scores) > result.rule * 1.5
    assert min(scores) < result.recommended < max(scores)
    assert not result.missing


def test_extended_sweep_trains_only_new_points():
    narrow, wide = embedlab.sweep("lee-news", dims=[8], seeds=1), embedlab.sweep("lee-news", dims=[16, 8], seeds=1)
    assert [step.dim for step in wide.steps] == [8, 16]
    assert narrow.points[0] in wide.points  # down to the seconds that it took
    assert embedlab.sweep("lee-news", dims=[8], seeds=1, window=2).steps[0].score != narrow.steps[0].score


def test_tiny_corpus_has_no_recommendation():
    result = embedlab.sweep("kingdom")
    assert result.recommended is None
    assert "too little text to tell" in str(result)


def test_single_dimension_has_no_recommendation():
    assert "nothing to compare" in recommend_dimension(create_curve({64: 0.5})).format_sentence("corpus", "")


def test_tolerance_changes_recommendation():
    assert [recommend_dimension(create_curve(SKIPGRAM), tolerance).recommended for tolerance in (0, 0.03, 0.1)] == [
        48,
        32,
        16,
    ]


def test_crossing_is_interpolated_between_grid_points():
    curve = create_curve({16: 0.40, 64: 0.50, 128: 0.50})
    assert interpolate_dimension(curve, recommend_dimension(curve, tolerance=0.1)) == pytest.approx(32)


@pytest.mark.parametrize(
    ("scores", "added"),
    [
        ({8: 0.3, 16: 0.4, 32: 0.5, 64: 0.5, 128: 0.45}, [24, 48]),  # the knee
        ({64: 0.3, 128: 0.4, 256: 0.5}, [192, 512]),  # still rising
        ({8: 0.5, 16: 0.45, 32: 0.4}, [4, 12]),  # best at the bottom
        ({32: 0.4, 48: 0.45, 64: 0.5, 96: 0.502, 128: 0.501}, []),  # it has fallen
        ({32: 0.4, 48: 0.45, 64: 0.501, 96: 0.502, 128: 0.503}, [192]),  # flat
    ],
)
def test_grid_is_refined_from_curve(scores, added):
    assert choose_next_dims(list(scores), recommend_dimension(create_curve(scores, 0.002)), max_dim=2048) == added


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({32: [0.4], 64: [0.5], 128: [0.501]}, [64]),  # only to measure the noise
        ({32: [0.4], 64: [0.499, 0.501], 128: [0.501]}, []),
        ({32: [0.4], 64: [0.495, 0.497], 128: [0.5]}, [64, 128]),  # just above the limit of 0.495
        ({32: [0.494], 64: [0.499, 0.501], 128: [0.496]}, [32, 64]),  # just below it; 128 cannot be recommended
        ({32: [0.17], 64: [0.174]}, []),  # chance
    ],
)
def test_only_undecided_dimensions_are_repeated(values, expected):
    steps = [CurvePoint(dim, scores, [], 0.174) for dim, scores in values.items()]
    assert choose_dims_to_repeat(steps, recommend_dimension(steps)) == expected


def test_sequential_sweep_trains_fewer_models_and_ignores_cached_ones(tmp_path):
    options = {"dims": [4, 8, 16, 32, 64], "epochs": 10}
    exhaustive = embedlab.sweep("lee-news", seeds=3, **options)
    assert [len(step.values) for step in exhaustive.steps] == [3] * 5
    cached = embedlab.sweep("lee-news", **options)
    fresh = embedlab.sweep("lee-news", workspace=embedlab.Workspace(tmp_path / "fresh"), **options)
    assert (cached.steps, cached.verdict) == (fresh.steps, fresh.verdict)
    seed_counts = {step.dim: len(step.values) for step in fresh.steps}
    assert seed_counts[4] == 1 and seed_counts[fresh.recommended] > 1


def simulate_sweep(study, workspace, monkeypatch, get_score, rng):
    """Finish the missing points one at a time, in random order. Return the result, and each list of missing points."""
    points, missing_lists = [], []
    monkeypatch.setattr(Series, "load_points", lambda *_: points)
    while missing := (result := study.load_partial_result(workspace)).missing:
        missing_lists.append(missing)
        dim, seed = rng.choice(missing)
        parts = np.random.default_rng(dim).normal(value := get_score(dim, seed), 0.002, 20).tolist()
        points.append(ScoredModel(dim, seed, 1, dict.fromkeys(study.scores, Score(value, 1, 1, 0.174, parts))))
    assert len(result.points) == len(points)
    return result, missing_lists


@pytest.mark.parametrize("peak_dim", [6, 20, 50, 100, 300])
def test_result_does_not_depend_on_the_order_in_which_points_finish(workspace, groups, monkeypatch, peak_dim):
    def get_score(dim, seed):
        return 0.5 - 0.01 * math.log(dim / peak_dim) ** 2 + random.Random(f"{dim} {seed}").gauss(0, 0.002)

    study = Sweep.plan(workspace, groups)
    results = [simulate_sweep(study, workspace, monkeypatch, get_score, random.Random(seed))[0] for seed in range(5)]
    assert all((result.steps, result.verdict) == (results[0].steps, results[0].verdict) for result in results)
    assert peak_dim / 4 < results[0].recommended <= peak_dim * 1.5


def test_seeds_are_trained_while_a_flat_curve_is_extended(workspace, groups, monkeypatch):
    scores = {4: 0.3, 8: 0.4, 12: 0.45, 16: 0.499, 24: 0.499, 32: 0.5, 48: 0.5, 64: 0.5001, 96: 0.45}
    study, rng = Sweep.plan(workspace, groups), random.Random(0)
    _, missing_lists = simulate_sweep(study, workspace, monkeypatch, lambda dim, _: scores[dim], rng)
    assert [(96, 0), (16, 1)] in missing_lists


@pytest.mark.parametrize("method", ["skipgram", "ppmi-svd"])
def test_planted_dimension_is_recovered(method):
    corpus = embedlab.add(texts=generate_planted_text(6, words=500, sentences=8000), name="planted")
    assert 0.75 * 6 <= embedlab.sweep(corpus, method, seeds=1).recommended <= 2 * 6


def test_nested_method_computes_one_svd(monkeypatch):
    calls = []
    get_method("ppmi-svd").warm_up()
    monkeypatch.setattr(
        ppmi_svd,
        "compute_truncated_svd",
        lambda *arguments: calls.append(arguments[1]) or compute_truncated_svd(*arguments),
    )
    assert len(embedlab.sweep("lee-news", "ppmi-svd", dims=[4, 9, 30], seeds=3).steps) == 3
    assert calls == [30]


def test_finished_points_remain_after_cancellation(workspace):
    def cancel(update):
        if update.stage.startswith("Measuring") and update.fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        embedlab.sweep("lee-news", dims=[4, 8, 16], seeds=1, threads=1, progress=cancel)
    plan = Sweep.plan(workspace, workspace.corpora.get_by_name("lee-news"), "skipgram", dims=[4, 8, 16], seeds=1)
    partial = plan.load_partial_result(workspace)
    assert (len(partial.points), partial.recommended) == (1, None)
    assert partial.points[0] in embedlab.sweep("lee-news", dims=[4, 8, 16], seeds=1).points


def test_probe_is_default_primary_metric_with_labels():
    texts, labels = generate_labelled_texts()
    corpus = embedlab.add(texts=texts, labels=labels, name="reviews")
    by_default = embedlab.sweep(corpus, dims=[1, 8], seeds=1)
    assert (by_default.primary_metric, by_default.recommended) == ("probe:label", 8)
    assert "TF-IDF gets 0.9" in " ".join(by_default.remarks)
    assert embedlab.sweep(corpus, dims=[1, 8], seeds=1, score="held-out").primary_metric == "held-out"
    with pytest.raises(embedlab.EmbedlabError, match="needs a corpus with labels"):
        embedlab.sweep("kingdom", score="probe")


@pytest.mark.gensim
def test_disagreeing_metrics_are_listed(workspace, groups):
    plan = Sweep.plan(workspace, groups)
    values = {16: (0.4, 0.3), 48: (0.5, 0.45), 96: (0.5, 0.6), 128: (0.5, 0.6)}
    points = [
        ScoredModel(dim, 0, 1, {"held-out": Score(held_out, 999, 999), "simlex-999": Score(simlex, 999, 999)})
        for dim, (held_out, simlex) in values.items()
    ]
    result = SweepResult(groups, "held-out", points, list(values), [], True, None, study=plan, workspace=workspace)
    assert result.disagreements == ["SimLex-999 would choose 96: 0.600 there, against 0.450 at 48."]
    assert result.compute_cost(48).megabytes == 60 * 48 * 4 / 1e6


def test_report_command_reproduces_sweep(workspace, tmp_path, capsys):
    name = "=1+1 </script><b>"
    workspace.update_record(workspace.corpora, open_corpus(workspace, "lee-news"), name=name)
    report, table = tmp_path / "report.html", tmp_path / "scores.csv"
    result = embedlab.sweep(name, dims=[4, 16], seeds=2, window=3, seed=7, report=report, csv=table)

    page = report.read_text("utf-8")
    assert str(result) in page and "numba " in page
    assert name not in page and "<script src" not in page
    rows = pd.read_csv(table)
    assert set(rows["corpus"]) == {f"'{name}"}
    means = rows[rows["score"] == "held-out"].groupby("dim")["value"].mean()
    assert list(means) == pytest.approx([step.score for step in result.steps])

    shutil.rmtree(result.study.series.get_entry(workspace).directory)
    main([*shlex.split(rows["command"][0])[1:], "--json"])
    assert [point["score"] for point in json.loads(capsys.readouterr().out)["points"]] == pytest.approx(list(means))
