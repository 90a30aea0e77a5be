"""Parse a typed list of words, separated by commas, line breaks or spaces, and look up their rows."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.word_lists import parse_words
from embedlab.embedding.embedding import Embedding

MAX_LIST_LENGTH = 100_000  # characters
MAX_CANDIDATE_WORDS = 5000


class LookupResult(NamedTuple):
    rows: list[int]  # distinct, in input order
    missing: list[str]  # out-of-vocabulary words, and those whose vector is zero


def split_word_list(embedding: Embedding, text: str) -> list[str]:
    """Return the words in `text`. A vocabulary word is never split, so 1,000 and "new york" are one word each."""
    if len(text) > MAX_LIST_LENGTH:
        raise EmbedlabError(f"A list may have up to {MAX_LIST_LENGTH:,} characters, not {len(text):,}.")
    segments = filter(None, map(str.strip, re.split(r",\s|[\r\n]", text)))
    entries: list[str] = []
    for segment in segments:
        entries += [segment] if _is_in_vocabulary(embedding, segment) else parse_words(segment)
    if len(entries) == 1 and not _is_in_vocabulary(embedding, entries[0]):
        return text.replace(",", " ").split()
    return entries


def look_up_words(embedding: Embedding, words: str | Iterable[str], max_words: int) -> LookupResult:
    """Return the rows of `words` and the words that have none. Raises EmbedlabError for more than `max_words`."""
    queries = list(dict.fromkeys(split_word_list(embedding, words) if isinstance(words, str) else words))
    if len(queries) > max_words:
        raise EmbedlabError(
            f"This list may have up to {max_words:,} word{'s' * (max_words > 1)}, not {len(queries):,}."
        )
    rows = {
        word: row for word in queries if (row := embedding.get_row(word)) is not None and not embedding.is_zero[row]
    }
    return LookupResult(list(dict.fromkeys(rows.values())), [word for word in queries if word not in rows])


def require_rows(embedding: Embedding, words: str | Iterable[str], max_words: int) -> list[int]:
    """Return the distinct rows of `words`. Unlike `look_up_words`, raise EmbedlabError for a missing word."""
    result = look_up_words(embedding, words, max_words)
    for word in result.missing:
        embedding.require_nonzero_row(word)
    return result.rows


def _is_in_vocabulary(embedding: Embedding, word: str) -> bool:
    return embedding.get_row(word) is not None
