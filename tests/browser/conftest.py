import os
import shutil
from urllib.parse import urlsplit

import pytest
from dashboard import start_dashboard
from playwright.sync_api import expect, sync_playwright
from steps import TIMEOUT_MS


@pytest.fixture(scope="module")
def chromium():
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")  # the shell needs less CPU
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        abort_test = pytest.fail if os.environ.get("CI") else pytest.skip
        abort_test("The browser tests need Chromium: put it on PATH, or its path in CHROMIUM.")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def first_launch():
    """Whether the server trains the demo model. A test overrides this by parametrising it."""
    return False


@pytest.fixture
def options():
    """The server's command-line options. A module overrides this fixture."""
    return []


@pytest.fixture
def screen():
    """The options of the browser context. A module overrides this fixture."""
    return {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}  # animations cost CPU time


@pytest.fixture
def server(chromium, home, workspace, first_launch, options):
    if not first_launch:
        (home / "launched").touch()
    with start_dashboard(home, *options, launcher="embedlab" if first_launch else "without_spares") as server:
        yield server


@pytest.fixture
def page(chromium, server, screen):
    """A browser page. The test fails if a script raises an error or a request goes to a host other than localhost."""
    context = chromium.new_context(base_url=server.url, **screen)
    context.set_default_timeout(TIMEOUT_MS)
    page, errors, hosts = context.new_page(), [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield page
    context.close()
    assert not errors
    assert hosts <= {"localhost", None}
