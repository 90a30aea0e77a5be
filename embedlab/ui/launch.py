"""Serve app.py and open a browser, which is what `embedlab` does without a subcommand."""

import os
import runpy
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from dataclasses import replace

from embedlab.base.errors import EmbedlabError
from embedlab.base.paths import SITE_DIRECTORY
from embedlab.jobs.queues import check_queue
from embedlab.ui.classroom.links import format_base_url, format_host_link, get_local_address
from embedlab.ui.credentials import CLASSROOM_VARIABLE, LOOPBACK_HOSTS, is_classroom, load_credentials
from embedlab.ui.lifespan import SERVER_STARTED
from embedlab.workspace.quota import save_quota
from embedlab.workspace.workspace import Workspace


def run_server(host: str | None, port: int | None, classroom: bool, limits: dict[str, int], open_browser: bool) -> None:
    """Serve the dashboard at `host` and `port` until interrupted. `limits` overrides fields of the stored quota."""
    workspace = Workspace()  # an unusable workspace or queue is reported before the server starts
    check_queue(workspace.root)
    host = host or ("0.0.0.0" if classroom else "127.0.0.1")
    if classroom or host not in LOOPBACK_HOSTS:
        os.environ[CLASSROOM_VARIABLE] = "1"
        load_credentials(workspace.root)
        save_quota(workspace.root, replace(workspace.quota, **limits))
    elif limits:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in limits)
        raise EmbedlabError(f"The limits for visitors ({flags}) need --classroom.")
    config = {
        "server.address": host,
        "server.port": _find_free_port(host, port),
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }
    threading.Thread(target=_announce_url, args=(open_browser,), daemon=True).start()
    sys.argv = [str(SITE_DIRECTORY / "app.py")]  # App.run looks for .streamlit/ and the pages beside sys.argv[0]
    runpy.run_path(sys.argv[0])["app"].run(config=config)


def _find_free_port(host: str, requested_port: int | None) -> int:
    for port in range(8501, 8601) if requested_port is None else [requested_port]:
        if 0 < port < 2**16:  # create_server leaks its socket for a port out of range
            with suppress(OSError):
                socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
                return port
    raise EmbedlabError(f"Port {port} is not available at {host}. Choose another with --port or --host.")


def _announce_url(open_browser: bool) -> None:
    SERVER_STARTED.wait()
    print(f"embedlab is at {format_base_url(get_local_address())} (stop it with Ctrl-C)", flush=True)
    if open_browser:
        webbrowser.open(format_host_link() if is_classroom() else format_base_url(get_local_address()))
