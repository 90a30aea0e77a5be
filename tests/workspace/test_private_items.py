"""In a classroom, the host's items are private unless they are shared."""

import json
from dataclasses import asdict

import pytest
from helpers import generate_grouped_text

import embedlab
from embedlab.base.errors import CorruptFileError, EmbedlabError, NotFoundError
from embedlab.base.progress import ignore_progress
from embedlab.corpus.preparation import Preparation
from embedlab.ingest.corpora import add_sample
from embedlab.ingest.preparation import create_prepare_request, run_prepare
from embedlab.training import demo
from embedlab.training.scoring import list_model_metric_keys, store_test_set
from embedlab.training.train import create_train_request, run_train
from embedlab.workspace.cache import get_cache_entry
from embedlab.workspace.cleanup import remove_stale_files


@pytest.fixture
def visitor(workspace):
    return workspace.open_owner_workspace("ann")


@pytest.fixture
def diary(workspace):
    lines = generate_grouped_text(400).splitlines()
    return embedlab.add(texts=[*lines, "confidential"], labels=[*["a", "b"] * 200, "a"], name="diary")


def list_names(workspace):
    return {record.name for store in workspace.stores for record in store.all()}


def capture_error(function, *arguments, **options):
    with pytest.raises(EmbedlabError) as raised:
        function(*arguments, **options)
    return type(raised.value), str(raised.value)


def test_a_private_item_is_indistinguishable_from_a_missing_one(workspace, visitor, diary):
    model = embedlab.train(diary, dim=4, name="model").record

    def collect_errors():
        return [
            capture_error(visitor.corpora.get, diary.id),
            capture_error(visitor.models.get, model.id),
            capture_error(visitor.load_corpus, diary),
            capture_error(visitor.load_embedding, model),
            capture_error(visitor.update_record, visitor.models, model, name="other"),
            capture_error(visitor.remove, "diary"),
            capture_error(embedlab.load, "model", workspace=visitor),
            capture_error(embedlab.train, "diary", workspace=visitor),
            capture_error(embedlab.train, diary, where={"label": "a"}, workspace=visitor),
        ]

    private_errors = collect_errors()
    assert (visitor.check_name("diary"), list_names(visitor)) == ("diary", set())
    assert capture_error(visitor.load_model_array, model, "vectors")[0] is NotFoundError
    assert capture_error(get_cache_entry, visitor, diary, "pip")[0] is NotFoundError
    (workspace.models.get_directory(model) / "words.json").write_text("")
    remove_stale_files(workspace)
    assert capture_error(workspace.models.get, model.id)[0] is CorruptFileError
    assert (collect_errors(), visitor.list_damaged()) == (private_errors, [])
    for name in ("diary", "model"):
        workspace.remove(name)
    assert collect_errors() == private_errors


def test_sharing_is_idempotent_and_restricted_to_the_host(workspace, visitor, diary):
    for shared in (True, True, False, False):
        workspace.set_shared(diary, shared)
        assert (workspace.is_shared(diary), visitor.is_shared(diary), bool(list_names(visitor))) == (shared,) * 3
    assert "for the host" in capture_error(visitor.set_shared, diary, True)[1]
    workspace.remove("diary")
    assert capture_error(workspace.set_shared, diary, True)[0] is NotFoundError


def test_a_shared_model_reveals_neither_its_private_corpus_nor_its_source_model(workspace, visitor, diary):
    source = embedlab.train(diary, dim=4, name="secret")
    continued = embedlab.train(diary, start="secret", name="continued")
    for record in (continued.record, embedlab.shrink(source, 2, name="narrowed").record):
        workspace.set_shared(record, True)
    assert "secret" not in json.dumps([asdict(record) for record in visitor.models.all()])
    model = embedlab.load("continued", workspace=visitor)
    assert model.neighbours("tool1") == continued.neighbours("tool1")
    assert "is private" in capture_error(model.why, "tool1", "tool2")[1]
    assert "is private" in capture_error(model.stability, "tool1")[1]
    assert "occurs once" in capture_error(continued.neighbours, "confidential")[1]
    assert "occurs" not in capture_error(model.neighbours, "confidential")[1]
    assert not {"held-out", "probe:label"} & set(list_model_metric_keys(visitor, model.record))


def test_items_derived_from_a_shared_item_are_private(workspace, visitor, diary):
    model = embedlab.train(diary, dim=4, name="model")
    for record in (diary, model.record):
        workspace.set_shared(record, True)
    embedlab.shrink(model, 2)
    embedlab.train(diary, dim=4, where={"label": "a"})
    embedlab.prepare(diary, name="copy", lowercase=False)
    assert list_names(visitor) == {"diary", "model"}


@pytest.mark.parametrize("shared", [False, True])
def test_a_corpus_that_is_prepared_in_place_keeps_its_sharing(workspace, diary, shared):
    workspace.set_shared(diary, shared)
    run_prepare(workspace, ignore_progress, **create_prepare_request(diary, Preparation(lowercase=False)).params)
    (prepared,) = workspace.corpora.all()
    assert (prepared.name, prepared.id != diary.id, workspace.is_shared(prepared)) == ("diary", True, shared)


def test_visitors_keep_their_models_of_a_corpus_that_becomes_private(workspace, visitor, diary):
    workspace.set_shared(diary, True)
    expected = embedlab.train(diary, dim=4, name="mine", workspace=visitor).neighbours("tool1")
    queued_request = create_train_request(
        other_visitor := workspace.open_owner_workspace("bob"), diary, "skipgram", {"dim": 4}
    )
    workspace.set_shared(diary, False)
    model = embedlab.load("mine", workspace=visitor)
    assert model.neighbours("tool1") == expected
    assert "is private" in capture_error(model.why, "tool1", "tool2")[1]
    assert capture_error(run_train, other_visitor, ignore_progress, **queued_request.params)[0] is NotFoundError
    workspace.set_shared(diary, True)
    assert model.why("tool1", "tool2").quotes("tool1")


def test_samples_and_the_demo_model_are_shared(workspace, visitor, monkeypatch):
    embedlab.add(texts=["private text"], name="kingdom")
    sample = add_sample(visitor, "kingdom")
    embedlab.train(workspace.corpora.get(sample.id), dim=4, name="private")
    assert list_names(visitor) == {"kingdom"}
    assert (sample.name, visitor.corpora.get_by_name("kingdom").sample) == ("kingdom", "kingdom")
    assert "always shared" in capture_error(workspace.set_shared, sample, False)[1]
    monkeypatch.setattr(demo, "add_sample", lambda *_: sample)
    model_id = demo.run_demo(workspace, ignore_progress)["model"]
    assert [model.id for model in visitor.models.all()] == [model_id]


def test_the_hosts_test_set_is_reached_only_through_a_shared_corpus(workspace, visitor, diary):
    key = store_test_set(workspace, "pairs", "pairs.tsv", b"tool1\ttool2\t9\ntool1\ttown1\t1\n")
    workspace.update_record(workspace.corpora, diary, own_scores=[key])
    for shared in (False, True):
        workspace.set_shared(diary, shared)
        assert visitor.get_test_set_path(key).exists() == shared


def test_items_that_an_earlier_version_stored_are_private(format_1_workspace):
    workspace, expected = format_1_workspace
    assert list_names(workspace.open_owner_workspace("visitor1")) == expected["visitor"].keys()
