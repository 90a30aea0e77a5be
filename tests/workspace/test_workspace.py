import json

import numpy as np
import pytest
from gensim.models import KeyedVectors

import embedlab
from embedlab.training.train import create_train_request, run_train


def test_model_round_trips_through_storage(groups):
    model = embedlab.train(groups, dim=12, name="模型 <b>")
    loaded = embedlab.load("模型 <b>")
    assert loaded.record == model.record
    assert (loaded.record.settings["dim"], loaded.record.reproducible, loaded.vectors.shape) == (12, True, (60, 12))
    assert "FRUIT1" in loaded
    assert np.array_equal(loaded[" Fruit1 "], loaded.vectors[loaded.words.index("fruit1")])


def test_default_dimension_follows_the_rule(groups):
    assert embedlab.train(groups).record.dim == 35  # 8.33 ln 60 = 34.1


@pytest.mark.parametrize("file", ["vectors.txt", "vectors.bin"])
def test_export_loads_in_gensim_with_same_neighbours(tmp_path, file):
    model = embedlab.train("kingdom-zh")
    model.export(tmp_path / file)
    keyed_vectors = KeyedVectors.load_word2vec_format(tmp_path / file, binary=file.endswith(".bin"))
    assert keyed_vectors.index_to_key == model.words
    assert np.array_equal(keyed_vectors.vectors, model.vectors)
    expected = [(word, pytest.approx(cosine, abs=1e-5)) for word, cosine in keyed_vectors.most_similar("国王")]
    assert [neighbour[:2] for neighbour in model.neighbours("国王")] == expected


def test_unknown_word_error_suggests_spellings():
    with pytest.raises(embedlab.EmbedlabError, match="Near spellings: queen"):
        embedlab.train("kingdom").neighbours("quen")


def test_existing_name_is_never_overwritten(workspace, groups):
    first, second = embedlab.train(groups, dim=4), embedlab.train(groups, dim=4)
    assert (first.name, second.name) == ("groups-skipgram-4", "groups-skipgram-4-2")
    for used_name in ("groups", first.name):
        with pytest.raises(embedlab.EmbedlabError, match="is taken"):
            embedlab.train(groups, name=used_name)
        with pytest.raises(embedlab.EmbedlabError, match="is taken"):
            workspace.update_record(workspace.models, second.record, name=used_name)


def test_name_collision_during_training_keeps_both_models(workspace, groups):
    request = create_train_request(workspace, groups, "ppmi-svd", {}, "mine")
    for _ in range(2):
        run_train(workspace, lambda update: None, **request.params)
    assert [model.name for model in workspace.models.all()] == ["mine-2", "mine"]


def test_name_is_never_used_as_a_path(workspace, groups, tmp_path):
    model = embedlab.train(groups, name="../../escape")
    renamed = workspace.update_record(workspace.models, model.record, name="other")
    assert renamed.id == model.record.id
    assert not list(tmp_path.rglob("*escape*"))


def test_model_survives_removal_of_its_corpus(workspace, groups):
    embedlab.train(groups, name="model")
    workspace.remove("groups")
    assert not list(workspace.corpora.root.iterdir())
    assert len(embedlab.load("model").neighbours("tool1", 500)) == 59


def test_failed_save_leaves_no_files(workspace, groups, monkeypatch):
    def raise_disk_full(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        embedlab.train(groups)
    assert not list(workspace.models.root.iterdir())


def test_newer_workspace_is_rejected_unmodified(home):
    home.mkdir()
    (home / "workspace.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(embedlab.EmbedlabError, match="newer"):
        embedlab.Workspace()
    assert [path.name for path in home.iterdir()] == ["workspace.json"]
