"""Several `embedlab worker` processes, as on several machines, with a real Redis on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import psutil
import pytest
import redis
from dashboard import find_free_port
from helpers import wait_until
from queued import add_large_corpus, wait_for_job

import embedlab
from embedlab.cli import main
from embedlab.jobs.job import JobRequest, JobState, PendingDependencies
from embedlab.jobs.queues import REDIS_URL_VARIABLE, check_queue, receive_message
from embedlab.jobs.scheduler import JobScheduler
from embedlab.jobs.worker import RETRY_SECONDS, run_job
from embedlab.training.train import create_train_request

SWEEP = ["sweep", "large", "--dims", "4,8,16,32", "--seeds", "2", "--epochs", "80", "--json"]


@pytest.fixture
def start_process():
    processes = []

    def start_process(*command, **options):
        processes.append(psutil.Popen(list(map(str, command)), **{"stdout": subprocess.DEVNULL, **options}))
        return processes[-1]

    yield start_process
    for process in processes:
        if process.poll() is None:
            process.kill()
        process.communicate()


@pytest.fixture
def port():
    return find_free_port()


@pytest.fixture
def start_redis(start_process, port, tmp_path):
    if not shutil.which("redis-server"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The tests of several machines need redis-server.")

    def start_redis(*options):
        server = start_process(
            "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", tmp_path, *options
        )
        wait_until(lambda: any(connection.status == "LISTEN" for connection in server.net_connections()))
        return server

    return start_redis


@pytest.fixture
def url(port, monkeypatch):
    url = f"redis://127.0.0.1:{port}/0"
    monkeypatch.setenv(REDIS_URL_VARIABLE, url)
    return url


def stop_redis(server):
    server.kill()
    server.wait()


def capture_queue_error(workspace):
    """Return the message and the printed exception chain, without source lines."""
    with pytest.raises(embedlab.EmbedlabError) as raised:
        check_queue(workspace.root)
    return "".join(traceback.format_exception(raised.value, limit=0))


@pytest.mark.parametrize("killed", [False, True])
def test_two_machines_share_a_sweep(killed, url, start_process, start_redis, workspace, tmp_path, monkeypatch):
    monkeypatch.delenv(REDIS_URL_VARIABLE)  # --redis must suffice
    start_redis()
    add_large_corpus(workspace)
    command, scheduler, supervisor_pids = [sys.executable, "-m", "embedlab"], JobScheduler(workspace), set()
    sweep = start_process(*command, *SWEEP, "--queue", "--redis", url, stdout=subprocess.PIPE)
    with redis.from_url(url) as client:
        (message,) = client.zrange(wait_until(client.keys)[0], 0, -1)
    (job,) = scheduler.list_jobs()
    assert job.id in json.dumps(json.loads(message[8:]))  # after huey's timestamp
    assert b"large" not in message and job.params["series"]["corpus"].encode() not in message

    (other_mount := tmp_path / "mounted elsewhere").symlink_to(workspace.root)
    machines = [
        start_process(*command, "worker", "--workers", 1, "--redis", url, env=os.environ | {"EMBEDLAB_HOME": str(home)})
        for home in (workspace.root, other_mount)
    ]

    def has_used_both_machines():
        running = (
            job for job in scheduler.list_visible_jobs() if job.kind == "point" and job.state == JobState.RUNNING
        )
        supervisor_pids.update(psutil.Process(int(job.worker.split("@")[0])).ppid() for job in running)
        return supervisor_pids == {machine.pid for machine in machines}

    wait_until(has_used_both_machines)
    if killed:
        machines[0].kill()
    with ThreadPoolExecutor() as pool:
        other_workspace = embedlab.Workspace(tmp_path / "alone")
        add_large_corpus(other_workspace)
        options = {"dims": [4, 8, 16, 32], "seeds": 2, "epochs": 80, "threads": 1}
        expected = pool.submit(embedlab.sweep, "large", workspace=other_workspace, **options)
        result = json.loads(sweep.communicate(timeout=300)[0])
    assert len(result["points"]) == 4
    assert [point["seeds"] for point in result["points"]] == [step.values for step in expected.result().steps]
    assert not (workspace.root / "queue.sqlite").exists()


@pytest.mark.parametrize("command", [["worker"], ["--no-browser"], [*SWEEP, "--queue"]])
def test_unreachable_redis_is_reported_without_password(command, monkeypatch, workspace):
    add_large_corpus(workspace)
    monkeypatch.setenv(REDIS_URL_VARIABLE, f"redis://:secret@127.0.0.1:{find_free_port()}")
    with pytest.raises(SystemExit, match="Redis cannot be used") as raised:
        main(command)
    assert "secret" not in str(raised.value)
    assert not JobScheduler(workspace).list_jobs()


def test_an_outage_logs_two_lines_and_jobs_continue(url, start_process, start_redis, workspace, groups, tmp_path):
    server, scheduler, log = start_redis(), JobScheduler(workspace), tmp_path / "worker.log"
    with log.open("w") as output:
        start_process(sys.executable, "-m", "embedlab", "worker", "--workers", 1, stderr=output)
    assert (
        wait_for_job(scheduler, scheduler.submit(create_train_request(workspace, groups, "cbow", {}))).state
        == JobState.DONE
    )
    stop_redis(server)
    wait_until(lambda: "Jobs wait" in log.read_text())
    time.sleep(5 * RETRY_SECONDS)  # several failed polls, none of which may be logged
    start_redis()
    assert (
        wait_for_job(scheduler, scheduler.submit(create_train_request(workspace, groups, "cbow", {"seed": 1}))).state
        == JobState.DONE
    )
    wait_until(lambda: "available again" in log.read_text())
    _, outage_line, recovery_line = log.read_text().splitlines()
    assert outage_line.startswith("Jobs wait until Redis is available. Redis cannot be used: ")
    assert recovery_line == "Redis is available again, and jobs continue."


def test_a_job_and_its_dependency_survive_an_outage_at_each_step(url, start_redis, workspace):
    server, scheduler, calls = start_redis(), JobScheduler(workspace), []

    def run_test_job(workspace, progress, role):
        calls.append(role)
        return {} if "child" in calls else PendingDependencies([JobRequest("test", {"role": "child"}, "child")], 0)

    def run_next_job():
        run_job(scheduler, lambda kind: run_test_job, receive_message(workspace.root, "long"))

    def run_next_job_during_outage():
        nonlocal server
        job_id = receive_message(workspace.root, "long")
        stop_redis(server)
        run_job(scheduler, lambda kind: run_test_job, job_id)
        server = start_redis()
        scheduler.reconcile_jobs()

    job = scheduler.submit(JobRequest("test", {"role": "parent"}, "parent"))
    run_next_job_during_outage()  # the parent cannot queue its child
    run_next_job()
    run_next_job_during_outage()  # the child cannot requeue its parent
    run_next_job()
    assert calls == ["parent", "parent", "child", "parent"]
    assert [(job.id, job.state) for job in scheduler.list_jobs()] == [(job.id, JobState.DONE)]


@pytest.mark.parametrize("prefix", ["", "QQQ", "54321", "QQQ@", "QQQ@WWW"])
@pytest.mark.parametrize("punctuation", ["#", "/", "?", "[", "]", "[]", "?WWW=", "/0#", "℀"])
def test_a_misparsed_password_is_rejected_before_connecting(prefix, punctuation, workspace, port, monkeypatch):
    monkeypatch.setattr(redis.ConnectionPool, "get_connection", lambda self: pytest.fail("The URL was accepted."))
    monkeypatch.setenv(REDIS_URL_VARIABLE, f"redis://:{prefix}{punctuation}ZZZ@127.0.0.1:{port}/0")
    message = capture_queue_error(workspace)
    assert "Percent-encode" in message
    assert not any(part in message for part in ("QQQ", "54321", "WWW", "ZZZ"))


@pytest.mark.parametrize("password", ["QQQ#ZZZ", "QQQ&ZZZ", "QQQ&ZZZ=WWW"])
def test_a_truncated_password_parameter_is_rejected(password, workspace, url, monkeypatch):
    monkeypatch.setenv(REDIS_URL_VARIABLE, f"{url}?password={password}")
    message = capture_queue_error(workspace)
    assert "Percent-encode" in message
    assert not any(part in message for part in ("QQQ", "WWW", "ZZZ"))


@pytest.mark.parametrize(("password", "encode"), [("12#/?@[]&%:x", True), ("a@b:c", False)])
def test_a_password_with_punctuation_authenticates(password, encode, start_redis, workspace, port, monkeypatch):
    start_redis("--requirepass", password)
    monkeypatch.setenv(
        REDIS_URL_VARIABLE, f"redis://:{quote(password, safe='') if encode else password}@127.0.0.1:{port}/0"
    )
    job = JobScheduler(workspace).submit(JobRequest("test", {}, "title"))
    assert receive_message(workspace.root, "long") == job.id


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--requirepass", "other"], "password is missing or wrong"),
        # The reply to an unknown command quotes its arguments.
        (["--rename-command", "HELLO", "", "--rename-command", "AUTH", ""], "rejected a command"),
    ],
)
def test_a_rejected_handshake_does_not_quote_the_password(
    options, expected, start_redis, workspace, port, monkeypatch, caplog
):
    start_redis(*options)
    monkeypatch.setenv(REDIS_URL_VARIABLE, f"redis://:QQQ@127.0.0.1:{port}/0")
    message = capture_queue_error(workspace)
    assert expected in message
    assert "QQQ" not in message + caplog.text
