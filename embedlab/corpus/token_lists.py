"""Text that arrives as lists of tokens.

It is stored as readable text, with a space between tokens and a no-break space inside a token. The writing system in
the file's report tells the tokeniser to split it only at the former.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Self

import regex

_MAX_TOKEN_WORDS, _MAX_UNSPACED_TOKEN_LENGTH = 4, 8
_MIN_SINGLE_WORD_FRACTION, _MAX_SENTENCE_FRACTION = 1 / 3, 0.1
_PUNCTUATION = regex.compile(r"[\p{P}--[%&#@§‰]]+", regex.V1)  # treebanks tag the exceptions as symbols or words
_SENTENCE_END = re.compile(r" .*\w{3}[.!?]$|\w[。！？，]")


class StringList(str):
    """A cell that holds a list of short strings, or a list of such lists. Its column decides if they are tokens."""

    lines: Sequence[Sequence[str]]

    @classmethod
    def parse_value(cls, value: Any) -> Self | None:
        """Return the cell for `value`, or None if it has another type or is mostly sentences."""
        if not isinstance(value, list) or not value:
            return None
        lines = value if all(isinstance(line, list) for line in value) else [value]
        try:
            text = " ".join(items := list(chain.from_iterable(lines)))
        except TypeError:
            return None
        if len(text) > 8 * len(items) and 2 * sum(map(_is_sentence, items)) > len(items):
            return None
        cell = cls(" ".join(text.split()).encode(errors="replace").decode())
        cell.lines = lines
        return cell

    def format_lines(self, is_tokens: bool) -> str:
        """Return the text to store: a line for each list if `is_tokens`, and otherwise a line for each sentence."""
        if is_tokens:
            text = "\n".join(map(format_tokens, self.lines))
        else:
            text = "\n".join(("\n" if " " in "".join(line) else " ").join(line) for line in self.lines)
        return text.encode(errors="replace").decode()


def format_tokens(tokens: Iterable[str]) -> str:
    """Return `tokens` as one line of stored text."""
    return " ".join(["\u00a0".join(words) for token in tokens if (words := token.split())])


def is_punctuation(token: str) -> bool:
    return _PUNCTUATION.fullmatch(token) is not None


def is_token_column(cells: Sequence[str]) -> bool:
    """Return True if `cells`, a sample of one column, hold lists of tokens and not lists of sentences."""
    lists = [cell for cell in cells if isinstance(cell, StringList)]
    if 2 * len(lists) <= sum(map(bool, cells)):
        return False
    items = [item for cell in lists for line in cell.lines[:20] for item in line[:100]]
    single_word_count, sentence_count = sum(len(item.split()) < 2 for item in items), sum(map(_is_sentence, items))
    has_words = single_word_count >= _MIN_SINGLE_WORD_FRACTION * len(items)
    return has_words and sentence_count < _MAX_SENTENCE_FRACTION * len(items)


def format_column_note(column: str) -> str:
    """Return the note by which a file's report records that the metadata `column` holds stored tokens."""
    return f"the column “{column}” has lists of tokens"


def _is_sentence(item: str) -> bool:
    if item.count(" ") >= _MAX_TOKEN_WORDS:
        return True
    is_long_run = len(item) > _MAX_UNSPACED_TOKEN_LENGTH and "\u4e00" <= item[0] <= "\u9fff"
    return is_long_run or len(item) > 200 or _SENTENCE_END.search(item) is not None
