"""The tests that every corpus kind inherits. A new kind adds an example file here, and a sample to the catalogue."""

import io
import json
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import embedlab
from embedlab.base.flags import format_flag
from embedlab.base.progress import ignore_progress
from embedlab.cli import main
from embedlab.corpus.samples import load_samples
from embedlab.evaluation import get_metric
from embedlab.ingest.corpora import create_upload_request, store_corpus
from embedlab.kinds import DEFAULT_KIND, KINDS, get_kind, list_kinds
from embedlab.methods import METHODS, get_method
from embedlab.studies.job_functions import get_job_function
from embedlab.studies.predictions import plan_prediction

EXAMPLE_FILES = {
    "text": "".join(f"The king number {index % 7} met the queen.\n\n" for index in range(60)),
    "graph": "".join(f"n{index} n{(index + step) % 30}\n" for index in range(30) for step in (1, 4)),
}


@pytest.fixture(params=KINDS)
def kind(request):
    return get_kind(request.param)


@pytest.fixture
def path(kind, tmp_path):
    (path := tmp_path / "example.txt").write_text(EXAMPLE_FILES[kind.name])
    return path


@pytest.fixture
def record(kind, path, workspace):
    main([*list_add_arguments(kind, path), "--name", "example"])
    return workspace.corpora.get_by_name("example")


def list_add_arguments(kind, path):
    return ["add", str(path), *([] if kind.name == DEFAULT_KIND else [format_flag(kind.name)])]


def assert_same_tokens(workspace, first, second):
    expected, actual = workspace.load_corpus(first).text, workspace.load_corpus(second).text
    assert (second.kind, second.vocabulary, actual.words) == (first.kind, first.vocabulary, expected.words)
    np.testing.assert_array_equal(actual.ids, expected.ids)


def test_preview_reports_the_file_as_reading_does(kind, path, record, workspace):
    [(report, examples)] = kind.preview_files([(path.name, path)], {}, 3)
    corpus = workspace.load_corpus(record)
    assert (report.description, report.left_out) == (corpus.files[0].description, "")
    assert examples and {example.split()[0] for example in examples} <= set(corpus.text.words)
    path.write_bytes(bytes(range(256)))
    [(report, examples)] = kind.preview_files([(path.name, path)], {}, 3)
    assert report.left_out and not examples


def test_registry_imports_no_numpy():
    code = "import sys, embedlab.kinds; embedlab.kinds.list_kinds(); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_unknown_kind_lists_the_known_ones():
    with pytest.raises(embedlab.EmbedlabError, match=r"'audio'.*text, graph"):
        get_kind("audio")


def test_record_matches_stored_tokens(kind, record, workspace):
    view = workspace.load_corpus(record).text
    assert (record.kind, record.tokens) == (kind.name, len(view.ids))
    np.testing.assert_array_equal(view.counts, np.bincount(view.ids))
    assert (np.diff(view.counts) <= 0).all()
    assert kind.has_min_count or (record.min_count, record.vocabulary) == (1, len(view.words))
    assert list(record.walks) == [setting.name for setting in kind.walk_settings]


def test_add_prints_statistics_as_json(kind, path, workspace, capsys):
    main([*list_add_arguments(kind, path), "--name", "example", "--json"])
    output, record = json.loads(capsys.readouterr().out), workspace.corpora.get_by_name("example")
    statistics = kind.list_statistics(record, workspace.load_corpus(record))
    assert {each.key: each.value for each in statistics}.items() <= output.items()
    assert [each.value for each in statistics if each.is_vocabulary_size] == [record.vocabulary]


def test_add_rejects_flags_of_other_kinds(kind, path, workspace):
    own_options = [*kind.options, *kind.walk_settings]
    for other in list_kinds():
        for option in (each for each in (*other.options, *other.walk_settings) if each not in own_options):
            flag = format_flag(option.name)
            with pytest.raises(SystemExit, match=f"{flag} (needs --{other.name}|is for {other.nouns.data})"):
                main([*list_add_arguments(kind, path), "--name", "x", flag, *([] if option.type is bool else ["2"])])
    assert not workspace.corpora.all()


def test_empty_file_raises_and_stores_nothing(kind, path, workspace):
    path.write_text("")
    with pytest.raises(SystemExit, match="There is no"):
        main([*list_add_arguments(kind, path), "--name", "empty"])
    assert not list(workspace.corpora.root.iterdir())


def test_upload_job_matches_add_command(kind, path, record, workspace):
    request = create_upload_request(workspace, "uploaded", [(path.name, io.BytesIO(path.read_bytes()))], kind=kind.name)
    result = get_job_function(request.kind)(workspace, ignore_progress, **json.loads(json.dumps(request.params)))
    assert_same_tokens(workspace, record, workspace.corpora.get(result["corpus"]))
    assert not list(workspace.root.glob("uploads/*"))


def test_setup_commands_reproduce_the_corpus(kind, path, record, workspace):
    corpus = workspace.load_corpus(record)
    command = kind.format_setup_commands(replace(record, name="copy"), corpus, record.min_count, record.label)
    main([str(path) if argument == "FILES" else argument for argument in shlex.split(command)[1:]])
    copy = workspace.corpora.get_by_name("copy")
    assert_same_tokens(workspace, record, copy)
    assert kind.compute_content_hash(workspace.load_corpus(copy)) == kind.compute_content_hash(corpus)


def test_loaded_source_can_be_stored_again(kind, record, workspace):
    copy = store_corpus(workspace, kind.name, kind.load_source(workspace.load_corpus(record)), "copy", record.walks)
    assert (copy.kind, copy.tokens, copy.vocabulary) == (record.kind, record.tokens, record.vocabulary)


def test_catalogue_has_a_sample(kind):
    assert kind.name in {sample.kind for sample in load_samples().values()}


def test_default_metric_and_predictor_are_registered(kind, record, workspace):
    assert get_metric(kind.default_metric)
    assert plan_prediction(workspace, record).name == kind.predictor


def test_method_defaults_are_valid_settings(kind, record):
    for method in METHODS:
        settings = {setting.name: setting for setting in get_method(method).settings}
        for name, value in kind.get_method_defaults(record, method).items():
            assert settings[name].validate_value(value) == value


def test_unlabelled_corpus_has_no_labels(kind, record, workspace):
    corpus = workspace.load_corpus(record)
    assert record.label is None
    assert not any(kind.load_labels(corpus, kind.token_label_field or "label"))
    assert kind.load_token_labels(corpus) == {}


def test_preparation_needs_text(kind, record):
    if kind.has_text:
        assert embedlab.prepare(record, "copy", lowercase=False).kind == kind.name
    else:
        with pytest.raises(embedlab.EmbedlabError, match=f"is for text, and example is {kind.nouns.data}"):
            embedlab.prepare(record, "copy", lowercase=False)


def test_walk_again_needs_walk_settings(kind, record):
    if kind.walk_settings:
        assert embedlab.walk_again(record, "copy").walks == record.walks
    else:
        with pytest.raises(embedlab.EmbedlabError, match=f"example is {kind.nouns.data}"):
            embedlab.walk_again(record, "copy")
