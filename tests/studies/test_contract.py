"""What every registered study promises. A study inherits these tests from its line in the registry."""

import contextlib
import csv
import io
import json
import shutil

import pandas as pd
import plotly.graph_objects as go
import pytest

import embedlab
from embedlab.api.studies import run_study
from embedlab.base.errors import Cancelled
from embedlab.cli import main
from embedlab.evaluation.planted import generate_planted_text
from embedlab.studies import STUDIES, get_study_type
from embedlab.studies.job_functions import get_job_function
from embedlab.studies.result import format_report

NAME = "<b>=1+1"  # of the corpus and, with a suffix, of the model: it must stay text
WORD = "w1"
# Only for a study whose defaults are slow, or do not suit a small text.
OPTION_OVERRIDES = {
    "minge": {"corpus": "karate"},
    "race": {"methods": ["cbow", "ppmi-svd"]},
    "sweep": {"seeds": 1},
    "attention-growth": {"max_length": 128},
}


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    workspace = embedlab.Workspace(tmp_path_factory.mktemp("template"))
    lines = generate_planted_text(4, words=300, sentences=6000).splitlines()
    texts = ["\n".join(lines[start : start + 50]) for start in range(0, len(lines), 50)]
    embedlab.add(texts=texts, name=NAME, workspace=workspace)
    embedlab.train(NAME, dim=12, epochs=3, name=f"{NAME}-model", workspace=workspace)
    return workspace.root


def get_required_values(options):
    values = {"corpus": NAME, "model": f"{NAME}-model", None: WORD}
    return {option.name: values[option.item] for option in options if option.arity == "positional"}


def run_default_study(name, workspace, **arguments):
    study_type = get_study_type(name)
    options = get_required_values(study_type.list_options()) | OPTION_OVERRIDES.get(name, {})
    return run_study(study_type, workspace=workspace, **options, **arguments)


@pytest.fixture(scope="module", params=STUDIES)
def result(request, template_directory, tmp_path_factory):
    directory = shutil.copytree(template_directory, tmp_path_factory.mktemp("study") / "workspace")
    return run_default_study(request.param, embedlab.Workspace(directory))


def test_result_is_complete_and_is_loaded_again_without_writing(result):
    files = {path: path.stat().st_mtime_ns for path in result.workspace.root.rglob("*") if path.is_file()}
    loaded = result.study.load_partial_result(result.workspace)
    assert (result.is_complete, loaded.is_complete, result.error) == (True, True, None)
    assert (str(loaded), repr(loaded.list_rows())) == (str(result), repr(result.list_rows()))
    assert {path: path.stat().st_mtime_ns for path in result.workspace.root.rglob("*") if path.is_file()} == files


def test_params_survive_a_job_record(result):
    """An int that came back as a float would give the worker another cache key than the page."""
    study, params = result.study, json.dumps(result.study.to_params())
    assert json.dumps(type(study).from_params(json.loads(params)).to_params()) == params
    request = study.create_request(result.workspace)
    assert (request.kind, bool(request.title)) == (study.name, True)
    assert get_job_function(request.kind)(result.workspace, lambda update: None, **json.loads(params)) == {}
    assert all(get_job_function(kind) is function for kind, function in study.subtasks.items())


def test_result_has_every_representation(result):
    sentence, frame, data = str(result), result.to_frame(), json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert sentence.endswith(".") and "\n" not in sentence and sentence in repr(result)
    assert isinstance(frame, pd.DataFrame) and not frame.empty
    assert isinstance(figure := result.plot(), go.Figure) and figure.data
    assert data["sentence"] == sentence
    assert "<table" in result._repr_html_() and NAME not in result._repr_html_()


def test_provenance_identifies_settings_versions_and_inputs(result):
    provenance, inputs = result.provenance, result.study.load_inputs(result.workspace)
    assert (provenance["study"], provenance["version"]) == (result.study.name, result.study.version)
    assert provenance["settings"] == result.study.to_params()
    assert "numpy" in provenance["versions"]
    assert {name: len(value) for name, value in provenance["inputs"].items()} == {item.name: 64 for item in inputs}


def test_reports_keep_user_text_inert(result):
    page = format_report("html", [result]).decode().rpartition("<script>/**")[0]
    assert "data-figure" in page and NAME not in page
    assert all(value in page for value in result.provenance["inputs"].values())
    rows = list(csv.reader(io.StringIO(format_report("csv", [result]).decode("utf-8-sig"))))
    assert len(rows) > 1 and not any(cell.startswith("=") for row in rows for cell in row)


def test_command_prints_the_same_result(result, monkeypatch, capsys):
    study_type, command = type(result.study), STUDIES[result.study.name].command
    if command is None:
        assert not STUDIES[result.study.name].summary
        return
    monkeypatch.setenv("EMBEDLAB_HOME", str(result.workspace.root))
    view = {option.name: option.default for option in study_type.list_view_options()}
    view |= (required_view := get_required_values(study_type.list_view_options()))
    arguments = [command, *get_required_values(study_type.list_options()).values(), *required_view.values()]
    for name, value in OPTION_OVERRIDES.get(study_type.name, {}).items():
        arguments += [f"--{name}", ",".join(value) if isinstance(value, list) else str(value)]
    main([*arguments, "--json"])
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(result.to_command_json(**view)))
    main(arguments)
    assert capsys.readouterr().out == f"{result.format_text(**view)}\n"


def test_cancelled_study_resumes_to_the_same_answer(result, template_directory, tmp_path):
    workspace, updates = embedlab.Workspace(shutil.copytree(template_directory, tmp_path / "workspace")), []

    def cancel_third_update(update):
        updates.append(update)
        if len(updates) == 3:
            raise Cancelled

    with contextlib.suppress(Cancelled):
        run_default_study(result.study.name, workspace, progress=cancel_third_update)
    frames = [each.to_frame() for each in (run_default_study(result.study.name, workspace), result)]
    pd.testing.assert_frame_equal(*(frame.drop(columns="seconds", errors="ignore") for frame in frames))
