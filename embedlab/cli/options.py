"""Turn declared options into arguments of a parser, and parsed arguments back into keywords."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option, parse_condition


def add_options(parser: ArgumentParser, options: Iterable[Option]) -> None:
    for option in options:
        keywords: dict[str, Any] = {"help": option.help.replace("%", "%%"), "default": option.default}
        if option.parse is bool:
            keywords["action"] = BooleanOptionalAction
        else:
            keywords |= {"type": adapt_parser(option.parse), "metavar": option.metavar}
        if option.arity in ("positional", "optional"):
            parser.add_argument(option.name, nargs="?" if option.arity == "optional" else None, **keywords)
            continue
        if option.arity == "repeated":
            keywords |= {"action": "append", "default": []}
        parser.add_argument(option.flag or f"--{option.name.replace('_', '-')}", dest=option.name, **keywords)


def collect_options(options: Iterable[Option], arguments: Namespace) -> dict[str, Any]:
    """Return the value of each of `options`. Repeated FIELD=VALUE conditions become a list of values for each field."""
    values = {}
    for option in options:
        value = values[option.name] = getattr(arguments, option.name)
        if option.parse is parse_condition:
            values[option.name] = {field: [item for key, item in value if key == field] for field, _ in value}
    return values


def adapt_parser(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """Return `parse` as an argparse type."""

    def parse_argument(text: str) -> Any:
        try:
            return parse(text)
        except EmbedlabError as error:
            raise ArgumentTypeError(str(error).removesuffix(".")) from None

    parse_argument.__name__ = parse.__name__.removeprefix("parse_")  # argparse names the type in its message
    return parse_argument
