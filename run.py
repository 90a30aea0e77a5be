"""Install embedlab into .venv and start it. This script needs only the standard library.

python run.py         start the dashboard; further arguments go to the `embedlab` command
python run.py test    run the tests; further arguments go to pytest
"""

import hashlib
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
STATE_FILE = ENVIRONMENT / "embedlab.json"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
CHANNEL = os.environ.get("EMBEDLAB_CONDA_CHANNEL", "conda-forge")

# Runs in a temporary virtual environment that holds py-rattler. Arguments: channel, Python version, prefix.
RATTLER_SCRIPT = """
import asyncio, os, sys, rattler

async def install(channel, python_version, prefix):
    specs, system = [f"python={python_version}", "gensim", "pip"], rattler.VirtualPackage.detect()
    gateway = rattler.Gateway(client=rattler.Client(timeout=int(os.environ.get("EMBEDLAB_CONDA_TIMEOUT", 30))))
    records = await rattler.solve([channel], specs, gateway, virtual_packages=system)
    await rattler.install(records, prefix)

asyncio.run(install(*sys.argv[1:]))
"""


def print_status(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def get_python(prefix: Path) -> Path:
    """Return the interpreter of a virtual environment or a conda prefix."""
    if os.name != "nt":
        return prefix / "bin/python"
    return prefix / ("Scripts/python.exe" if (prefix / "pyvenv.cfg").exists() else "python.exe")


def run_pip(prefix: Path, *arguments: str) -> int:
    """Run `pip install` with `arguments` in the environment `prefix`, and return its exit code."""
    command = [str(get_python(prefix)), "-m", "pip", "install", "--no-warn-script-location", *arguments]
    return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr)


@contextmanager
def lock_environment() -> Iterator[None]:
    """Exclude other copies of this script. SQLite's lock is portable, and is released when its process dies."""
    with closing(sqlite3.connect(ROOT / ".venv.lock", timeout=0.2)) as lock:
        has_reported = False
        while not lock.in_transaction:
            try:
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if not has_reported:
                    print_status("Waiting for another run.py, which is installing into .venv.")
                has_reported = True
        yield


def read_state() -> dict[str, Any]:
    """Return what is installed, or {} if .venv is missing, incomplete, moved or made for another Python."""
    with suppress(OSError, ValueError):
        state: dict[str, Any] = json.loads(STATE_FILE.read_bytes())
        if (state.get("root"), state.get("python")) == (str(ROOT), PYTHON_VERSION) and get_python(ENVIRONMENT).exists():
            return state
    return {}


def reset_environment() -> None:
    """Leave .venv empty and marked as incomplete. A .venv that no run.py made is moved aside, not deleted."""
    if Path(sys.base_prefix) == ENVIRONMENT:
        sys.exit("The Python in .venv cannot replace itself. Start run.py with another Python.")
    if any(ENVIRONMENT.glob("*")) and not (STATE_FILE.exists() or any(ENVIRONMENT.glob("installed-*"))):
        backup = Path(tempfile.mkdtemp(prefix=".venv.backup-", dir=ROOT))
        print_status(f".venv was not made by run.py. Moving it to {backup.name}.")
        ENVIRONMENT.rename(backup / ENVIRONMENT.name)
    ENVIRONMENT.mkdir(exist_ok=True)
    STATE_FILE.write_text("{}")  # first, so that an interrupted reset is still recognised as run.py's
    for path in set(ENVIRONMENT.iterdir()) - {STATE_FILE}:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def install_from_conda_forge() -> str | None:
    """Install Python and gensim into .venv. Return the cause of a failure, or None."""
    with tempfile.TemporaryDirectory() as directory:
        bootstrap = Path(directory)
        venv.create(bootstrap, with_pip=True, symlinks=os.name != "nt")
        if run_pip(bootstrap, "--quiet", "--only-binary=:all:", "py-rattler>=0.30.2"):
            return "py-rattler could not be installed"
        # The traceback goes to a file, so that stderr stays a terminal for rattler's progress bars.
        script = f"import sys; sys.stderr = open({str(bootstrap / 'errors')!r}, 'w')\n{RATTLER_SCRIPT}"
        command = [str(get_python(bootstrap)), "-c", script, CHANNEL, PYTHON_VERSION, str(ENVIRONMENT)]
        if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0:
            return None
        is_unsolvable = "SolverError" in (bootstrap / "errors").read_text(errors="replace")
        return "conda-forge has no gensim for this system" if is_unsolvable else "conda-forge cannot be reached"


def create_environment() -> dict[str, Any]:
    """Create .venv from conda-forge, or else as a virtual environment without gensim. Return its state."""
    print_status(f"Fetching Python {PYTHON_VERSION} and gensim from conda-forge into .venv (about 120 MB, once).")
    reset_environment()
    if failure := install_from_conda_forge():
        if sys.version_info[:2] < tuple(map(int, PYTHON_VERSION.split("."))):
            sys.exit(f"{failure}, and without it run.py needs Python {PYTHON_VERSION} or later.")
        print_status(f"{failure}: continuing with a plain virtual environment, without gensim.")
        reset_environment()
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    return {"root": str(ROOT), "python": PYTHON_VERSION, "gensim": not failure, "pyproject": None, "extras": []}


def ensure_environment(extras: set[str]) -> None:
    """Install `extras` of the current pyproject.toml, unless they are installed already."""
    pyproject_hash = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()

    def is_current(state: dict[str, Any]) -> bool:
        return state.get("pyproject") == pyproject_hash and extras <= set(state["extras"])

    if is_current(state := read_state()):
        if not state["gensim"]:
            print_status(".venv has no gensim. To try conda-forge again, delete .venv.")
        return
    with lock_environment():
        if is_current(state := read_state()):
            return
        state = state or create_environment()
        all_extras = sorted(extras | set(state["extras"]))
        print_status("Installing embedlab and its libraries into .venv. This takes a minute or two.")
        STATE_FILE.write_text("{}")  # an interrupted pip may leave a partial package that looks installed
        exit_code = run_pip(ENVIRONMENT, "--editable", f".[{','.join(all_extras)}]")
        if exit_code == 0:
            state |= {"pyproject": pyproject_hash, "extras": all_extras}
        if exit_code >= 0:  # pip has rolled a failure back, unless a signal killed it
            STATE_FILE.write_text(json.dumps(state))
        if exit_code:
            sys.exit(f"The installation failed: pip exited with code {exit_code}. See its output above.")


def main(arguments: list[str]) -> int:
    is_test = arguments[:1] == ["test"]
    os.environ["PYTHONNOUSERSITE"] = "1"  # unlike a virtual environment, a conda prefix reads the user's packages
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        ensure_environment({"chinese-samples", "test"} if is_test else {"chinese-samples"})
    except KeyboardInterrupt:
        print_status("\nThe installation was interrupted. Run the same command to start it again.")
        return 130
    command = ["pytest", *arguments[1:]] if is_test else ["embedlab", *arguments]
    child = subprocess.Popen([get_python(ENVIRONMENT), "-P", "-m", *command], cwd=ROOT if is_test else None)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    while child.returncode is None:
        with suppress(KeyboardInterrupt):  # the child gets Ctrl-C too, and stops its workers first
            child.wait()
    return child.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
