"""An option is declared once, and its command-line flag follows. Imports only the standard library."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from embedlab.base.errors import EmbedlabError


@dataclass(frozen=True)
class Option:
    """A keyword argument that the command line offers too.

    Attributes:
        name: The keyword. The flag is `--name` with hyphens, unless `flag` is given.
        help: For `--help`.
        parse: Converts the typed text. `bool` makes a switch with a `--no-` form.
        default: The value if the flag is absent.
        metavar: The value's placeholder in `--help`.
        arity: "flag", a "repeated" flag that gives a list, or a "positional" argument, which may be "optional".
        item: The kind of stored item that the value names, if any. The callee receives its record.
        flag: A flag that differs from `name`.
    """

    name: str
    help: str = ""
    parse: Callable[[str], Any] = str
    default: Any = None
    metavar: str | None = None
    arity: Literal["flag", "repeated", "positional", "optional"] = "flag"
    item: Literal["corpus", "model"] | None = None
    flag: str | None = None


def parse_count(text: str) -> int:
    """Parse an integer that may have thousands separators."""
    return int(text.replace(",", ""))


def parse_fraction(text: str) -> float:
    """Parse "0.01" or "1%"."""
    return float(text.rstrip("%")) / (100 if text.endswith("%") else 1)


def parse_list(text: str) -> list[str]:
    """Split at commas, semicolons and whitespace."""
    return re.findall(r"[^\s,;，]+", text)


def parse_dims(text: str) -> list[int]:
    try:
        return list(map(int, parse_list(text)))
    except ValueError:
        raise EmbedlabError(f"dims must be whole numbers, such as 8,16,32, not “{text}”.") from None


def parse_condition(text: str) -> tuple[str, str]:
    """Parse FIELD=VALUE."""
    field, separator, value = text.partition("=")
    if not separator:
        raise EmbedlabError(f"where must be written as FIELD=VALUE, such as file={text}.")
    return field.strip(), value.strip()
