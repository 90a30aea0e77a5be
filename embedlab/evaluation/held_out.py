"""The held-out score: the mean reciprocal rank of a masked word, given its context, in text that was not trained on.

A question masks one word of a held-out passage. The vectors of the three words on each side are summed, and the masked
word is ranked by cosine among 20 negatives of similar frequency. It needs no benchmark, so it works in any language.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from embedlab.base.arrays import Array, compute_offsets, normalise_rows
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.view import CorpusView, reindex_by_frequency
from embedlab.embedding.embedding import Embedding
from embedlab.evaluation.contract import ItemSource, Metric
from embedlab.evaluation.score import Score, compute_mean_score, require_finite
from embedlab.kinds.contract import CorpusKind

HELD_OUT_FRACTION = 0.05
STOP_WORD_COUNT = 100  # the most frequent words are left out, since they carry more grammar than meaning
WINDOW, NEGATIVE_COUNT, MAX_RANK_DISTANCE = 3, 20, 100
MIN_QUESTIONS, MAX_QUESTIONS = 300, 20_000
CHANCE = sum(1 / rank for rank in range(1, NEGATIVE_COUNT + 2)) / (NEGATIVE_COUNT + 1)
_NO_WORD = -1


@dataclass(frozen=True, eq=False)
class HeldOutQuestions:
    """The training text, and questions from the remaining text. Every dimension and method gets the same ones."""

    training: CorpusView
    contexts: Array  # questions × 6 word ids, padded with _NO_WORD
    candidates: Array  # questions × 21 word ids, with the masked word first
    held_out_token_count: int
    rows: Array  # the row in `training` of each word id, or _NO_WORD if a fraction of the text lacks the word

    def score(self, vectors: Array) -> Score:
        """Return the score of `vectors`, which has a row for each word of `training`."""
        from embedlab.evaluation.kernels import compute_reciprocal_ranks

        unit = normalise_rows(require_finite(vectors))
        unit -= unit.mean(axis=0, dtype=np.float64).astype(np.float32)
        unit = unit[self.rows]  # one step at a time, so that only two copies exist at once
        unit = normalise_rows(unit)
        unit[self.rows == _NO_WORD] = 0
        ranks = compute_reciprocal_ranks(np.ascontiguousarray(unit), self.contexts, self.candidates)
        return compute_mean_score(ranks, self.held_out_token_count, MIN_QUESTIONS, CHANCE)


class HeldOutMetric(Metric):
    version = 2
    fixed_keys = ("held-out",)
    title = "Held-out score"
    phrase = "the held-out score"
    caption = (
        "The held-out score is the mean reciprocal rank of a masked word, given its context, in text that the model "
        f"never saw. Guessing scores {CHANCE:.3f}, and perfection 1. It needs some 30,000 tokens."
    )
    chance = CHANCE
    min_item_count = MIN_QUESTIONS
    needs_held_out = True

    def applies_to(self, kind: CorpusKind) -> bool:
        return kind.default_metric == self.key

    def load_items(self, source: ItemSource) -> HeldOutQuestions:
        groups = source.load_passage_groups().tobytes()  # so that it is hashable
        return _split_corpus(source.load_corpus(), source.min_count, source.fraction, groups)

    def compute_score(self, embedding: Embedding, items: HeldOutQuestions) -> Score:
        return items.score(embedding.vectors)

    def format_coverage(self, score: Score) -> str:
        return f"{score.used:,} questions from {score.total:,} held-out words"


METRIC = HeldOutMetric


@lru_cache(maxsize=2)
def _split_corpus(corpus: Corpus, min_count: int, fraction: float, groups: bytes) -> HeldOutQuestions:
    return hold_out_text(corpus.text, min_count, fraction, np.frombuffer(groups, np.int32))


def hold_out_text(
    text: CorpusView, min_count: int, fraction: float = 1, groups: Array | None = None
) -> HeldOutQuestions:
    """Split `text` into training text and questions. A `fraction` below 1 reduces the former and keeps the latter.

    `groups` is `group_near_duplicates` of the passages, if the caller has computed it.
    """
    from embedlab.corpus.near_duplicates.groups import group_near_duplicates

    random = np.random.default_rng(0)
    groups = group_near_duplicates(text.ids, text.starts) if groups is None else groups
    is_held_out = select_held_out_passages(text, groups, random)
    training, test = (
        select_training_text(text, is_held_out).drop_rare_words(min_count),
        text.select_passages(is_held_out),
    )
    contexts, candidates = _create_questions(training, test, groups[is_held_out], random)
    subset = training if fraction == 1 else training.select_passages(random.random(training.passage_count) < fraction)
    return HeldOutQuestions(subset, contexts, candidates, len(test.ids), _find_rows(subset, training.words))


def select_held_out_passages(text: CorpusView, groups: Array, random: np.random.Generator) -> Array:
    """Return a mask of about 5% of `text`, in whole `groups`, by a hash of each representative passage's words.

    A dominant group is never held out, since most questions would then be about one text.
    """
    from embedlab.corpus.near_duplicates.groups import mask_dominant_groups

    word_keys = random.integers(2**32, size=len(text.words), dtype=np.uint32)
    keys = np.add.reduceat(word_keys[text.ids], text.starts[:-1], dtype=np.uint32)[groups]
    order, is_eligible = np.argsort(keys), ~mask_dominant_groups(groups, text.starts)
    token_counts = np.cumsum((np.diff(text.starts) * is_eligible)[order])
    return is_eligible & (keys < keys[order[np.searchsorted(token_counts, HELD_OUT_FRACTION * token_counts[-1])]])


def select_training_text(text: CorpusView, is_held_out: Array) -> CorpusView:
    """Return the passages that are not held out, without any n-gram that also overlaps a held-out passage.

    The n-gram may cross the ends of that passage, since a copy can be wrapped into lines of fewer than n words.
    """
    from scipy.ndimage import maximum_filter1d

    from embedlab.evaluation.overlap import NGRAM_LENGTH, mask_shared_ngrams

    is_near_held_out = maximum_filter1d(np.repeat(is_held_out, np.diff(text.starts)), 2 * NGRAM_LENGTH - 1)
    ids, starts = text.extract_passages(~is_held_out)
    is_kept = ~mask_shared_ngrams(ids, text.ids[is_near_held_out])
    ids = ids[is_kept]
    return CorpusView(
        *reindex_by_frequency(text.words, ids),
        ids,
        compute_offsets(np.add.reduceat(is_kept, starts[:-1], dtype=np.int32)),
    )


def _find_rows(view: CorpusView, words: list[str]) -> Array:
    rows = {word: row for row, word in enumerate(view.words)}
    return np.array([rows.get(word, _NO_WORD) for word in words], np.int32)


def _create_questions(
    training: CorpusView, test: CorpusView, groups: Array, random: np.random.Generator
) -> tuple[Array, Array]:
    vocabulary_size = len(training.words)
    first_id = min(STOP_WORD_COUNT, vocabulary_size // 20)

    ids = _find_rows(training, test.words)[test.ids]
    passages = np.repeat(np.arange(test.passage_count), np.diff(test.starts))[ids >= first_id]
    ids = ids[ids >= first_id]
    if vocabulary_size - first_id <= NEGATIVE_COUNT:
        ids = ids[:0]

    targets = np.sort(random.permutation(len(ids))[: MAX_QUESTIONS * 3 // 2])
    positions = targets[:, None] + np.r_[-WINDOW:0, 1 : WINDOW + 1]
    is_inside = (positions >= 0) & (positions < len(ids))
    positions = np.where(is_inside, positions, 0)
    contexts = np.where(is_inside & (passages[positions] == passages[targets, None]), ids[positions], _NO_WORD)
    negatives = _sample_negatives(ids[targets], first_id, vocabulary_size, random)
    candidates = np.column_stack([ids[targets], negatives]).astype(np.int32)
    # A candidate that is also in the context would rank first by matching itself.
    is_valid = (contexts != _NO_WORD).any(axis=1) & ~(contexts[:, :, None] == candidates[:, None, :]).any(axis=(1, 2))
    selected = np.sort(random.permutation(np.flatnonzero(is_valid))[:MAX_QUESTIONS])
    # Near-duplicates are not independent items, so they are made adjacent.
    selected = selected[np.argsort(groups[passages[targets[selected]]], kind="stable")]
    return contexts[selected], candidates[selected]


def _sample_negatives(ids: Array, first_id: int, vocabulary_size: int, random: np.random.Generator) -> Array:
    """Return NEGATIVE_COUNT distinct other words for each of `ids`, within MAX_RANK_DISTANCE frequency ranks."""
    if not len(ids):
        return np.empty((0, NEGATIVE_COUNT), np.int32)
    span = min(2 * MAX_RANK_DISTANCE, vocabulary_size - first_id - 1)
    patterns = random.random((2048, span)).argsort(axis=1)[:, :NEGATIVE_COUNT]
    lowest_ids = np.clip(ids - MAX_RANK_DISTANCE, first_id, vocabulary_size - 1 - span)
    negatives = lowest_ids[:, None] + patterns[random.integers(len(patterns), size=len(ids))]
    return negatives + (negatives >= ids[:, None])
