import json

import numpy as np
import pytest
from helpers import get_group
from hypothesis import given
from hypothesis import strategies as st
from planted_change import generate_topical_text
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group
from sklearn.neighbors import NearestNeighbors

import embedlab
from embedlab.analysis.alignment import compute_aligned_distances, rotate_onto
from embedlab.analysis.comparison import Neighbourhoods, match_vocabularies, rank_by_disagreement
from embedlab.base.arrays import normalise_rows
from embedlab.cli import main
from embedlab.embedding.embedding import Embedding
from embedlab.studies.compare.study import rank_related_models
from embedlab.training import scoring


def import_model(directory, name, words, vectors):
    lines = [f"{word} {' '.join(map(str, row))}" for word, row in zip(words, vectors, strict=True)]
    (directory / f"{name}.txt").write_text("\n".join(lines), "utf-8")
    return embedlab.import_vectors(directory / f"{name}.txt", name=name)


@given(st.integers(0, 999), st.integers(1, 12))
def test_rotation_matches_scipy_procrustes(seed, dim):
    source, target = np.random.default_rng(seed).standard_normal((2, 40, dim))
    assert np.allclose(rotate_onto(source, target), source @ orthogonal_procrustes(source, target)[0])


@given(st.integers(0, 999), st.integers(2, 10), st.integers(0, 5))
def test_distance_is_invariant_to_rotation_scaling_and_padding(seed, dim, padding):
    vectors = np.random.default_rng(seed).standard_normal((50, dim))
    copy = 3 * np.pad(vectors, ((0, 0), (0, padding))) @ ortho_group.rvs(dim + padding, random_state=seed)
    assert np.allclose(compute_aligned_distances(vectors, copy), 0, atol=1e-4)
    assert np.allclose(compute_aligned_distances(copy, vectors), 0, atol=1e-4)


def test_shared_words_match_exactly_before_case_insensitively():
    vectors = np.ones((5, 2))
    vectors[4] = 0
    first, second = (
        Embedding(["The", "the", "Paris", "猫", "nil"], vectors),
        Embedding(["the", "猫", "paris", "nil", "x"], vectors),
    )
    assert match_vocabularies(first, second).tolist() == [[1, 0], [2, 2], [3, 1]]


def test_overlap_of_imported_models_matches_scikit_learn(tmp_path):
    rng, words = np.random.default_rng(0), [f"词{index}" for index in range(120)]
    first = rng.standard_normal((120, 6))
    second = np.hstack([first, 0.5 * rng.standard_normal((120, 3))])
    import_model(tmp_path, "dim6", words, first)
    import_model(tmp_path, "dim9", words[::-1], second[::-1])
    expected = [NearestNeighbors(n_neighbors=10, metric="cosine").fit(each).kneighbors()[1] for each in (first, second)]
    result = embedlab.compare("dim6", "dim9")
    assert result.overlap == pytest.approx(np.mean([len(set(a) & set(b)) for a, b in zip(*expected, strict=True)]))
    neighbours = [[word for word, _ in side] for side in result.neighbours("词7")]
    assert neighbours == [[words[index] for index in indices[7]] for indices in expected]
    assert result.seed_overlaps == [None, None]
    assert "seeds" not in str(result)

    import_model(tmp_path, "foreign", ["a", "b", "词1"], first[:3])
    with pytest.raises(embedlab.EmbedlabError, match="only 1 word in common"):
        embedlab.compare("dim6", "foreign")
    with pytest.raises(embedlab.EmbedlabError, match="name a second model"):
        embedlab.compare("dim6")


def test_disagreement_ranking_corrects_for_word_frequency():
    rng = np.random.default_rng(0)
    truth, noise = rng.standard_normal((2000, 12)), np.linspace(0.02, 0.9, 2000)[:, None]
    first, second = (truth + noise * rng.standard_normal(truth.shape) for _ in range(2))
    second[[300, 700]] = second[[700, 300]]
    models = [Neighbourhoods.from_vectors(normalise_rows(each)) for each in (first, second)]
    order = rank_by_disagreement(models, [None, None])
    assert set(order[:2]) == {300, 700}
    assert np.mean(np.argsort(-models[0].compute_disagreement(models[1]))[:100] >= 1000) > 0.9  # uncorrected
    assert np.mean(order[:100] >= 1000) < 0.7


def test_swapped_words_differ_most_and_move_on_aligned_maps(workspace, capsys):
    for name, swap in (("old", ()), ("new", ("fruit3", "ship4"))):
        embedlab.add(texts=[generate_topical_text(swap=swap)], name=f"{name}-text")
        embedlab.train(f"{name}-text", dim=8, name=name)
    main(["compare", "old", "new", "--word", "fruit3", "--json"])
    output = json.loads(capsys.readouterr().out)
    assert {each["word"] for each in output["most_different"][:2]} == {"fruit3", "ship4"}
    assert [get_group(side[0]["word"]) for side in output["neighbours"]] == ["fruit", "ship"]
    assert output["seed_overlaps"][0] == embedlab.compare("old").overlap < 10

    maps = embedlab.compare("old", "new", maps=True).maps
    displacements = np.linalg.norm(maps.points[0] - maps.points[1], axis=1)
    assert np.median(displacements) < 0.2 * np.median(np.linalg.norm(maps.points[0], axis=1))
    assert {maps.words[row] for row in np.argsort(-displacements)[:2]} == {"fruit3", "ship4"}

    embedlab.train("old-text", "ppmi-svd", dim=4, name="same-corpus")
    embedlab.train("new-text", "ppmi-svd", dim=4, name="newest")
    assert rank_related_models(workspace, embedlab.load("old").record)[0].name == "same-corpus"


def test_unmapped_word_is_drawn_beside_its_group(monkeypatch, groups):
    monkeypatch.setattr("embedlab.analysis.aligned_maps.MAX_MAPPED_WORDS", 30)
    monkeypatch.setattr("embedlab.studies.compare.study.MAX_MAPPED_WORDS", 30)
    monkeypatch.setattr("embedlab.studies.compare.study.MAX_COMPARED_WORDS", 50)
    rarest = embedlab.train("groups", dim=8, name="model").words[-1]
    maps, word = embedlab.compare("model", maps=True).extend_maps(rarest.upper())
    words, coordinates, _, selected = maps.get_map_points(1, word)
    assert [words[index] for index in selected] == [
        rarest,
        *(neighbour for neighbour, _ in maps.find_neighbours(1, word)),
    ]
    nearest_index = np.linalg.norm(coordinates[:30] - coordinates[selected[0]], axis=1).argmin()
    assert get_group(words[nearest_index]) == get_group(rarest)


def test_across_reuses_sweep_points_and_aligns_maps(monkeypatch, capsys):
    embedlab.add(texts=[generate_topical_text()], name="topics")
    sweep = embedlab.sweep("topics", dims=[8, 16], seeds=1)
    trained_dims, train = [], scoring.time_training
    monkeypatch.setattr(scoring, "time_training", lambda *args: trained_dims.append(args[2]["dim"]) or train(*args))
    result = embedlab.across_dimensions("topics", maps=True)
    assert sorted(trained_dims) == [2, 4, 32, 64, 128, 256]
    assert result.scores[2:4] == [step.score for step in sweep.steps]
    assert result.overlaps[0] < result.overlaps[result.dims.index(result.best_dim)] == 10
    displacements = np.linalg.norm(np.diff(result.maps.points[2:], axis=0), axis=2)
    assert np.median(displacements, axis=1).max() < 0.2 * np.median(np.linalg.norm(result.maps.points[3], axis=1))

    main(["across", "topics", "tool1", "--json"])
    output = json.loads(capsys.readouterr().out)
    assert [step["dim"] for step in output] == [2, 4, 8, 16, 32, 64, 128, 256]
    assert {get_group(neighbour["word"]) for neighbour in output[3]["neighbours"]} == {"tool"}


def test_across_limits_svd_dimensions_to_vocabulary_size():
    result = embedlab.across_dimensions("kingdom-zh", "ppmi-svd")
    assert result.dims[0] == 2
    assert result.best_dim == result.dims[-1] <= len(result.maps.words)
    assert all(len(neighbour) == 10 for neighbour in result.neighbours("国王").values())
