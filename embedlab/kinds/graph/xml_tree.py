"""Parse a graph's XML before networkx does, since networkx would expand entities and sets no limit on nesting."""

import io
from collections.abc import Collection
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from embedlab.base.errors import EmbedlabError
from embedlab.kinds.graph.contract import GraphFile, check_depth


def parse_xml(file: GraphFile, root_tag: str, tags: Collection[str]) -> Element:
    """Return the elements of `file` that are named in `tags`, without namespaces. The text of others is kept."""
    builder, is_kept_stack = TreeBuilder(), list[bool]()

    def start_element(name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if not is_kept_stack and tag != root_tag:
            raise EmbedlabError(f"its root element is <{tag[:30]}>, and must be <{root_tag}>")
        is_kept_stack.append(not is_kept_stack or tag in tags)
        check_depth(len(is_kept_stack))
        if is_kept_stack[-1]:
            builder.start(tag, {key: value for key, value in attributes.items() if ":" not in key and key != "xmlns"})

    def end_element(name: str) -> None:
        if is_kept_stack.pop():
            builder.end(name.rpartition(":")[2])

    def reject_declarations(name: str, system_id: Any, public_id: Any, has_internal_subset: bool) -> None:
        if has_internal_subset:
            raise EmbedlabError("its DOCTYPE has declarations, and entities are never expanded. Remove the DOCTYPE")

    def reject_entity(name: str, is_parameter: bool) -> NoReturn:
        raise EmbedlabError(f"it refers to the entity &{name[:30]};, and entities are never expanded")

    parser = expat.ParserCreate()  # which opens no other file unless it is given a handler that does
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start_element, end_element
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler, parser.SkippedEntityHandler = reject_declarations, reject_entity
    try:
        parser.Parse((file.read_text() if file.options.encoding else file.read_bytes()).lstrip(), True)
    except expat.ExpatError as error:
        raise EmbedlabError(f"it is not valid XML ({error})") from None
    except (ValueError, LookupError) as error:
        raise EmbedlabError(f"its declared encoding is unsupported ({error}). Set --encoding") from None
    return builder.close()


def serialise_xml(root: Element, namespace: str) -> io.BytesIO:
    """Return the document `root` in `namespace`, and free its elements."""
    root.set("xmlns", namespace)
    content = tostring(root, "utf-8")
    root.clear()
    return io.BytesIO(content)


def list_nodes_and_edges(root: Element) -> tuple[list[Element], list[Element]]:
    """Return the nodes and the edges of the only top-level graph in `root`, including those of nested graphs."""
    if len(graphs := root.findall("graph")) != 1:
        raise EmbedlabError(f"it has {len(graphs):,} graphs, and must have one")
    nodes, edges = list(graphs[0].iter("node")), list(graphs[0].iter("edge"))
    if not all(node.get("id") for node in nodes) or not all(
        edge.get("source") and edge.get("target") for edge in edges
    ):
        raise EmbedlabError("each <node> needs an id, and each <edge> a source and a target")
    for edge in edges:
        edge.attrib.pop("id", None)  # networkx would merge parallel edges that share one
    return nodes, edges
