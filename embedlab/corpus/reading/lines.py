"""Split blocks of text into lines, without holding more than a stated length."""

import io
from collections.abc import Iterable, Iterator

from embedlab.base.errors import EmbedlabError


def iter_limited_lines(blocks: Iterable[str], max_length: int) -> Iterator[str]:
    """Yield the lines of `blocks` with their "\\n". Raise EmbedlabError for one of over `max_length` characters."""
    fragments: list[str] = []
    number, length = 1, 0
    for block in blocks:
        for line in io.StringIO(block):
            if (length := length + len(line)) > max_length:
                raise EmbedlabError(f"line {number} is longer than the limit of {max_length:,} characters")
            fragments.append(line)
            if line[-1] == "\n":
                line, fragments, number, length = "".join(fragments), [], number + 1, 0
                yield line
    if fragments:
        line, fragments = "".join(fragments), []
        yield line
