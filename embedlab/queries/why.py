"""Explain the similarity of two words by the contexts that they share in the model's corpus."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from embedlab.analysis.contexts import Occurrences, SharedContext, find_shared_contexts
from embedlab.analysis.quotes import Quote, find_quotes
from embedlab.base.errors import EmbedlabError
from embedlab.corpus.corpus import Corpus
from embedlab.kinds import get_kind
from embedlab.methods.contract import WINDOW
from embedlab.queries.unknown_words import explain_missing_corpus
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

MAX_CONTEXTS = 50


@dataclass(frozen=True, repr=False)
class SimilarityEvidence:
    """The corpus evidence for the similarity of two words.

    Attributes:
        words: The two words, as in the vocabulary.
        similarity: Their cosine.
        rank: The rank of the second word among the neighbours of the first, from 1.
        contexts: The context words that they share, strongest first.
        cooccurrence_count: How often the second word occurs within `window` of the first.
        window: The number of tokens on each side that count as context.
    """

    words: tuple[str, str]
    similarity: float
    rank: int
    contexts: list[SharedContext]
    cooccurrence_count: int
    window: int
    _corpus: Corpus | None  # None if it has no source text to quote
    _occurrences: tuple[Occurrences, Occurrences]

    def quotes(self, word: str, context: str | None = None, limit: int = 3) -> list[Quote]:
        """Return excerpts of the documents in which a word occurs.

        Args:
            word: One of `words`.
            context: If given, a word that must occur within the window of `word`.
            limit: The maximum number of excerpts.

        Returns:
            The excerpts. The list is empty if `context` never occurs there, or if the corpus has no text.

        Raises:
            EmbedlabError: If `word` is not one of `words`.
        """
        if word not in self.words:
            raise EmbedlabError(f"word must be “{self.words[0]}” or “{self.words[1]}”, not “{word}”.")
        if self._corpus is None:
            return []
        try:
            context_id = None if context is None else self._corpus.text.words.index(context)
        except ValueError:
            return []
        passages = self._occurrences[self.words.index(word)].find_passages(context_id)
        return find_quotes(self._corpus, passages, word, context, limit)

    def __repr__(self) -> str:
        shared = ", ".join(context.word for context in self.contexts[:8]) or "none"
        return f"<{self.words[0]} and {self.words[1]}: cosine {self.similarity:.2f}, shared contexts: {shared}>"


def explain_similarity(workspace: Workspace, model: ModelRecord, first: str, second: str) -> SimilarityEvidence:
    """Return the evidence for the similarity of the words `first` and `second` in the corpus of `model`."""
    if (record := workspace.find_training_corpus(model)) is None:
        raise EmbedlabError(explain_missing_corpus(model, "Finding shared contexts"))
    embedding, corpus = workspace.load_embedding(model), workspace.load_corpus(record)
    first_row, second_row = embedding.require_nonzero_row(first), embedding.require_nonzero_row(second)
    words = embedding.words[first_row], embedding.words[second_row]
    if first_row == second_row:
        raise EmbedlabError(f"first and second must be two different words, but both are “{words[0][:40]}”.")
    window = model.settings.get("window", WINDOW.default)
    occurrences = _find_occurrences(corpus, words[0], window), _find_occurrences(corpus, words[1], window)
    cosines = embedding.compute_cosines(embedding.unit_vectors[first_row])
    rank = 1 + int(np.count_nonzero(np.delete(cosines, first_row) > cosines[second_row]))
    contexts, count = find_shared_contexts(*occurrences, MAX_CONTEXTS), int(occurrences[0].counts[occurrences[1].word])
    source = corpus if get_kind(record.kind).has_text else None
    return SimilarityEvidence(words, float(cosines[second_row]), rank, contexts, count, window, source, occurrences)


@lru_cache(maxsize=8)
def _find_occurrences(corpus: Corpus, word: str, window: int) -> Occurrences:
    if word not in corpus.text.words:  # a warm-started model also has the vocabulary of its earlier corpus
        raise EmbedlabError(f"“{word[:40]}” is not in the corpus that this model was last trained on.")
    return Occurrences(corpus.text, corpus.text.words.index(word), window)
