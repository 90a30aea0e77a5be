"""The server's secure defaults, with both launch commands."""

import subprocess
import sys

import pytest
from dashboard import WEBSOCKET_HEADERS, find_free_port, has_exited, start_dashboard
from helpers import wait_until

import embedlab
from embedlab.jobs.scheduler import JobScheduler
from embedlab.queries.maps import MapConfig
from embedlab.training.train import create_train_request

PCA = MapConfig().to_pca().slug


def fetch_path(server, path, **headers):
    response = server.send_request(path, **headers)
    return response.status, response.body


@pytest.mark.parametrize("launcher", ["embedlab", "streamlit"])
def test_server_is_local_runs_jobs_and_its_workers_exit_with_it(launcher, home, workspace, groups, tmp_path):
    model = embedlab.train(groups, name="a/b 模型")
    model.export(tmp_path / "expected.txt")
    routes = f"/api/models/{model.record.id}"
    with start_dashboard(home, launcher=launcher) as server:
        assert fetch_path(server, "/")[0] == 200
        connections = server.process.net_connections()
        assert {connection.laddr.ip for connection in connections if connection.status == "LISTEN"} == {"127.0.0.1"}
        for path in ("/", "/_stcore/health", f"{routes}/map/{PCA}/first"):
            assert fetch_path(server, path, Host="other.invalid")[0] == 400
        assert (
            fetch_path(server, "/_stcore/stream", Origin=f"http://127.0.0.1:{server.port}", **WEBSOCKET_HEADERS)[0]
            == 101
        )
        assert fetch_path(server, "/_stcore/stream", Origin="http://localhost:1", **WEBSOCKET_HEADERS)[0] == 403

        assert fetch_path(server, f"{routes}/vectors/word2vec") == (200, (tmp_path / "expected.txt").read_bytes())
        for path in (f"{routes}/vectors/pickle", f"{routes}/map/other/first", f"/api/models/missing/map/{PCA}/first"):
            assert fetch_path(server, path)[0] == 404

        JobScheduler(workspace).submit(create_train_request(workspace, groups, "skipgram", {}, "queued"))
        wait_until(lambda: len(workspace.models.all()) == 2)
        wait_until(lambda: len(server.process.children()) >= 3)
        workers = server.process.children()
        server.process.kill()
        server.process.wait()
        wait_until(lambda: all(map(has_exited, workers)))


def test_launch_announces_the_url_opens_a_browser_and_reads_the_apps_config(home, workspace, tmp_path):
    (home / "launched").touch()
    program = (
        "import webbrowser, streamlit as st; from embedlab.cli import main\n"
        "webbrowser.open = lambda url: print(url, st.get_option('server.maxUploadSize'), flush=True)\n"
        "main()"
    )
    command = [sys.executable, "-c", program, "--port", str(port := find_free_port())]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            assert server.stdout.readline() == f"embedlab is at http://localhost:{port} (stop it with Ctrl-C)\n"
            assert server.stdout.readline() == f"http://localhost:{port} 1024\n"
        finally:
            server.terminate()
