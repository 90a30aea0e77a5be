"""GraphML, through networkx."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from embedlab.base.errors import EmbedlabError
from embedlab.kinds.graph.attributes import iter_networkx_edges
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader
from embedlab.kinds.graph.xml_tree import list_nodes_and_edges, parse_xml, serialise_xml

_TAGS = {"key", "default", "graph", "node", "edge", "hyperedge", "data", "NodeLabel"}


def read_edges(file: GraphFile) -> Iterator[Edge]:
    import networkx

    root = parse_xml(file, "graphml", _TAGS)
    if root.find(".//hyperedge") is not None:
        raise EmbedlabError("it has a <hyperedge>, and an edge must join two nodes")
    nodes, edges = list_nodes_and_edges(root)
    is_directed = any(graph.get("edgedefault") == "directed" for graph in root.iter("graph"))
    if "true" in [edge.attrib.pop("directed", "true" if is_directed else "") for edge in edges]:
        file.note_directions()
    keys = root.findall("key")
    root[:] = [*map(_simplify_key, keys), Element("graph")]
    root[-1].extend(map(_simplify_item, nodes + edges))  # networkx would skip a nested graph
    del nodes, edges
    stream = serialise_xml(root, "http://graphml.graphdrawing.org/xmlns")
    return iter_networkx_edges(file, networkx.read_graphml(stream, force_multigraph=True))


def _simplify_key(key: Element) -> Element:
    """Return `key` with the name and type that networkx requires. Values stay text, so none can fail to convert."""
    name = "label" if key.get("yfiles.type") == "nodegraphics" else key.get("attr.name") or key.get("id", "")
    name = "id" if name == "key" else name  # networkx would merge parallel edges with equal keys
    attributes = {"id": key.get("id", ""), "for": key.get("for", ""), "attr.name": name, "attr.type": "string"}
    simplified = Element("key", attributes)
    if (default := key.findtext("default")) and default.strip():
        SubElement(simplified, "default").text = default
    return simplified


def _simplify_item(item: Element) -> Element:
    """Return the node or edge `item` with only its non-empty data, and with yEd's node label as plain text."""
    item.attrib.pop("yfiles.foldertype", None)
    for data in (values := item.findall("data")):
        data.text = data.findtext("NodeLabel", data.text)
        del data[:]
    item[:] = [data for data in values if data.text and data.text.strip()]
    return item


READER = GraphReader("GraphML", read_edges, (".graphml",), re.compile(r"(?s)\s*(?=<).*?<(?:\w+:)?graphml[\s>]").match)
