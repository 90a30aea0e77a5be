"""Node-link JSON, as networkx, D3, Cytoscape, graphology and vis.js write it, and a mapping from node to neighbours."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.kinds.graph.attributes import iter_attributed_edges
from embedlab.kinds.graph.column_names import find_endpoint_columns
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader
from embedlab.kinds.graph.notes import format_examples

type _Record = dict[str, Any]

_START = re.compile(r'\s*(?:\{\s*"(?:[^"\\]|\\.)*+"\s*:|\[\s*[\[{])')


def read_edges(file: GraphFile) -> Iterator[Edge]:
    try:
        document = json.loads(file.read_text())
    except json.JSONDecodeError as error:
        raise EmbedlabError(f"it is not valid JSON at line {error.lineno} ({error.msg.lower()})") from None
    except RecursionError:
        raise EmbedlabError("it is nested deeper than the JSON parser allows") from None
    nodes, links = _find_records(file, document)
    endpoints = [_get_endpoints(link) for link in links]
    ids = _select_ids(nodes, [each for pair in endpoints for each in pair])
    if len(attributes := dict(zip(ids, nodes, strict=True))) < len(nodes):
        raise EmbedlabError(f"two nodes have the id {Counter(ids).most_common(1)[0][0][:30]}")
    edges = []
    for link, pair in zip(links, endpoints, strict=True):
        source, target = map(_format_id, pair)
        edges.append((source, target, link))
        attributes.setdefault(source, {})
        attributes.setdefault(target, {})
    return iter_attributed_edges(file, attributes, edges)


def _find_records(file: GraphFile, document: Any) -> tuple[list[_Record], list[_Record]]:
    """Return the nodes and the links in `document`."""
    if isinstance(document, list):
        document = {"elements": document}
    if not isinstance(document, dict):
        raise EmbedlabError("it must be a JSON object with nodes, and links or edges")
    if "nodes" not in document and isinstance(inner := document.get("elements", document.get("graph")), dict):
        document = document | inner
    if document.get("directed") is True:
        file.note_directions()
    if isinstance(elements := document.get("elements"), list):
        records = _list_records(elements)
        return [each for each in records if not _is_link(each)], list(filter(_is_link, records))
    nodes, links = document.get("nodes", []), document.get("links", document.get("edges"))
    if isinstance(nodes, dict):
        nodes = [{**_flatten_record(node), "id": key} for key, node in nodes.items()]
    if isinstance(adjacency := document.get("adjacency"), list) and links is None:  # networkx's adjacency_data
        pairs = zip(_list_records(nodes), map(_list_records, adjacency), strict=True)
        links = [{**link, "source": node["id"], "target": link["id"]} for node, row in pairs for link in row]
    elif links is None and "nodes" not in document and all(isinstance(row, list | dict) for row in document.values()):
        links = [link for node, row in document.items() for link in _list_links(node, row)]
        nodes = list(dict.fromkeys([*document, *(_format_id(link["target"]) for link in links)]))
    if links is None:
        raise EmbedlabError(f"it has no links or edges. Its keys are {format_examples(list(document))}")
    return _list_records(nodes), _list_records(links)


def _list_links(node: str, neighbours: list[Any] | dict[str, Any]) -> Iterator[_Record]:
    for neighbour in neighbours:
        if isinstance(neighbour, dict | list | float):
            raise EmbedlabError(f"it has no links or edges, and the values of “{node[:30]}” are not node ids")
        value = neighbours[neighbour] if isinstance(neighbours, dict) else {}
        yield {**(value if isinstance(value, dict) else {"weight": value}), "source": node, "target": neighbour}


def _list_records(items: Any) -> list[_Record]:
    if not isinstance(items, list):
        raise EmbedlabError(f"its nodes and links must be lists, not {str(items)[:30]}")
    return list(map(_flatten_record, items))


def _flatten_record(item: Any) -> _Record:
    if isinstance(item, list):
        return dict(zip(("source", "target", "weight"), item, strict=False))
    if not isinstance(item, dict):
        return {"id": item}
    for key in ("data", "attributes", "metadata"):
        if isinstance(item.get(key), dict):
            item = item.pop(key) | item
    return item


def _is_link(record: _Record) -> bool:
    return ("source" in record and "target" in record) or bool(find_endpoint_columns(list(record)))


def _get_endpoints(link: _Record) -> tuple[Any, Any]:
    if "source" in link and "target" in link:
        source, target = link["source"], link["target"]
    elif columns := find_endpoint_columns(keys := list(link)):
        source, target = link.pop(keys[columns[0]]), link.pop(keys[columns[1]])
    else:
        source = target = None
    if source is None or target is None:
        raise EmbedlabError(f"the link {str(link)[:60]} needs a source and a target")
    return source, target


def _format_id(value: Any) -> str:
    if isinstance(value, dict):  # D3 replaces an endpoint with its node
        value = value.get("id", value.get("index"))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _select_ids(nodes: list[_Record], endpoints: list[Any]) -> list[str]:
    """Return the value by which `endpoints` refer to each of `nodes`: its id, its index or its name."""
    used_ids = set(map(_format_id, endpoints))
    candidates = {
        key: [_format_id(node[key]) for node in nodes]
        for key in ("id", "key", "name", "label")
        if all(key in node for node in nodes)
    }
    indices = list(map(str, range(len(nodes))))
    own_ids = candidates.get("id") or candidates.get("key")
    for ids in (own_ids or [], indices, *candidates.values()):
        if not nodes or (used_ids <= set(ids) and ids):
            for node, own_id in zip(nodes, own_ids if own_ids and ids is not own_ids else [], strict=False):
                if "name" not in node and "label" not in node:
                    node["name"] = own_id
            return ids
    unknown = sorted(used_ids - set(own_ids or indices))
    raise EmbedlabError(f"its links refer to nodes that it does not list: {format_examples(unknown)}")


READER = GraphReader("node-link JSON", read_edges, (".json", ".cyjs"), _START.match)
