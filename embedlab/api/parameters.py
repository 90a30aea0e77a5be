"""Check the arguments of a public function against its annotations. Imports only the standard library."""

import inspect
import os
import reprlib
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType
from typing import Annotated, Any, Union, get_args, get_origin

from embedlab.base.errors import EmbedlabError, explain_error, is_disk_full

_TYPE_NAMES: dict[Any, str] = {
    bool: "True or False",
    int: "an integer",
    float: "a number",
    str: "a string",
    os.PathLike: "a path",
    Callable: "a function",
    Mapping: "a dict",
    Iterable: "a list",
    Sequence: "a list",
    NoneType: "None",
}


def validate_arguments[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Make `function` raise EmbedlabError for an argument of the wrong type, and for a path that it cannot open."""

    @wraps(function)
    def call_checked(*args: P.args, **kwargs: P.kwargs) -> R:
        bound = _get_signature(function).bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            parameter = bound.signature.parameters[name]
            if parameter.kind is parameter.VAR_KEYWORD:
                value = {key: convert_argument(key, item, parameter.annotation) for key, item in value.items()}
            elif parameter.kind is parameter.VAR_POSITIONAL:
                value = tuple(convert_argument(name, item, parameter.annotation) for item in value)
            else:
                value = convert_argument(name, value, parameter.annotation)
            bound.arguments[name] = value
        try:
            return function(*bound.args, **bound.kwargs)
        except OSError as error:
            if error.filename is None or is_disk_full(error):  # a failure of the system, not of a path
                raise
            raise EmbedlabError(explain_error(error)) from error

    return call_checked


def convert_argument(name: str, value: Any, annotation: Any) -> Any:
    """Return `value` with NumPy scalars as Python's and iterables as lists, or raise EmbedlabError that names it.

    A parameter that is `Annotated` is left to the function to check.
    """
    if get_origin(annotation) is Annotated:
        return value
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if annotation in (Any, inspect.Parameter.empty):
        return value
    alternatives = get_args(annotation) if get_origin(annotation) is Union else (annotation,)
    for alternative in alternatives:
        expected_type, item_types = get_origin(alternative) or alternative, get_args(alternative)
        if expected_type in (Iterable, Sequence):
            if is_list_like(value):
                items = sorted(value, key=str) if isinstance(value, set | frozenset) else value  # a reproducible order
                return [convert_argument(f"{name}[{index}]", item, item_types[0]) for index, item in enumerate(items)]
        elif expected_type is Mapping:
            if isinstance(value, Mapping):
                key_type, value_type = item_types
                return {
                    convert_argument(f"A key of {name}", key, key_type): convert_argument(
                        f"{name}[{key!r}]", item, value_type
                    )
                    for key, item in value.items()
                }
        elif expected_type in (int, float):
            if isinstance(value, Integral if expected_type is int else Real) and not isinstance(value, bool):
                return value
        elif isinstance(value, expected_type):
            return value
    types = [get_origin(alternative) or alternative for alternative in alternatives if alternative is not NoneType]
    type_names = dict.fromkeys(_TYPE_NAMES.get(cls) or f"a {cls.__name__}" for cls in types)
    raise EmbedlabError(f"{name} must be {' or '.join(type_names)}, not {describe_value(value)}.")


def is_list_like(value: object) -> bool:
    """Return True if iterating over `value` gives its items, rather than characters, keys, column names or rows."""
    is_table = hasattr(value, "columns") or getattr(value, "ndim", 1) != 1
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray | Mapping) and not is_table


def describe_value(value: object) -> str:
    """Return a short description of `value` on one line."""
    if value is None or isinstance(value, str | bytes | Real):
        return reprlib.repr(value)
    return f"an object of type {type(value).__name__}"


@cache
def _get_signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function, annotation_format=Format.FORWARDREF)  # return types may not be imported
