"""Utilities for the benchmarks that need a server. Importing this module makes the tests' helpers importable."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, Popen

from playwright.sync_api import sync_playwright

sys.path += [str(Path(__file__).parents[1] / directory) for directory in ("tests", "tests/browser")]
from dashboard import Dashboard, find_free_port
from helpers import wait_until

VIEWPORT = {"width": 1280, "height": 720}


@contextmanager
def launch_chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"])


@contextmanager
def start_streamlit(script_name, directory) -> Iterator[Dashboard]:
    """Serve the baseline app `script_name` on a free loopback port, with `directory` as its argument."""
    port, script, log_path = find_free_port(), Path(__file__).with_name(script_name), directory / "streamlit.log"
    command = [sys.executable, "-m", "streamlit", "run", script, "--server.port", str(port), "--", directory]
    with log_path.open("w") as log, Popen(command, cwd=script.parents[1], stdout=DEVNULL, stderr=log) as process:
        try:
            wait_until((server := Dashboard(process, port, log_path)).is_listening)
            yield server
        finally:
            process.terminate()
