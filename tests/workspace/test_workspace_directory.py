"""Which directories open as a workspace, which files cleanup deletes, and read-only workspaces."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import embedlab
from embedlab.base.errors import CorruptFileError, EmbedlabError
from embedlab.cli import main
from embedlab.ingest.uploads import delete_abandoned_uploads, save_upload
from embedlab.jobs.job import JobRequest
from embedlab.jobs.scheduler import JobScheduler
from embedlab.workspace.charges import evict_cache
from embedlab.workspace.cleanup import remove_stale_files
from embedlab.workspace.files import read_json

ID, HASH = "0123456789abcdef", "0123456789abcdef0123"
requires_posix = pytest.mark.skipif(os.name == "nt", reason="It needs symlinks or POSIX permissions.")


def write_files(root, names, content="the user's"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)


def read_tree(root):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in root.rglob("*")}


def make_stale(root):
    for path in root.rglob("*"):
        os.utime(path, (0, 0))


def run_every_cleanup(workspace):
    scheduler = JobScheduler(workspace)
    scheduler.submit(JobRequest("test", {}, "title"))
    scheduler.list_jobs()
    remove_stale_files(workspace)
    delete_abandoned_uploads(scheduler)
    evict_cache(workspace.open_owner_workspace("ann").root, workspace.root)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("thesis.draft", "text"),
        ("jobs/a.json", "{}"),
        (".git/HEAD", "text"),
        ("workspace.json", '{"folders": []}'),
        ("workspace.json", '{"format": 1, "projects": {}}'),
        ("workspace.json", '{"format": "yaml"}'),
        ("workspace.json", '{"format": true}'),
        ("workspace.json", "[1]"),
        ("workspace.json", ""),
        ("workspace.json/a", ""),
    ],
)
def test_another_programs_directory_is_refused_unmodified(home, name, content):
    write_files(home, [name], content)
    before = read_tree(home)
    for command in (["list"], ["worker"], ["--no-browser"], ["train", "kingdom"], ["remove", "a"]):
        with pytest.raises(SystemExit, match="Set EMBEDLAB_HOME to a new or empty directory"):
            main(command)
    assert read_tree(home) == before


def test_a_file_is_refused(home):
    home.write_text("text")
    with pytest.raises(EmbedlabError, match="not a directory"):
        embedlab.Workspace()


@pytest.mark.parametrize("name", ["lost+found/#12", ".DS_Store", "desktop.ini", f".{ID}.draft"])
def test_system_files_and_an_interrupted_creation_count_as_empty(home, name):
    write_files(home, [name], "{")
    assert not embedlab.Workspace().models.all()
    assert (home / name).exists()


def test_a_workspace_that_is_created_concurrently_is_accepted(home, tmp_path, monkeypatch):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(embedlab.Workspace, [tmp_path / str(index // 8) for index in range(80)]))
    original_iterdir = Path.iterdir

    def create_then_list(path):
        monkeypatch.setattr(Path, "iterdir", original_iterdir)
        embedlab.Workspace(home)
        return original_iterdir(path)

    monkeypatch.setattr(Path, "iterdir", create_then_list)
    assert embedlab.Workspace(home).models.root.exists()


def test_cleanup_deletes_only_embedlabs_files(workspace):
    visitor = workspace.open_owner_workspace("ann")
    user_names = [
        *("thesis.draft", ".thesis.draft", "notes/old.draft", "queue.sqlite.backup", "queue-hosts/me@work.lock"),
        *("jobs/a.json", "jobs/ended/host-a.json", f"jobs/report-{ID}.json", "jobs/b.json/c", "jobs/reserve"),
        *("uploads/photo.jpg", "uploads/holiday/0", f"uploads/{ID}/photo.jpg", "visitors/list/uploads/a/0"),
        *("models/bert/unfinished", "models/gpt/record.json", "corpora/notes.txt", "visitors/other/workspace.json"),
        *("visitors/ann/notes/a/derived/my-plot", f"visitors/ann/models/{ID}/derived/my-plot"),
        "visitors/ann/charges/invoice.json",
    ]
    own_names = [f".{ID}.draft", f"jobs/host-{ID}.json", f"uploads/{ID}/0", f"corpora/{ID}/unfinished"]
    own_names += [f"common/{HASH}/unfinished", f"visitors/ann/models/{ID}/derived/map-{HASH}/result.json"]
    write_files(workspace.root, [*user_names, *own_names, "queue.sqlite"], "not JSON" * 100)
    (visitor.root / f"charges/{HASH}.json").write_text('"notes"')
    upload = save_upload(visitor, [("a.txt", io.BytesIO(b"text"))])
    make_stale(workspace.root)
    run_every_cleanup(workspace)
    assert {(workspace.root / name).read_text() for name in user_names} == {"not JSON" * 100}
    assert not [name for name in [*own_names, f"visitors/ann/uploads/{upload}"] if (workspace.root / name).exists()]
    assert not workspace.list_damaged()


@requires_posix
def test_cleanup_and_remove_do_not_follow_symlinks(workspace, groups, tmp_path):
    outside = tmp_path / "outside"
    write_files(outside, ["unfinished", "0", f".{ID}.draft", f"map-{HASH}/a"])
    shutil.move(workspace.corpora.get_directory(groups), outside / "corpus")
    links = {f"corpora/{groups.id}": outside / "corpus", f"jobs/host-{ID}.json": outside / "0"}
    for name in ("link", f"models/{ID}", f"uploads/{ID}", f"visitors/ann/models/{ID}/derived"):
        links[name] = outside
    workspace.open_owner_workspace("ann")
    for name, target in links.items():
        (workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.root / name).symlink_to(target)
    make_stale(outside)
    before = read_tree(outside)
    run_every_cleanup(workspace)
    workspace.remove("groups")
    assert (read_tree(outside), workspace.corpora.all()) == (before, [])


@pytest.mark.parametrize("name", ["experiments/classroom.json", "derived/home/allowance.json"])
def test_a_damaged_file_outside_the_cache_is_kept(tmp_path, name):
    write_files(tmp_path, [name], "{")
    with pytest.raises(CorruptFileError):
        read_json(tmp_path / name)
    assert (tmp_path / name).exists()


RUN_UNPRIVILEGED = """
import contextlib, ctypes, io, json, os, sys

# Root ignores permissions until it drops its capabilities. Another uid could not read a private checkout or Python.
if os.getuid() == 0:
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # _LINUX_CAPABILITY_VERSION_3, and this thread
    assert ctypes.CDLL(None).capset(header, (ctypes.c_uint32 * 6)()) == 0

from embedlab.cli import main

def run_command(arguments):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())) as output:
        try:
            main(arguments)
        except SystemExit as error:
            return str(error.code)
        output.seek(0)
        return output.read()

commands = json.loads(sys.argv[1])
print(json.dumps([run_command(arguments) for arguments in commands]))
"""


@requires_posix
def test_a_read_only_workspace_can_be_read_and_writing_gives_one_error(workspace, groups):
    model = embedlab.train(groups, dim=4, name="model")
    damaged = embedlab.train(groups, dim=4, name="truncated").record
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name).resolve()
        root = shutil.copytree(workspace.root, directory / "home")
        write_files(root, [f"models/{ID}/unfinished", f".{ID}.draft", f"models/{damaged.id}/words.json"])
        (root / "common").rmdir()  # some archivers drop empty directories
        model.export(vectors := directory / "vectors.txt")
        make_stale(root)
        for path in (root, *root.rglob("*"), vectors):
            path.chmod(0o555 if path.is_dir() else 0o444)
        directory.chmod(0o777)
        reads = [["list", "--json"], ["neighbours", "model", "tool1"], ["export", "model", f"{directory}/copy.txt"]]
        writes = [["add", str(vectors), "--name", "a"], ["prepare", "groups", "--name", "a"], ["remove", "model"]]
        writes += [["train", "groups"], ["train", "kingdom"], ["sweep", "groups"], ["import", str(vectors)]]
        writes += [["evaluate", "model"], ["shrink", "model", "--dim", "2"], ["compare", "model"], ["race", "groups"]]
        writes += [["neighbours", "model", "tool1", "--stability"], ["worker"], ["--no-browser"]]
        command = [sys.executable, "-c", RUN_UNPRIVILEGED, json.dumps([*reads, *writes])]
        environment = os.environ | {"EMBEDLAB_HOME": str(root), "NUMBA_CACHE_DIR": str(directory / "numba")}
        process = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        assert process.returncode == 0, process.stderr
        listing, neighbours, _, *errors = json.loads(process.stdout)
        assert [item["name"] for item in json.loads(listing)["models"]] == ["model"]
        assert [item["name"] for item in json.loads(listing)["damaged"]] == ["truncated"]
        assert model.neighbours("tool1")[0].word in neighbours
        assert (directory / "copy.txt").read_bytes() == vectors.read_bytes()
        assert errors == [errors[0]] * len(writes)
        assert f"The workspace {root} is read-only" in errors[0]
