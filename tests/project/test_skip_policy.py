"""Test the plugin skip_policy.py in a separate pytest process."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("ci", "expected"), [("", "1 failed, 3 skipped"), ("true", "2 failed, 2 errors")])
def test_gensim_tests_are_skipped_except_in_ci(tmp_path, monkeypatch, without_gensim, ci, expected):
    (directory := tmp_path / "project").mkdir()
    for name in ("conftest.py", "helpers.py", "skip_policy.py"):
        shutil.copy(Path(__file__).parents[1] / name, directory)
    (directory / "test_module.py").write_text("raise ModuleNotFoundError(\"No module named 'gensim'\")")
    (directory / "test_functions.py").write_text(
        "import pytest\n"
        "def test_sample(request): request.getfixturevalue('news')\n"
        "@pytest.mark.gensim\n"
        "def test_marked(): pass\n"
        "def test_other_failure(): assert False\n"
    )
    monkeypatch.setenv("CI", ci)
    command = [sys.executable, "-m", "pytest", "-q", "-Wignore", "--continue-on-collection-errors"]
    summary = subprocess.run(command, cwd=directory, capture_output=True, text=True).stdout.splitlines()[-1]
    assert summary.startswith(f"{expected} in ")
