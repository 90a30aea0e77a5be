"""The Python API accepts the documented argument types, and its errors name the invalid parameter."""

import inspect
import re
from annotationlib import Format
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import generate_grouped_text

import embedlab
from embedlab.base.errors import Cancelled

TEXTS = ["red green blue red", "blue green red blue"]
FUNCTIONS = {name: value for name in embedlab.__all__ if inspect.isfunction(value := getattr(embedlab, name))}


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXTS[0])
    Path("b.txt").write_text(TEXTS[1])
    Path("edges.tsv").write_text("".join(f"n{node}\tn{(node + 1) % 9}\n" for node in range(9)))
    Path("vectors.txt").write_text("red 1.0 2.0\nblue 2.0 1.0\n")


def get_parameters(function):
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters


def test_progress_callbacks_receive_stage_and_fraction(groups):
    model, graph = embedlab.train(groups, dim=8), embedlab.add_graph("edges.tsv", name="graph")
    calls = {
        "add": lambda **options: embedlab.add("a.txt", name="new", **options),
        "prepare": lambda **options: embedlab.prepare(groups, "new", lowercase=False, **options),
        "add_graph": lambda **options: embedlab.add_graph("edges.tsv", name="new", **options),
        "walk_again": lambda **options: embedlab.walk_again(graph, "new", walks=2, **options),
        "import_vectors": lambda **options: embedlab.import_vectors("vectors.txt", **options),
        "stability": lambda **options: model.stability("tool1", **options),
        "change": lambda **options: embedlab.change("kingdom", **options),
        **dict.fromkeys(["train", "sweep", "race", "across_dimensions"], groups),
        **dict.fromkeys(["evaluate", "survival", "compare"], model),
    }
    callables = FUNCTIONS | dict(inspect.getmembers(embedlab.Model, inspect.isfunction))
    assert set(calls) == {name for name, function in callables.items() if "progress" in get_parameters(function)}

    def cancel(stage, fraction):
        assert isinstance(stage, str)
        assert 0 <= fraction <= 1
        raise Cancelled

    for name, call in calls.items():
        with pytest.raises(Cancelled):
            call(progress=cancel) if callable(call) else FUNCTIONS[name](call, progress=cancel)


def test_workspace_defaults_to_that_of_the_model(home):
    embedlab.add(texts=[generate_grouped_text()], name="groups", workspace="other")
    model = embedlab.train("groups", dim=8, name="m", workspace=Path("other"))
    assert isinstance(embedlab.evaluate(model), dict)
    assert embedlab.survival(model).dims[-1] == 8
    reduced = embedlab.shrink(model, 4, name="reduced")
    assert embedlab.compare("m", reduced, seeds=False).compared_words
    embedlab.train("groups", start=model, name="continued")
    assert {record.name for record in embedlab.Workspace("other").models.all()} >= {"m", "reduced", "continued"}
    assert not home.exists()
    with pytest.raises(embedlab.EmbedlabError, match=f"vectors is in the workspace {re.escape(str(home))}"):
        embedlab.compare(model, embedlab.import_vectors("vectors.txt"))


@pytest.mark.parametrize("convert", [list, tuple, iter, np.array, pd.Series, pa.array])
def test_texts_and_labels_accept_any_iterable(workspace, convert):
    record = embedlab.add(texts=convert(TEXTS), labels=convert(["x", "y"]), name="c")
    corpus = workspace.load_corpus(record)
    assert (record.documents, record.tokens, list(corpus.metadata["label"])) == (2, 8, ["x", "y"])


@pytest.mark.parametrize(
    ("texts", "labels", "pattern"),
    [
        (pd.DataFrame({"text": TEXTS}), ["x", "y"], "DataFrame, so name its labels with label_column"),
        (pa.table({"text": TEXTS}), None, "texts must be a list"),
        (np.array([TEXTS]), None, "texts must be a list"),
        ({"first": TEXTS[0]}, None, r"dict. Pass its values\(\)"),
        (b"red green", None, "Decode it"),
        (Path("a.txt"), None, "texts must be a list"),
        ([TEXTS[0], b"red"], None, r"texts\[1\] must be a string, not b'red'"),
        ([TEXTS[0], None], None, r"texts\[1\] must be a string, not None"),
        (pd.Series([TEXTS[0], np.nan]), None, r"texts\[1\] must be a string, not nan"),
        (TEXTS, "xy", "labels must be a list"),
        (TEXTS, pd.DataFrame({"a": [1, 2], "b": [1, 2]}), "labels must be a list"),
        (set(TEXTS), ["x", "y"], "no order"),
        (pd.Series(TEXTS)[::-1], pd.Series(["x", "y"]), "different orders"),
    ],
)
def test_invalid_texts_are_rejected(workspace, texts, labels, pattern):
    with pytest.raises(embedlab.EmbedlabError, match=pattern):
        embedlab.add(texts=texts, labels=labels, name="c")
    assert not workspace.corpora.all()


def test_paths_accept_lists_and_generators():
    assert embedlab.add(["a.txt", Path("b.txt")], name="list").documents == 2
    assert embedlab.add(Path().glob("?.txt"), name="glob").documents == 2
    assert embedlab.add_graph(["edges.tsv"], name="graph").edges == 9


def test_numpy_values_are_accepted(groups):
    settings = embedlab.train(groups, dim=np.int64(4), centre=np.False_).record.settings
    assert (settings["dim"], settings["centre"]) == (4, False)


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        (lambda model: embedlab.evaluate(model, pairs="missing.tsv"), "No such file.*missing.tsv"),
        (lambda model: embedlab.sweep("kingdom", analogies=["missing.txt"]), "No such file.*missing.txt"),
        (lambda model: embedlab.add("a.txt", name="c", dictionary="missing"), "No such file.*missing"),
        (lambda model: embedlab.import_vectors("vectors.txt", words="missing"), "No such file.*missing"),
        (lambda model: embedlab.import_vectors("~no-such-user/v.txt"), "no-such-user"),
        (lambda model: embedlab.load("vectors", workspace="a.txt"), "a.txt"),
        (lambda model: embedlab.add("", name="c"), "must not be empty"),
        (lambda model: embedlab.add("a.txt", name="c", lowercase="false"), "lowercase must be True or False"),
        (lambda model: embedlab.add("a.txt", name="c", keep_lines="no"), "keep_lines must be True or False"),
        (lambda model: embedlab.add("a.txt", name="c", stop_words=["a", 1]), r"stop_words\[1\] must be a string"),
        (lambda model: embedlab.add("a.txt", name="c", aliases={"a": None}), r"aliases\['a'\] must be a string"),
        (lambda model: embedlab.train("kingdom", dim=True), "dim must be a whole number"),
        (lambda model: embedlab.train("kingdom", centre="false"), "centre must be true or false"),
        (lambda model: embedlab.train("kingdom", progress=lambda: None), "stage and fraction"),
        (lambda model: embedlab.sweep("kingdom", dims="8,16"), "dims must be a list"),
        (lambda model: model.neighbours("red", k="3"), "k must be an integer, not '3'"),
        (lambda model: model.similarities(pd.DataFrame({"red": ["blue"]})), "words must be a string or a list"),
        (lambda model: model[0], "word must be a string"),
    ],
)
def test_errors_name_the_invalid_argument(call, pattern):
    with pytest.raises(embedlab.EmbedlabError, match=pattern):
        call(embedlab.import_vectors("vectors.txt"))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_public_functions_validate_argument_types(name):
    required = [p for p in get_parameters(FUNCTIONS[name]).values() if p.default is p.empty]
    arguments = {p.name: object() for p in required if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    with pytest.raises(embedlab.EmbedlabError, match=f"^{next(iter(arguments))} must be .*, not an object of type"):
        FUNCTIONS[name](**arguments)
