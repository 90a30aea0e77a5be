import json

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

import embedlab
from embedlab.cli import main
from embedlab.dimension.reduction import PcaReduction
from embedlab.embedding.embedding import Embedding
from embedlab.workspace.records import ModelRecord


@pytest.fixture
def embedding():
    """Vectors of rank 8 in 64 dimensions, with a little noise."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(400, 8)) @ np.linalg.qr(random.normal(size=(64, 8)))[0].T
    return Embedding([f"W{n}" for n in range(400)], (vectors + random.normal(0, 0.01, (400, 64))).astype(np.float32))


def test_reduction_preserves_neighbours_of_uncentred_vectors(embedding):
    reduction = PcaReduction(Embedding(embedding.words, embedding.vectors + np.float32(0.5)))
    assert reduction.compute_neighbour_recall(reduction.reduce_to(9)) > 0.98


def test_reduction_agrees_with_scikit_learn(embedding):
    embedding = Embedding(embedding.words, embedding.vectors - embedding.vectors.mean(axis=0))
    reduction, reference = PcaReduction(embedding), PCA(4).fit(embedding.vectors)
    reduced = reference.transform(embedding.vectors)
    np.testing.assert_allclose(np.abs(reduction.reduce_to(4).vectors), np.abs(reduced), atol=1e-3)
    assert reduction.compute_explained_variance(4) == pytest.approx(reference.explained_variance_ratio_.sum(), abs=1e-5)
    before, after = (
        NearestNeighbors(metric="cosine").fit(x).kneighbors(None, 10)[1] for x in (embedding.vectors, reduced)
    )
    recall = np.mean([len(set(a) & set(b)) for a, b in zip(before, after, strict=True)]) / 10
    assert reduction.compute_neighbour_recall(reduction.reduce_to(4)) == pytest.approx(recall, abs=0.005)


def test_imported_model_is_reduced_to_its_rank(workspace, embedding):
    fields = {"corpus_id": None, "min_count": None, "seconds": 0, "words_a_second": 0, "reproducible": False}
    fields |= {"loss": [], "settings": {}, "preparation": {"lowercase": False}}
    workspace.save_model(ModelRecord(name="wide", dim=64, words=400, method="import", **fields), embedding, {})

    result = embedlab.survival("wide")
    assert result.recommended == 8
    assert str(result).startswith("Yes: 8 of its 64 dimensions keep 100%")
    reduced = embedlab.shrink("wide", result.recommended)
    assert (reduced.name, reduced.vectors.shape) == ("wide-pca-8", (400, 8))
    assert str(embedlab.survival(reduced)).startswith("No: already at 6, only")
    assert "held-out" not in embedlab.evaluate(reduced)
    assert np.array_equal(embedlab.load("wide").vectors, embedding.vectors)
    with pytest.raises(embedlab.EmbedlabError, match="below the model's 64"):
        embedlab.shrink("wide", 64)


def test_small_vocabulary_gets_no_recommendation():
    result = embedlab.survival(embedlab.train(embedlab.add(texts="the quick brown fox jumps over a dog", name="c")))
    assert "too few to tell" in str(result)
    assert result.recommended == result.dims[-1]


def test_shrink_command_without_dim_prints_the_survival_result(groups, capsys):
    result = embedlab.survival(embedlab.train(groups, dim=8, name="m"))
    main(["shrink", "m", "--json"])
    output = json.loads(capsys.readouterr().out)
    assert (output["recommended"], [point["dim"] for point in output["points"]]) == (result.recommended, result.dims)
    main(["shrink", "m"])
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0].split(), lines[-1]) == (["dim", "neighbours", "variance"], f"Too wide? {result}")
