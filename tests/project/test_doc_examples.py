"""Run every example in the docs, with small substitutes for the files, corpora and models that it names.

A command that installs, serves or needs another machine is not run: `check_statically` has a rule for each kind.
"""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
from doc_examples import ROOT, Block, Command, extract_blocks, list_blocks, split_commands

import embedlab
from embedlab.cli.arguments import parse_arguments
from embedlab.corpus.samples import load_samples
from embedlab.ingest.corpora import TEXT8
from embedlab.ingest.gensim_data import GLOVE
from embedlab.ingest.hub_names import parse_model_name

BLOCKS = list_blocks()
SHELL_LANGUAGES = ("console", "sh")
DATA_PARSERS = {"json": json.loads, "toml": tomllib.loads, "nginx": str, "text": str}
NOVELS = {
    "1847-jane-eyre": "Brontë, Charlotte",
    "1847-wuthering-heights": "Brontë, Emily",
    "1872-middlemarch": "Eliot, George",
}
NOVEL_WORDS = ["marriage", "gold", "dorothea", "celia", "rosamond", "lydgate", *(f"word{n}" for n in range(54))]
MODELS = ["MODEL", "one-model", "another", "old-model"]
DOWNLOAD_PATTERN = re.compile(
    rf'\b({"|".join([TEXT8, *GLOVE])})\b|import_vectors\("[\w-]+/[\w-]+"'
)  # parsed, and not run
# The recommended dimension, and so its reason, depends on the CPU's floating-point summation order.
MACHINE_DEPENDENT = re.compile(r"(?<=^Use )\d+: it .*(?= on this corpus)")


def write_input_files():
    rng = np.random.default_rng(0)
    topics = np.reshape(NOVEL_WORDS, (4, -1))
    Path("novels").mkdir()
    for name in NOVELS:
        paragraphs = (" ".join(rng.choice(topics[index % 4], 12)) + "." for index in range(400))
        Path(f"novels/{name}.txt").write_text("\n\n".join(paragraphs))
    rows = "".join(f'{name}.txt,{name[:4]},"{author}"\n' for name, author in NOVELS.items())
    Path("novels/metadata.csv").write_text(f"file,year,author\n{rows}", "utf-8")

    edges = [(node, (node + 3 * step) % 90) for node in range(90) for step in rng.integers(1, 6, 4)]
    Path("cora.edges.tsv").write_text("".join(f"n{source}\tn{target}\n" for source, target in edges))
    Path("cora.labels.tsv").write_text("".join(f"n{node}\ttopic{node % 3}\n" for node in range(90)))

    np.save("vectors.npy", vectors := rng.normal(size=(len(NOVEL_WORDS), 4)))
    Path("words.txt").write_text("\n".join(NOVEL_WORDS))
    lines = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(NOVEL_WORDS, vectors, strict=True))
    Path("cc.en.300.vec.gz").write_bytes(gzip.compress(f"{len(vectors)} 4\n{lines}".encode()))


def store_small_sotu(workspace):
    """A stored corpus takes precedence over the sample of the same name. This one has the words that the docs use."""
    documents = [document for _, group in load_samples()["sotu"].read().files for document in group][::6]
    with Path("sotu.jsonl").open("w", encoding="utf-8") as file:
        for document in documents:
            sentences = document.text.split(". ")
            selected = [sentence for sentence in sentences if re.search(r"\b(gold|energy)\b", sentence)]
            text = ". ".join(dict.fromkeys([*sentences[:25], *selected]))
            print(json.dumps({"text": text, "year": document.metadata["year"]}), file=file)
    embedlab.add("sotu.jsonl", name="sotu", workspace=workspace)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A directory with the input files, and a workspace with the items that examples assume."""
    directory = tmp_path_factory.mktemp("examples")
    workspace = embedlab.Workspace(directory / "workspace")
    with chdir(directory):
        write_input_files()
        store_small_sotu(workspace)
        for name in ("novels", "new-text"):
            embedlab.add("novels", name=name, workspace=workspace)
    for seed, name in enumerate(MODELS):
        embedlab.train("novels", dim=8, seed=seed, name=name, workspace=workspace)
    embedlab.train("sotu", dim=8, name="sotu-table", workspace=workspace)
    return directory


@pytest.fixture
def prepare_directory(template, tmp_path, monkeypatch):
    def prepare_for_block(block):
        monkeypatch.chdir(shutil.copytree(template, tmp_path / "example"))
        monkeypatch.setenv("EMBEDLAB_HOME", str(Path("workspace").resolve()))
        monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        names = set(re.findall(r'(?:--name |name=")([\w-]+)', block.code))  # the example creates these
        if block.code.startswith("$ "):
            names.add("sotu")  # the output that it shows is that of the real sample
        workspace = embedlab.Workspace()
        for record in (*workspace.corpora.all(), *workspace.models.all()):
            if record.name in names:
                workspace.remove(record.name)

    return prepare_for_block


def check_install_command(tokens):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for token in tokens:
        if extras := re.fullmatch(r"\.\[(.*)\]", token):
            assert set(extras[1].split(",")) <= set(project["optional-dependencies"])
        elif token.startswith("python="):
            assert token.removeprefix("python=") == (ROOT / ".python-version").read_text().strip()
        elif token.endswith(".txt"):
            assert (ROOT / token).is_file()


def check_statically(command):
    """Return False if `command` is to be run. Otherwise check it statically."""
    tokens = list(takewhile(lambda token: token not in ("|", ">", ">>"), shlex.split(command.line, comments=True)))
    match tokens:
        case ["pip" | "conda", *_]:
            check_install_command(tokens)
        case ["python", "run.py", *arguments]:  # it installs; test_run_script.py runs it
            if arguments[:1] != ["test"]:
                parse_arguments(arguments)
        case ["python", script, *_] if script.startswith("benchmarks/"):  # each takes minutes
            compile((ROOT / script).read_bytes(), script, "exec")
        case ["export", *assignments]:  # they name another machine
            source = "".join(path.read_text("utf-8") for path in ROOT.glob("embedlab/**/*.py"))
            assert all(f'"{assignment.partition("=")[0]}"' in source for assignment in assignments)
        case ["embedlab", *arguments] if "--help" not in arguments and "--version" not in arguments:
            parsed = parse_arguments(arguments)
            if parsed.command == "import" and not Path(parsed.file).exists():  # a download
                assert parsed.file in GLOVE or ("/" in parsed.file and parse_model_name(parsed.file))
                return True
            needs_server = parsed.command in (None, "worker") or getattr(parsed, "queue", False)
            return needs_server or bool(DOWNLOAD_PATTERN.search(command.line))
        case _:
            return False
    return True


def run_command(command):
    script = f'embedlab() {{ {shlex.quote(sys.executable)} -m embedlab "$@"; }}\n{command.line}'
    result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, f"{command.line}\n{result.stderr[-2000:]}"
    if command.output:
        actual = [MACHINE_DEPENDENT.sub("N", line.rstrip()) for line in result.stdout.splitlines() if line.strip()]
        assert actual == [MACHINE_DEPENDENT.sub("N", line) for line in command.output]


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: block.location)
def test_example(block, prepare_directory):
    prepare_directory(block)
    if block.language == "python":
        code = compile(block.code, block.location, "exec")
        if not DOWNLOAD_PATTERN.search(block.code):
            exec(code, {"embedlab": embedlab})
    elif block.language in SHELL_LANGUAGES:
        for command in split_commands(block.code):
            if not check_statically(command):
                run_command(command)
    else:
        assert block.language in DATA_PARSERS, "Tag the block as python, console, sh or a key of DATA_PARSERS."
        DATA_PARSERS[block.language](block.code)


def test_blocks_and_their_output_are_extracted():
    blocks = extract_blocks("Text\n\n  ```sh\n  $ a \\\n  b\n  output\n  $ c\n  ```\n```\nembedlab list\n```\n", "page")
    assert blocks[1] == Block("page:9", "console", "embedlab list\n")
    assert split_commands(blocks[0].code) == [Command("a  b", ["output"]), Command("c", [])]
    assert {"python", *SHELL_LANGUAGES} <= {block.language for block in BLOCKS}


@pytest.mark.parametrize("line", ["embedlab --classrom", "embedlab import missing.vec", "pip install .[missing]"])
def test_an_incorrect_command_fails_its_static_check(line):
    with pytest.raises((AssertionError, SystemExit)):
        check_statically(Command(line, []))


@pytest.mark.parametrize("command", [Command("embedlab rule 0 | cat", []), Command("embedlab rule 512", ["N = 5"])])
def test_a_failure_or_an_incorrect_output_is_detected(command):
    with pytest.raises(AssertionError):
        run_command(command)
