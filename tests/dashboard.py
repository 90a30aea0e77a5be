"""Start a real dashboard on a free loopback port."""

import os
import re
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import psutil
from helpers import wait_until

APP = str(Path(__file__).parents[1] / "app.py")
# Warming up four spare workers takes more CPU time than a short test does.
_MAIN_WITHOUT_SPARES = "import embedlab.jobs.supervisor as s; s.FIRST_SPARE_SECONDS *= 1e6; import embedlab.__main__"
LAUNCH_COMMANDS = {
    "embedlab": ["-m", "embedlab", "--no-browser", "--port"],
    "without_spares": ["-c", _MAIN_WITHOUT_SPARES, "--no-browser", "--port"],
    "streamlit": ["-m", "streamlit", "run", APP, "--server.port"],
}
WEBSOCKET_HEADERS = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
CLASSROOM_OPTIONS = ["--classroom", "--host", "127.0.0.1"]


@dataclass
class Dashboard:
    process: psutil.Popen
    port: int
    log: Path

    @property
    def url(self):
        return f"http://localhost:{self.port}"

    def send_request(self, path, method="GET", body=None, **headers):
        """Send an HTTP request, and return the response with its content as `body`."""
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            response = connection.getresponse()
            response.body = b"" if response.status == 101 else response.read()
            return response

    def read_passcodes(self):
        """Return the class's passcode and the host key, from the server's log."""
        return wait_until(lambda: re.findall(r"passcode=(\S+)", self.log.read_text()))

    def log_in(self, passcode):
        """Log in with `passcode`, and return the cookie."""
        return self.send_request(f"/?passcode={passcode}").headers["set-cookie"].partition(";")[0]

    def is_listening(self):
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def start_dashboard(home, *options, launcher="embedlab", port=None):
    port = port or find_free_port()
    log = home.with_suffix(f".{port}.log")
    with log.open("w") as output:
        process = psutil.Popen(
            [sys.executable, *LAUNCH_COMMANDS[launcher], str(port), *options],
            env={**os.environ, "EMBEDLAB_HOME": str(home)},
            cwd=home.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        server = Dashboard(process, port, log)
        wait_until(server.is_listening)
        yield server
    finally:
        if process.poll() is None:
            process.terminate()
            process.wait()
    assert "Traceback" not in log.read_text(), log.read_text()
