"""A report is true of the scores in it, and its commands repeat them in an empty workspace."""

import html
import json
import os
import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
from dashboard import start_dashboard
from helpers import generate_grouped_text

import embedlab
from embedlab.dimension.minge import compute_minge
from embedlab.evaluation.planted import generate_planted_text
from embedlab.kinds.graph.graph import load_graph
from embedlab.studies.sweep import points
from embedlab.workspace.choices import save_choice


def run_commands(report, files, directory):
    """Return the last command's JSON."""
    script = html.unescape(re.search(r"(?s)<pre>(.*?)</pre>", report.read_text("utf-8"))[1])
    function = f'embedlab() {{ {shlex.quote(sys.executable)} -m embedlab "$@"; }}'
    script = f"{function}\n{script.replace(' FILES ', f' {shlex.quote(str(files))} ')} --json"
    environment = {**os.environ, "EMBEDLAB_HOME": str(directory / "empty")}
    output = subprocess.check_output(["sh", "-ec", script], cwd=directory, env=environment, text=True)
    return json.loads(output.splitlines()[-1])


def test_commands_reproduce_prepared_subset(tmp_path):
    lines = generate_planted_text(4, words=300, sentences=4000).splitlines()
    words = list(dict.fromkeys(lines[0].split()))
    rows = (f"{line} Word it's 12,{'x ' * 200 * (index == 0)},{1900 + index % 8}\n" for index, line in enumerate(lines))
    (table := tmp_path / "table.csv").write_text("body,other,year\n" + "".join(rows))
    preparation = {
        "lowercase": False,
        "numbers": "drop",
        "stop_words": [words[0], "it's"],
        "aliases": {words[1]: words[2]},
    }
    embedlab.add(table, name="my $corpus", min_count=40, **preparation)
    result = embedlab.sweep(
        "my $corpus", where={"year": "..1906"}, dims=[4, 8], seeds=1, epochs=2, report=(report := tmp_path / "r.html")
    )
    assert len(result.steps) == 2
    assert [point["score"] for point in run_commands(report, table, tmp_path)["points"]] == [
        s.score for s in result.steps
    ]


def test_commands_reproduce_graph_walks(tmp_path):
    edges = (f"n{node} n{(node + step) % 400}\n" for node in range(400) for step in (1, 2, 3, 5, 8))
    (path := tmp_path / "edges.txt").write_text("".join(edges))
    embedlab.add_graph(path, name="ring", walks=2, walk_length=12, q=0.5)
    result = embedlab.sweep("ring", dims=[4], seeds=1, report=(report := tmp_path / "r.html"))
    assert [point["score"] for point in run_commands(report, path, tmp_path)["points"]] == [result.steps[0].score]


def test_each_score_lists_its_library_versions(tmp_path, monkeypatch):
    embedlab.add(texts=[generate_grouped_text(200)], name="groups")
    with monkeypatch.context() as patch:
        patch.setattr(points, "describe_versions", lambda: "numba 0.1")
        embedlab.sweep("groups", dims=[4], seeds=1)
    embedlab.sweep("groups", dims=[4, 8], seeds=1, csv=tmp_path / "scores.csv", report=tmp_path / "report.html")
    versions = pd.read_csv(tmp_path / "scores.csv").groupby("dim")["versions"].first()
    assert (versions[4], versions[8]) == ("numba 0.1", points.describe_versions())
    assert f"{versions[8]}; numba 0.1" in (tmp_path / "report.html").read_text("utf-8")


def test_graph_report_uses_selected_lambda(home, workspace):
    result = embedlab.sweep("communities", dims=[4, 8], seeds=1, epochs=1)
    corpus = workspace.corpora.get_by_name("communities")
    choice = {"study": "sweep", "params": [result.study.to_params()], "view": {"weight": 0.5}}
    url = f"/api/items/{corpus.id}/reports/{save_choice(workspace, corpus, choice)}/html"
    (home / "launched").touch()
    with start_dashboard(home) as server:
        page = html.unescape(server.send_request(url).body.decode())
        assert server.send_request(f"{url}x").status == 404
    figure = json.dumps(json.loads(re.search(r'data-figure="(\{.*?\})"></div>', page)[1]), ensure_ascii=False)
    assert float(re.search(r"MinGE \(λ = 0.5\)\D+([\d.]+)", figure)[1]) == pytest.approx(
        compute_minge(load_graph(workspace.load_corpus(corpus)), 0.5), abs=0.5
    )
