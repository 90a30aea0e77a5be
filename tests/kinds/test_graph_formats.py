import gzip
import io
import json
import shlex
import zipfile
from dataclasses import replace
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

import embedlab
from embedlab.base.errors import Cancelled, EmbedlabError
from embedlab.base.progress import ignore_progress
from embedlab.cli import main
from embedlab.kinds import get_kind
from embedlab.kinds.graph import contract
from embedlab.kinds.graph.preview import preview_file
from embedlab.kinds.graph.readers import READERS

INPUTS = Path(__file__).parents[1] / "inputs" / "graphs"
KIND = get_kind("graph")
KARATE = networkx.relabel_nodes(networkx.karate_club_graph(), str)
MISERABLES = networkx.les_miserables_graph()


@pytest.fixture
def read_graph(tmp_path):
    """A function that reads text, bytes or whatever a function writes to a path, and returns the graph and report."""

    def read_graph(content, name="graph.txt", label_files=(), **options):
        path = tmp_path / name
        if callable(content):
            content(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        source = KIND.read_files([(name, path)], list(label_files), options, ignore_progress)
        return source.graph, source.files[0]

    return read_graph


def format_graph(graph):
    """Return the sorted edges as in "a-b c-d=2", with weights relative to the smallest."""
    weights = np.ones(len(graph.edges)) if graph.weights is None else graph.weights / graph.weights.min()
    names = ("-".join(sorted(graph.nodes[node] for node in edge)) for edge in graph.edges)
    pairs = zip(names, weights, strict=True)
    return " ".join(sorted(name + f"={weight:.4g}" * (graph.weights is not None) for name, weight in pairs))


def format_reference(reference, is_weighted=True):
    smallest = min(weight for _, _, weight in reference.edges(data="weight", default=1))
    edges = reference.edges(data="weight", default=1)
    return " ".join(
        sorted("-".join(sorted(map(str, ends))) + f"={w / smallest:.4g}" * is_weighted for *ends, w in edges)
    )


def get_labels(graph):
    return dict(zip(graph.nodes, graph.labels, strict=True))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("friends.adjlist", "1-2 1-3 1-4 2-3 2-5 3-4 4-5 5-6"),
        ("ring.mtx", "1-2 1-5 2-3 3-4 4-5"),
        ("path.graphml", "a-b b-c c-d"),
        ("messages.txt", "1-2 1-4 2-3 3-4"),
        ("users-and-films.csv", "film:1-user:1 film:1-user:2 film:2-user:1 film:2-user:3 film:3-user:2"),
        ("matrix.csv", "a-b a-c b-c c-d"),
    ],
)
def test_example_files_with_and_without_suffix(read_graph, name, expected):
    content = (INPUTS / name).read_text()
    graph, report = read_graph(content, name)
    assert format_graph(graph) == expected
    assert bool(report.notes) == (name in ("messages.txt", "users-and-films.csv"))
    assert (
        format_graph(read_graph(gzip.compress(("\ufeff" + content.replace("\n", "\r\n")).encode()), "g.gz")[0])
        == expected
    )


def write_json(convert, **options):
    return lambda graph, path: path.write_text(json.dumps(convert(graph, **options)))


def write_frame(**options):
    return lambda graph, path: networkx.to_pandas_adjacency(graph).to_csv(path, **options)


WRITERS = {
    "graphml": networkx.write_graphml,
    "gexf": networkx.write_gexf,
    "gexf 1.1": lambda graph, path: networkx.write_gexf(graph, path, version="1.1draft"),
    "gexf 1.3": lambda graph, path: networkx.write_gexf(graph, path, version="1.3"),
    "gml": networkx.write_gml,
    "pajek": networkx.write_pajek,
    "edges": write_json(networkx.node_link_data),
    "links": write_json(networkx.node_link_data, edges="links"),
    "adjacency": write_json(networkx.adjacency_data),
    "cytoscape": write_json(networkx.cytoscape_data),
    "mapping": write_json(networkx.to_dict_of_dicts),
    "edgelist": networkx.write_edgelist,
    "weighted edgelist": networkx.write_weighted_edgelist,
    "pandas edgelist": lambda graph, path: networkx.to_pandas_edgelist(graph).to_csv(path),
    "matrix": write_frame(),
    "matrix with a corner": write_frame(index_label="node", sep="\t"),
    "matrix as in R": write_frame(index_label=False, sep=" "),
    "matrix with decimal commas": write_frame(sep=";", decimal=","),
    "matrix without row names": write_frame(index=False),
}


@pytest.mark.parametrize("reference", [KARATE, MISERABLES], ids=["karate", "miserables"])
@pytest.mark.parametrize("writer", WRITERS)
def test_written_graph_is_detected_and_read_exactly(read_graph, writer, reference):
    graph, _ = read_graph(lambda path: WRITERS[writer](reference, path))
    assert format_graph(graph) == format_reference(reference)


@pytest.mark.parametrize("writer", ["graphml", "gexf", "gml", "links", "cytoscape"])
def test_class_attribute_gives_labels(read_graph, writer):
    graph, report = read_graph(lambda path: WRITERS[writer](KARATE, path))
    assert get_labels(graph) == dict(KARATE.nodes(data="club"))
    assert {"node club: label", "edge weight: weight"} <= set(report.columns)


@pytest.mark.parametrize("reference", [KARATE, MISERABLES, networkx.cycle_graph(5)], ids=str)
@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_networkx_adjacency_list(read_graph, reference, delimiter):
    graph, _ = read_graph(lambda path: networkx.write_adjlist(reference, path, delimiter=delimiter))
    assert format_graph(graph) == format_reference(reference, False)


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize(("is_dense", "field"), [(True, "real"), (False, "integer"), (False, "pattern")])
def test_matrix_market(read_graph, symmetry, is_dense, field):
    matrix = networkx.to_scipy_sparse_array(KARATE)
    scipy.io.mmwrite(stream := io.BytesIO(), matrix.toarray() if is_dense else matrix, field=field, symmetry=symmetry)
    graph, report = read_graph(stream.getvalue())
    reference = networkx.relabel_nodes(KARATE, lambda node: int(node) + 1)
    assert (format_graph(graph), report.notes) == (format_reference(reference, field != "pattern"), [])


@pytest.mark.parametrize("options", [{}, {"fmt": "%d", "delimiter": ","}])
def test_matrix_without_names(read_graph, options):
    graph, _ = read_graph(lambda path: np.savetxt(path, networkx.to_numpy_array(KARATE), **options))
    assert format_graph(graph) == format_reference(KARATE)


MTX = "%%MatrixMarket matrix coordinate real general\n"
GRAPHML = '<graphml><key id="w" for="edge" attr.name="weight"><default>2</default></key><graph>{}</graph></graphml>'
INCREASING = "".join(f"{n % 2} {n % 2 + 1} {20 * n}\n" for n in range(30))
RATINGS = "1\t1\t5\t881250949\n1\t2\t1\t891717742\n2\t1\t3\t878887116\n"
RATED = "source:1-target:1=5 source:1-target:2=1 source:2-target:1=3"


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("1 2 1082040961000\n2 3 1082155839000\n", {}, "1-2 2-3"),
        ("a b 2020-01-05 10:00:00\nb c 2021-03-01 11:30:00\n", {}, "a-b b-c"),
        ("2020-01-05,a,b\n2021-03-01,b,c\n", {}, "a-b b-c"),
        ("0 1 68 1452584038\n0 2 17 1112705176\n", {}, "0-1=4 0-2=1"),
        ("source,target\n1,2.0\n2,3.0\n4,\n", {}, "1-2 2-3"),
        ("node,neighbour,weight\n1,2,5\n2,3,1\n", {}, "1-2=5 2-3=1"),
        ("node,neighbours\n1,2 3\n2,3\n", {}, "1-2 1-3 2-3"),
        ("a b c\nb a\nc a\n", {}, "a-b a-c"),
        (",A,B,C,\na,0,1,1,\nb,1,0,0,\nc,1,0,0,\n", {}, "a-b a-c"),
        ('[["a\\ud800", "b"]]', {}, "a?-b"),
        ("a,b,1999\nb,c,2004\n", {}, "a-b b-c"),
        ("a,b,1000\nb,c,2000\n", {}, "a-b=1 b-c=2"),
        ("a,b,1900\nb,c,2090\n", {"weight_column": 3}, "a-b=1 b-c=1.1"),
        ("a,b,20200105,2\nb,c,20210301,4\n", {}, "a-b=1 b-c=2"),
        ("a b 0,5\nb c 1\n", {}, "a-b=1 b-c=2"),
        ("a,b,-1\nb,c,2\n", {"weight_column": "none"}, "a-b b-c"),
        ("date,who,whom\n2020-01-05,a,b\n2020-01-06,b,c\n", {}, "a-b b-c"),
        ("from,to,km,count\na,b,2,9\nb,c,6,1\n", {"weight_column": "KM"}, "a-b=1 b-c=3"),
        ("# source, target, year, weight\n0,1,7,2\n1,2,8,4\n", {}, "0-1=1 1-2=2"),
        ("% sym positive\n% 2 3 3\n1 2\t1\t1082040961\n2 3\t5\t1082040962\n", {}, "1-2=1 2-3=5"),
        ("% bip unweighted\n1 1\n1 2\n", {}, "source:1-target:1 source:1-target:2"),
        ("a\tlikes\tb\nb\tknows\tc\n", {}, "a-b b-c"),
        (INCREASING, {"weight_column": "none"}, "0-1 1-2"),
        (RATINGS, {"bipartite": True}, RATED),
        (RATINGS.replace("\t", "::"), {"bipartite": True}, RATED),
        (
            "userId,movieId,rating,timestamp\n1,1,4.0,964982703\n1,2,2.0,964981247\n",
            {},
            "movie:1-user:1=2 movie:2-user:1=1",
        ),
        ("user,item\nann,tea\nbob,tea\n", {}, "ann-tea bob-tea"),
        ("user_id,film_id\n1,2\n2,3\n", {"bipartite": False}, "1-2 2-3"),
        ("protein1,protein2\n1,2\n2,3\n", {}, "1-2 2-3"),
        ("gene,disease\n1,7\n2,7\n", {}, "1-7 2-7"),
        ("a: b, c\nb: c\nc:\n", {}, "a-b a-c b-c"),
        ("1\t2,3\n2\t3\n", {}, "1-2 1-3 2-3"),
        ("1\t2 3 4\n2\t3\n", {}, "1-2 1-3 1-4 2-3"),
        ("a,b,c,d\nb,c,,\nc,d,,\n", {}, "a-b a-c a-d b-c c-d"),
        ('node,neighbours\na,"b,c"\nb,c\n', {}, "a-b a-c b-c"),
        ("1 2 3\n2 3\n", {"format": "adjlist"}, "1-2 1-3 2-3"),
        ("1 2 3\n2 3\n", {"format": "edgelist"}, "1-2=3 2-3=1"),
        ("0 1 1\n1 0 0\n1 0 0\n", {}, "0-1 0-2"),
        ("1 2 5\n2 3 1\n3 1 2\n", {}, "1-2=5 1-3=2 2-3=1"),
        (",a,b,c\nc,2,,\na,,1,2\nb,1,,\n", {}, "a-b=1 a-c=2"),
        (",tea,rum,gin\nann,1,0,0\nbob,1,1,0\n", {}, "ann-tea bob-rum bob-tea"),
        ('"","V1","V2"\n"1",0,1\n"2",1,0\n', {}, "1-2"),
        ("1 0 1\n0 1 0\n", {"format": "matrix"}, "column:0-row:0 column:1-row:1 column:2-row:0"),
        (MTX + "2 3 2\n1 1 2\n2 3 1\n", {}, "column:1-row:1=2 column:3-row:2=1"),
        (MTX + "2 2 1\n1 1 1\n", {"bipartite": True}, "column:1-row:1"),
        (MTX[1:] + f"{10**12} {10**12} 1\n1 2 1", {}, "1-2"),
        ('*Vertices 3\n1 "New York"\n*Arcs :1 "x"\n1 2 2 c Red\n*Edges\n2 3\n', {}, "2-3=1 2-New York=2"),
        ("% a comment\n*Vertices 4\n*Edgeslist\n1 2 3 4\n", {}, "1-2 1-3 1-4"),
        ('*Vertices 3 1\n1 "O\'Neil"\n2 x\n3 x\n*Matrix\n1.5 3\n', {}, "O'Neil-x (2)=1 O'Neil-x (3)=2"),
        (
            'Creator "x"\ngraph\n[ node [ id 1 label "é\n]" ] node [ id 2 ] node [ id 3 ]\n'
            "edge [ source 1 target 2 value 1e-05 ] edge [ source 2 target 1 value 1e-05 ]\n"
            "edge [ source 2 target 3 value 0.00001 ] ]",
            {},
            "2-3=1 2-é ]=2",
        ),
        (
            GRAPHML.format(
                '<node id="a"><graph><node id="b"/><edge source="a" target="b" directed="true"/></graph></node>'
                '<edge source="b" target="c"><data key="w">6</data></edge>'
            ),
            {},
            "a-b=1 b-c=3",
        ),
        (
            '<graphml xmlns:y="y"><key id="d" for="node" yfiles.type="nodegraphics"/><graph>'
            '<node id="n0"><data key="d">'
            '<y:ShapeNode><y:NodeLabel>Ann<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node><node id="n1"/>'
            '<edge source="n0" target="n1"/></graph></graphml>',
            {},
            "Ann-n1",
        ),
        (
            '<gexf xmlns="http://gexf.net/1.2"><graph mode="dynamic" timeformat="dateTime"><nodes>'
            '<node id="0" label="Ann" start="2020-01-01T00:00:00"/><node id="1" label="Bob"/></nodes>'
            '<edges><edge source="0" target="1" type="directed"/></edges></graph></gexf>',
            {},
            "Ann-Bob",
        ),
        ('{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}', {}, "a-b"),
        ('{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 1, "target": 0}]}', {}, "a-b"),
        ('{"nodes": [{"id": 2}, {"id": 0}, {"id": 1}], "edges": [{"from": 2, "to": 0}]}', {}, "0-2"),
        (
            '{"graph": {"nodes": {"a": {"label": "Ann"}, "b": {}}, "edges": [{"source": "a", "target": "b"}]}}',
            {},
            "Ann-b",
        ),
        ('{"a": ["b", "c"], "b": ["a"]}', {}, "a-b a-c"),
        ('[["a", "b", 1], ["b", "c", 2]]', {}, "a-b=1 b-c=2"),
    ],
)
def test_format_variants(read_graph, content, options, expected):
    assert format_graph(read_graph(content, **options)[0]) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2 3\n2 3\n", "--format adjlist or --format edgelist"),
        ("1 2 3 4\n2 3 4 1\n3 4 1 2\n4 1 2 3\n5 1 2 3\n", "--format adjlist or --format edgelist"),
        ("New York Boston\nBoston Rome\n", "--format adjlist or --format edgelist"),
        ("a,b,c\nb,c,d\nc,d,a\n", "--format adjlist or --format edgelist"),
        (",a,b,c\na,0,1,#DIV/0!\nb,1,0,0\nc,1,0,0\n", "names a, b, c in both a row and a column"),
        ("a,b,c,\n0,1,1,a\n1,0,0,b\n1,0,0,c\n", "names a, b, c in both a row and a column"),
        ("1 0 1\n0 1 0\n", "--format matrix or --format edgelist"),
        ("user,tea,rum,gin\nann,5,0,0\nbob,1,3,0\n", "--format matrix or --format edgelist"),
        (INCREASING, "--weight-column none or --weight-column 3"),
        ("1246262420 1 2\n1246262440 2 3\n", "times or nodes"),
        (RATINGS, "--bipartite"),
        ("gene,disease\n1,7\n7,2\n", "id 7 is in both columns.*--no-bipartite"),
        (",a,b,c\na,0,1,-1\nb,1,0,0\nc,-1,0,0\n", "line 2.*--weight-column none"),
        (MTX + "2 2 1\n1 2 -1\n", "row 1 and column 2.*--weight-column none"),
        (MTX + "2 2 1\n1 2 1,5\n", "line 3 is “1 2 1,5”"),
        (MTX + "2 2 1\n1 3 1\n", "Line 3.*out of bounds"),
        (MTX + "9 9 15000000\n1 2 1\n", "declares 15,000,000 entries, but it has 1"),
        (MTX + f"9 9 {10**12}\n1 2 1\n", "more edges than the limit"),
        (MTX.replace("coordinate", "array") + "99999 99999\n1\n", "more cells than the limit"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3 has “3”"),
        ('{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "z"}]}', "does not list: z"),
        ('{"cat": [0.1, 0.2]}', "no links or edges"),
        ('<?xml version="1.0"?>\n<a b="c"/>', "neither GraphML nor GEXF"),
        ("<graphml><graph/><graph/></graphml>", "2 graphs"),
        pytest.param("<graphml>" + "<a>" * 10**5, "deeper than the limit of 100", id="deep XML"),
        pytest.param("graph [" + "a [ " * 10**5, "deeper than the limit of 100", id="deep GML"),
        pytest.param("[" * 10**6, "nested deeper", id="deep JSON"),
    ],
)
def test_ambiguous_or_malformed_file_raises(read_graph, content, message):
    with pytest.raises(EmbedlabError, match=message):
        read_graph(content)


@pytest.mark.parametrize("root", ["graphml", "gexf"])
def test_xml_entities_and_outside_references_are_not_resolved(read_graph, tmp_path, root):
    (outside := tmp_path / "outside.dtd").write_text('<!ENTITY e "expanded">')
    body = f'<{root}><graph><edge source="a" target="b"/>{{}}</graph></{root}>'
    for declaration in (
        '[<!ENTITY e "x">]',
        f'[<!ENTITY e SYSTEM "{outside.as_uri()}">]',
        f'SYSTEM "{outside.as_uri()}"',
    ):
        with pytest.raises(EmbedlabError, match="entities are never expanded"):
            read_graph(f"<!DOCTYPE {root} {declaration}>" + body.format("&e;"))
    assert format_graph(read_graph(f'<!DOCTYPE {root} SYSTEM "{outside.as_uri()}">' + body.format(""))[0]) == "a-b"


def test_size_limits(read_graph, monkeypatch):
    monkeypatch.setattr(contract, "MAX_DOCUMENT_BYTES", 1000)
    monkeypatch.setattr(contract, "MAX_LINE_CHARACTERS", 1000)
    with pytest.raises(EmbedlabError, match="MB for GraphML"):
        read_graph(lambda path: networkx.write_graphml(KARATE, path))
    with pytest.raises(EmbedlabError, match="line is longer than the limit of 1,000"):
        read_graph("a " * 1000)


def test_directions_parallel_edges_and_isolated_nodes_are_reported(read_graph):
    reference = networkx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "a"), ("b", "c")])
    reference.add_node("d")
    for writer in ("graphml", "gexf", "gml", "pajek", "links"):
        graph, report = read_graph(lambda path, writer=writer: WRITERS[writer](reference, path))
        assert format_graph(graph) == "a-b b-c"
        assert report.notes == [
            "Edge directions were ignored",
            "Duplicate or reversed edges merged: 2",
            "Isolated nodes left out (d): 1",
        ]


def test_labels_from_requested_attribute_or_from_file_by_id(read_graph, tmp_path):
    nodes = [{"id": 7, "name": "Ann", "team": "red"}, {"id": 8, "name": "Bob", "team": "blue"}]
    content = json.dumps({"nodes": nodes, "links": [{"source": 7, "target": 8}]})
    assert read_graph(content)[0].labels is None
    assert get_labels(read_graph(content, label_column="team")[0]) == {"Ann": "red", "Bob": "blue"}
    (labels := tmp_path / "labels.txt").write_text("7 x\n8 y\n")
    assert get_labels(read_graph(content, label_files=[("labels.txt", labels)])[0]) == {"Ann": "x", "Bob": "y"}
    with pytest.raises(EmbedlabError, match="label_column is 'age'"):
        read_graph(content, label_column="age")


def test_setup_commands_repeat_the_reading_options(tmp_path, workspace):
    (path := tmp_path / "ratings.txt").write_text(RATINGS)
    embedlab.add_graph(path, name="first", format="edgelist", delimiter="tab", bipartite=True, weight_column="none")
    record = embedlab.walk_again("first", "second", q=2)
    corpus = workspace.load_corpus(record)
    command = KIND.format_setup_commands(replace(record, name="copy"), corpus, 1, None)
    assert "--format edgelist --delimiter tab --bipartite --weight-column none" in command
    main([str(path) if argument == "FILES" else argument for argument in shlex.split(command)[1:]])
    assert sorted(workspace.load_corpus(workspace.corpora.get_by_name("copy")).text.words) == sorted(corpus.text.words)


def test_cancellation_is_not_reported_as_a_damaged_file():
    def cancel(update):
        raise Cancelled

    with pytest.raises(Cancelled):
        KIND.read_files([("ring.mtx", INPUTS / "ring.mtx")], [], {}, cancel)


def test_preview_reports_columns_and_reads_only_the_start(tmp_path):
    (path := tmp_path / "upload").write_text("from,to,weight,time\n" + "a,b,2.5,7\n" * 200_000 + "a,b,invalid,7\n")
    report, edges = preview_file("edges.csv", path, {})
    assert (report.format, report.delimiter, report.left_out) == ("edge list", "comma", "")
    assert report.columns == ["from: source", "to: target", "weight: weight", "time: time (ignored)"]
    assert edges == ["a – b, 2.5"] * 5
    report, edges = preview_file("edges.csv", path, {"weight_column": "size"})
    assert (report.left_out, edges) == ("weight_column must be weight or time or none, not 'size'", [])


def test_preview_of_large_files_and_archives(tmp_path):
    path = tmp_path / "upload"
    path.write_text(MTX + "9 9 200000\n" + "1 2 3\n" * 200_000)
    assert preview_file("g.mtx", path, {})[1][0] == "1 – 2, 3"
    pd.DataFrame(networkx.to_numpy_array(networkx.path_graph(700), dtype=int)).to_csv(path, header=False, index=False)
    assert preview_file("g.csv", path, {})[1][0] == "0 – 1"
    path.write_text(GRAPHML.format(" " * 3_000_000))
    report, edges = preview_file("g", path, {})
    assert (report.format, report.left_out, edges) == ("GraphML", "", [])
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in {"README": "A graph.", "labels.txt": "a x", "edges.txt": "a b"}.items():
            archive.writestr(name, text)
    assert preview_file("g.zip", path, {})[1] == ["a – b"]


FRAGMENTS = [
    MTX,
    "*Vertices 3\n",
    "*Edges\n",
    "*Matrix\n",
    "graph [",
    "]",
    "<graphml>",
    "<gexf>",
    '{"links":',
    "[",
    "}",
]
FRAGMENTS += [*'0123ab,;: \t\n\n"#%-.', "3 3 1\n", "1 2", "source", "target", "2020", "{}", "% bip\n", "nan", "\0"]


@settings(max_examples=200)
@given(
    st.binary(max_size=60) | st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join),
    st.sampled_from([None, None, None, *READERS]),
)
def test_any_content_gives_a_valid_graph_or_an_error(read_graph, content, format):
    try:
        graph, _ = read_graph(content, format=format)
    except EmbedlabError:
        return
    assert len(set(graph.nodes)) == len(graph.nodes) and all(graph.nodes) and graph.degrees.all()
