"""GEXF of any version, through networkx. The times of a dynamic graph are ignored."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from embedlab.kinds.graph.attributes import iter_networkx_edges
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader
from embedlab.kinds.graph.xml_tree import list_nodes_and_edges, parse_xml, serialise_xml

_TAGS = {"graph", "attributes", "attribute", "default", "node", "edge", "attvalue"}
# networkx would replace an attribute titled "label" with the node's name, and merge parallel edges with equal keys.
_RENAMED_TITLES = {"label": "labels", "key": "id", "networkx_key": "id"}


def read_edges(file: GraphFile) -> Iterator[Edge]:
    import networkx

    root = parse_xml(file, "gexf", _TAGS)
    nodes, edges = list_nodes_and_edges(root)
    graph = root.findall("graph")[0]
    if "directed" in [edge.attrib.pop("type", graph.get("defaultedgetype")) for edge in edges]:
        file.note_directions()
    if graph.get("mode") == "dynamic":
        file.report.add_note("Times were ignored, and an attribute that changes has its last value")
    groups = graph.findall("attributes")
    root[:] = [graph := Element("graph")]
    graph.extend(map(_simplify_attributes, groups))
    SubElement(graph, "nodes").extend(map(_simplify_item, nodes))
    SubElement(graph, "edges").extend(map(_simplify_item, edges))
    del nodes, edges, graph
    return iter_networkx_edges(file, networkx.read_gexf(serialise_xml(root, "http://www.gexf.net/1.2draft")))


def _simplify_attributes(group: Element) -> Element:
    """Return `group` as static attributes of type string, since networkx knows only some of GEXF's types."""
    group.attrib.pop("mode", None)
    for attribute in group.findall("attribute"):
        title = attribute.get("title") or attribute.get("id", "")
        attribute.attrib |= {"type": "string", "title": _RENAMED_TITLES.get(title, title)}
    return group


def _simplify_item(item: Element) -> Element:
    for name in ("start", "end", "pid"):
        item.attrib.pop(name, None)
    values = item.findall("attvalue")
    del item[:]
    if values:
        SubElement(item, "attvalues").extend(values)
    for value in values:
        value.set("for", value.get("for") or value.get("id", ""))  # GEXF 1.0 has id
    return item


READER = GraphReader("GEXF", read_edges, (".gexf",), re.compile(r"(?s)\s*(?=<).*?<(?:\w+:)?gexf[\s>]").match)
