import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from helpers import build_test_corpus, generate_grouped_text
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

import embedlab
from embedlab.corpus.samples import load_samples

pytest_plugins = ["skip_policy"]

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    # too_slow measures wall time, which depends on the machine's load.
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")
# Hypothesis also draws the constants of imported modules, so a test's examples would depend on the tests before it.
providers._get_local_constants = providers.Constants


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBEDLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def workspace():
    return embedlab.Workspace()


@pytest.fixture
def format_1_workspace(tmp_path):
    """A workspace in storage format 1, and the values that the release which wrote it read back."""
    shutil.unpack_archive(Path(__file__).parent / "fixtures/workspace-format-1.zip", directory := tmp_path / "format-1")
    return embedlab.Workspace(directory / "workspace"), json.loads((directory / "expected.json").read_bytes())


@pytest.fixture
def without_gensim(tmp_path, monkeypatch):
    """Hide gensim from this process and its subprocesses."""
    for name in ["gensim", *(name for name in sys.modules if name.startswith("gensim."))]:
        monkeypatch.setitem(sys.modules, name, None)
    (directory := tmp_path / "site").mkdir()
    (directory / "sitecustomize.py").write_text("import sys\nsys.modules['gensim'] = None\n")
    monkeypatch.setenv("PYTHONPATH", str(directory), prepend=os.pathsep)


@pytest.fixture
def groups(workspace):
    """The record of a stored corpus with 60 words in four groups."""
    return embedlab.add(texts=[generate_grouped_text()], name="groups")


@pytest.fixture(scope="session")
def grouped_view():
    return build_test_corpus(generate_grouped_text()).text


@pytest.fixture(scope="session")
def news():
    """The sample lee-news, as a Corpus outside any workspace."""
    return build_test_corpus(
        *(document.text for _, documents in load_samples()["lee-news"].read().files for document in documents)
    )


def pytest_collection_modifyitems(items):
    """Run the browser tests last, since they are the slowest and need both cores."""
    items.sort(key=lambda item: item.path.parent.name == "browser")
