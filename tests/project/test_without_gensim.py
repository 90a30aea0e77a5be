"""Without gensim, the main workflow works, and a feature that needs it fails early with installation instructions."""

import json

import numpy as np
import pytest

import embedlab
from embedlab.cli import main
from embedlab.embedding.export import FORMATS
from embedlab.methods import METHODS

pytestmark = pytest.mark.usefixtures("without_gensim")
INSTRUCTION = "unavailable without gensim: start embedlab with “python run.py”"


def test_sweep_gives_a_recommendation_and_a_report(tmp_path, capsys):
    report, table = tmp_path / "report.html", tmp_path / "scores.csv"
    main(f"sweep sotu --dims 4,16 --seeds 1 --epochs 1 --json --report {report} --csv {table}".split())
    output, errors = capsys.readouterr()
    result = json.loads(output)
    assert (result["recommended"], list(result["scores"])) == (16, ["held-out"])
    assert errors.count(INSTRUCTION) == 1
    assert result["sentence"] in report.read_text("utf-8")
    assert INSTRUCTION in report.read_text("utf-8")
    assert table.read_text("utf-8").count("held-out") >= 2


def test_every_method_trains(groups):
    for method in METHODS:
        assert embedlab.train(groups, method, dim=4).vectors.shape == (60, 4)


@pytest.mark.parametrize("format_name", FORMATS)
def test_export_and_import_round_trip(groups, tmp_path, format_name):
    model = embedlab.train(groups, dim=4)
    path = model.export(tmp_path / f"vectors{FORMATS[format_name].suffix}")[0]
    imported = embedlab.import_vectors(path)
    assert (imported.words, imported.vectors.tolist()) == (model.words, model.vectors.tolist())
    assert embedlab.evaluate(imported) == {}
    assert embedlab.survival(imported).dims[-1] == 4


@pytest.mark.parametrize(
    "command",
    [
        "train lee-news",
        "train wikipedia",
        "sweep groups --score simlex-999",
    ],
)
def test_a_command_that_needs_gensim_fails_before_training(groups, workspace, command):
    files = set(workspace.root.glob("*/*/**/*.npy"))
    with pytest.raises(SystemExit, match=INSTRUCTION):
        main(command.split())
    assert set(workspace.root.glob("*/*/**/*.npy")) == files


def test_listings_omit_and_explain_gensim_features(capsys):
    main(["list", "--json"])
    assert not {"lee-news", "wikipedia"} & set(json.loads(capsys.readouterr().out)["samples"])
    main(["list"])
    assert f"wikipedia or lee-news is {INSTRUCTION}" in capsys.readouterr().out


def test_a_stored_fasttext_model_loads_and_builds_oov_vectors(format_1_workspace):
    workspace, expected = format_1_workspace
    model = embedlab.load("fasttext", workspace=workspace)
    for word, vector in expected["unseen"].items():
        assert word not in model.words
        np.testing.assert_allclose(model[word], vector, atol=1e-6)
    assert list(embedlab.evaluate(model, workspace=workspace)) == ["held-out", "probe", "tf-idf"]
    assert embedlab.compare(model, "skipgram", workspace=workspace).shared_words == len(model.words)
    with pytest.raises(embedlab.EmbedlabError, match=INSTRUCTION):
        model.keyed_vectors()
