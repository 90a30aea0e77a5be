"""Parse a JSON document, or JSON Lines one line at a time. `json` is used because Python programs write NaN."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.reading.raw_vectors import create_depth_error
from embedlab.embedding.reading.source import Source

MAX_JSON_CHARACTERS = 200_000_000  # of a value, which is held in memory
_WHITESPACE = re.compile(r"\s*")


class ObjectWithDuplicates(dict[str, Any]):
    """An object that repeats a key. Its `pairs` let screening report a repeated word."""

    pairs: list[tuple[str, Any]]


def iter_json_values(source: Source) -> Iterator[tuple[Any, bool]]:
    """Yield each top-level value of `source`, and whether it is one of several."""
    values = _iter_values(source.open_text())
    first_values = list(islice(values, 2))
    for value in chain(first_values, values):
        yield value, len(first_values) > 1


def _iter_values(file: IO[str]) -> Iterator[Any]:
    line_number, is_json_lines = 0, False
    while text := file.readline(MAX_JSON_CHARACTERS + 1):
        line_number += 1
        if text.isspace():
            continue
        _check_length(len(text))
        try:
            values = list(_decode_values(text, line_number))
        except EmbedlabError:
            if is_json_lines or not (rest := file.read(MAX_JSON_CHARACTERS + 1 - len(text))):
                raise
            _check_length(len(text) + len(rest))
            text, rest = text + rest, ""
            yield from _decode_values(text, line_number)
            return
        is_json_lines = True
        yield from values


def _decode_values(text: str, first_line: int) -> Iterator[Any]:
    """Yield the values in `text`. jq writes several indented values in succession."""
    end = 0
    while (start := _WHITESPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line = first_line + min(error.lineno - 1, text.rstrip().count("\n"))
            raise EmbedlabError(f"it is not valid JSON at line {line:,} ({error.msg.lower()}).") from None
        except ValueError:
            raise EmbedlabError("it has an integer with thousands of digits.") from None
        except RecursionError:
            raise create_depth_error() from None
        yield value


def _check_length(length: int) -> None:
    if length > MAX_JSON_CHARACTERS:
        raise EmbedlabError(
            f"it exceeds the limit of {MAX_JSON_CHARACTERS:,} characters for one JSON value. "
            "Save it as JSON Lines or Parquet."
        )


def _create_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(result := dict(pairs)) < len(pairs):
        result = ObjectWithDuplicates(result)
        result.pairs = pairs
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_create_object, strict=False)
