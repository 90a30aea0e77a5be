import io
import json
import os
import subprocess
import sys
import tomllib
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import generate_grouped_text, get_group

import embedlab
from embedlab.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run_cli(capsys):
    """A function that runs a command with --json, and returns its parsed output."""

    def run_command(*arguments):
        main([*map(str, arguments), "--json"])
        return json.loads(capsys.readouterr().out)

    return run_command


def test_add_train_query_export_and_remove(run_cli, tmp_path):
    (tmp_path / "text.txt").write_text(generate_grouped_text())
    added = run_cli("add", tmp_path / "text.txt", "--name", "mine")
    assert [added[key] for key in ("name", "documents", "tokens", "vocabulary")] == ["mine", 1, 18_000, 60]
    assert run_cli("rule", "--corpus", "mine")["rule"] == pytest.approx(34.106, abs=1e-3)

    trained = run_cli("train", "mine", "--method", "cbow", "--dim", 8, "--name", "m", "--epochs", 7, "--no-centre")
    assert (trained["name"], trained["dim"], trained["words"], trained["settings"]["epochs"]) == ("m", 8, 60, 7)
    assert (embedlab.load("m").vectors == embedlab.train("mine", "cbow", dim=8, epochs=7, centre=False).vectors).all()
    assert [get_group(row["word"]) for row in run_cli("neighbours", "m", "Tool3", "-k", 4)] == ["tool"] * 4

    assert run_cli("export", "m", tmp_path / "out.txt")["words"] == 60
    assert (tmp_path / "out.txt").read_text().startswith("60 8\n")
    run_cli("remove", "m")
    assert [model["name"] for model in run_cli("list")["models"]] == ["mine-cbow-8"]


def test_sweep_reports_points_and_recommendation(run_cli):
    result = run_cli("sweep", "lee-news", "--dims", "2,24", "--seeds", 2, "--epochs", 15)
    assert [point["dim"] for point in result["points"]] == [2, 24]
    assert (result["recommended"], round(result["rule"])) == (24, 63)


def test_plain_text_output(capsys):
    for line in ("train kingdom --name k", "neighbours k cow", "sweep lee-news --dims 8 --seeds 1", "list", "rule 512"):
        main(line.split())
    output = capsys.readouterr().out
    assert all(text in output for text in ("Trained k: 61 words × 35", "goat", "The rule says 63", "rule says 52"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("add nowhere.txt --name x", "no file or directory nowhere.txt"),
        ("train nothing", "no corpus named “nothing”"),
        ("train kingdom --dim 0", "dim must be a whole number from 1"),
        ("train kingdom --rate nan", "rate must be a number"),
        ("train kingdom --method magic", "magic"),
        ("train kingdom --method ppmi-svd --epochs 3", "no setting 'epochs'"),
        ("neighbours nothing word", "no model named"),
        ("neighbours k cow -k 0", "at least 1"),
        ("sweep kingdom --dims 8,x", "8,x"),
        ("export k nowhere/out.txt", "out.txt"),
        ("export k out --format pickle", "no format 'pickle'"),
        ("remove nothing", "no corpus or model"),
        ("rule 0", "N must be"),
        ("rule", "N --corpus"),
        ("--port 99999", "99999"),
    ],
)
def test_invalid_input_gives_a_one_line_error(line, expected, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    embedlab.train("kingdom", name="k")
    with pytest.raises(SystemExit) as exit_info:
        main(line.split())
    message = exit_info.value.code if isinstance(exit_info.value.code, str) else capsys.readouterr().err.strip()
    assert exit_info.value.code
    assert expected in message
    assert "\n" not in message


@pytest.mark.parametrize("line", ["--help", "--version", "rule 512"])
def test_quick_commands_import_no_heavy_library(line):
    command = [sys.executable, "-X", "importtime", "-m", "embedlab", *line.split()]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "argparse" in imports
    assert not any(library in imports for library in ("numpy", "numba", "streamlit", "scipy"))


def run_in_subprocess(line, **options):
    command = [sys.executable, "-m", "embedlab", *line.split()]
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **options)
    return result.returncode, result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and POSIX pipes")
@pytest.mark.parametrize("line", ["--help", "--version", "rule 512", "export m -"])
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_an_unwritable_stdout_gives_no_traceback(line, unbuffered, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    (tmp_path / "m.txt").write_text("king 1.0 2.0\nqueen 2.0 1.0\n")
    embedlab.import_vectors(tmp_path / "m.txt")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        assert run_in_subprocess(line, stdout=pipe) == (141, "")
    with Path("/dev/full").open("wb") as full:
        exit_code, message = run_in_subprocess(line, stdout=full)
    assert (exit_code, message.count("\n")) == (1, 1)
    assert message.startswith("embedlab: Cannot write")


def test_closed_standard_streams_are_ignored():
    script = "import runpy, sys; sys.stdout = sys.stderr = None; runpy.run_module('embedlab', run_name='__main__')"
    subprocess.run([sys.executable, "-c", script, "rule", "512"], check=True)


@pytest.mark.parametrize("line", ["--help", "add --help", "train --help", "sweep --help", "list"])
def test_output_needs_only_ascii(line, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(buffer := io.BytesIO(), "ascii"))
    with suppress(SystemExit):
        main(line.split())
    assert b"sotu" in buffer.getvalue() or b"usage: embedlab" in buffer.getvalue()


def test_the_largest_seed_works_in_every_command(run_cli, groups):
    seed = 2**32 - 1
    assert run_cli("train", "groups", "--dim", 4, "--name", "m", "--seed", seed)["settings"]["seed"] == seed
    assert run_cli("compare", "m")["compared_words"]
    assert run_cli("neighbours", "m", "tool1", "--stability")
    assert run_cli("change", "lee-news", "--halves", "random", "--seed", seed)["tested"]
    assert run_cli("sweep", "groups", "--dims", 4, "--seeds", 2, "--seed", seed)["rule"]


def test_a_misplaced_redis_url_is_not_echoed(capsys):
    with pytest.raises(SystemExit):
        main(["list", "--redis", "redis://:secret@localhost"])
    assert "--redis redis://…. See" in capsys.readouterr().err


def test_version_is_that_of_pyproject_and_the_changelog(capsys):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"embedlab {version}\n"
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_wheel_contains_the_site_and_works_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    package = tmp_path / "installed" / "embedlab"
    for file in ("_site/app.py", "_site/pages/home.py", "_site/.streamlit/config.toml", "ui/word_map/map.js"):
        assert (package / file).is_file()
    script = "import embedlab; print(embedlab.__file__, embedlab.file_report('kingdom'))"  # a sample is read from _site
    environment, command = {**os.environ, "PYTHONPATH": str(package.parent)}, [sys.executable, "-c", script]
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stdout
    assert str(package / "__init__.py") in output
    assert "kingdom.txt" in output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--no-bipartite"], "--no-bipartite needs --graph"),
        (["--graph", "--no-lowercase"], "--no-lowercase is for text"),
        (["--graph", "--keep-lines"], "--keep-lines is for text"),
    ],
)
def test_flag_of_another_corpus_kind_is_rejected(flags, message, tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\nb,c\n")
    with pytest.raises(SystemExit, match=message):
        main(["add", str(tmp_path / "edges.csv"), "--name", "edges", *flags])
