"""Concordance lines: excerpts of the original documents, with the spans of a word and of its context word."""

import unicodedata
from itertools import product
from typing import NamedTuple

import numpy as np
import regex

from embedlab.base.arrays import Array
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.preparation import NUMBER_TOKEN, Preparation
from embedlab.corpus.scripts import UNSPACED, is_unspaced

Span = tuple[int, int]

MARGIN = 70  # characters on each side; a Chinese one counts as three
_SOURCE_FIELDS = ("title", "author", "president", "year", "date")
_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
_MAX_MATCHES = 200


class Quote(NamedTuple):
    text: str
    source: str
    word: Span | None  # in `text`
    context: Span | None


def find_quotes(corpus: Corpus, passages: Array, word: str, context: str | None, limit: int) -> list[Quote]:
    """Return up to `limit` quotes, evenly spaced over `passages`, from distinct documents if there are enough."""
    _, first_indices = np.unique(np.searchsorted(corpus.document_starts, passages, "right"), return_index=True)
    candidates = passages[first_indices] if len(first_indices) >= limit else passages
    count = min(limit, len(candidates))
    indices = [(2 * n + 1) * len(candidates) // (2 * count) for n in range(count)]
    return [_create_quote(corpus, int(candidates[index]), word, context) for index in indices]


def _format_source(corpus: Corpus, passage: int) -> str:
    document = corpus.find_document_index(passage)
    fields = {name.lower(): column[document] for name, column in corpus.metadata.items()}
    labels = [fields[name][:60] for name in _SOURCE_FIELDS if fields.get(name)]
    if not fields.get("title") and not fields.get("president"):
        files = corpus.metadata["file"]
        row = f", document {document - files.index(files[document]) + 1:,}" if files.count(files[document]) > 1 else ""
        labels.insert(0, files[document] + row)
    return ", ".join(labels)


def _create_quote(corpus: Corpus, passage: int, word: str, context: str | None) -> Quote:
    text = unicodedata.normalize("NFC", " ".join(corpus.get_passage_text(passage).split()))
    matches = [_find_spans(text, token, corpus.preparation) for token in (word, context) if token is not None]
    disjoint = (spans for spans in product(*matches) if len(spans) == 1 or min(spans)[1] <= max(spans)[0])
    closest = min(disjoint, key=lambda spans: max(spans)[1] - min(spans)[0], default=tuple(matches[0][:1]))
    start, end = (min(closest)[0], max(closest)[1]) if closest else (0, 0)
    margin = MARGIN // 3 if is_unspaced(word[0]) else MARGIN
    left, right = max(0, start - margin), min(len(text), end + margin)
    if left and (space := text.find(" ", left, start)) >= 0:
        left = space + 1
    if right < len(text) and (space := text.rfind(" ", end, right)) >= 0:
        right = space
    prefix, suffix = "…" * (left > 0), "…" * (right < len(text))
    shifted: list[Span | None] = [(a - left + len(prefix), b - left + len(prefix)) for a, b in closest]
    return Quote(prefix + text[left:right] + suffix, _format_source(corpus, passage), *[*shifted, None, None][:2])


def _find_spans(text: str, token: str, preparation: Preparation) -> list[Span]:
    """Find `token` in `text`. Tokens keep no offsets, so the text is normalised again, one character at a time."""
    forms = [preparation.normalise_characters(character) for character in text]
    source_positions = [position for position, form in enumerate(forms) for _ in form]
    aliases = (alias for group in preparation.aliases for alias in group if preparation.normalise_query(alias) == token)
    names = {token, *map(preparation.format_token, aliases)}
    patterns = [
        r"\d+(?:[.,]\d+)*" if name == NUMBER_TOKEN else r"[\W_]+".join(map(regex.escape, name.split("_")))
        for name in sorted(names, key=len, reverse=True)
    ]
    alternatives = "|".join(patterns)
    may_touch_letters = is_unspaced(token[0]) or not any(map(str.isalnum, token))  # as an emoji may
    pattern = alternatives if may_touch_letters else rf"(?<!{_LETTER})(?:{alternatives})(?!{_LETTER})"
    matches = list(regex.finditer(pattern, "".join(forms), regex.V1))[:_MAX_MATCHES]
    return [(source_positions[match.start()], source_positions[match.end() - 1] + 1) for match in matches]
