import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from helpers import generate_grouped_text, get_group
from sklearn.metrics.pairwise import cosine_similarity

import embedlab
from embedlab.analysis.stability import (
    compute_neighbour_stability,
    create_replica,
    find_odd_ones_out,
    find_top_rows,
    resample_passages,
)
from embedlab.api.studies import run_study
from embedlab.base.progress import ignore_progress
from embedlab.cli import main
from embedlab.studies import stability
from embedlab.studies.stability import StabilityStudy


@pytest.fixture
def model(groups):
    return embedlab.train(groups, "ppmi-svd", dim=8, name="m")


def test_bootstrap_samples_passages_with_replacement(grouped_view):
    def count_passages(view):
        return Counter(tuple(view.words[i] for i in view.ids[a:b]) for a, b in pairwise(view.starts))

    sample = resample_passages(grouped_view, np.random.default_rng(0))
    sampled = count_passages(sample)
    assert sampled.total() == grouped_view.passage_count and sampled.keys() <= count_passages(grouped_view).keys()
    assert len(sampled) / sampled.total() == pytest.approx(1 - 1 / np.e, abs=0.03)
    assert dict(zip(sample.words, sample.counts, strict=True)) == Counter(w for p in sampled.elements() for w in p)


@pytest.mark.parametrize("among", [None, list(range(13))])
def test_stability_matches_brute_force_when_replicas_lack_words(among):
    rng, words, others = np.random.default_rng(0), 60, list(range(1, 13))
    base, replicas, cosines = rng.normal(size=(words, 40)), [], np.full((12, words), np.nan)
    for run in range(12):
        rows = rng.permutation(words)[:48]
        vectors = (base + rng.normal(0, 0.5, base.shape)).astype(np.float32)
        replicas.append(create_replica(vectors[rows], rows, words))
        if 0 in rows:
            cosines[run, rows] = cosine_similarity(vectors[:1], vectors[rows])[0]
    assert 0 < np.isnan(cosines[:, 0]).sum() < 12
    candidates, top = (cosines[:, 1:], 10) if among is None else (cosines[:, others], 4)
    for other, score in zip(others, compute_neighbour_stability(replicas, 0, others, among), strict=True):
        pair_cosines = cosines[:, other]
        # Ranks come from int8 vectors, so a near tie may break either way.
        error, competitors = 0.003, np.delete(candidates, other - 1, axis=1)
        ranks = ((competitors > pair_cosines[:, None] + slack).sum(axis=1) for slack in (-error, error))
        min_stays, max_stays = (np.sum(~np.isnan(pair_cosines) & (count < top)) for count in ranks)
        assert min_stays <= score.stays <= max_stays
        assert (score.runs, score.absent) == (12, np.isnan(pair_cosines).sum())
        assert (score.low, score.high) == pytest.approx((np.nanmin(pair_cosines), np.nanmax(pair_cosines)), abs=0.005)


@pytest.mark.parametrize("dim", [7, 96, 1000])
def test_top_rows_are_exactly_those_of_the_stored_vectors(dim):
    rng = np.random.default_rng(dim)
    rows = rng.permutation(300)[:280]
    replica = create_replica(rng.normal(size=(280, dim)).astype(np.float32), rows, 300)
    for row in rows[:20]:
        cosines = cosine_similarity(replica[[row]], replica[rows])[0]
        assert set(find_top_rows(replica, row)) == set(rows[np.argsort(-cosines)[1:11]])


def test_word_absent_from_every_replica_has_no_cosine_range():
    replica = create_replica(np.ones((3, 2), np.float32), np.arange(3), 4)
    duplicate, absent = compute_neighbour_stability([replica], 0, [2, 3])
    assert (duplicate.stays, absent.stays, absent.span) == (1, 0, "not drawn")
    assert find_odd_ones_out([replica], [0, 1, 3]) == [None]


@pytest.mark.parametrize("method", ["skipgram", "ppmi-svd"])
def test_planted_neighbours_are_stable_and_noise_is_not(method):
    rng = np.random.default_rng(0)
    noise = "\n".join(" ".join(f"noise{n}" for n in rng.integers(300, size=12)) for _ in range(1500))
    corpus = embedlab.add(texts=[generate_grouped_text(400, words_per_group=6), noise], name="planted")
    model = embedlab.train(corpus, method, dim=16)
    planted = [score for word, score in model.stability("fruit0").items() if get_group(word) == "fruit"]
    chance = [score for number in range(20) for score in model.stability(f"noise{number}").values()]
    assert len(planted) == 5 and all(score.stays == score.runs == 20 and score.low > 0.5 for score in planted)
    assert np.mean([score.verdict == "firm" for score in chance]) < 0.05
    assert np.mean([score.verdict == "shaky" for score in chance]) > 0.7


def test_finished_runs_are_cached_and_reproducible(workspace, model):
    record = model.record

    def load_scores():
        return stability.load_neighbour_stability(workspace, record, "tool0", ["tool1", "town1"])

    for run in (4, 0, 7):
        assert load_scores() is None
        stability.run_replica(workspace, ignore_progress, record.id, run)
    partial_scores = load_scores()
    assert [(score.runs, score.low > 0.5) for score in partial_scores] == [(3, True), (3, False)] and partial_scores[
        0
    ].low < partial_scores[0].high
    pending = StabilityStudy(record.id).run_study(workspace, ignore_progress)
    assert {request.params["run"] for request in pending.requests} == set(range(20)) - {0, 4, 7}
    stored = sum(path.stat().st_size for path in workspace.models.get_directory(record).glob("derived/*/*.npy"))
    assert stored == pytest.approx(3 * stability.compute_replica_size(record), abs=3 * 256)
    stability.delete_replicas(workspace, record)
    assert load_scores() is None
    for run in (0, 4, 7):
        stability.run_replica(workspace, ignore_progress, record.id, run)
    assert load_scores() == partial_scores


def test_result_maps_the_neighbours_of_the_selected_word_in_every_representation(workspace, model):
    result = run_study(StabilityStudy, model=model)
    selected = result.select_word("Tool0", k=2, among="town1, tool2, beast3, tool0")
    words = [neighbour.word for neighbour in model.neighbours("tool0", 2, among="town1 tool2 beast3")]
    assert list(selected) == list(selected.to_frame()["word"]) == list(selected.plot().layout.yaxis.ticktext) == words
    assert selected == model.stability("tool0", 2, among="town1 tool2 beast3")
    assert (selected.top_k, selected["tool2"].stays) == (1, 20)
    assert str(selected) == "Of this list, “tool0” stays near tool2 when the model is retrained."
    assert result.to_dict(word="tool0", k=2, among="town1 tool2 beast3") == selected.to_dict()
    assert not result.select_word("tool0", among="tool0")
    with pytest.raises(embedlab.EmbedlabError, match="unseen"):
        result.select_word("unseen")


def test_model_that_cannot_be_retrained_is_rejected_with_the_reason(workspace, model, tmp_path):
    def assert_rejected(rejected, reason):
        assert reason in stability.explain_unavailable(workspace, rejected.record)
        with pytest.raises(embedlab.EmbedlabError, match=reason):
            rejected.stability("tool0")

    assert stability.explain_unavailable(workspace, model.record) is None
    assert_rejected(embedlab.import_vectors(model.export(tmp_path / "v.txt")[0]), "imported vectors come without")
    assert_rejected(embedlab.shrink(model, 4), "made from another model")
    assert_rejected(
        embedlab.train(embedlab.add(texts=[generate_grouped_text(8, 2)], name="few"), "ppmi-svd"),
        "at least 20 passages",
    )
    workspace.remove("groups")
    assert_rejected(model, "corpus has been removed")


def test_among_flag_accepts_a_list_or_a_file(model, tmp_path, capsys):
    (tmp_path / "list.txt").write_text("town1\ntool2\nbeast3\ntol4\n")
    for among in (str(tmp_path / "list.txt"), "town1,tool2,beast3,tol4" + ",town1" * 100):
        main(["neighbours", "m", "tool0", "--among", among, "--stability", "--json"])
        out, err = capsys.readouterr()
        rows = [(row["word"], row["stays"], row["top"]) for row in json.loads(out)]
        assert rows[0] == ("tool2", 20, 1) and set(rows[1:]) == {("town1", 0, 1), ("beast3", 0, 1)}
        assert "“tol4” is not a word of the corpus. Near spellings: tool4" in err
    main(["neighbours", "m", "tool0", "--stability"])
    assert "stays in top 10" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="neither a file nor a list"):
        main(["neighbours", "m", "tool0", "--among", "nowhere.txt"])
