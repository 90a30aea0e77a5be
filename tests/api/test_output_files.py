"""Exports and reports never damage an existing file, and have the content that their suffix declares."""

import bz2
import errno
import gzip
import lzma
import os
import signal
import stat
import subprocess
import sys
from compression import zstd
from pathlib import Path

import numpy as np
import pytest

import embedlab
from embedlab.api import output_files
from embedlab.embedding.export import ALL_FORMATS

EXPECTED = b"2 2\nking 1 2\nqueen 3 4\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX descriptors, modes and signals")


def import_model(tmp_path, name, content):
    (tmp_path / "source.txt").write_bytes(content)
    return embedlab.import_vectors(tmp_path / "source.txt", name=name)


@pytest.fixture
def model(tmp_path):
    return import_model(tmp_path, "m", EXPECTED)


@pytest.fixture
def other_model(tmp_path):
    return import_model(tmp_path, "other", b"2 2\ncat 5 6\ndog 7 8\n")


@pytest.fixture
def directory(tmp_path, monkeypatch):
    (path := tmp_path / "output").mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture(params=["O_TMPFILE", "named"])
def temporary_file_kind(request, monkeypatch):
    if request.param == "named":
        monkeypatch.setattr(os, "O_TMPFILE", 0, raising=False)  # opening the directory then fails


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@posix_only
@pytest.mark.parametrize("path", ["-", "/dev/stdout", "/dev/fd/1"])
def test_stdout_is_appended_to_and_the_summary_goes_to_stderr(model, directory, path):
    (log := directory / "log").write_bytes(b"earlier\n")
    with log.open("ab") as stdout:
        command = [sys.executable, "-m", "embedlab", "export", "m", path]
        result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, check=True)
    assert read_files(directory) == {"log": b"earlier\n" + EXPECTED}
    assert b"Wrote 2 words" in result.stderr


@posix_only
def test_a_descriptor_keeps_its_offset_and_its_access_mode(model, directory):
    with Path("log").open("wb", buffering=0) as file:
        file.write(b"before\n")
        Path("link").symlink_to(f"/dev/fd/{file.fileno()}")
        model.export("link")
        file.write(b"after\n")
        with pytest.raises(embedlab.EmbedlabError, match="two files"):
            model.export("link", "projector")
    with Path("log").open("rb") as file, pytest.raises(embedlab.EmbedlabError, match="Cannot write /dev/fd"):
        model.export(f"/dev/fd/{file.fileno()}")
    assert Path("log").read_bytes() == b"before\n" + EXPECTED + b"after\n"


@posix_only
def test_modes_and_symlinks_are_kept(model, directory, temporary_file_kind):
    (target := Path("target.txt")).write_bytes(b"old")
    Path("link.txt").symlink_to(target)
    target.chmod(0o400)
    with pytest.raises(embedlab.EmbedlabError, match="read-only"):
        model.export("link.txt")
    assert target.read_bytes() == b"old"
    target.chmod(0o640)
    model.export("link.txt")
    assert (stat.S_IMODE(target.stat().st_mode), Path("link.txt").is_symlink()) == (0o640, True)
    assert read_files(directory) == {"link.txt": EXPECTED, "target.txt": EXPECTED}
    Path("reference").touch()
    assert model.export("new.txt")[0].stat().st_mode == Path("reference").stat().st_mode


@pytest.mark.parametrize(("suffix", "module"), [(".GZ", gzip), (".bz2", bz2), (".xz", lzma), (".Zst", zstd)])
@pytest.mark.parametrize("name", ALL_FORMATS)
def test_compressed_exports_decompress_and_import(model, directory, name, suffix, module):
    uncompressed = model.export(f"a{ALL_FORMATS[name].suffix}")[0]
    compressed = model.export(f"b{ALL_FORMATS[name].suffix.upper()}{suffix}")[0]
    assert module.decompress(compressed.read_bytes()) == uncompressed.read_bytes()
    imported = embedlab.import_vectors(compressed)
    assert (imported.words, imported.vectors.tolist()) == (["king", "queen"], [[1, 2], [3, 4]])


def test_numpy_loads_an_npy_export(model, directory):
    assert model.export("x.npy") == [Path("x.npy"), Path("x.words.tsv")]
    np.testing.assert_array_equal(np.load("x.npy"), np.float32([[1, 2], [3, 4]]), strict=True)


@pytest.mark.parametrize(
    ("path", "format_name", "cause"),
    [
        *((f"x{suffix}", None, f"suffix {suffix}") for suffix in (".json", ".ZIP", ".npz", ".safetensors")),
        ("x.tar.gz", None, "suffix .tar"),
        ("x.txt.gz.gz", None, "suffix .gz"),
        ("x.npy", "word2vec", "suffix .npy"),
        ("x.glove.txt", "word2vec", "suffix .glove.txt"),
        ("missing/x.txt", None, "No such file"),
        ("missing/", None, "directory"),
        ("", None, "empty"),
        ("x" * 300, None, "Cannot write"),
    ],
)
def test_an_invalid_target_is_rejected(model, directory, path, format_name, cause):
    with pytest.raises(embedlab.EmbedlabError, match=cause):
        model.export(path, format_name)
    assert not read_files(directory)


@pytest.mark.parametrize(
    "files",
    [
        {"x.metadata.tsv": b"notes\n"},
        {"x.metadata.tsv": b"word\trank\ncat\t1\n"},
        {"x.metadata.tsv": b"word\trank\ncat\t1\tannotated\n", "x.tsv": b"1\t2\n"},
        {"x.metadata.tsv": b"word\trank\ncat\t1\n", "x.tsv": b"1\t2\n", "x.tsv.gz": gzip.compress(b"1\t2\n")},
    ],
)
def test_an_unrelated_word_list_is_not_overwritten(model, directory, files):
    for name, content in files.items():
        Path(name).write_bytes(content)
    with pytest.raises(embedlab.EmbedlabError, match=r"overwrite x\.metadata\.tsv"):
        model.export("x.tsv")
    assert read_files(directory) == files


def test_an_exported_pair_is_replaced(model, other_model, directory, temporary_file_kind):
    other_model.export("x.tsv")
    for _ in range(2):
        model.export("x.tsv")
        assert read_files(directory) == {"x.tsv": b"1\t2\n3\t4\n", "x.metadata.tsv": b"word\trank\nking\t1\nqueen\t2\n"}


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    ("owner", "function_name"), [(output_files, "sync_file"), (output_files._StagedFile, "publish")]
)
def test_a_failure_in_the_second_file_changes_neither(
    model, other_model, directory, temporary_file_kind, monkeypatch, exists, owner, function_name
):
    if exists:
        other_model.export("x.tsv")
    expected, original, calls = read_files(directory), getattr(owner, function_name), []

    def fail_second_call(argument):
        calls.append(argument)
        if len(calls) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        original(argument)

    monkeypatch.setattr(owner, function_name, fail_second_call)
    with pytest.raises(embedlab.EmbedlabError, match="disk is full"):
        model.export("x.tsv")
    assert read_files(directory) == expected


def test_the_whole_file_is_synced_before_it_replaces_the_target(model, directory, monkeypatch):
    Path("x.txt").write_bytes(b"old")
    states = []
    monkeypatch.setattr(os, "fsync", lambda fd: states.append((os.fstat(fd).st_size, Path("x.txt").read_bytes())))
    model.export("x.txt")
    assert states[0] == (len(EXPECTED), b"old")


SIGNAL_SCRIPT = """
import os, signal, sys
from embedlab.api.output_files import check_output_file, write_output_files
signal.signal(signal.SIGINT, signal.default_int_handler)  # the test runner may be ignoring these
signal.signal(signal.SIGHUP, signal.SIG_DFL)
if sys.argv[1] != "SIGKILL":
    os.O_TMPFILE = 0
def generate_chunks():
    yield bytes(2**20)
    os.kill(os.getpid(), getattr(signal, sys.argv[1]))
    yield b"end"
write_output_files({check_output_file("x.txt", None): generate_chunks()})
"""


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_only_the_old_file(directory, name):
    Path("x.txt").write_bytes(b"old")
    result = subprocess.run([sys.executable, "-c", SIGNAL_SCRIPT, name], capture_output=True, check=False)
    assert result.returncode == -getattr(signal, name)
    assert Path("x.txt").read_bytes() == b"old"
    if name != "SIGKILL" or supports_unnamed_files(directory):
        assert list(read_files(directory)) == ["x.txt"]


def supports_unnamed_files(directory):
    try:
        os.close(os.open(directory, os.O_TMPFILE | os.O_WRONLY))
    except AttributeError, OSError:
        return False
    return True


@posix_only
def test_the_workspace_is_not_written_to(model, workspace, directory):
    stored = next(workspace.root.glob("models/*/vectors.npy"))
    Path("link.txt").symlink_to(stored)
    for path in (stored, "link.txt", stored.with_name("counts.npy")):
        with pytest.raises(embedlab.EmbedlabError, match="inside the workspace"):
            model.export(path)
    assert np.load(stored).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"report": "missing/r.html"}, "missing/r.html"),
        ({"csv": "."}, "directory"),
        ({"csv": "read-only.csv"}, "read-only"),
        ({"report": "r.pdf"}, "suffix .pdf"),
        ({"report": "same", "csv": "./same"}, "same file"),
    ],
)
def test_an_unwritable_report_is_rejected_before_any_work(workspace, directory, options, cause):
    Path("read-only.csv").touch(0o444)
    with pytest.raises(embedlab.EmbedlabError, match=cause):
        embedlab.sweep("kingdom", **options)
    assert not workspace.corpora.all()
