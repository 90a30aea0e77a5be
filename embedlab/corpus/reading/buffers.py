"""Collect streamed text in memory, within the size limit."""

import io
from collections.abc import Iterable, Iterator

from embedlab.corpus import limits

_BLOCK_LENGTH = 2**20  # characters


class TextBuffer:
    """Accumulates text. `subject` names it in the error that is raised past the size limit."""

    def __init__(self, subject: str) -> None:
        self._subject, self._text, self.length = subject, io.StringIO(), 0

    def append(self, text: str) -> None:
        self.length += len(text)
        limits.check_loaded_size(self.length, self._subject)
        self._text.write(text)

    def pop_text(self) -> str:
        """Return the text, and empty the buffer."""
        if not self.length:
            return ""
        text, self._text, self.length = self._text.getvalue(), io.StringIO(), 0
        return text


def join_blocks(blocks: Iterable[str], limit: int | None = None) -> str:
    """Return `blocks` as one string. Raise EmbedlabError as soon as it exceeds `limit`, or MAX_LOADED_SIZE."""
    parts, length = [], 0
    for block in blocks:
        length += len(block)
        limits.check_loaded_size(length, "it", limit)
        parts.append(block)
    return "".join(parts)


def merge_fragments(fragments: Iterable[str]) -> Iterator[str]:
    """Yield `fragments` in blocks that are long enough for the detection of wrapped lines and of the language."""
    block = io.StringIO()
    for fragment in fragments:
        block.write(fragment)
        if block.tell() >= _BLOCK_LENGTH:
            yield block.getvalue()
            block = io.StringIO()
    yield block.getvalue()
