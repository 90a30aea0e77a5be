"""The flags for reading and preparing a corpus."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from typing import Any

from embedlab.base.flags import format_flag
from embedlab.kinds import DEFAULT_KIND, list_kinds
from embedlab.kinds.contract import CorpusKind

_SWITCHES = {
    "lowercase": "convert to lower case (default: on)",
    "phrases": "join words that belong together, as in new_york",
    "tokenised": "the text is tokenised already: split at spaces only",
    "simplify": "convert traditional Chinese to simplified",
    "drop_duplicates": "keep one of each set of documents with the same tokens",
    "strip_gutenberg": "remove Project Gutenberg's header and licence (default: on)",
}
_OTHER_PREPARATION = ("language", "numbers", "stop_words", "dictionary", "aliases", "split_names", "text_column")


def add_reading_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `embedlab add` to `parser`: each corpus kind's flag and options."""
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, directories and archives")
    parser.set_defaults(kind=DEFAULT_KIND)
    kind_flags, added_names = parser.add_mutually_exclusive_group(), set()
    for kind in list_kinds():
        if kind.name != DEFAULT_KIND:
            flag = format_flag(kind.name)
            kind_flags.add_argument(flag, dest="kind", action="store_const", const=kind.name, help=kind.files_help)
        for option in filter(None, [kind.label_files, *kind.options]):
            if option.name in added_names:
                continue
            added_names.add(option.name)
            if option.type is bool:
                action = BooleanOptionalAction if option.is_negatable else "store_true"
                parser.add_argument(format_flag(option.name), action=action, default=None, help=option.help)
            else:
                metavar = "FILE" if option is kind.label_files else None
                parser.add_argument(format_flag(option.name), type=option.type, metavar=metavar, help=option.help)
    add_preparation_arguments(parser)


def add_preparation_arguments(parser: ArgumentParser) -> None:
    """Add the flags that `embedlab add` and `embedlab prepare` share to `parser`."""
    parser.add_argument("--name", required=True)
    group = parser.add_argument_group("preparation")
    for name, help_text in _SWITCHES.items():
        group.add_argument(format_flag(name), action=BooleanOptionalAction, help=help_text)
    group.add_argument("--language", metavar="CODE", help="of every file, such as tr or fa (default: auto)")
    group.add_argument("--numbers", metavar="keep|merge|drop", help="merge makes them all <num> (default: keep)")
    group.add_argument("--stop-words", metavar="FILE|LANGUAGE", help="words to drop: your list, or en, zh, de, ...")
    group.add_argument("--dictionary", metavar="FILE", help="words and names to keep whole, one a line")
    group.add_argument(
        "--split-names", action="store_true", default=None, help="split Chinese names from attached characters"
    )
    group.add_argument("--aliases", action="append", metavar="FILE|A=B", help="count A as B; may be repeated")
    group = parser.add_argument_group("a graph's walks")
    for name, setting in {setting.name: setting for kind in list_kinds() for setting in kind.walk_settings}.items():
        group.add_argument(format_flag(name), type=setting.type, help=setting.help)


def get_reading_options(arguments: Namespace, kind: CorpusKind) -> dict[str, Any]:
    """Return the options of `kind` that are set in `arguments`, including preparation if it has text."""
    options = _get_set_values(arguments, (each.name for each in filter(None, [kind.label_files, *kind.options])))
    return options | (get_preparation(arguments) if kind.has_text else {})


def get_walks(arguments: Namespace, kinds: Iterable[CorpusKind]) -> dict[str, Any]:
    """Return the walk settings of `kinds` that are set in `arguments`."""
    return _get_set_values(arguments, (setting.name for kind in kinds for setting in kind.walk_settings))


def get_preparation(arguments: Namespace) -> dict[str, Any]:
    return _get_set_values(arguments, (*_SWITCHES, *_OTHER_PREPARATION))


def _get_set_values(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
