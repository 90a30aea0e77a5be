"""Simulate the PermissionError that Windows raises while another process has a file open."""

import itertools
from pathlib import Path

import pytest

from embedlab.jobs.job import JobRequest, JobState
from embedlab.jobs.scheduler import JobScheduler
from embedlab.workspace.files import read_json, write_json


def inject_permission_errors(monkeypatch, method_name, failure_pattern):
    original = getattr(Path, method_name)

    def call_or_fail(path, *args, **kwargs):
        if path.suffix in (".json", ".draft") and next(failure_pattern):
            raise PermissionError(13, "Access is denied", str(path))
        return original(path, *args, **kwargs)

    monkeypatch.setattr(Path, method_name, call_or_fail)


@pytest.mark.parametrize("method_name", ["replace", "read_bytes", "unlink"])
def test_job_records_survive_transient_permission_errors(method_name, workspace, monkeypatch):
    scheduler, directory = JobScheduler(workspace), workspace.root / "jobs"
    inject_permission_errors(monkeypatch, method_name, itertools.cycle([True, True, False]))
    job = scheduler.submit(JobRequest("test", {}, "title"))
    scheduler.cancel(job.id)
    assert scheduler.get(job.id).state == JobState.CANCELLED
    assert list(directory.rglob("*.json")) == [directory / "ended" / f"{job.id}.json"]
    scheduler.delete_job(job.id)
    assert not scheduler.list_jobs()


def test_a_permanent_permission_error_names_the_file_and_keeps_its_content(tmp_path, monkeypatch):
    write_json(path := tmp_path / "record.json", "old")
    inject_permission_errors(monkeypatch, "replace", itertools.repeat(True))
    with pytest.raises(PermissionError) as raised:
        write_json(path, "new")
    assert raised.value.filename == str(path)
    assert (read_json(path), list(tmp_path.iterdir())) == ("old", [path])
