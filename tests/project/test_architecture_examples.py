"""The worked examples in docs/architecture.md, installed and registered as that page says."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from doc_examples import ROOT, extract_blocks

import embedlab

PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")


@pytest.fixture
def run_command(tmp_path):
    """Runs the command line in a new process, with the examples' modules added to their packages."""
    for block in extract_blocks(PAGE, "architecture.md"):
        if match := re.match(r"# embedlab/\w+/(\w+\.py)\n", block.code):
            (tmp_path / match[1]).write_text(block.code, "utf-8")
    entries = dict(re.findall(r"Register it in `(\w+)`, as `(.*?)`", PAGE))
    script = f"""
from embedlab import cli, evaluation, studies
from embedlab.studies import StudyEntry
for package in (evaluation, studies):
    package.__path__.append({str(tmp_path)!r})
studies.STUDIES.update({{{entries["STUDIES"]}}})
evaluation.METRICS.update({{{entries["METRICS"]}}})
cli.main()
"""
    return lambda *arguments: json.loads(
        subprocess.check_output([sys.executable, "-c", script, *arguments, "--json"], cwd=ROOT)
    )


def test_example_study_gets_a_command_and_a_report(groups, run_command, tmp_path):
    model = embedlab.train(groups, dim=4, name="model")
    result = run_command("norms", "model", "--report", str(tmp_path / "report.html"))
    assert result["rows"][0]["norm"] == pytest.approx(np.linalg.norm(model.vectors[:6], axis=1).mean())
    assert result["sentence"] in (tmp_path / "report.html").read_text("utf-8")


def test_example_metric_can_be_the_primary_metric(run_command):
    rng, stems = np.random.default_rng(0), [f"noun{index}" for index in range(40)]
    words = [[stem, f"{stem}s", f"{stem}a", f"{stem}b"] for stem in stems]
    embedlab.add(texts=[" ".join(rng.choice(words[index % 40], 12)) for index in range(4000)], name="nouns")
    result = run_command("sweep", "nouns", "--dims", "16", "--seeds", "1", "--score", "plurals")
    assert (result["score"], result["points"][0]["score"]) == ("plurals", 1.0)
