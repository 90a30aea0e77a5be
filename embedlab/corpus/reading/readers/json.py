"""JSON and JSON Lines, in any common layout."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.reading.cells import flatten_record
from embedlab.corpus.reading.contract import InputFile, Reader, Record, Table
from embedlab.corpus.reading.lines import iter_limited_lines
from embedlab.corpus.token_lists import StringList, is_token_column

MAX_VALUE_LENGTH = 250_000_000  # characters; a value is parsed in memory, at several times its size
MAX_DEPTH = 100
MAX_PARENT_KEY_LENGTH = 1000  # the key of an object is repeated in the column name of each of its members
_TOKEN_KEYS = ("tokens", "words", "lemmas")


def read_tables(file: InputFile) -> Iterator[Table]:
    yield "", read_json_records(file.decode_blocks())


def read_json_records(blocks: Iterable[str]) -> Iterator[Record]:
    """Return the records in `blocks`. They are JSON Lines if the first of several lines is valid JSON."""
    numbered_lines = enumerate(iter_limited_lines(blocks, MAX_VALUE_LENGTH), 1)
    lines = ((number, line) for number, line in numbered_lines if not line.isspace())
    first_lines = [line for _, line in zip(range(2), lines, strict=False)]
    if len(first_lines) == 2 and _is_valid_json(first_lines[0][1]):
        values: Iterable[Any] = (_parse_json(line, number) for number, line in chain(first_lines, lines))
    elif first_lines:
        values = _extract_items(_parse_json(_join_lines(chain(first_lines, lines)), first_lines[0][0]))
    else:
        values = []
    return map(flatten_record, values)


def _join_lines(lines: Iterable[tuple[int, str]]) -> str:
    text, length = io.StringIO(), 0
    for _, line in lines:
        if (length := length + len(line)) > MAX_VALUE_LENGTH:
            raise EmbedlabError(
                f"it is one JSON value, longer than the limit of {MAX_VALUE_LENGTH:,} characters; "
                "save it as JSON Lines, with one record a line"
            )
        text.write(line)
    return text.getvalue()


def _is_valid_json(line: str) -> bool:
    try:
        _parse_json(line, 1)
    except EmbedlabError:
        return False
    return True


def _parse_json(text: str, first_line: int) -> Any:
    try:
        value = json.loads(text, strict=False)
    except RecursionError:
        raise _create_depth_error(first_line) from None
    except json.JSONDecodeError as error:
        line = first_line + min(error.lineno - 1, text.rstrip().count("\n"))
        raise EmbedlabError(f"it is not valid JSON at line {line} ({error.msg.lower()})") from None
    if len(text) > MAX_PARENT_KEY_LENGTH or text.count("[") + text.count("{") > MAX_DEPTH:
        _check_nesting(value, first_line)
    return value


def _check_nesting(value: Any, line: int) -> None:
    """Raise EmbedlabError if `value`, which starts at `line`, exceeds MAX_DEPTH or MAX_PARENT_KEY_LENGTH."""
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(MAX_DEPTH):
        members = (member for parent in level if isinstance(parent, dict) for member in parent.items())
        if any(len(key) > MAX_PARENT_KEY_LENGTH and isinstance(child, dict) for key, child in members):
            raise EmbedlabError(f"the JSON at line {line} has a key of over {MAX_PARENT_KEY_LENGTH:,} characters")
        children = chain.from_iterable(parent.values() if isinstance(parent, dict) else parent for parent in level)
        if not (level := [child for child in children if type(child) in (list, dict)]):
            return
    raise _create_depth_error(line)


def _create_depth_error(line: int) -> EmbedlabError:
    return EmbedlabError(f"the JSON at line {line} is nested deeper than the limit of {MAX_DEPTH} levels")


def _extract_items(value: Any) -> Iterable[Any]:
    """Return the documents in the JSON `value`, in any common layout, including each `orient` of pandas."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return (dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"])
    if _are_token_lists([value[key] for key in _TOKEN_KEYS if key in value]):  # one record
        return [value]
    has_ids = len(parts) > 1 and all(any(map(str.isdigit, key)) for key in value)
    if _are_token_lists(parts) and (has_ids or len(set(map(len, parts))) > 1):  # columns have equal lengths
        return ({"id": key, "text": part} for key, part in value.items())
    if len(parts) > 1 and all(_is_column(part) and len(part) == len(parts[0]) for part in parts):
        return (dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True))
    if parts and all(isinstance(part, dict) for part in parts):
        if parts[0] and all(key.isdigit() for key in parts[0]):
            return ({name: column.get(key) for name, column in value.items()} for key in parts[0])
        if len(parts) > 1 and all(part.keys() & parts[0].keys() for part in parts):
            return ({"id": key, **part} for key, part in value.items())
    if len(parts) > 1 and all(isinstance(part, str) and any(map(str.isdigit, key)) for key, part in value.items()):
        return ({"id": key, "text": part} for key, part in value.items())
    sizes = {key: len(str(part)) for key, part in value.items() if isinstance(part, list | dict)}
    if sum(sizes.values()) > sum(len(part) for part in parts if isinstance(part, str)):  # an envelope object
        lists = [key for key in sizes if isinstance(value[key], list) and sizes[key] > max(sizes.values()) / 100]
        if len(lists) > 1:  # such as "train" and "test"
            return ({"part": key, **flatten_record(item)} for key in lists for item in value[key])
        return _extract_items(value[max(sizes, key=sizes.__getitem__)])
    return [value]


def _are_token_lists(values: list[Any]) -> bool:
    """Return True if each of `values` is a flat list of strings, and those are tokens."""
    if not all(isinstance(value, list) and all(isinstance(item, str) for item in value[:1]) for value in values):
        return False
    return is_token_column([StringList.parse_value(value) or str(value or "") for value in values[:300]])


def _is_column(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(cell, dict) for cell in value[:1])


READER = Reader("JSON", (".json", ".jsonl", ".ndjson"), read_tables=read_tables)
