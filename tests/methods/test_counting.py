from dataclasses import replace

import numpy as np
import pytest
from helpers import CS224N_COUNTS, CS224N_TEXT, build_test_corpus, train_method
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.random_projection import johnson_lindenstrauss_min_dim

from embedlab.base.errors import EmbedlabError
from embedlab.methods.cooccurrence import count_cooccurrences
from embedlab.methods.count_svd import MARKERS, build_count_matrix
from embedlab.methods.ppmi_svd import compute_ppmi
from embedlab.methods.random_projection import EPSILON
from embedlab.methods.svd import compute_truncated_svd


def count_dense(view, window):
    counts = np.zeros((len(view.words),) * 2)
    for passage in np.split(view.ids, view.starts[1:-1]):
        for distance in range(1, window + 1):
            np.add.at(counts, (passage[:-distance], passage[distance:]), 1)
    return counts + counts.T


def test_count_svd_matches_the_cs224n_example():
    view = build_test_corpus(CS224N_TEXT).text
    settings = {"window": 1, "markers": True, "log": False, "normalise": False}
    blocks, words = build_count_matrix(view, settings), [*view.words, *MARKERS]
    order = [words.index(word) for word in CS224N_COUNTS]
    expected = np.array([list(map(int, row)) for row in CS224N_COUNTS.values()])
    assert np.array_equal(sparse.vstack(blocks).toarray()[np.ix_(order, order)], expected)
    np.testing.assert_allclose(compute_truncated_svd(blocks, 2, seed=0)[1], [3.15476619, 2.92742416], rtol=1e-5)
    reference = TruncatedSVD(2, algorithm="arpack").fit_transform(expected.astype(float))[np.argsort(order)][:-2]
    actual = train_method(view, "count-svd", dim=2, centre=False, **settings).vectors
    np.testing.assert_allclose(abs(actual), abs(reference), atol=1e-4)


def test_counts_are_cached_per_window(grouped_view, tmp_path):
    view, stages = replace(grouped_view, cache_directory=tmp_path / "counts"), []
    for method, window in (("ppmi-svd", 3), ("glove", 3), ("count-svd", 3), ("glove", 2)):
        updates = []
        train_method(view, method, updates.append, window=window)
        stages.append(updates[0].stage)
    assert stages == ["Counting co-occurrences", *["Loading co-occurrences"] * 2, "Counting co-occurrences"]
    assert np.array_equal(sparse.vstack(count_cooccurrences(view, 3)).toarray(), count_dense(view, 3))


def test_lsa_matches_scikit_learn(news):
    view = news.text.drop_rare_words(15)
    passages = [[view.words[i] for i in ids] for ids in np.split(view.ids, view.starts[1:-1]) if len(ids)]
    matrix = TfidfVectorizer(analyzer=list, vocabulary=view.words, sublinear_tf=True).fit_transform(passages)
    svd = TruncatedSVD(5, algorithm="arpack").fit(matrix)
    exact, actual = (
        svd.components_.T * np.sqrt(svd.singular_values_),
        train_method(view, "lsa", dim=5, centre=False).vectors,
    )
    assert np.linalg.norm(actual @ actual.T - exact @ exact.T) < 0.01 * np.linalg.norm(exact @ exact.T)


def test_random_projection_meets_the_johnson_lindenstrauss_bound(news):
    view = news.text.drop_rare_words(15)
    rows = normalize(sparse.vstack(compute_ppmi(count_cooccurrences(view, 5))).toarray())
    actual = train_method(view, "random-projection").vectors
    assert actual.shape[1] == johnson_lindenstrauss_min_dim(len(view.words), eps=EPSILON)
    assert abs(pdist(actual, "sqeuclidean") / pdist(rows, "sqeuclidean") - 1).max() < EPSILON


@given(st.lists(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=9), min_size=1, max_size=6), st.integers(1, 7))
def test_counts_match_numpy(lines, window):
    view = build_test_corpus("\n".join(map(" ".join, lines))).text
    assert np.array_equal(sparse.vstack(count_cooccurrences(view, window)).toarray(), count_dense(view, window))


def test_ppmi_svd_matches_dense_exact_svd(news):
    view = news.text.drop_rare_words(15)
    counts = count_dense(view, 5)
    totals = counts.sum(axis=1)
    ppmi = np.log(np.maximum(1, counts / totals[:, None] / (totals**0.75 / (totals**0.75).sum())))
    left, values, _ = np.linalg.svd(ppmi)
    exact = left[:, :10] * np.sqrt(values[:10])
    actual = train_method(view, "ppmi-svd", dim=10, centre=False).vectors
    assert np.linalg.norm(actual @ actual.T - exact @ exact.T) < 0.02 * np.linalg.norm(exact @ exact.T)


def test_dim_above_vocabulary_size_is_rejected(grouped_view):
    with pytest.raises(EmbedlabError, match=r"at most 60 dimensions.*dim is 61.*smaller dimension"):
        train_method(grouped_view, "ppmi-svd", dim=61)
