"""A workspace of format 1 opens completely. fixtures/make_workspace_format_1.py generated it."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from queued import wait_for_job

import embedlab
from embedlab.jobs.job import JobState
from embedlab.jobs.scheduler import JobScheduler
from embedlab.jobs.supervisor import Supervisor
from embedlab.workspace.cleanup import remove_stale_files


def assert_has_fields(record, expected):
    actual = json.loads(json.dumps(asdict(record)))
    assert {key: actual[key] for key in expected} == expected


def read_item_files(root):
    return {path: path.read_bytes() for pattern in ("corpora/*/*.*", "models/*/*.*") for path in root.glob(pattern)}


def test_every_item_opens_with_the_same_content_and_is_not_modified(format_1_workspace):
    workspace, expected = format_1_workspace
    files = read_item_files(workspace.root)
    remove_stale_files(workspace)
    assert not workspace.list_damaged()
    assert {record.name for record in workspace.corpora.all()} == expected["corpora"].keys()
    for name, fields in expected["corpora"].items():
        assert_has_fields(record := workspace.corpora.get_by_name(name), fields)
        assert len(workspace.load_corpus(record).text.ids) == fields["tokens"]
    corpus = workspace.load_corpus(workspace.corpora.get_by_name("text"))
    assert [document.text for _, documents in corpus.to_source().files for document in documents] == expected["texts"]
    assert corpus.metadata["label"] == expected["labels"]
    for owner_workspace, models in (
        (workspace, expected["models"]),
        (workspace.open_owner_workspace("visitor1"), expected["visitor"]),
    ):
        assert {record.name for record in owner_workspace.models.list_own()} == models.keys()
        for name, stored in models.items():
            model = embedlab.load(name, workspace=owner_workspace)
            assert_has_fields(model.record, stored["record"])
            assert (model.words, model.vectors.tolist()) == (stored["words"], stored["vectors"])
    assert read_item_files(workspace.root) == files


def test_stored_items_can_be_used_for_new_work(format_1_workspace):
    workspace, _ = format_1_workspace
    continued = embedlab.train("text", start="skipgram", workspace=workspace)
    assert continued.neighbours("fruit1")[0].word.startswith("fruit")
    assert embedlab.evaluate("ppmi-svd", workspace=workspace)["probe"].value == pytest.approx(1)
    assert [step.dim for step in embedlab.sweep("text", dims=[2, 4], seeds=1, workspace=workspace).steps] == [2, 4]
    assert np.isfinite(embedlab.train("ring", workspace=workspace).vectors).all()


def test_a_job_that_was_queued_runs(format_1_workspace):
    workspace, _ = format_1_workspace
    scheduler = JobScheduler(workspace)
    (job,) = scheduler.list_active_jobs()
    with Supervisor(scheduler, eager=False):
        assert wait_for_job(scheduler, job).state == JobState.DONE
    assert embedlab.load("queued", workspace=workspace).vectors.shape[1] == 5
