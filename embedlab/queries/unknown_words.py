"""Messages that explain why a word is out of vocabulary, or why a model's corpus is unavailable."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from embedlab.corpus.corpus import Corpus
from embedlab.embedding.embedding import UnknownWordError
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

_UNAVAILABLE = "has been removed or is private"


def explain_unknown_word(workspace: Workspace, model: ModelRecord, word: str) -> str:
    """Return a sentence that says why `model` lacks `word`: it is too rare, dropped, split or absent."""
    embedding, quoted = workspace.load_embedding(model), f"“{word[:40]}”"
    if (record := workspace.find_training_corpus(model)) is None:
        if model.corpus_id:
            return f"{quoted} is not in this model. It was too rare, or not in the corpus, which {_UNAVAILABLE}."
        hint = " This model splits it into several subword tokens." if embedding.has_subwords else ""
        return f"{quoted} is not in the vocabulary, in any letter case.{hint}"
    corpus, token = workspace.load_corpus(record), embedding.preparation.normalise_query(word.strip())
    if count := _get_word_counts(corpus).get(token):
        times = "once" if count == 1 else f"{count:,} times"
        return f"{quoted} is too rare: it occurs {times}, and this model's minimum count is {model.min_count}."
    if corpus.preparation.map_token(token) is None:
        return f"{quoted} was dropped when the corpus was prepared."
    if "-" in token and all(segment in _get_word_counts(corpus) for segment in token.split("-")):
        return f"{quoted} is not one word here: the corpus was split at hyphens."
    return f"{quoted} is not a word of the corpus."


@contextmanager
def annotate_unknown_word_errors(workspace: Workspace, model: ModelRecord) -> Iterator[None]:
    """Add the reason why `model` lacks the word to any UnknownWord that the block raises."""
    try:
        yield
    except UnknownWordError as error:
        raise UnknownWordError(
            error.word, error.suggestions, explain_unknown_word(workspace, model, error.word)
        ) from None


def explain_missing_corpus(model: ModelRecord, task: str) -> str:
    """Return the message that `task`, a sentence's subject, needs the unavailable corpus of `model`."""
    reason = f"its corpus {_UNAVAILABLE}" if model.corpus_id else "imported vectors come without it"
    return f"{task} needs the text that {model.name} was trained on, and {reason}."


@lru_cache(maxsize=2)
def _get_word_counts(corpus: Corpus) -> dict[str, int]:
    return dict(zip(corpus.text.words, corpus.text.counts.tolist(), strict=True))
