from typing import Any

from embedlab.api.callbacks import ProgressCallback, adapt_progress
from embedlab.api.corpora import add_files, resolve_corpus
from embedlab.api.parameters import validate_arguments
from embedlab.api.paths import Paths, expand_paths
from embedlab.api.workspaces import AnyWorkspace, resolve_workspace
from embedlab.ingest.graphs import create_walks_request, run_walks
from embedlab.workspace.records import CorpusRecord


@validate_arguments
def add_graph(
    *paths: Paths,
    name: str,
    node_labels: Paths | None = None,
    label_column: str | None = None,
    format: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    weight_column: str | int | None = None,
    bipartite: bool | None = None,
    encoding: str | None = None,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
    **walks: Any,
) -> CorpusRecord:
    """Store an undirected graph as a corpus of random walks.

    Args:
        *paths: Files of edges in any graph format, or directories or archives of them.
        name: The name of the new corpus.
        node_labels: Files with a node and its label in each row.
        label_column: The column of `node_labels`, or else the node attribute, that holds the labels. By default it is
            detected.
        format: The format of every file, such as "edgelist", "adjlist" or "matrix". By default it is detected.
        delimiter: The delimiter of every table of edges, such as "comma" or "space". By default it is detected.
        header: Whether those tables have a header row. By default it is detected.
        weight_column: The column or edge attribute that holds the weights, as a name or a number from 1, or "none"
            to ignore weights. By default it is detected.
        bipartite: Whether sources and targets have separate ids, as users and films do. By default it is detected.
        encoding: The encoding of every file. By default it is detected for each.
        workspace: A Workspace or its directory. The default is `EMBEDLAB_HOME`.
        progress: A function that is called with the stage and the fraction done.
        **walks: `walk_length` (nodes in a walk), `walks` (per node), and node2vec's `p` and `q`.

    Returns:
        The corpus's record.

    Raises:
        EmbedlabError: `name` is taken, a setting is invalid, or a file is missing, malformed or ambiguous.
    """
    options: dict[str, Any] = {
        "node_labels": node_labels,
        "label_column": label_column,
        "format": format,
        "encoding": encoding,
    }
    options |= {"delimiter": delimiter, "header": header, "weight_column": weight_column, "bipartite": bipartite}
    return add_files("graph", expand_paths(*paths), name, options, walks, workspace, progress)


@validate_arguments
def walk_again(
    graph: str | CorpusRecord,
    name: str,
    *,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
    **walks: Any,
) -> CorpusRecord:
    """Store a copy of a graph with other walk settings.

    Args:
        graph: A stored or sample graph, by name or record.
        name: The name of the copy.
        workspace: A Workspace or its directory. The default is `EMBEDLAB_HOME`.
        progress: A function that is called with the stage and the fraction done.
        **walks: The settings of `add_graph`. An omitted one keeps its value in `graph`.

    Returns:
        The copy's record.

    Raises:
        EmbedlabError: `graph` is missing or is not a graph, `name` is taken, or a setting is invalid.
    """
    workspace, progress = resolve_workspace(workspace), adapt_progress(progress)
    name, record = workspace.check_name(name), resolve_corpus(workspace, graph, progress)
    request = create_walks_request(record, walks, name)
    return workspace.corpora.get(run_walks(workspace, progress, **request.params)["corpus"])
