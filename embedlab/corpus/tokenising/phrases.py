"""Detect collocations and join each into one token, such as new_york.

A pair is a phrase when its normalised pointwise mutual information (Bouma 2009) is high:
    npmi(a, b) = ln(p(a, b) / (p(a) p(b))) / -ln p(a, b)
This is gensim's `Phrases(scoring="npmi")`, which the tests compare it with, on arrays of ids.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.corpus.disk_array import DiskArray
from embedlab.corpus.preparation import Preparation, format_phrase
from embedlab.corpus.tokenising.tokens import DROPPED, Tokens, iter_passage_blocks
from embedlab.corpus.tokenising.words import Tokeniser
from embedlab.corpus.view import count_words
from embedlab.corpus.word_lists import load_standard_stop_words

MIN_NPMI, MIN_PAIR_COUNT = 0.55, 10
MAX_STOP_WORD_RANK = 150  # beyond it, stop word lists include content words such as "system" and "first"

PhraseTable = Mapping[tuple[str, ...], str | None]  # maps an n-gram to its token, or to None for the default spelling


def find_phrases(
    words: list[str],
    ids: Array | DiskArray,
    starts: Array,
    language: str,
    preparation: Preparation,
    progress: ProgressReporter,
) -> list[list[str]]:
    """Return the word pairs in `ids` whose NPMI exceeds MIN_NPMI, most frequent first.

    Numbers, the stop words of `preparation` and the most frequent function words of `language` are excluded.
    """
    from scipy import sparse

    counts = count_words(ids, len(words))
    is_candidate = counts >= MIN_PAIR_COUNT
    frequent_words = (words[i] for i in np.flatnonzero(is_candidate))
    is_candidate[is_candidate] = [word[0].isalpha() and bool(preparation.map_token(word)) for word in frequent_words]
    with suppress(EmbedlabError):  # not every language has a list
        function_words = set(load_standard_stop_words(language))
        top_ids = np.argsort(-counts)[:MAX_STOP_WORD_RANK]
        is_candidate[[i for i in top_ids if words[i].lower() in function_words]] = False
    pair_counts = sparse.csr_array((len(words), len(words)), dtype=np.int32)
    for block, bounds, passages in iter_passage_blocks(ids, starts):
        progress(ProgressUpdate("Detecting phrases", passages.start / len(starts)))
        pair_mask = is_candidate[block[:-1]] & is_candidate[block[1:]]
        pair_mask[bounds[1:-1] - 1] = False
        indices = block[:-1][pair_mask], block[1:][pair_mask]
        pair_counts += sparse.csr_array((np.ones(len(indices[0]), np.int32), indices), pair_counts.shape)
    pair_counts.data[pair_counts.data < MIN_PAIR_COUNT] = 0
    pair_counts.eliminate_zeros()
    bigrams = pair_counts.tocoo()
    p_ab, p_a, p_b = (count / len(ids) for count in (bigrams.data, counts[bigrams.row], counts[bigrams.col]))
    npmi = np.log(p_ab / (p_a * p_b)) / -np.log(p_ab)
    is_phrase = (npmi > MIN_NPMI) & (bigrams.row != bigrams.col)
    order = np.flatnonzero(is_phrase)[np.argsort(-bigrams.data[is_phrase], kind="stable")]
    return [[words[a], words[b]] for a, b in zip(bigrams.row[order], bigrams.col[order], strict=True)]


def list_user_phrases(preparation: Preparation) -> PhraseTable:
    """Return the multiword dictionary entries and aliases of `preparation`, as phrases to join."""
    multiword = [entry for entry in preparation.protected_terms if len(entry.split()) > 1]
    single_word = [entry for entry in preparation.protected_terms if len(entry.split()) == 1]
    tokeniser = Tokeniser(replace(preparation, dictionary=single_word, aliases=()).bind_rules(preparation.token_rules))
    ngrams = {entry: tuple(chain.from_iterable(map(tokeniser.tokenise_chunk, entry.split()))) for entry in multiword}
    return {words: preparation.format_token(entry) for entry, words in ngrams.items() if len(words) > 1}


def join_phrases(tokens: Tokens, phrases: PhraseTable, progress: ProgressReporter) -> None:
    """Join `phrases` in `tokens`, in place. Matching is leftmost-longest, and never crosses a passage boundary."""
    vocabulary = tokens.vocabulary
    tokens_by_ngram = {
        tuple(vocabulary[word] for word in words): token or format_phrase(words)
        for words, token in phrases.items()
        if all(word in vocabulary for word in words)
    }
    if not tokens_by_ngram:
        return
    prefix_keys = np.unique([first << 32 | second for first, second, *_ in tokens_by_ngram])
    lengths = sorted({len(ngram) for ngram in tokens_by_ngram}, reverse=True)
    phrase_ids = {ngram: vocabulary[token] for ngram, token in tokens_by_ngram.items()}

    def join_block(ids: Array, starts: Array, passages: slice) -> Array:
        progress(ProgressUpdate("Joining phrases", passages.start / len(tokens.starts)))
        keys = ids[:-1].astype(np.int64) << 32 | ids[1:]
        positions = np.flatnonzero(prefix_keys[np.searchsorted(prefix_keys[:-1], keys)] == keys)
        ends = starts[np.searchsorted(starts, positions, "right")]
        result, next_free = ids.tolist(), 0
        for position, end in zip(positions.tolist(), ends.tolist(), strict=True):
            for length in lengths if position >= next_free else ():
                if position + length <= end and (ngram := tuple(result[position : position + length])) in phrase_ids:
                    next_free = position + length
                    result[position:next_free] = [phrase_ids[ngram]] + [DROPPED] * (length - 1)
                    break
        return np.array(result, np.int32)

    tokens.rewrite_ids(join_block)
