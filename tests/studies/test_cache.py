"""A study's result depends on its inputs and settings alone, and cached results count against their requester."""

import random
import shutil
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
from helpers import generate_labelled_texts

import embedlab
from embedlab.api.studies import run_study
from embedlab.evaluation import get_metric_versions
from embedlab.evaluation.planted import generate_planted_text
from embedlab.ingest.corpora import set_min_count
from embedlab.methods import skipgram
from embedlab.queries.maps import load_mapped_rows, save_selection
from embedlab.studies.pip import PipStudy
from embedlab.studies.rule_test.study import RuleTest
from embedlab.studies.sweep.study import load_latest_result
from embedlab.training import scoring
from embedlab.workspace.cache import get_cache_entry
from embedlab.workspace.files import compute_digest, write_json

QUICK = {"epochs": 1, "seeds": 1}


def create_workspace(directory):
    workspace, lines = embedlab.Workspace(directory), generate_planted_text(4, words=300, sentences=3000).splitlines()
    table = directory.with_suffix(".csv")
    rows = (f"{' '.join(lines[index : index + 5])},{1900 + index % 4}\n" for index in range(0, len(lines), 5))
    table.write_text("text,year\n" + "".join(rows))
    embedlab.add(table, name="text", workspace=workspace)
    embedlab.train("text", dim=12, epochs=1, name="model", workspace=workspace)
    return workspace


def summarise_sweep(result):
    curves = {key: [(step.dim, step.values) for step in steps] for key, steps in result.curves.items()}
    return str(result), result.dims, curves


def run_rule_test_sweep(workspace):
    corpus = workspace.corpora.get_by_name("text")
    sweep = RuleTest.plan(workspace, corpus).by_words[0]
    embedlab.sweep("text", seeds=1, workspace=workspace)  # the same series as the rule test's first sweep
    return summarise_sweep(sweep.load_partial_result(workspace))


STUDIES = {
    "sweep": lambda workspace: summarise_sweep(embedlab.sweep("text", **QUICK, workspace=workspace)),
    "svd": lambda workspace: summarise_sweep(embedlab.sweep("text", "ppmi-svd", dims=[4, 8], workspace=workspace)),
    "subset": lambda workspace: summarise_sweep(
        embedlab.sweep("text", where={"year": "1900..1902"}, dims=[4], **QUICK, workspace=workspace)
    ),
    "across": lambda workspace: embedlab.across_dimensions("text", "ppmi-svd", workspace=workspace).scores,
    "evaluate": lambda workspace: embedlab.evaluate("model", workspace=workspace),
    "survival": lambda workspace: embedlab.survival("model", workspace=workspace).neighbours,
    "compare": lambda workspace: embedlab.compare("model", workspace=workspace).overlap,
    "stability": lambda workspace: repr(
        (model := embedlab.load("model", workspace=workspace)).stability(model.words[0]).list_rows()
    ),
    "race": lambda workspace: [
        (each.method, each.score)
        for each in embedlab.race("text", ["cbow", "ppmi-svd"], dim=8, workspace=workspace).finished
    ],
    "change": lambda workspace: embedlab.change("text", "year", "1900..1901", workspace=workspace).shifts.q.tolist(),
    "pip": lambda workspace: run_study(PipStudy, corpus="text", workspace=workspace).list_rows(),
    "rule_test": run_rule_test_sweep,
}


def use_another_min_count(workspace, _):
    corpus = workspace.corpora.get_by_name("text")
    set_min_count(workspace, corpus, 80)
    embedlab.sweep("text", where={"year": "1900..1902"}, dims=[4], **QUICK, workspace=workspace)
    set_min_count(workspace, corpus, corpus.min_count)


def evict_some_files(workspace, generator):
    for path in sorted(workspace.root.glob("*/*/derived/*/*")):
        if generator.random() < 0.3:
            path.unlink()
    for module in [
        module for name, module in sys.modules.items() if name.startswith(("embedlab.studies.", "embedlab.training."))
    ]:
        for function in vars(module).values():
            if hasattr(function, "cache_clear"):  # as in a new process
                function.cache_clear()


OTHER_COMMANDS = [
    lambda workspace, rng: embedlab.sweep("text", dims=rng.sample(range(3, 30), 3), **QUICK, workspace=workspace),
    lambda workspace, rng: embedlab.sweep("text", dims=rng.sample(range(3, 30), 2), seeds=1, workspace=workspace),
    lambda workspace, rng: embedlab.sweep("text", "ppmi-svd", dims=[4, 8, rng.randrange(20, 100)], workspace=workspace),
    lambda workspace, rng: embedlab.sweep(
        "text", "ppmi-svd", dims=[4], window=rng.randrange(1, 4), workspace=workspace
    ),
    lambda workspace, rng: embedlab.evaluate(
        embedlab.train("text", dim=rng.randrange(3, 12), epochs=1, workspace=workspace), workspace=workspace
    ),
    lambda workspace, rng: embedlab.train("text", "count-svd", dim=4, workspace=workspace),
    use_another_min_count,
    evict_some_files,
]


@pytest.fixture(scope="module")
def expected_results(tmp_path_factory):
    template = create_workspace(tmp_path_factory.mktemp("template") / "workspace").root
    return {
        name: study(embedlab.Workspace(shutil.copytree(template, template.with_name(name))))
        for name, study in STUDIES.items()
    }


@pytest.mark.parametrize("seed", range(3))
def test_results_are_independent_of_earlier_commands(tmp_path, expected_results, seed):
    workspace, generator = create_workspace(tmp_path / "workspace"), random.Random(seed)
    for command in generator.sample(OTHER_COMMANDS, len(OTHER_COMMANDS)):
        command(workspace, generator)
    for name in generator.sample(sorted(STUDIES), len(STUDIES)):
        assert STUDIES[name](workspace) == expected_results[name], name
        generator.choice(OTHER_COMMANDS)(workspace, generator)
    evict_some_files(workspace, generator)
    assert {name: study(workspace) for name, study in STUDIES.items()} == expected_results


def test_new_method_or_metric_version_invalidates_cache(groups, monkeypatch):
    trainings, train = [], scoring.time_training
    monkeypatch.setattr(scoring, "time_training", lambda *arguments: trainings.append(1) or train(*arguments))

    def count_trainings():
        embedlab.sweep(groups, dims=[4], seeds=1)
        return len(trainings)

    assert count_trainings() == count_trainings() == 1
    monkeypatch.setattr(skipgram, "METHOD", replace(skipgram.METHOD, version=skipgram.METHOD.version + 1))
    assert count_trainings() == 2
    monkeypatch.setitem(get_metric_versions(), "held-out", get_metric_versions()["held-out"] + 1)
    assert count_trainings() == 3


def test_subset_inherits_min_count_and_label(workspace, tmp_path):
    texts, labels = generate_labelled_texts(120)
    rows = (
        f"{' '.join(text.split())},{label},{index % 3}\n"
        for index, (text, label) in enumerate(zip(texts, labels, strict=True))
    )
    (tmp_path / "reviews.csv").write_text("text,topic,shop\n" + "".join(rows))
    corpus = embedlab.add(tmp_path / "reviews.csv", name="reviews")

    def get_subset():
        return workspace.find_training_corpus(embedlab.train("reviews", where={"shop": [0, 1]}, dim=4, epochs=1).record)

    assert (first := get_subset()) == get_subset()
    set_min_count(workspace, corpus, 80)
    assert (get_subset().min_count, get_subset().label) == (80, None)
    assert get_subset().vocabulary < first.vocabulary
    workspace.update_record(workspace.corpora, corpus, label="topic")
    assert get_subset().label == "topic"


def test_choices_remain_after_eviction(workspace, groups):
    model = embedlab.train(groups, dim=4).record
    lasso = save_selection(workspace, model, np.array([5, 3]))
    embedlab.sweep(groups, dims=[4], seeds=1)
    for directory in workspace.root.glob("*/*/derived"):
        shutil.rmtree(directory)
    assert load_mapped_rows(workspace, model, lasso).tolist() == [5, 3]
    assert load_latest_result(workspace, groups).missing == [(4, 0)]


def test_choices_of_format_1_are_read(format_1_workspace):
    workspace, _ = format_1_workspace
    assert load_latest_result(workspace, workspace.corpora.get_by_name("text")).dims == [2, 4]
    model, key = workspace.models.get_by_name("skipgram"), compute_digest({"words": [5, 3]})
    np.save(workspace.models.get_directory(model) / f"derived/{key}.npy", [5, 3])
    assert load_mapped_rows(workspace, model, key).tolist() == [5, 3]


def test_visitors_reduced_model_has_own_vectors(workspace):
    visitor = workspace.open_owner_workspace("ann")
    original = embedlab.train("kingdom", dim=8, workspace=visitor)
    assert original.record.common
    reduced = embedlab.shrink(original, 3, workspace=visitor)
    assert reduced.vectors.shape == (len(original.words), 3)
    stored_by_format_1 = asdict(reduced.record) | {"common": original.record.common}
    write_json(visitor.models.root / reduced.record.id / "record.json", stored_by_format_1)
    assert (
        visitor.models.get_directory(visitor.models.get(reduced.record.id)) == visitor.models.root / reduced.record.id
    )


@pytest.mark.parametrize("has_item", [True, False])
def test_shared_result_is_charged_only_to_requester(workspace, has_item):
    first_visitor, second_visitor = workspace.open_owner_workspace("ann"), workspace.open_owner_workspace("bob")
    corpus = (
        first_visitor.find_training_corpus(embedlab.train("kingdom", workspace=first_visitor).record)
        if has_item
        else None
    )
    write_json(workspace.root / "allowance.json", {"disk_mb": 1})

    def store_entry(requester, number):
        entry = get_cache_entry(requester.bind_job("job"), corpus, "test", number)
        entry.write_array(np.zeros(400_000, np.uint8), "zeros.npy")
        return entry

    initial_bytes, entries = (
        second_visitor.count_used_bytes(),
        [store_entry(first_visitor, 0), store_entry(first_visitor, 1)],
    )
    assert (first_visitor.count_used_bytes() > 800_000, second_visitor.count_used_bytes()) == (True, initial_bytes)
    assert get_cache_entry(second_visitor, corpus, "test", 0).has_file("zeros.npy")
    entries.append(store_entry(second_visitor, 2))
    with pytest.raises(embedlab.EmbedlabError, match=r"1 MB of space\. Your cached results have been cleared"):
        store_entry(first_visitor, 3)
    assert [entry.has_file("zeros.npy") for entry in entries] == [False, False, True]
    assert store_entry(first_visitor, 3).has_file("zeros.npy")
    first_visitor.check_disk_quota(700_000)  # outside a job, eviction alone frees space
    assert len(first_visitor.models.list_own()) == has_item
