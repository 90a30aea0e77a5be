"""Decide which fields of an XML record are text. The others are metadata."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from embedlab.base.errors import EmbedlabError

MAX_METADATA_LENGTH = 300  # characters
_MIN_PROSE_WORDS = 4  # on average
# These two are matched with the last word of a name: AbstractText is text, and ReviewDate is metadata.
_TEXT_WORDS = {
    *("text", "body", "content", "encoded", "description", "summary", "abstract", "story", "review", "comment"),
    *("title", "subtitle", "headline", "heading", "head", "h1", "h2", "h3", "caption", "message", "question", "answer"),
    *("p", "para", "paragraph", "s", "sentence", "seg", "l", "line", "li", "div", "td", "th", "cell", "entry", "h"),
}
_METADATA_WORDS = {
    *("id", "guid", "url", "uri", "link", "href", "src", "date", "time", "timestamp", "published", "updated", "name"),
    *("author", "creator", "user", "speaker", "category", "label", "tags", "keyword", "keywords", "type", "style"),
    *("class", "rights", "license", "licence", "copyright", "affiliation", "publisher", "location", "email", "path"),
}
# These are matched with any word of an ancestor's name, so that a journal's title is not text.
_METADATA_SECTION_WORDS = {
    *("author", "authors", "contrib", "contributor", "journal", "reference", "references", "ref", "bibliography"),
    *("mesh", "chemical", "grant", "corrections", "permissions", "metadata", "header"),
}
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_WORD = re.compile(
    r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{2}|(?<!\S)[^\w\s]?[^\W\d_]+(?:['’-]\w+)?[^\w\s]{0,3}(?!\S)"
)


class Field(NamedTuple):
    name: str  # an element or attribute
    parent: str = ""  # "" directly under the record
    is_in_metadata_section: bool = False

    def __str__(self) -> str:
        return f"{self.parent}.{self.name}" if self.parent else self.name


class FieldClassifier:
    """Classifies each field by its name, or else by the length of its values in `sample`.

    If `text_column` is not None, only the fields of that name are text.
    """

    def __init__(self, sample: Iterable[tuple[Field, str]], text_column: str | None) -> None:
        word_counts, value_counts = Counter[Field](), Counter[Field]()
        for field, value in sample:
            word_counts[field] += count_words(value)
            value_counts[field] += 1
        self._text_column = text_column and text_column.strip().lower()
        self._is_text = {
            field: self._classify_field(field, word_counts[field] / count) for field, count in value_counts.items()
        }
        has_text = any(self._is_text.values())
        if text_column and not has_text:
            names = ", ".join(map(str, list(value_counts)[:30]))
            raise EmbedlabError(f"it has no field “{text_column}”, only: {names}")
        candidates = [field for field in value_counts if not (has_text and field.is_in_metadata_section)]
        if candidates and not text_column:
            largest = max(candidates, key=word_counts.__getitem__)
            is_phrase = word_counts[largest] > value_counts[largest] and not _has_last_word(largest, _METADATA_WORDS)
            self._is_text[largest] |= is_phrase or not has_text

    def is_text(self, field: Field, value: str) -> bool:
        """A field that the sample lacks is classified by each `value`, and so is one too long to be metadata."""
        is_text = self._is_text.get(field)
        if is_text is False and len(value) > MAX_METADATA_LENGTH and not _has_last_word(field, _METADATA_WORDS):
            is_text = None
        return self._classify_field(field, count_words(value)) if is_text is None else is_text

    def _classify_field(self, field: Field, mean_word_count: float) -> bool:
        if self._text_column:
            return self._text_column in (field.name.lower(), field.parent.lower(), str(field).lower())
        if field.is_in_metadata_section:
            return False
        if _has_last_word(field, _METADATA_WORDS):
            return mean_word_count >= 10 * _MIN_PROSE_WORDS
        return _has_last_word(field, _TEXT_WORDS) or mean_word_count >= _MIN_PROSE_WORDS


def count_words(text: str) -> int:
    """Return about how many words `text` has. Numbers, addresses and identifiers do not count."""
    return sum(1 for _ in _WORD.finditer(text))


def is_metadata_section(name: str) -> bool:
    return not _METADATA_SECTION_WORDS.isdisjoint(_split_name(name))


def is_title(field: Field) -> bool:
    return _has_last_word(field, {"title", "headline"})


def _has_last_word(field: Field, words: set[str]) -> bool:
    return not words.isdisjoint(_split_name(field.name)[-1:])


@lru_cache(1000)
def _split_name(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _NAME_WORD.findall(name))
