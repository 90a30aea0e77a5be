"""View options and output formats that the studies which list words and their neighbours share."""

from collections.abc import Sequence
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option, parse_count

NeighbourList = Sequence[tuple[Any, ...]]  # each item begins with a word and its cosine similarity
TEXT_NEIGHBOUR_COUNT = 4  # in a cell of a table; the JSON has all ten


def check_top(top: int | None) -> int | None:
    """Return `top`, the number of words to list or None for all. Raise EmbedlabError if it is negative."""
    if top is not None and top < 0:
        raise EmbedlabError(f"top must be 0 or more, not {top}.")
    return top


def parse_top(text: str) -> int | None:
    return check_top(parse_count(text))


WORD = Option("word", "also show this word's neighbours on each side")
TOP = Option("top", "how many words to list (default: 20)", parse_top, default=20, metavar="K")


def list_words(neighbours: NeighbourList) -> list[str]:
    return [word for word, *_ in neighbours]


def serialise_neighbours(neighbours: NeighbourList) -> list[dict[str, Any]]:
    return [{"word": word, "similarity": similarity} for word, similarity, *_ in neighbours]


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Return `rows` as text, or "" if there are none. `header` may repeat a title, since users name some columns."""
    from tabulate import tabulate

    return tabulate(rows, header, disable_numparse=True) if rows else ""


def format_neighbour_table(word: str, names: Sequence[str], sides: Sequence[NeighbourList]) -> str:
    """Return a table with a row for each of `names`, which lists the neighbours of `word` from `sides`."""
    cells = (", ".join(list_words(side)) or "(too rare)" for side in sides)
    return format_table(["in", f"near {word}"], list(zip(names, cells, strict=True)))
