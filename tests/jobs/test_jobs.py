"""The queue, with real worker processes."""

import io
import json
import os
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from dashboard import has_exited
from helpers import wait_until
from queued import (
    ENDLESS_SETTINGS,
    add_large_corpus,
    get_worker_process,
    submit_endless_job,
    wait_for_job,
    wait_for_training,
)

import embedlab
from embedlab.ingest.corpora import create_sample_request, create_upload_request
from embedlab.jobs.job import JobState
from embedlab.jobs.scheduler import JobScheduler
from embedlab.jobs.supervisor import Supervisor
from embedlab.queries.maps import MapConfig, create_map_request, is_map_ready
from embedlab.studies.sweep.study import Sweep
from embedlab.training.demo import submit_demo_on_first_launch
from embedlab.training.train import create_train_request


@pytest.fixture
def scheduler(workspace):
    scheduler = JobScheduler(workspace)
    with Supervisor(scheduler):
        yield scheduler
    assert not psutil.Process().children()


def test_queued_training_matches_foreground(scheduler, groups):
    job = wait_for_job(
        scheduler, scheduler.submit(create_train_request(scheduler.workspace, groups, "cbow", {"dim": 9}, "queued"))
    )
    assert (job.state, job.attempt) == (JobState.DONE, 1)
    assert (embedlab.load("queued").vectors == embedlab.train(groups, "cbow", dim=9).vectors).all()


def test_cancel_stops_training_and_stores_nothing(scheduler, groups):
    job = wait_for_training(scheduler, submit_endless_job(scheduler, groups))
    assert submit_endless_job(scheduler, groups).id == job.id  # a double click
    assert wait_until(lambda: scheduler.get(job.id).remaining_seconds) > 0
    scheduler.cancel(job.id)
    assert wait_for_job(scheduler, job).state == JobState.CANCELLED
    assert not scheduler.workspace.models.all()


def test_unresponsive_worker_is_killed_and_replaced(scheduler, groups):
    job = wait_for_training(scheduler, submit_endless_job(scheduler, groups))
    with scheduler.edit_job(job.id):  # so that it is not suspended while it holds the scheduler's lock
        suspended = get_worker_process(job)
        suspended.suspend()
    scheduler.cancel(job.id)
    assert wait_for_job(scheduler, job).state == JobState.CANCELLED
    assert not suspended.is_running()
    assert (
        wait_for_job(
            scheduler, scheduler.submit(create_train_request(scheduler.workspace, groups, "skipgram", {}))
        ).state
        == JobState.DONE
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows has a real launcher, which the other tests exercise.")
def test_cancel_and_shutdown_reach_a_worker_behind_a_launcher(workspace, groups, tmp_path, monkeypatch):
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\n{shlex.quote(sys.executable)} "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    with Supervisor(scheduler := JobScheduler(workspace), long_workers=1, eager=False):
        job = wait_for_training(scheduler, submit_endless_job(scheduler, groups))
        with scheduler.edit_job(job.id):  # so that it is not suspended while it holds the scheduler's lock
            suspended = get_worker_process(job)
            suspended.suspend()
        assert suspended.ppid() != os.getpid()
        scheduler.cancel(job.id)
        assert wait_for_job(scheduler, job).state == JobState.CANCELLED
        wait_until(lambda: has_exited(suspended))
        job = wait_for_training(scheduler, submit_endless_job(scheduler, groups, seed=1))
        replacement = get_worker_process(job)
    wait_until(lambda: has_exited(replacement))
    assert scheduler.get(job.id).attempt == 0


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_worker_has_no_stdin_pipe_or_child_process(scheduler, groups):
    worker = get_worker_process(wait_for_training(scheduler, submit_endless_job(scheduler, groups)))
    assert Path(f"/proc/{worker.pid}/fd/0").readlink() == Path(os.devnull)
    assert not worker.children()


def test_job_is_retried_once_after_worker_dies(scheduler, groups):
    job = submit_endless_job(scheduler, groups)
    for attempt in (1, 2):
        get_worker_process(wait_for_training(scheduler, job, attempt)).kill()
    assert "stopped twice" in wait_for_job(scheduler, job).error


def test_map_and_upload_do_not_wait_for_long_queue(workspace, groups):
    scheduler, model = JobScheduler(workspace), embedlab.train(groups).record
    with Supervisor(scheduler, long_workers=1):
        running, queued = (
            wait_for_training(scheduler, submit_endless_job(scheduler, groups)),
            submit_endless_job(scheduler, groups, seed=1),
        )
        upload = scheduler.submit(
            create_upload_request(workspace, "new", [("../../a.txt", io.BytesIO(b"some new words"))])
        )
        assert (
            wait_for_job(scheduler, upload).state
            == wait_for_job(scheduler, scheduler.submit(create_map_request(workspace, model, MapConfig()))).state
            == JobState.DONE
        )
        assert is_map_ready(workspace, model, MapConfig())
        assert [scheduler.get(job.id).state for job in (running, queued)] == [JobState.RUNNING, JobState.QUEUED]
    assert not list((workspace.root / "uploads").iterdir())


def test_failed_job_records_its_error(scheduler):
    job = wait_for_job(
        scheduler,
        scheduler.submit(create_upload_request(scheduler.workspace, "nothing", [("empty.txt", io.BytesIO())])),
    )
    assert job.state == JobState.FAILED
    assert "empty.txt: it has no words" in job.error


def test_queued_sweep_matches_foreground(scheduler, tmp_path):
    other_workspace = embedlab.Workspace(tmp_path / "other")
    expected = embedlab.sweep(add_large_corpus(other_workspace), dims=[4, 16], seeds=2, workspace=other_workspace)
    assert len(expected.steps) == 2
    corpus = add_large_corpus(scheduler.workspace)
    sweep = Sweep.plan(scheduler.workspace, corpus, "skipgram", dims=[4, 16], seeds=2)
    assert wait_for_job(scheduler, scheduler.submit(sweep.create_request(scheduler.workspace))).state == JobState.DONE
    assert [step.values for step in sweep.load_partial_result(scheduler.workspace).steps] == [
        step.values for step in expected.steps
    ]
    wait_until(lambda: len(scheduler.list_jobs()) == 1)


def test_cancelling_a_sweep_cancels_its_points(scheduler):
    corpus = add_large_corpus(scheduler.workspace)
    settings = {name: value for name, value in ENDLESS_SETTINGS.items() if name != "dim"}
    job = scheduler.submit(
        Sweep.plan(scheduler.workspace, corpus, "skipgram", **settings).create_request(scheduler.workspace)
    )
    wait_until(lambda: any(child.parent and child.words for child in scheduler.list_jobs()))
    assert scheduler.get(job.id).state == JobState.WAITING
    scheduler.cancel(job.id)
    wait_until(lambda: [job.state for job in scheduler.list_jobs()] == [JobState.CANCELLED])


@pytest.mark.parametrize("state", [JobState.QUEUED, JobState.RUNNING])
@pytest.mark.parametrize(
    ("owner", "canceller", "expected"), [("ada", "host", True), ("ada", "ada", False), ("host", "host", False)]
)
def test_job_records_cancellation_by_host(workspace, state, owner, canceller, expected):
    scheduler = JobScheduler(workspace.open_owner_workspace(owner))
    job_id = scheduler.submit(create_sample_request("kingdom")).id
    with scheduler.edit_job(job_id) as job:
        job.state = state
    JobScheduler(workspace.open_owner_workspace(canceller)).cancel(job_id)
    JobScheduler(workspace).cancel(job_id)  # only the first cancel counts
    JobScheduler(workspace).recover_jobs(scheduler.list_active_jobs())
    job = scheduler.get(job_id)
    assert (job.state, job.is_cancelled_by_host, job.needs_notice) == (JobState.CANCELLED, expected, expected)


def test_a_job_record_without_cancelled_by_loads(workspace):
    scheduler = JobScheduler(workspace)
    job_id = scheduler.submit(create_sample_request("kingdom")).id
    scheduler.cancel(job_id)
    path = workspace.root / "jobs" / "ended" / f"{job_id}.json"
    path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "cancelled_by"}))
    assert not scheduler.get(job_id).needs_notice


def test_demo_is_queued_once_as_json_message(workspace):
    scheduler = JobScheduler(workspace)
    submit_demo_on_first_launch(scheduler)
    (job,) = scheduler.list_jobs()
    scheduler.cancel(job.id)
    submit_demo_on_first_launch(scheduler)
    assert [job.state for job in scheduler.list_jobs()] == [JobState.CANCELLED]
    with closing(sqlite3.connect(workspace.root / "queue.sqlite")) as queue:
        ((message,),) = queue.execute("select data from task")
    assert message.startswith(b"{")
    assert job.id.encode() in message
