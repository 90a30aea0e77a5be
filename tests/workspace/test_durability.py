"""The order of syncs and renames that a power loss depends on, and kills at random moments."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import embedlab
from embedlab.base.arrays import load_memmap, load_npz
from embedlab.base.errors import CorruptFileError
from embedlab.base.progress import ignore_progress
from embedlab.corpus.preparation import Preparation
from embedlab.ingest.preparation import create_prepare_request, run_prepare
from embedlab.ingest.uploads import save_upload
from embedlab.jobs.job import JobRequest
from embedlab.jobs.scheduler import JobScheduler
from embedlab.workspace.cache import get_cache_entry
from embedlab.workspace.choices import save_choice

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows cannot sync a directory, or fork.")
BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


class DiskModel:
    """What POSIX guarantees after a power loss: each file's size and each directory's names at its last fsync."""

    def __init__(self, root):
        self.root, self.synced, self.sync_count = root, {}, 0
        self.before_rename = lambda source, target: None

    def record_sync(self, descriptor):
        self.sync_count += 1
        inode = os.fstat(descriptor).st_ino
        for path in (self.root, *self.root.rglob("*")):
            if path.stat().st_ino == inode:
                is_directory = path.is_dir()
                self.synced[inode] = (
                    {(p.name, p.stat().st_ino) for p in path.iterdir()} if is_directory else path.stat().st_size
                )

    def has_content(self, path):
        return self.synced.get(path.stat().st_ino) == path.stat().st_size

    def has_name(self, path):
        names = self.synced.get(path.parent.stat().st_ino, ()) if path != self.root else None
        return names is None or ((path.name, path.stat().st_ino) in names and self.has_name(path.parent))

    def is_durable(self, *paths):
        return all(self.has_content(path) and self.has_name(path) for path in paths)


@pytest.fixture
def disk(workspace, monkeypatch):
    disk, original_replace = DiskModel(workspace.root), Path.replace

    def replace(source, target):
        disk.before_rename(source, target)
        return original_replace(source, target)

    monkeypatch.setattr(os, "fsync", disk.record_sync)
    monkeypatch.setattr(Path, "replace", replace)
    return disk


def list_item_files(directory):
    return [*directory.glob("*.npy"), *directory.glob("*.json")]


def test_an_item_is_durable_before_it_is_listed_and_before_the_replaced_item_is_removed(workspace, disk):
    steps = []

    def check_rename(source, target):
        if target.name == "record.json":
            steps.append(("publish", disk.has_content(source) and disk.is_durable(*list_item_files(target.parent))))
        elif source.name == "record.json":
            (new_directory,) = set(workspace.corpora.root.iterdir()) - {source.parent}
            steps.append(("remove", disk.is_durable(new_directory / "record.json", *list_item_files(new_directory))))

    disk.before_rename = check_rename
    corpus = embedlab.add(texts=["a b c d e f"] * 50, name="text")
    run_prepare(workspace, ignore_progress, **create_prepare_request(corpus, Preparation(lowercase=False)).params)
    embedlab.train("text", dim=2)
    assert steps == [("publish", True), ("publish", True), ("remove", True), ("publish", True)]


def test_renames_choices_sharing_uploads_and_cached_arrays_are_durable(disk, workspace, groups):
    directory = workspace.corpora.get_directory(groups)
    workspace.update_record(workspace.corpora, groups, name="renamed")
    assert disk.is_durable(directory / "record.json")
    key = save_choice(workspace, groups, [1, 2])
    assert disk.is_durable(directory / "choices" / f"{key}.json")
    for shared in (True, False):
        workspace.set_shared(groups, shared)
        assert ("shared" in dict(disk.synced[directory.stat().st_ino])) == shared
    upload = save_upload(workspace, [("a.txt", io.BytesIO(b"text"))])
    assert disk.is_durable(*(workspace.root / "uploads" / upload).iterdir())
    (entry := get_cache_entry(workspace, groups, "test")).write_array(np.ones(9), "a.npy")
    assert disk.is_durable(entry.directory / "a.npy")


def test_job_progress_and_cached_json_are_not_synced(workspace, groups, disk):
    scheduler = JobScheduler(workspace)
    job, disk.sync_count = scheduler.submit(JobRequest("test", {}, "title")), 0
    with scheduler.edit_job(job.id) as edited:
        edited.update_progress("stage", 0.5)
    get_cache_entry(workspace, groups, "test").write_json([1])
    assert disk.sync_count == 0


@pytest.mark.parametrize("is_experiment", [False, True])
def test_an_unsynced_cache_file_with_a_lost_block_is_discarded(workspace, groups, is_experiment):
    entry = get_cache_entry(workspace, None if is_experiment else groups, "test")
    entry.write_json(list(range(3000)))
    entry.write_arrays({"a": np.arange(1, 3000), "b": np.arange(1, 3000)}, "arrays.npz")
    for name, read_file in (("result.json", lambda _: entry.read_json()), ("arrays.npz", load_npz)):
        content = (path := entry.directory / name).read_bytes()
        for start in range(0, len(content), 512):
            zeroed = content[:start] + bytes(len(content[start : start + 512])) + content[start + 512 :]
            for damaged_content in (content[:start], zeroed):
                path.write_bytes(damaged_content)
                with pytest.raises(CorruptFileError, match="discarded"):
                    read_file(path)
                assert not path.exists()


def test_a_damaged_array_is_discarded_with_the_result_that_refers_to_it(workspace, groups):
    entry = get_cache_entry(workspace, groups, "test")
    entry.write_array(np.ones(99), "vectors.npy")
    for name in ("result.json", "vectors.json", "other.json"):
        entry.write_json({}, name)
    os.truncate(entry.directory / "vectors.npy", 200)
    with pytest.raises(CorruptFileError, match="discarded"):
        load_memmap(entry.directory / "vectors.npy")
    assert [path.name for path in entry.directory.iterdir()] == ["other.json"]


def run_crashes(patch, *arguments):
    code = f"import sys; sys.path.insert(0, {str(BENCHMARKS)!r}); import crashes\n{patch}\ncrashes.main()"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_random_kills_lose_nothing():
    process = run_crashes("", "--kills", "35")
    assert process.returncode == 0, process.stderr
    assert "all | 35 |" in process.stdout


REMOVE_BEFORE_PUBLISHING = """
original_publish = crashes.embedlab.Workspace.publish_item
def publish(workspace, store, record, predecessor=None):
    if predecessor:
        store.remove(predecessor)
    return original_publish(workspace, store, record)
crashes.embedlab.Workspace.publish_item = publish
"""


def test_random_kills_detect_a_wrong_publishing_order():
    process = run_crashes(REMOVE_BEFORE_PUBLISHING, "--kills", "15", "--operations", "prepare")
    assert "an item is lost or altered" in process.stderr
