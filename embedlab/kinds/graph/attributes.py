"""Find the names, labels and weights among the attributes of a graph's nodes and edges."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.metadata import LABEL_NAMES, match_name
from embedlab.kinds.graph.cells import WEIGHT_NAMES, parse_weight
from embedlab.kinds.graph.column_names import simplify_name
from embedlab.kinds.graph.contract import Edge, GraphFile
from embedlab.kinds.graph.notes import format_counts, format_examples
from embedlab.kinds.graph.rows import normalise_name

type Attributes = Mapping[str, Any]

_NAME_ATTRIBUTES = ("name", "label")
_LABEL_ATTRIBUTES = (*LABEL_NAMES, "group", "community", "cluster", "club", "block", "faction", "modularityclass", "gt")
_STRUCTURAL_ATTRIBUTES = {"id", "key", "source", "target", "from", "to"}


def iter_networkx_edges(file: GraphFile, graph: Any) -> Iterator[Edge]:
    """Yield the edges of the networkx `graph`, whose attributes may have defaults."""
    if graph.is_directed():
        file.note_directions()
    node_defaults, edge_defaults = (graph.graph.get(key) or {} for key in ("node_default", "edge_default"))
    nodes = {node: node_defaults | attributes for node, attributes in graph.nodes(data=True)}
    return iter_attributed_edges(file, nodes, [(a, b, edge_defaults | data) for a, b, data in graph.edges(data=True)])


def iter_attributed_edges(
    file: GraphFile, nodes: Mapping[Any, Attributes], edges: Sequence[tuple[Any, Any, Attributes]]
) -> Iterator[Edge]:
    """Yield `nodes`, which are keyed by id, and then `edges` between those ids. Set the names and labels of `file`."""
    node_keys, edge_keys = _list_keys(nodes.values()), _list_keys(attributes for _, _, attributes in edges)
    name_key = next((key for key in _find_keys(node_keys, _NAME_ATTRIBUTES) if _are_names(nodes, key)), None)
    names = name_nodes(file, {node: _format_value(nodes[node].get(name_key or "")) for node in nodes})
    label_key = _select_label_key(file, nodes, node_keys, name_key)
    if label_key:
        file.labels = {names[node]: _format_value(attributes.get(label_key)) for node, attributes in nodes.items()}
    weight_key = _select_weight_key(file, edge_keys)
    roles = {name_key: "name", label_key: "label"}
    file.report.columns = [f"node {key}: {roles.get(key, 'ignored')}" for key in node_keys[:50]]
    file.report.columns += [f"edge {key}: {'weight' if key == weight_key else 'ignored'}" for key in edge_keys[:50]]
    yield from ((name, "", None) for name in names.values())
    for source, target, attributes in edges:
        weight = None
        if weight_key:
            weight = parse_weight(_format_value(attributes.get(weight_key)), f"of {names[source]} – {names[target]}")
            if weight is None:
                file.report.add_note("An edge without a weight was given 1")
        yield names[source], names[target], weight


def name_nodes(file: GraphFile, names_by_id: Mapping[Any, str]) -> dict[Any, str]:
    """Return a distinct name for each id. A node without a name gets its id, and a repeated name gets it appended."""
    names = {node: normalise_name(name) or normalise_name(str(node)) for node, name in names_by_id.items()}
    counts = Counter(names.values())
    repeated = [name for name, count in counts.items() if count > 1]
    description = f"Names of several nodes, to which ids were added ({format_examples(repeated)})"
    file.report.notes += format_counts({description: len(repeated)})
    names = {node: name if counts[name] == 1 else f"{name} ({node})" for node, name in names.items()}
    if "" in counts or len(set(names.values())) < len(names):
        raise EmbedlabError(f"its nodes need distinct ids that are not empty ({format_examples(repeated or [''])})")
    file.names_by_id = {str(node): name for node, name in names.items() if str(node) != name}
    return names


def _format_value(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _list_keys(items: Iterable[Attributes]) -> list[str]:
    keys = dict.fromkeys(key for attributes in items for key, value in attributes.items() if value is not None)
    return [key for key in keys if isinstance(key, str) and key not in _STRUCTURAL_ATTRIBUTES]


def _find_keys(keys: list[str], names: Iterable[str]) -> list[str]:
    return [key for name in names for key in keys if simplify_name(key) == name]


def _count_values(nodes: Mapping[Any, Attributes], key: str) -> Counter[str]:
    return Counter(filter(None, (_format_value(attributes.get(key)) for attributes in nodes.values())))


def _are_names(nodes: Mapping[Any, Attributes], key: str) -> bool:
    """Return True if most values of `key` are distinct. "label" means a name to Gephi, and a class to others."""
    counts = _count_values(nodes, key)
    return key.lower() == "name" or len(counts) > counts.total() / 2


def _select_label_key(
    file: GraphFile, nodes: Mapping[Any, Attributes], keys: list[str], name_key: str | None
) -> str | None:
    if requested := file.options.label_column:
        return match_name(keys, requested)  # a label file may have it instead
    candidates = [key for key in _find_keys(keys, _LABEL_ATTRIBUTES) if key != name_key]
    label_key = next((key for key in candidates if 1 < len(_count_values(nodes, key)) < len(nodes)), None)
    if label_key:
        file.report.add_note(f"Node labels are from the attribute {label_key}. To use another, set --label-column")
    return label_key


def _select_weight_key(file: GraphFile, keys: list[str]) -> str | None:
    if file.options.ignores_weights:
        return None
    if requested := file.options.weight_column:
        if key := match_name(keys, requested):
            return key
        raise EmbedlabError(f"weight_column must be {' or '.join([*keys[:10], 'none'])}, not {requested!r}")
    weight_key = next(iter(_find_keys(keys, WEIGHT_NAMES)), None)
    if keys and not weight_key:
        file.report.add_note(
            f"Edge attributes not used: {format_examples(keys)}. To use one as the weight, set --weight-column"
        )
    return weight_key
