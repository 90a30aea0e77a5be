"""Convert between a view and the query of its URL."""

from collections.abc import Mapping
from dataclasses import Field, fields
from typing import Any, get_args, get_origin

import msgspec

from embedlab.ui.view.schema import View

type Query = dict[str, list[str]]

MAX_NUMBER = 2**53  # beyond it, a browser cannot represent a whole number


def encode_view(view: View) -> Query:
    values = {_get_url_key(each): getattr(view, each.name) for each in fields(view) if each.name != "settings"}
    return {key: encode_value(value) for key, value in values.items() if value is not None} | (view.settings or {})


def decode_view[V: View](view_type: type[V], query: Mapping[str, list[str]]) -> tuple[V, list[str]]:
    """Return the view that `query` encodes, and the keys whose values are invalid. Unknown keys are ignored."""
    values: dict[str, Any] = {"settings": {key: texts for key, texts in query.items() if "." in key} or None}
    invalid_keys = []
    for each in fields(view_type):
        if each.name != "settings" and (key := _get_url_key(each)) in query:
            values[each.name] = decode_value(query[key], get_args(each.type)[0])
            invalid_keys += [key] * (values[each.name] is None)
    return view_type(**values), invalid_keys


def encode_value(value: object) -> list[str]:
    """Return the texts of `value` in a query. An empty list is one empty text, since no text would mean the default."""
    if isinstance(value, list | tuple):
        return list(map(str, value)) or [""]
    return [str(value).lower() if isinstance(value, bool) else str(value)]


def decode_value(texts: list[str], value_type: Any) -> Any:
    """Return the value of `value_type` that `texts` encode, or None if they are invalid."""
    if list in (value_type, get_origin(value_type)):
        return list(filter(None, texts))
    try:
        value = msgspec.convert(texts[-1], value_type, strict=False)
    except msgspec.ValidationError:
        return None
    return None if isinstance(value, int | float) and not abs(value) < MAX_NUMBER else value


def _get_url_key(field: Field[Any]) -> str:
    return field.metadata.get("key") or field.name
