import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import embedlab
from embedlab.base.arrays import normalise_rows
from embedlab.base.progress import ignore_progress
from embedlab.maps import projections
from embedlab.maps.nearest import compute_knn
from embedlab.maps.recall import compute_neighbour_recall
from embedlab.maps.regions import cluster_words, describe_regions
from embedlab.maps.usage import NO_GROUP, compute_peak_usage
from embedlab.queries import maps


@pytest.fixture(scope="module")
def clusters():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 8
    return normalise_rows(rng.normal(size=(8, 20))[labels] + rng.normal(0, 0.3, (600, 20))).astype(np.float32), labels


def test_knn_matches_scikit_learn(clusters):
    unit, _ = clusters
    distances, rows = NearestNeighbors(n_neighbors=5, metric="cosine").fit(unit[100:]).kneighbors(unit[:100])
    actual_rows, cosines = compute_knn(unit[:100], unit[100:], 5)
    np.testing.assert_allclose(1 - cosines, distances, atol=1e-5)
    assert (actual_rows == rows).mean() > 0.99


def test_pca_matches_scikit_learn(clusters):
    unit, _ = clusters
    np.testing.assert_allclose(np.abs(projections.project_pca(unit)), np.abs(PCA(2).fit_transform(unit)), atol=1e-3)


@pytest.mark.parametrize("shape", [(2, 1), (2, 50), (5, 2)])
def test_pca_and_clustering_accept_minimal_shapes(shape):
    unit = normalise_rows(np.random.default_rng(0).standard_normal(shape, np.float32))
    assert projections.project_pca(unit).shape == (shape[0], 2)
    assert not cluster_words(unit).any()


def test_kmeans_recovers_planted_clusters(clusters):
    assert adjusted_rand_score(clusters[1], cluster_words(clusters[0])) > 0.7


@pytest.mark.parametrize(
    ("project", "dims"), [(projections.project_umap, 2), (projections.project_umap, 3), (projections.project_tsne, 2)]
)
def test_projection_is_seeded_and_interpolation_preserves_clusters(clusters, project, dims):
    unit, labels = clusters
    frequent = project(unit[:300], dims=dims)
    points = np.vstack([frequent, projections.interpolate_points(frequent, unit[:300], unit[300:])])
    nearest_rows = NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[1][:, 0]
    assert (labels[nearest_rows] == labels).mean() > 0.98
    assert np.array_equal(frequent, project(unit[:300], dims=dims))


@pytest.mark.parametrize("project", [projections.project_umap, projections.project_tsne])
@pytest.mark.parametrize("dims", [2, 3])
def test_projection_accepts_the_minimum_vocabulary_size(clusters, project, dims):
    assert np.isfinite(project(clusters[0][: projections.MIN_NONLINEAR_WORDS, :3], dims=dims)).all()


@given(st.integers(1, 12), st.integers(12, 1500), st.integers(0, 99))
def test_knn_is_exact_at_any_size(k, count, seed):
    unit = normalise_rows(np.random.default_rng(seed).standard_normal((count, 6)))
    np.testing.assert_array_equal(compute_knn(unit[:9], unit, k)[0], np.argsort(-unit[:9] @ unit.T, axis=1)[:, :k])


def test_neighbour_recall_matches_scikit_learn(clusters):
    unit, points = clusters[0], projections.project_pca(clusters[0])
    original, projected = (NearestNeighbors(n_neighbors=10).fit(space).kneighbors()[1] for space in (unit, points))
    expected = np.mean([len(set(a) & set(b)) / 10 for a, b in zip(original, projected, strict=True)])
    assert compute_neighbour_recall(unit, points, sample_size=600) == pytest.approx(expected, abs=0.002)
    assert compute_neighbour_recall(unit, unit) == pytest.approx(1, abs=0.002)


def test_regions_have_member_words_as_labels_and_distinct_colours(clusters):
    unit, labels = clusters
    words, points = (
        [f"word{'abcdefgh'[label]}{'x' * row}" for row, label in enumerate(labels)],
        projections.project_umap(unit),
    )
    groups = cluster_words(unit, points)
    _, descriptions = describe_regions(words, unit, points, groups)
    assert adjusted_rand_score(labels, groups) > 0.8
    assert len({region.code for region in descriptions}) == len(descriptions) == 8
    assert all(groups[words.index(word)] == groups[region.row] for region in descriptions for word in region.words)


def test_peak_usage_is_by_relative_frequency(workspace):
    texts = ["the whale sea " * 10, "the sea " * 15 + "the ball dance " * 300 + "rare"]
    corpus = workspace.load_corpus(embedlab.add(texts=texts, labels=["short", "long"], name="c"))
    groups, names, _ = compute_peak_usage(corpus, "label", ["sea", "ball", "the", "rare"])
    assert [None if group == NO_GROUP else names[group] for group in groups] == ["short", "long", None, None]


def test_numeric_field_is_binned(workspace):
    texts = [f"the {'steam' if year < 1910 else 'radio'} age " * 30 for year in range(1900, 1980)]
    corpus = workspace.load_corpus(embedlab.add(texts=texts, labels=range(1900, 1980), name="c"))
    groups, names, is_ordinal = compute_peak_usage(corpus, "label", ["steam"])
    assert (names[groups[0]], len(names), is_ordinal) == ("1900–1909", 8, True)


def test_words_beyond_the_limit_are_interpolated_unless_outside_the_selection(workspace, groups, monkeypatch):
    monkeypatch.setattr(maps, "MAX_POINTS", 40)
    model = embedlab.train(groups, dim=8).record
    maps.run_map(workspace, ignore_progress, model.id, maps.MapConfig().slug)
    full_map = maps.load_map(workspace, model, maps.MapConfig())
    assert len(full_map.words) == 40
    assert None not in full_map.locate_rows([0, 59])
    key = maps.save_selection(workspace, model, np.array([3, 5, 8]))
    maps.run_map(workspace, ignore_progress, model.id, (config := maps.MapConfig(selection=key).to_pca()).slug)
    selection_map = maps.load_map(workspace, model, config)
    assert selection_map.words == [full_map.words[row] for row in (3, 5, 8)]
    assert [point is None for point in selection_map.locate_rows([3, 4])] == [False, True]


def test_visitor_opens_the_hosts_selection_only_for_a_shared_model(workspace, groups):
    model, visitor = embedlab.train(groups, dim=4).record, workspace.open_owner_workspace("ann")
    key = maps.save_selection(workspace, model, np.array([3, 5, 8]))
    with pytest.raises(embedlab.EmbedlabError):
        visitor.models.get(model.id)
    workspace.set_shared(model, True)
    assert maps.load_mapped_rows(visitor, visitor.models.get(model.id), key).tolist() == [3, 5, 8]


def test_importing_umap_leaves_unused_functions_uncompiled():
    script = """
import numba
from embedlab.maps.umap_import import import_umap_class
njit = numba.njit
import_umap_class()
from umap.label_prop import procrustes_align as function
print(numba.njit is njit, len(function.signatures), function.targetoptions.get("parallel", False))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["True", "0", "False"]


@pytest.mark.parametrize("copy_count", [2, 3, 30])
def test_umap_lays_out_identical_vectors(copy_count):
    vectors = np.random.default_rng(0).standard_normal((60 // copy_count, 8), np.float32).repeat(copy_count, axis=0)
    assert np.isfinite(projections.project_umap(normalise_rows(vectors))).all()
