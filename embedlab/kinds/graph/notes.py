"""The wording of a graph's notes in the file report."""

from collections.abc import Mapping


def format_examples(names: list[str]) -> str:
    """Return the first three `names`, with an ellipsis if there are more."""
    return ", ".join(name[:30] for name in names[:3]) + ", …" * (len(names) > 3)


def format_counts(counts: Mapping[str, int]) -> list[str]:
    """Return a note for each of the `counts` that is not zero."""
    return [f"{description}: {count:,}" for description, count in counts.items() if count]
