"""Find the records in a JSON value: lists, mappings, parallel columns, pandas' orients and services' envelopes."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.reading.cells import is_number
from embedlab.embedding.reading.columns import VECTOR_HEADING
from embedlab.embedding.reading.labels import flatten_fields
from embedlab.embedding.reading.raw_vectors import MAX_DEPTH, create_depth_error

Record = dict[str, Any]  # it has no nested object

_PROBE_COUNT = 50  # the items of a list that decide its layout
_DIMENSION_NAME = re.compile(r"(|[dxvefz]|dim|dimension|pc|emb|embedding|vec|vector|feature|component)[_ .]?\d+")
_PLURALS = {f"{name}s": name for name in ("id", "text", "word", "token", "document", "label", "name", "sentence")}
_PLURALS |= {"metadatas": "metadata", "payloads": "payload", "keys": "key", "terms": "term", "vocab": "word"}
_SERVICE_FIELDS = {"object", "usage", "error", "status_code", "request_id", "response_type"}


def iter_records(value: Any, is_item: bool, depth: int = 0) -> Iterator[Record]:
    """Yield the records in `value`. If `is_item`, it is one of several lines or list items, and so may be a record."""
    if depth > MAX_DEPTH:
        raise create_depth_error()
    if is_vector(value) and not any(isinstance(item, str) for item in value[:_PROBE_COUNT]):
        yield {"vector": value}
    elif isinstance(value, list) and is_item and not _has_objects(value):
        yield _convert_tuple(value)
    elif isinstance(value, list):
        for item in _sort_by_index(value):
            yield from iter_records(item, True, depth + 1)
    elif isinstance(value, dict):
        yield from _iter_object_records(value, is_item, depth)
    else:
        yield {} if value is None else {"value": value}


def is_vector(value: Any) -> bool:
    """Return True if `value` is a list that starts with numbers, some of which may be null."""
    if not isinstance(value, list):
        return False
    first = next((item for item in islice(value, _PROBE_COUNT) if item is not None), None)
    return type(first) in (int, float) and not isinstance(value[-1], list | dict)


def are_dimension_names(names: Collection[str]) -> bool:
    lower_names = [name.lower() for name in names]
    stems = {re.sub(r"\d+$", "#", name) for name in lower_names}
    return lower_names in (["x", "y"], ["x", "y", "z"]) or (len(stems) == 1 and stems.pop().endswith("#"))


def _iter_object_records(value: dict[str, Any], is_item: bool, depth: int) -> Iterable[Record]:
    if isinstance(value.get("columns"), list) and _is_list_of(value.get("data"), list):
        return _iter_split_orient(value)
    if isinstance(value.get("schema"), dict) and _is_list_of(value.get("data"), dict):  # orient="table"
        return map(flatten_fields, value["data"])
    if value.get("object") == "embedding":
        value = {key: part for key, part in value.items() if key != "object"}
    vector_keys = [key for key, part in value.items() if is_vector(part)]
    is_mapping = all(part is None or part == [] or is_vector(part) for part in value.values())
    if is_mapping and not all(map(VECTOR_HEADING.fullmatch, vector_keys)):
        return ({"word": word, "vector": vector} for word, vector in getattr(value, "pairs", value.items()))
    if any(map(VECTOR_HEADING.fullmatch, vector_keys)):
        return [flatten_fields(value)]
    if columns := _find_parallel_columns(value, is_item):
        return (flatten_fields(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True))
    if not is_item and _is_table_of_objects(value):
        return _iter_nested_objects(value)
    parts = [key for key, part in value.items() if _has_vectors(part, is_item, depth + 1) and key not in vector_keys]
    if parts:
        return _iter_envelope(value, parts, is_item, depth)
    if "custom_id" in value and "response" in value:  # a failed request, which screening reports
        return [{"custom_id": value["custom_id"]}]
    return [flatten_fields(value)]


def _iter_envelope(value: dict[str, Any], parts: list[str], is_item: bool, depth: int) -> Iterator[Record]:
    """Yield the records in the `parts` of `value`. An envelope among several, as in a batch, adds its fields."""
    excluded = {*parts, *_SERVICE_FIELDS, *(("id",) if "custom_id" in value else ())}
    is_inherited = is_item or "custom_id" in value
    inherited = flatten_fields({key: part for key, part in value.items() if is_inherited and key not in excluded})
    for key in parts:
        part_field = {"part": key} if len(parts) > 1 else {}
        for record in iter_records(value[key], False, depth + 1):
            yield record | {name: each for name, each in (inherited | part_field).items() if name not in record}


def _has_vectors(value: Any, needs_list: bool, depth: int) -> bool:
    """Return True if `value` holds vectors at any depth. With `needs_list`, they must be in a list of rows."""
    if depth > MAX_DEPTH:
        raise create_depth_error()
    if isinstance(value, dict):
        return any(
            (not needs_list and isinstance(part, str) and key == "embedding")
            or _has_vectors(part, needs_list, depth + 1)
            for key, part in value.items()
        )
    if is_vector(value):
        return not needs_list
    if not isinstance(value, list) or (needs_list and not _has_objects(value)):
        return False
    return any(_has_vectors(item, False, depth + 1) for item in value[:_PROBE_COUNT])


def _find_parallel_columns(value: dict[str, Any], is_item: bool) -> dict[str, list[Any]]:
    """Return the equally long lists of an object such as {"embeddings": [...], "texts": [...]}, or {}."""
    if isinstance(by_type := value.get("embeddings"), dict) and _is_list_of(by_type.get("float"), list):
        value = value | {"embeddings": by_type["float"]}
    lists = {key: part for key, part in value.items() if isinstance(part, list) and part}
    matrices = [key for key, part in lists.items() if any(map(is_vector, part[:_PROBE_COUNT]))]
    named = [key for key, part in lists.items() if VECTOR_HEADING.fullmatch(key) and not is_vector(part)]
    named = [key for key in named if not (isinstance(first := lists[key][0], str) and is_number(first))]
    # A list of objects is a column only beside a list of names. Otherwise it is a list of records.
    named = [key for key in named if not _has_objects(lists[key]) or lists.keys() & _PLURALS.keys()]
    if not (named or (matrices and not is_item)):
        is_table = not is_item and len(lists) == len(value) > 1 and not any(map(_has_objects, lists.values()))
        return lists if is_table and len(set(map(len, lists.values()))) == 1 else {}
    main_key = (named or matrices)[0]
    row_count = len(lists[main_key])
    for key, part in lists.items():
        if len(part) != row_count and (key in _PLURALS or key in _PLURALS.values()):
            raise EmbedlabError(f"“{key}” has {len(part):,} items, but “{main_key[:40]}” has {row_count:,}.")
    names = {key: key if _PLURALS.get(key) in lists else _PLURALS.get(key, key) for key in lists}
    return {names[key]: part for key, part in lists.items() if len(part) == row_count and key != "included"}


def _iter_split_orient(value: dict[str, Any]) -> Iterator[Record]:
    index, names = value.get("index"), list(map(str, value["columns"]))
    has_index = isinstance(index, list) and len(index) == len(value["data"]) and index != list(range(len(index)))
    for row, cells in enumerate(value["data"]):
        if not isinstance(cells, list) or len(cells) != len(names):
            raise EmbedlabError(f"row {row + 1:,} does not have a value for each of the {len(names):,} columns.")
        label = {"index": value["index"][row]} if has_index else {}
        yield flatten_fields(label | dict(zip(names, cells, strict=True)))


def _is_table_of_objects(value: dict[str, Any]) -> bool:
    parts = list(islice(value.values(), _PROBE_COUNT))
    if len(parts) < 2 or not all(isinstance(part, dict) for part in value.values()):
        return False
    return all(part.keys() & parts[0].keys() for part in parts)


def _iter_nested_objects(value: dict[str, dict[str, Any]]) -> Iterator[Record]:
    """Yield the rows of an object of objects, which pandas writes by column or by index."""
    if _is_keyed_by_column(value):
        keys = list(dict.fromkeys(key for column in value.values() for key in column))
        rows: Iterable[Any] = ({name: column.get(key) for name, column in value.items()} for key in keys)
    else:
        keys, rows = list(value), value.values()
    has_index = keys != list(map(str, range(len(keys))))
    is_numbered = all(re.fullmatch(r"0|[1-9][0-9]{0,17}", key) for key in keys)
    for key, row in zip(keys, rows, strict=True):
        label = {"index": int(key) if is_numbered else key} if has_index and row.get("id") != key else {}
        yield flatten_fields(label | row)


def _is_keyed_by_column(value: dict[str, dict[str, Any]]) -> bool:
    def list_types(values: Iterable[Any]) -> set[type]:
        return {float if type(each) is int else type(each) for each in values if each is not None}

    def score_as_headings(keys: Collection[str]) -> float:
        if any(map(VECTOR_HEADING.fullmatch, keys)) and list in outer_types:
            return 2 + sum(bool(VECTOR_HEADING.fullmatch(key)) for key in keys) / len(keys)
        names = [key for key in keys if _DIMENSION_NAME.fullmatch(key.lower()) or key in ("x", "y", "z")]
        return len(names) / len(keys) * (1 if all(map(str.isdigit, names)) else 2)  # digits may be row numbers

    first = next(iter(value.values()))
    inner_types = list_types(first.values())
    outer_types = list_types(next(iter(part.values()), None) for part in value.values())
    if (len(inner_types) > 1) != (len(outer_types) > 1):  # a column has one type, and a row may have several
        return len(outer_types) > 1
    outer_score, inner_score = score_as_headings(value), score_as_headings(first)
    if outer_score == inner_score:
        raise EmbedlabError(
            "it is an object of objects, whose outer keys may be rows or columns. If it holds vectors, save it as a "
            'list of records, or with pandas\' orient="split".'
        )
    return outer_score > inner_score


def _convert_tuple(items: list[Any]) -> Record:
    """Return a row such as ["cat", [0.1, 0.2]] or ["cat", 0.1, 0.2] as a record."""
    if len(items) > 1 and isinstance(items[0], str) and is_vector(items[1:]):
        return {"word": items[0], "vector": items[1:]}
    if len(items) == 2 and type(items[0]) in (str, int) and is_vector(items[1]):
        return {"word": items[0], "vector": items[1]}
    return flatten_fields({f"column {number}": item for number, item in enumerate(items, 1)})


def _sort_by_index(items: list[Any]) -> list[Any]:
    """A service may list its results in any order, and `index` is the position of each one's input."""
    if not all(isinstance(item, dict) and type(item.get("index")) is int and "embedding" in item for item in items):
        return items
    ordered = sorted(items, key=lambda item: item["index"])
    return ordered if all(item["index"] == row for row, item in enumerate(ordered)) else items


def _is_list_of(value: Any, item_type: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, item_type) for item in value)


def _has_objects(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], dict)
