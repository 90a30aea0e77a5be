"""Stored JSON is decoded into its declared types."""

import json
import math

import pytest

import embedlab
from embedlab.base.errors import CorruptFileError
from embedlab.jobs.job import JobRequest
from embedlab.jobs.scheduler import JobScheduler

SURROGATE = "caf\udce9"  # how Python decodes a file name that is not UTF-8


def edit_json(path, *removed_keys, **overrides):
    stored = json.loads(path.read_text())
    path.write_text(json.dumps({key: stored[key] for key in stored.keys() - removed_keys} | overrides))


@pytest.fixture
def model_directory(workspace, groups):
    return workspace.models.root / embedlab.train(groups, "ppmi-svd", dim=2).record.id


def test_model_record_accepts_what_earlier_versions_stored(workspace, model_directory):
    values = {"loss": [[1, math.nan], [2, math.inf]], "seconds": 3, "min_count": 5.0, "measures": {"new_words": 7}}
    edit_json(model_directory / "record.json", "notes", "common", name=SURROGATE, settings={SURROGATE: 1}, **values)
    (record,) = workspace.models.all()
    assert (record.name, record.settings, record.notes, record.common) == (SURROGATE, {SURROGATE: 1}, [], None)
    assert math.isnan(record.loss[0][1]) and record.loss[1] == (2, math.inf)
    assert json.dumps([record.seconds, record.min_count, record.measures]) == '[3.0, 5, {"new_words": 7}]'


@pytest.mark.parametrize(
    "overrides", [{"dim": "many"}, {"dim": 2.5}, {"name": None}, {"loss": [[1]]}, {"unknown": 1}, {SURROGATE: 1}]
)
def test_record_with_invalid_field_is_damaged(workspace, model_directory, overrides):
    edit_json(model_directory / "record.json", **overrides)
    assert not workspace.models.all()
    with pytest.raises(CorruptFileError, match=r"in record\.json"):
        workspace.models.get(model_directory.name)


@pytest.mark.parametrize("content", ["[]", "null", "{}", '{"files": {"words.json": 1}}'])
def test_invalid_shape_damages_a_record_but_not_a_manifest(workspace, model_directory, content):
    for name in ("manifest.json", "damaged.json"):
        (model_directory / name).write_text(content)
    assert workspace.load_embedding(workspace.models.get(model_directory.name)).dim == 2
    (model_directory / "record.json").write_text(content)
    with pytest.raises(CorruptFileError, match=r"in record\.json"):
        workspace.models.get(model_directory.name)


def test_job_record_accepts_nan_and_is_discarded_if_invalid(workspace):
    scheduler = JobScheduler(workspace)
    job_id = scheduler.submit(JobRequest("test", {"name": SURROGATE}, SURROGATE)).id
    edit_json(path := workspace.root / "jobs" / f"{job_id}.json", loss=[[1, math.nan]], fraction=math.nan)
    job = scheduler.get(job_id)
    assert (job.title, job.params) == (SURROGATE, {"name": SURROGATE})
    assert math.isnan(job.loss[0][1]) and math.isnan(job.fraction)
    edit_json(path, state="unknown")
    assert (scheduler.get(job_id), path.exists()) == (None, False)


def test_invalid_quota_is_damaged(workspace):
    (workspace.root / "allowance.json").write_text('{"disk_mb": "plenty"}')
    with pytest.raises(CorruptFileError, match=r"allowance\.json"):
        JobScheduler(workspace.open_owner_workspace("ann")).submit(JobRequest("test", {}, "title"))
