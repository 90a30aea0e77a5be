from collections.abc import Sequence


def format_list(items: Sequence[str]) -> str:
    """Join `items` as an English list, such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
