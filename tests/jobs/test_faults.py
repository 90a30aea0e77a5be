"""After each fault, stored items are unchanged, no partial item is listed, and no job stays active."""

import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest
from dashboard import has_exited, start_dashboard
from helpers import generate_grouped_text, wait_until
from queued import add_large_corpus, get_worker_process, submit_endless_job, wait_for_job, wait_for_training

import embedlab
from embedlab.base.errors import DISK_FULL_MESSAGE, CorruptFileError, EmbedlabError
from embedlab.base.progress import ignore_progress
from embedlab.cli import main
from embedlab.ingest.corpora import create_upload_request
from embedlab.jobs.job import JobState
from embedlab.jobs.scheduler import JobScheduler
from embedlab.jobs.supervisor import Supervisor
from embedlab.jobs.worker import run_job
from embedlab.studies.job_functions import get_job_function
from embedlab.studies.sweep.study import Sweep
from embedlab.training.train import create_train_request


@pytest.fixture(autouse=True)
def intact_workspace(workspace, groups):
    model = embedlab.train(groups, name="before").record
    (workspace.root / "launched").touch()
    directories = workspace.corpora.get_directory(groups), workspace.models.get_directory(model)
    before = {path: path.read_bytes() for directory in directories for path in directory.glob("*.*")}
    yield
    assert before == {path: path.read_bytes() for path in before}
    assert not JobScheduler(workspace).list_visible_jobs()
    for record in workspace.models.all():
        assert workspace.load_embedding(record).vectors.shape == (record.words, record.dim)
    for record in workspace.corpora.all():
        assert len(workspace.load_corpus(record).text.ids) == record.tokens


@pytest.fixture
def scheduler(workspace):
    return JobScheduler(workspace)


def count_item_directories(workspace):
    return sum(len(list(store.root.iterdir())) for store in workspace.stores)


@pytest.mark.parametrize("target", ["worker", "app", "both"])
def test_job_completes_after_sigkill_in_each_phase(target, home, workspace, scheduler, groups):
    rng, corpus = random.Random(target), add_large_corpus(workspace)
    sweep = Sweep.plan(workspace, corpus, "skipgram", epochs=60, dims=[4, 8, 16], seeds=2)
    text = io.BytesIO(generate_grouped_text().encode() * 200)

    def stat_points():
        return {path: path.stat().st_mtime_ns for path in sweep.series.get_entry(workspace).directory.glob("*.json")}

    def has_started(job):
        return scheduler.get(job.id).fraction

    cases = [  # (request, condition that triggers the kill, maximum delay after it)
        (create_upload_request(workspace, "read", [("a.txt", text)]), has_started, 0.2),
        (create_train_request(workspace, corpus, "skipgram", {"epochs": 200}, "trained"), has_started, 0.5),
        (sweep.create_request(scheduler.workspace), lambda _: stat_points(), 0.3),
        (
            create_train_request(workspace, groups, "fasttext", {"buckets": 10**6, "epochs": 1}, "saved"),
            lambda _: list(workspace.models.root.glob("*/vectors.npy"))[2:],
            0.05,
        ),
    ]
    with ExitStack() as stack:
        server = stack.enter_context(start_dashboard(home))
        for request, is_triggered, max_delay in cases:
            job = scheduler.submit(request)
            wait_until(lambda: is_triggered(job))  # noqa: B023
            time.sleep(rng.uniform(0, max_delay))
            saved_points, children = stat_points(), server.process.children()
            running = [
                get_worker_process(item) for item in scheduler.list_visible_jobs() if item.state == JobState.RUNNING
            ]
            targets = {"worker": running[:1], "app": [server.process], "both": [server.process, *children]}
            for process in targets[target]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            if target != "worker":
                server.process.wait()
                wait_until(lambda: all(map(has_exited, children)))  # noqa: B023
                server = stack.enter_context(start_dashboard(home))
            assert wait_for_job(scheduler, job).state == JobState.DONE
            assert saved_points.items() <= stat_points().items()
        wait_until(lambda: count_item_directories(workspace) == 6)
    assert [record.name for record in workspace.models.all()] == ["saved", "trained", "before"]
    assert [record.name for record in workspace.corpora.all()] == ["read", "large", "groups"]
    assert not sweep.load_partial_result(workspace).missing


def test_job_killed_after_saving_is_not_repeated(workspace, scheduler, groups):
    job = scheduler.submit(create_train_request(workspace, groups, "cbow", {}, "once"))
    with scheduler.edit_job(job.id) as running:
        running.state, running.attempt, running.heartbeat = JobState.RUNNING, 1, time.time()
    stored = get_job_function("train")(workspace.bind_job(job.id), ignore_progress, **job.params)
    scheduler.recover_jobs(scheduler.list_visible_jobs())
    run_job(scheduler, get_job_function, job.id)
    assert (scheduler.get(job.id).result, len(workspace.models.all())) == (stored, 2)


def test_job_fails_after_server_is_killed_twice(home, scheduler, groups):
    job = submit_endless_job(scheduler, groups)
    for attempt in (1, 2):
        with start_dashboard(home) as server:
            worker = get_worker_process(wait_for_training(scheduler, job, attempt))
            server.process.kill()
            wait_until(lambda: has_exited(worker))  # noqa: B023
    with Supervisor(scheduler, eager=False):
        assert "stopped twice" in wait_for_job(scheduler, job).error


def test_job_survives_lost_message_and_corrupt_queue(home, workspace, groups):
    command = [sys.executable, "-m", "embedlab", "sweep", "groups", "--dims", "4", "--queue"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: JobScheduler(workspace).list_jobs() and (home / "queue.sqlite").exists())
        process.kill()
    (home / "queue.sqlite").write_bytes(b"not a database" * 100)
    (home / "jobs" / "host-0123456789abcdef.json").write_text("{")
    with Supervisor(scheduler := JobScheduler(workspace), eager=False):
        assert wait_for_job(scheduler, scheduler.list_jobs()[0]).state == JobState.DONE


def test_full_disk_fails_only_the_writing_job(tmp_path, workspace):
    (disk := tmp_path / "disk").mkdir()
    mount_command = ["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount_command, capture_output=True).returncode:
        pytest.skip("Filling a disk needs permission to mount a small one.")
    try:
        small_workspace = embedlab.Workspace(shutil.copytree(workspace.root, disk / "home"))
        scheduler, groups = JobScheduler(small_workspace), small_workspace.corpora.get_by_name("groups")
        with Supervisor(scheduler, eager=False):
            too_large = create_train_request(small_workspace, groups, "fasttext", {"buckets": 10**5, "epochs": 1})
            assert wait_for_job(scheduler, scheduler.submit(too_large)).error == DISK_FULL_MESSAGE
            job = wait_for_training(scheduler, submit_endless_job(scheduler, groups))
            with pytest.raises(OSError, match="No space"), (disk / "other").open("wb", buffering=0) as other:
                while scheduler.get(job.id).is_active or other.write(bytes(10**7)):
                    with suppress(OSError):
                        other.write(bytes(4096))
            assert scheduler.get(job.id).error == DISK_FULL_MESSAGE
            with pytest.raises(SystemExit, match="disk is full"), pytest.MonkeyPatch.context() as patch:
                patch.setenv("EMBEDLAB_HOME", str(small_workspace.root))
                main(["train", "groups"])
            expected = embedlab.load("before").neighbours("tool1")
            assert embedlab.load("before", workspace=small_workspace).neighbours("tool1") == expected
            (disk / "other").unlink()
            assert (
                wait_for_job(
                    scheduler, scheduler.submit(create_train_request(small_workspace, groups, "cbow", {}))
                ).state
                == JobState.DONE
            )
        assert count_item_directories(small_workspace) == 3
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="It limits a running process's memory.")
def test_out_of_memory_fails_only_that_job(workspace, scheduler, groups):
    def run_training(**settings):
        return wait_for_job(
            scheduler, scheduler.submit(create_train_request(workspace, groups, "fasttext", {"epochs": 1, **settings}))
        )

    with Supervisor(scheduler, long_workers=1, eager=False):
        worker = get_worker_process(run_training())
        worker.rlimit(psutil.RLIMIT_AS, (worker.memory_info().vms + 2**28,) * 2)
        assert "not enough memory" in run_training(dim=100, buckets=10**6).error
        assert run_training(seed=1).state == JobState.DONE


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("record.json", "truncate"),
        ("vectors.npy", "truncate"),
        ("vectors.npy", "flip"),
        ("words.json", "remove"),
        ("ids.npy", "flip"),
    ],
)
def test_damaged_item_is_marked_and_others_remain_usable(workspace, tmp_path, file, damage, capsys):
    corpus = embedlab.add(texts=[generate_grouped_text(seed=1)], name="text")
    record = corpus if file == "ids.npy" else embedlab.train(corpus, name="model").record
    copy = embedlab.Workspace(shutil.copytree(workspace.root, tmp_path / "copy"))  # so that nothing is cached in memory
    path = copy.root / workspace.get_store(record).get_directory(record).relative_to(workspace.root) / file
    original = path.read_bytes()
    path.write_bytes(
        original[:-9] if damage == "truncate" else original[:-9] + bytes([original[-9] ^ 1]) + original[-8:]
    )
    if damage == "remove":
        path.unlink()

    def load_item():
        return copy.load_corpus(record) if file == "ids.npy" else copy.load_embedding(record)

    with pytest.raises(CorruptFileError, match=f"is damaged, in {file}"):
        load_item()
    assert [(item.id, item.file) for item in copy.list_damaged()] == [(record.id, file)]
    assert record.id not in [item.id for store in copy.stores for item in store.all()]
    assert embedlab.train("groups", workspace=copy).neighbours("tool1")
    damaged_name = copy.list_damaged()[0].name
    if damage == "truncate":
        copy.remove(damaged_name)
    else:
        path.write_bytes(original)
        assert load_item()
    assert not copy.list_damaged()


def test_damaged_cached_result_is_recomputed(workspace, groups):
    add_large_corpus(workspace)
    expected = embedlab.sweep("large", dims=[4], seeds=1).steps
    next(workspace.corpora.root.glob("*/derived/*/4-0.json")).write_text("{")
    assert embedlab.sweep("large", dims=[4], seeds=1).steps == expected


def test_commands_reject_newer_workspace_without_modifying_it(tmp_path, workspace, monkeypatch):
    newer = shutil.copytree(workspace.root, tmp_path / "newer")
    (newer / "workspace.json").write_text(json.dumps({"format": 2}))
    before = {path: path.stat().st_mtime_ns for path in newer.rglob("*")}
    monkeypatch.setenv("EMBEDLAB_HOME", str(newer))
    for command in (["--no-browser"], ["list"], ["worker"], ["train", "groups"], ["remove", "before"]):
        with pytest.raises(SystemExit, match="newer embedlab"):
            main(command)
    assert before == {path: path.stat().st_mtime_ns for path in newer.rglob("*")}


def test_two_dashboards_and_cli_share_a_workspace(home, workspace, scheduler, groups):
    command = [sys.executable, "-m", "embedlab", "train", "groups", "--dim", "5"]
    with start_dashboard(home), start_dashboard(home), ThreadPoolExecutor(4) as pool:
        requests = [create_train_request(workspace, groups, "skipgram", {"dim": 5, "seed": n // 2}) for n in range(12)]
        processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
        with scheduler.edit_job("none"):  # so that no job ends between duplicate submissions
            jobs = {job.id: job for job in map(scheduler.submit, requests)}
        finished_jobs = pool.map(lambda job: wait_for_job(scheduler, job), jobs.values())
        assert [(job.state, job.attempt) for job in finished_jobs] == [(JobState.DONE, 1)] * 6
        assert [process.wait() for process in processes] == [0, 0]
    assert len({model.name for model in workspace.models.all()}) == 9


def test_removing_a_corpus_during_its_jobs(workspace, scheduler):
    corpus = add_large_corpus(workspace)
    with Supervisor(scheduler, eager=False):
        model = wait_for_training(
            scheduler, scheduler.submit(create_train_request(workspace, corpus, "skipgram", {"epochs": 400}, "late"))
        )
        sweep = scheduler.submit(
            Sweep.plan(workspace, corpus, "skipgram", epochs=100).create_request(scheduler.workspace)
        )
        wait_until(lambda: any(job.parent for job in scheduler.list_visible_jobs()))
        workspace.remove("large")
        assert "has been removed" in wait_for_job(scheduler, sweep).error
        assert wait_for_job(scheduler, model).state == JobState.DONE
        wait_until(lambda: not scheduler.list_visible_jobs())
    assert embedlab.load("late").neighbours("tool1")
    with pytest.raises(EmbedlabError, match="corpus has been removed"):
        embedlab.load("late").why("tool1", "tool2")
    assert count_item_directories(workspace) == 3


@pytest.mark.skipif(os.name == "nt", reason="It sends a signal.")
def test_sigint_stops_workers_without_counting_an_attempt(home, scheduler, groups):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it, and children inherit that
    job = submit_endless_job(scheduler, groups)
    with start_dashboard(home) as server:
        wait_for_training(scheduler, job)
        children = server.process.children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 130
        assert all(map(has_exited, children))
    worker = psutil.Popen([sys.executable, "-m", "embedlab", "worker"], stderr=subprocess.DEVNULL)
    wait_until(lambda: (current := scheduler.get(job.id)).attempt == 1 and current.words)
    children = worker.children(recursive=True)
    worker.send_signal(signal.SIGINT)
    assert (worker.wait(60), all(map(has_exited, children))) == (130, True)
    scheduler.cancel(job.id)
    scheduler.recover_jobs(scheduler.list_visible_jobs())
