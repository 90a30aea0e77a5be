"""Visitors' workspaces, quotas, round-robin scheduling and authentication."""

import gc
import gzip
import io
import json
import threading
import weakref

import numpy as np
import pytest
from dashboard import CLASSROOM_OPTIONS, WEBSOCKET_HEADERS, start_dashboard
from helpers import generate_grouped_text, wait_until
from queued import submit_endless_job, wait_for_job

import embedlab
from embedlab.base.caches import SharedLruCache
from embedlab.base.errors import EmbedlabError, NotFoundError
from embedlab.base.progress import ignore_progress
from embedlab.ingest.corpora import create_upload_request
from embedlab.jobs import queues
from embedlab.jobs.job import JobRequest, JobState
from embedlab.jobs.scheduler import JobScheduler
from embedlab.jobs.supervisor import Supervisor
from embedlab.jobs.worker import run_job
from embedlab.queries.maps import MapConfig, load_map, load_mapped_rows, run_map, save_selection
from embedlab.studies.job_functions import get_job_function
from embedlab.studies.stability import delete_replicas
from embedlab.training.train import create_train_request
from embedlab.ui.credentials import Credentials, load_credentials
from embedlab.workspace.cleanup import remove_stale_files

PCA = MapConfig().to_pca()


@pytest.fixture
def ann(workspace):
    return workspace.open_owner_workspace("ann")


@pytest.fixture
def bob(workspace):
    return workspace.open_owner_workspace("bob")


@pytest.fixture
def groups(groups, workspace):
    workspace.set_shared(groups, True)
    return groups


def list_names(workspace):
    return {record.name for store in workspace.stores for record in store.all()}


def set_quota(workspace, **limits):
    (workspace.root / "allowance.json").write_text(json.dumps(limits))


def test_visitor_reads_shared_items_and_modifies_only_their_own(workspace, groups, ann, bob):
    host_model = embedlab.train(groups, name="hosts").record
    workspace.set_shared(host_model, True)
    private = embedlab.add(texts=[generate_grouped_text(seed=1)], name="diary", workspace=ann)
    model = embedlab.train(private, name="secret", workspace=ann).record
    assert (list_names(workspace), list_names(bob)) == ({"groups", "hosts"},) * 2
    assert list_names(ann) == {"groups", "hosts", "diary", "secret"}
    for other_workspace in (bob, workspace):
        with pytest.raises(NotFoundError):
            other_workspace.load_embedding(model)
        other_workspace.models.remove(model)
    for modify_item in (
        lambda: ann.remove("hosts"),
        lambda: ann.update_record(ann.corpora, groups, min_count=9),
        lambda: delete_replicas(ann, host_model),
    ):
        with pytest.raises(EmbedlabError, match="class"):
            modify_item()
    choice = save_selection(ann, host_model, np.arange(5))
    assert len(load_mapped_rows(ann, host_model, choice)) == 5
    with pytest.raises(NotFoundError):
        load_mapped_rows(bob, host_model, choice)
    embedlab.add(texts=["the host has a diary too"], name="diary")
    workspace.set_shared(workspace.corpora.get_by_name("diary"), True)
    assert list_names(workspace.open_owner_workspace("ann")) == {
        "groups",
        "hosts",
        "diary",
        "diary (the host's)",
        "secret",
    }


def test_identical_work_on_a_sample_is_computed_and_loaded_once(workspace, ann, bob, monkeypatch):
    updates = []
    first = embedlab.train("lee-news", dim=8, name="mine", workspace=ann)
    embedlab.sweep("lee-news", dims=[4], seeds=1, workspace=ann)
    second = embedlab.train("lee-news", dim=8, name="also", workspace=bob, progress=updates.append)
    embedlab.sweep("lee-news", dims=[4], seeds=1, workspace=bob, progress=updates.append)
    assert not updates
    assert first.embedding is second.embedding
    run_map(ann, updates.append, first.record.id, PCA.slug)
    assert load_map(ann, first.record, PCA) is load_map(bob, second.record, PCA)
    assert (list_names(workspace), list_names(bob)) == ({"lee-news"}, {"lee-news", "also"})
    monkeypatch.setitem(remove_stale_files.__globals__, "_STALE_SECONDS", -1)
    for user_workspace, name, remaining_count in ((ann, "mine", 1), (bob, "also", 0)):
        assert user_workspace.models.get_by_name(name) and user_workspace.remove(name)
        remove_stale_files(workspace)
        assert len(workspace.common.all()) == remaining_count


def test_shared_cache_loads_once_and_releases_unused_items():
    class Item:
        pass

    cache, loads, results = SharedLruCache(2), [], []
    threads = [
        threading.Thread(target=lambda: results.append(cache.get(0, lambda: loads.append(1) or Item())))
        for _ in range(20)
    ]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    others = [weakref.ref(cache.get(key, Item)) for key in range(1, 6)]
    gc.collect()
    assert (len(loads), sum(other() is not None for other in others)) == (1, 2)
    assert cache.get(0, Item) is results[0]  # it is still in use


def test_jobs_are_private_and_limited_and_host_can_cancel_any(workspace, groups, ann, bob):
    ann_jobs, bob_jobs, host_jobs = JobScheduler(ann), JobScheduler(bob), JobScheduler(workspace)
    jobs = [submit_endless_job(ann_jobs, groups, seed) for seed in (0, 1, 2, 2)]
    with pytest.raises(EmbedlabError, match="3 active jobs"):
        submit_endless_job(ann_jobs, groups, 3)
    bob_jobs.cancel(jobs[0].id)
    bob_jobs.delete_job(jobs[0].id)
    assert (bob_jobs.list_jobs(), bob_jobs.list_visible_jobs(), bob_jobs.get(jobs[0].id), host_jobs.list_jobs()) == (
        [],
        [],
        None,
        [],
    )
    assert len(host_jobs.list_visible_jobs()) == 3
    host_jobs.cancel(jobs[0].id)
    assert ann_jobs.get(jobs[0].id).state == JobState.CANCELLED
    assert submit_endless_job(ann_jobs, groups, 3).is_active


def test_owners_are_scheduled_round_robin(workspace, ann, bob):
    set_quota(workspace, jobs=9)
    run_order = []

    def get_function(kind):
        return lambda user_workspace, progress, n: run_order.append(f"{user_workspace.owner}{n}") or {}

    def submit_jobs(user_workspace, *numbers):
        for number in numbers:
            JobScheduler(user_workspace).submit(JobRequest("test", {"n": number}, ""))

    submit_jobs(ann, *range(6))
    for _ in range(2):
        run_job(JobScheduler(workspace), get_function, queues.receive_message(workspace.root, "long"))
    submit_jobs(bob, 0, 1)
    while job_id := queues.receive_message(workspace.root, "long"):
        run_job(JobScheduler(workspace), get_function, job_id)
    assert run_order == ["ann0", "ann1", "ann2", "bob0", "ann3", "bob1", "ann4", "ann5"]


def test_quotas_are_enforced_and_only_host_downloads(workspace, groups, ann):
    set_quota(workspace, upload_mb=1, disk_mb=2)
    with pytest.raises(EmbedlabError, match="up to 1 MB"):
        create_upload_request(ann, "big", [(f"{n}.txt", io.BytesIO(b"word " * 150_000)) for n in range(2)])
    with pytest.raises(EmbedlabError, match="your 2 MB"):
        create_train_request(ann, groups, "fasttext", {"dim": 200})
    for kind, params in (
        ("sample", {"sample": "text8"}),
        ("import", {"name": None, "limit": 1, "encoding": None, "model": "a/b"}),
    ):
        with pytest.raises(EmbedlabError, match="for the host"):
            get_job_function(kind)(ann, ignore_progress, **params)
    scheduler = JobScheduler(ann)
    archive = io.BytesIO(gzip.compress(generate_grouped_text().encode() * 30))
    job = scheduler.submit(create_upload_request(ann, "packed", [("a.txt.gz", archive)]))
    run_job(JobScheduler(workspace), get_job_function, job.id)
    assert "your 2 MB" in scheduler.get(job.id).error
    assert ann.count_used_bytes() < 10_000


def test_worker_stores_model_in_visitors_workspace(workspace, groups, ann, bob):
    with Supervisor(JobScheduler(workspace), eager=False):
        jobs = {
            user_workspace: JobScheduler(user_workspace).submit(
                create_train_request(user_workspace, groups, "cbow", {}, user_workspace.owner)
            )
            for user_workspace in (ann, bob)
        }
        assert {wait_for_job(JobScheduler(user_workspace), job).state for user_workspace, job in jobs.items()} == {
            JobState.DONE
        }
    assert (list_names(ann), list_names(workspace), len(workspace.common.all())) == ({"groups", "ann"}, {"groups"}, 1)


def test_new_passcode_invalidates_cookies_and_preserves_identities():
    old, new = Credentials("abc-def-ghj", "key"), Credentials("the new one", "key")
    cookie = old.issue_cookie(" ABC DEF GHJ", "")
    assert old.identify_owner(cookie) not in (None, "host", old.identify_owner(old.issue_cookie("abcdefghj", "")))
    assert (new.identify_owner(cookie), new.issue_cookie("abc-def-ghj", cookie)) == (None, None)
    assert new.identify_owner(new.issue_cookie("the new one", cookie)) == old.identify_owner(cookie)
    assert new.identify_owner(old.issue_cookie("key", "")) == "host"
    for altered in ("", "host", "host" + cookie[32:], cookie[:-1], "é"):
        assert old.identify_owner(altered) is None
        assert old.identify_owner(old.issue_cookie("abcdefghj", altered)) != "host"


def test_only_login_page_is_served_without_passcode(home, workspace, groups):
    (home / "launched").touch()
    host_model = embedlab.train(groups).record
    workspace.set_shared(host_model, True)
    run_map(workspace, lambda _: None, host_model.id, PCA.slug)
    with start_dashboard(home, *CLASSROOM_OPTIONS, "--upload-mb", "1") as server:
        passcode, host_key = server.read_passcodes()
        routes = [
            f"/api/models/{host_model.id}/{end}"
            for end in ("vectors/csv", f"map/{PCA.slug}/first", "neighbours.csv?word=tool1")
        ]
        streamlit_paths = ["/_stcore/health", "/_stcore/host-config", "/favicon.png", "/media/a.svg"]
        for path in ("/", "/train?corpus=groups", *streamlit_paths, *routes):
            response = server.send_request(path)
            assert (response.status, b"Type the passcode" in response.body) == (401, True)
        assert server.send_request("/_stcore/upload_file/a/b", "PUT", b"text").status == 401
        assert server.send_request("/_stcore/stream", **WEBSOCKET_HEADERS).status == 403

        response = server.send_request("/explore?word=tool1", "POST", f"passcode={passcode.upper()}")
        assert (response.status, response.headers["location"]) == (303, "/explore?word=tool1")
        assert "HttpOnly" in response.headers["set-cookie"]
        assert (
            server.send_request(f"//other.invalid/?passcode={passcode}&a=1").headers["location"]
            == "/other.invalid/?a=1"
        )
        ann_cookie, bob_cookie, host_cookie = server.log_in(passcode), server.log_in(passcode), server.log_in(host_key)
        assert {server.send_request(path, Cookie=ann_cookie).status for path in ("/", *routes)} == {200}
        assert server.send_request("/_stcore/stream", Cookie=ann_cookie, **WEBSOCKET_HEADERS).status == 101
        assert (
            server.send_request(
                "/_stcore/stream", Cookie=ann_cookie, Origin="http://localhost:1", **WEBSOCKET_HEADERS
            ).status
            == 403
        )
        assert (
            server.send_request("/_stcore/upload_file/a/b", "PUT", Cookie=ann_cookie, Content_Length="2000000").status
            == 413
        )

        user_workspace = workspace.open_owner_workspace(
            load_credentials(workspace.root).identify_owner(ann_cookie.partition("=")[2])
        )
        private_model = embedlab.train(groups, seed=5, workspace=user_workspace).record
        run_map(user_workspace, lambda _: None, private_model.id, PCA.slug)
        for route in routes:
            path = route.replace(host_model.id, private_model.id)
            assert [
                server.send_request(path, Cookie=cookie).status for cookie in (ann_cookie, bob_cookie, host_cookie)
            ] == [
                200,
                404,
                404,
            ]
            assert (
                server.send_request(route.replace(host_model.id, private_model.common), Cookie=bob_cookie).status == 404
            )

        workspace.set_shared(host_model, False)
        for route in routes:
            assert [server.send_request(route, Cookie=cookie).status for cookie in (ann_cookie, host_cookie)] == [
                404,
                200,
            ]

        assert 429 in [server.send_request(f"/?passcode=guess{n}").status for n in range(30)]
        assert server.send_request("/", Cookie=ann_cookie).status == 200
        wait_until(lambda: server.send_request(f"/?passcode={passcode}").status == 303)


@pytest.mark.parametrize(("launcher", "option"), [("embedlab", "--host"), ("streamlit", "--server.address")])
def test_non_loopback_address_enables_classroom_mode(home, workspace, launcher, option):
    (home / "launched").touch()
    with start_dashboard(home, option, "0.0.0.0", launcher=launcher) as server:
        assert server.send_request("/").status == 401
        assert (
            server.send_request("/", Cookie=server.log_in(server.read_passcodes()[0]), Host="class.invalid").status
            == 200
        )
