"""The example sentences of a lesson, which are typed by the user or extracted from a corpus."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.build import build_corpus
from embedlab.corpus.documents import Document, DocumentSource, FileReport
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.view import CorpusView
from embedlab.methods.count_svd import MARKERS

PROVERBS_TEXT = "All that glitters is not gold.\nAll is well that ends well."  # Stanford's CS224N has their matrix
FARM_TEXT = (
    "King wears crown. Queen wears crown. King rules castle. Queen rules palace. King eats bread. Queen eats cake.\n"
    "Cow eats grass. Goat eats hay. Cow eats hay. Farmer feeds cow. Farmer feeds goat."
)
MAX_TOKENS, MAX_CHARACTERS = 1000, 20_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_EXCERPT_COUNT, _EXCERPT_RADIUS = 5, 3


class Window(NamedTuple):
    sentence: Sequence[str]
    centre: int  # a position in `sentence`
    size: int  # in tokens on each side of the centre

    @property
    def context_positions(self) -> list[int]:
        positions = range(max(0, self.centre - self.size), min(len(self.sentence), self.centre + self.size + 1))
        return [position for position in positions if position != self.centre]

    @property
    def word(self) -> str:
        return self.sentence[self.centre]

    @property
    def context(self) -> list[str]:
        return [self.sentence[position] for position in self.context_positions]


@dataclass(frozen=True)
class Sentences:
    lines: tuple[tuple[str, ...], ...]

    @cached_property
    def counts(self) -> Counter[str]:
        """The count of each word, in order of first occurrence."""
        return Counter(word for line in self.lines for word in line)

    def add_markers(self) -> Sentences:
        """Return a copy with a start and an end token around each sentence."""
        return Sentences(tuple((MARKERS[0], *line, MARKERS[1]) for line in self.lines))

    def iter_windows(self, window_size: int) -> Iterator[Window]:
        return (Window(line, centre, window_size) for line in self.lines for centre in range(len(line)))

    def list_frequent_words(self, limit: int, required: Sequence[str] = ()) -> list[str]:
        """Return the `required` words and the most frequent others, `limit` in all, in order of first occurrence."""
        selected = list(dict.fromkeys([*required, *(word for word, _ in self.counts.most_common(limit))]))[:limit]
        return [word for word in self.counts if word in selected]

    def require_context(self) -> None:
        if len(self.counts) < 2 or max(map(len, self.lines)) < 2:
            raise EmbedlabError("This lesson needs a sentence with at least two different words.")


@lru_cache(maxsize=32)
def parse_sentences(text: str) -> Sentences:
    """Tokenise `text` as an uploaded corpus is tokenised. Raise EmbedlabError if it has no words, or too many."""
    length_error = EmbedlabError(f"A lesson takes up to {MAX_TOKENS:,} words. Add a longer text on the Corpus page.")
    if len(text) > MAX_CHARACTERS:
        raise length_error
    if not any(map(str.isalnum, text)):
        raise EmbedlabError("There are no words in these sentences. Type some, or empty the box for the example.")
    documents = [Document(sentence, {}) for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    source = DocumentSource([(FileReport("the sentences", language="-"), documents)])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        corpus = build_corpus(source, Preparation(), Path(directory))
        if len(corpus.text.ids) > MAX_TOKENS:
            raise length_error
        return Sentences(
            tuple(tuple(corpus.get_passage_words(passage)) for passage in range(corpus.text.passage_count))
        )


@lru_cache(maxsize=8)
def extract_excerpts(view: CorpusView, word: str | None) -> Sentences:
    """Return short excerpts of `view` that all contain `word`, or a mid-frequency word if `view` lacks it."""
    word_id = view.words.index(word) if word in view.words else min(150, len(view.words) // 20)
    positions, lines = np.flatnonzero(view.ids == word_id), []
    for position in np.unique(positions[np.linspace(0, len(positions) - 1, _EXCERPT_COUNT).astype(int)]).tolist():
        start, end = view.starts[np.searchsorted(view.starts, position, "right") - 1 :][:2]
        ids = view.ids[max(start, position - _EXCERPT_RADIUS) : min(end, position + _EXCERPT_RADIUS + 1)]
        lines.append(tuple(view.words[index] for index in ids))
    return Sentences(tuple(lines))
