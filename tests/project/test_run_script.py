"""Test run.py's installation states in real processes. Downloads are stubbed here; .ci/run performs real ones."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import wait_until

ROOT = Path(__file__).parents[2]
DRIVER = """
import sys, time, venv, run

def record_step(step):
    with open("steps", "a") as file:
        print(step, file=file)
    while (run.ROOT / f"block-{step.split()[0]}").exists():
        time.sleep(0.02)

def install_from_conda_forge():
    record_step("conda")
    if (run.ROOT / "offline").exists():
        return "conda-forge cannot be reached"
    venv.create(run.ENVIRONMENT)

def run_pip(prefix, *arguments):
    record_step(f"pip {arguments[-1]}")
    for name in ("embedlab", "pytest"):
        module = next(prefix.rglob("site-packages")) / f"{name}.py"
        module.write_text("import sys; print(__spec__.name, *sys.argv[1:])")
    return int((run.ROOT / "pip-fails").exists())

original_create = venv.create
venv.create = lambda path, **options: original_create(path, symlinks=True)
run.install_from_conda_forge, run.run_pip = install_from_conda_forge, run_pip
signal = run.signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
sys.exit(run.main(sys.argv[1:]))
"""
FULL_INSTALL = ["conda", "pip .[chinese-samples]"]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # the real embedlab must not shadow the stub
    (directory := tmp_path / "checkout").mkdir()
    for name in ("run.py", "pyproject.toml", ".python-version"):
        shutil.copy(ROOT / name, directory)
    (directory / "driver.py").write_text(DRIVER)
    return directory


def start_script(checkout, *arguments, stderr=subprocess.PIPE):
    command = [sys.executable, "driver.py", *arguments]
    return subprocess.Popen(command, cwd=checkout, text=True, stdout=subprocess.PIPE, stderr=stderr)


def read_steps(checkout):
    return (checkout / "steps").read_text().splitlines() if (checkout / "steps").exists() else []


def run_script(checkout, *arguments):
    """Return stdout, stderr and the installation steps of this run."""
    (checkout / "steps").unlink(missing_ok=True)
    return *start_script(checkout, *arguments).communicate(), read_steps(checkout)


def test_each_extra_is_installed_once(checkout):
    output, _, steps = run_script(checkout, "list", "--json")
    assert (output, steps) == ("embedlab list --json\n", FULL_INSTALL)
    assert run_script(checkout) == ("embedlab\n", "", [])
    output, _, steps = run_script(checkout, "test", "-q")
    assert (output, steps) == ("pytest -q\n", ["pip .[chinese-samples,test]"])
    assert run_script(checkout)[2] == run_script(checkout, "test")[2] == []


def test_a_changed_pyproject_updates_and_a_failed_update_keeps_the_environment(checkout):
    run_script(checkout)
    with (checkout / "pyproject.toml").open("a") as file:
        file.write("# changed\n")
    (checkout / "pip-fails").touch()
    output, errors, steps = run_script(checkout)
    assert (output, steps) == ("", FULL_INSTALL[1:])
    assert "installation failed" in errors
    (checkout / "pip-fails").unlink()
    assert run_script(checkout)[2] == FULL_INSTALL[1:]


def test_another_python_version_or_location_rebuilds(checkout):
    run_script(checkout)
    (checkout / ".python-version").write_text("3.15\n")
    assert run_script(checkout)[2] == FULL_INSTALL
    assert run_script(checkout.rename(checkout.with_name("moved")))[2] == FULL_INSTALL


@pytest.mark.parametrize(("marker", "backup_count"), [("installed-chinese-samples", 0), ("pyvenv.cfg", 1)])
def test_the_previous_releases_environment_is_replaced_and_a_foreign_one_is_kept(checkout, marker, backup_count):
    (checkout / ".venv/lib").mkdir(parents=True)
    for name in (marker, "lib/old.py"):
        (checkout / ".venv" / name).touch()
    assert run_script(checkout)[2] == FULL_INSTALL
    assert not (checkout / ".venv/lib/old.py").exists()
    assert len(list(checkout.glob(".venv.backup-*/.venv/lib/old.py"))) == backup_count


@pytest.mark.parametrize("step", ["conda", "pip"])
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_installation_starts_again(checkout, step, signal_number):
    (checkout / f"block-{step}").touch()
    process = start_script(checkout)
    wait_until(lambda: any(line.startswith(step) for line in read_steps(checkout)))
    process.send_signal(signal_number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode
    (checkout / f"block-{step}").unlink()
    output, _, steps = run_script(checkout)
    assert (output, steps, list(checkout.glob(".venv.backup-*"))) == ("embedlab\n", FULL_INSTALL, [])


def test_a_concurrent_run_waits_and_installs_nothing(checkout):
    (checkout / "block-pip").touch()
    first = start_script(checkout)
    wait_until(lambda: read_steps(checkout) == FULL_INSTALL)
    with (checkout / "errors").open("w") as errors:
        second = start_script(checkout, stderr=errors)
    wait_until(lambda: "Waiting for another run.py" in (checkout / "errors").read_text())
    (checkout / "block-pip").unlink()
    assert [process.communicate()[0] for process in (first, second)] == ["embedlab\n"] * 2
    assert read_steps(checkout) == FULL_INSTALL


def test_without_conda_forge_a_plain_environment_is_used(checkout):
    (checkout / "offline").touch()
    output, errors, steps = run_script(checkout)
    assert (output, steps, errors.count("conda-forge cannot be reached")) == ("embedlab\n", FULL_INSTALL, 1)
    assert run_script(checkout) == ("embedlab\n", ".venv has no gensim. To try conda-forge again, delete .venv.\n", [])
