import gzip
import json
import zipfile

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import embedlab
from embedlab.base.errors import EmbedlabError
from embedlab.cli import main
from embedlab.dimension.minge import compute_minge
from embedlab.evaluation.links import hold_out_links
from embedlab.kinds import get_kind
from embedlab.kinds.graph.graph import Graph, load_graph
from embedlab.kinds.graph.samples import create_sample_graph
from embedlab.kinds.graph.walks import generate_walks

WALKS = {"walks": 3, "walk_length": 10, "p": 1, "q": 1}
EDGES = [("Ann", "ann", 2), ("ann", "孔明", 1), ("孔明", "NA", 0.5), ("NA", "Ann", 1), ("#tag", "Ann", 4)]


def create_graph(edges, weights=None):
    edges = np.array(list(edges), np.int32)
    return Graph(list(map(str, range(edges.max() + 1))), edges, weights)


@pytest.fixture
def add_edges(tmp_path, workspace):
    """A function that stores an edge list, and returns the graph and the notes on reading it."""

    def add_edges(content, name="edges.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        record = embedlab.add_graph(tmp_path / name, name=f"g{len(workspace.corpora.all())}", **options)
        corpus = workspace.load_corpus(record)
        return load_graph(corpus), " ".join(get_kind("graph").list_notes(corpus))

    return add_edges


def get_edge_weights(graph):
    weights = np.ones(len(graph.edges)) if graph.weights is None else graph.weights / graph.weights.min()
    return {frozenset((graph.nodes[a], graph.nodes[b])): w for (a, b), w in zip(graph.edges, weights, strict=True)}


def format_edges(row_format, preamble=""):
    return preamble + "".join(row_format.format(*edge, n=index) + "\n" for index, edge in enumerate(EDGES))


@pytest.mark.parametrize(
    "content",
    [
        format_edges("{},{},{}"),
        format_edges("{}\t{}\t{}", "# A comment, with commas\n%\n\n"),
        format_edges("{}  {} {}", "from to weight\n"),
        format_edges("{} {} {{'colour': 'red', 'weight': {}}}"),
        format_edges('"{}" "{}" {}'),
        format_edges("{};{};{}", "My network\nwho;whom;weight\n").replace(".", ","),
        format_edges("{n},{},{},{}", ",a,b,Weight\n"),
        format_edges("{2},Undirected,{1},{0}", "Weight,Type,Target,Source\n"),
        format_edges("{},{},{}").replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_edge_list_formats_are_equivalent(add_edges, content):
    assert get_edge_weights(add_edges(content)[0]) == {frozenset((a, b)): 2 * weight for a, b, weight in EDGES}


def test_duplicates_loops_and_isolated_nodes_are_dropped_and_reported(add_edges):
    graph, notes = add_edges(gzip.compress(b"a b\nb a\na b\nb c\nc c\nd d\ne\n"), "edges.txt.gz")
    assert get_edge_weights(graph) == {frozenset("ab"): 1, frozenset("bc"): 1}
    assert notes == "Duplicate or reversed edges merged: 2. Self-loops dropped: 2. Isolated nodes left out (d, e): 2."


def test_node_names_keep_case_and_spaces(add_edges):
    add_edges("New York,new york\nNew York,St. Louis\n007,7\n7,New York\n")
    model = embedlab.train("g0", dim=4)
    assert sorted(model.words) == ["007", "7", "New York", "St. Louis", "new york"]
    assert {near.word for near in model.neighbours("New York")} == set(model.words) - {"New York"}
    assert model.record.settings["sample"] == 0


def test_ambiguous_header_is_reported_and_can_be_overridden(add_edges):
    content = "gene,disease\n" + "".join(f"n{n},n{n + 1}\n" for n in range(30))
    assert "(gene, disease) was read as an edge" in add_edges(content)[1]
    assert "gene" not in add_edges(content, header=True)[0].nodes
    assert "from" in add_edges("from,to\nto,be\nbe,from\n")[0].nodes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,1\nb,c,-2\n", "weight at line 2"),
        ("a,b,1\nb,c,2\nc,d,heavy\n", "weight at line 3"),
        ("a;b;1,200\nb;c;2\n", "thousands or decimals"),
        ("Rome Paris\nNew York Boston\n", "line 2 has more than two names"),
        ("a\nb\n", "no edge between"),
        ("", "no edge list"),
    ],
)
def test_malformed_edge_list_raises_and_stores_nothing(add_edges, workspace, content, message):
    with pytest.raises(EmbedlabError, match=message):
        add_edges(content)
    assert not list(workspace.corpora.root.iterdir())


def test_labels_are_read_from_node_labels_or_sibling_file(add_edges, tmp_path):
    (labels := tmp_path / "kinds.csv").write_text("Id,Label,class\na,Ann,red\nb,Bob,blue\nz,Zoe,red\n")
    graph, notes = add_edges("a b\nb c\n", node_labels=labels)
    assert dict(zip(graph.nodes, graph.labels, strict=True)) == {"a": "red", "b": "blue", "c": ""}
    assert "no edge (z): 1. Nodes without a label: 1." in notes
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        for name, text in {
            "g/edges.txt": "a b\n",
            "g/labels.txt": "a dark red\nb blue\n",
            "g/README": "Two nodes.",
        }.items():
            archive.writestr(name, text)
    assert sorted(add_edges((tmp_path / "both.zip").read_bytes(), "both.zip")[0].labels) == ["blue", "dark red"]
    with pytest.raises(EmbedlabError, match="no row has a node of the graph"):
        add_edges("x y\n", node_labels=labels)


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (2, 0.5), (3, 1)])
def test_transition_probabilities_match_node2vec(p, q):
    graph = create_graph([(0, 1), (1, 2), (0, 2), (1, 3), (3, 4)], np.array([1, 2, 1, 3, 1], np.float32))
    walks = generate_walks(graph, {"walks": 1000, "walk_length": 100, "p": p, "q": q}).ids.reshape(-1, 100)
    next_nodes = walks[:, 2:][(walks[:, :-2] == 0) & (walks[:, 1:-1] == 1)]
    expected = np.array([1 / p, 0, 2, 3 / q, 0])
    np.testing.assert_allclose(
        np.bincount(next_nodes, minlength=5) / len(next_nodes), expected / expected.sum(), atol=0.015
    )


@given(st.integers(30, 80), st.integers(1, 4), st.integers(0, 99))
def test_held_out_edges_are_never_walked_and_graph_stays_connected(size, edges_per_node, seed):
    reference = networkx.barabasi_albert_graph(size, edges_per_node, seed)
    split = hold_out_links(create_graph(reference.edges), WALKS)
    walks = split.training.ids.reshape(-1, 10)
    walked = set(map(frozenset, zip(walks[:, :-1].ravel(), walks[:, 1:].ravel(), strict=True)))
    assert not any(
        reference.has_edge(a, b) or a == b
        for a, row in zip(split.links[:, 0], split.negatives, strict=True)
        for b in row
    )
    assert len(split.links) == (len(reference.edges) // 10 if edges_per_node > 1 else 0)
    reference.remove_edges_from(split.links.tolist())
    assert walked <= set(map(frozenset, reference.edges))
    assert networkx.is_connected(reference)


def test_link_prediction_matches_sklearn_auc():
    split = hold_out_links(create_sample_graph("les_miserables_graph"), WALKS)
    vectors = np.random.default_rng(0).normal(size=(77, 5))
    unit = (centred := vectors - vectors.mean(axis=0)) / np.linalg.norm(centred, axis=1, keepdims=True)
    aucs = [
        roc_auc_score([1] + [0] * 20, unit[[b, *row]] @ unit[a])
        for (a, b), row in zip(split.links, split.negatives, strict=True)
    ]
    assert split.score(vectors).value == pytest.approx(np.mean(aucs))
    assert split.score(np.ones((77, 5))).value == 0.5


@pytest.mark.parametrize(
    ("reference", "expected"),
    [(networkx.cycle_graph(100), 57.5646), (networkx.star_graph(4), 20.1161), (networkx.path_graph(4), 17.3287)],
)
def test_minge_matches_reference_values(reference, expected):
    assert compute_minge(create_graph(reference.edges)) == pytest.approx(expected, abs=1e-4)
    assert compute_minge(create_graph(reference.edges), 0) == pytest.approx(np.log(len(reference)) / 0.12)


def test_probe_is_primary_metric_for_labelled_graph(tmp_path):
    result = embedlab.sweep("communities", dims=[2, 16], seeds=1, report=tmp_path / "report.html")
    assert (result.recommended, list(result.curves)) == (16, ["links", "probe:node label"])
    assert result.steps[0].score < 0.6 < 0.85 < result.steps[1].score
    assert result.get_score("links", 16) > 0.65
    assert "MinGE" in (tmp_path / "report.html").read_text()


def test_cli_commands_on_graph(tmp_path, capsys):
    def run_json(*arguments):
        main([*map(str, arguments), "--json"])
        return json.loads(capsys.readouterr().out)

    networkx.write_edgelist(networkx.cycle_graph(100), tmp_path / "ring")
    assert run_json("add", tmp_path / "ring", "--graph", "--name", "ring", "--walks", 4)["vocabulary"] == 100
    assert run_json("rule", "--corpus", "ring")["minge"] == pytest.approx(57.5646, abs=1e-4)
    copy = run_json("prepare", "ring", "--name", "far", "--q", 0.5)
    assert copy["walks"] == {"walk_length": 40, "walks": 4, "p": 1, "q": 0.5}
    run_json("train", "far", "--dim", 16, "--name", "m")
    assert {near["word"] for near in run_json("neighbours", "m", 50, "-k", 2)} == {"49", "51"}
    assert list(run_json("evaluate", "m")) == ["links"]
    assert "too small" in run_json("sweep", "ring", "--dims", "2,4", "--seeds", 1)["sentence"]
    for arguments in (
        ["change", "ring"],
        ["prepare", "ring", "--name", "x", "--phrases"],
        ["rule", "--corpus", "ring", "--test"],
    ):
        with pytest.raises(SystemExit, match="ring is a graph"):
            run_json(*arguments)


@pytest.mark.parametrize("labels", ["label,node\nred,a\nred,b\nblue,c", "red a\nred b\nblue c"])
def test_label_column_may_precede_node_column(tmp_path, workspace, labels):
    (tmp_path / "edges.txt").write_text("a b\nb c")
    (tmp_path / "labels.txt").write_text(labels)
    record = embedlab.add_graph(tmp_path / "edges.txt", node_labels=tmp_path / "labels.txt", name="g")
    graph = load_graph(workspace.load_corpus(record))
    assert dict(zip(graph.nodes, graph.labels, strict=True)) == {"a": "red", "b": "red", "c": "blue"}
