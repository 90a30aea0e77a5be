"""The word tokeniser: a regular expression for spaced scripts, and jieba or ICU for unspaced ones."""

import re
import string
from functools import cache, cached_property
from typing import Any

import numpy as np
import regex

from embedlab.base.arrays import Array
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.scripts import KANA, SOUTHEAST_ASIAN, UNSPACED, WritingSystem, is_unspaced, simplify_chinese
from embedlab.corpus.token_lists import is_punctuation
from embedlab.corpus.token_rules import TURKISH, split_elision
from embedlab.corpus.tokenising.whole_tokens import WHOLE_TOKEN, WHOLE_TOKEN_HINT, find_unmasked_spans

_SPACED = rf"[\w--{UNSPACED}]"
# Combining marks stay with their letters; don't and 1,000.5 are one word each, and so is Catalan col·legi in version 2.
_JOINER = r"'(?=\p{L})|(?<=\d)[.,](?=\d)"
_WORD_BY_VERSION = {
    version: regex.compile(
        rf"({UNSPACED}+)|([{_SPACED}--\p{{M}}\u200c\u200d]{_SPACED}*(?:(?:{joiner}){_SPACED}+)*)", regex.V1
    )
    for version, joiner in {1: _JOINER, 2: f"{_JOINER}|(?<=[lL])·(?=[lL])"}.items()
}
# Common chunks that are one token by every rule: numbers, possessives, and words with Latin accents.
_SIMPLE_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)+|[A-Za-zÀ-ÖØ-öø-ž]+(?:'s)?")
_NOT_CHINESE = regex.compile(f"[{KANA}{SOUTHEAST_ASIAN}]")
_WORD_INTERNAL_PUNCTUATION = "'.,_"
_TYPOGRAPHIC_SEPARATORS = "–—‘“”„"


@cache
def get_jieba() -> Any:
    """Return the process-wide jieba segmenter. Its dictionary is never modified, so all corpora share it."""
    from rjieba import Jieba

    return Jieba()


class Tokeniser:
    def __init__(self, preparation: Preparation, writing: str = WritingSystem.DEFAULT) -> None:
        self._preparation, self._writing = preparation, writing
        self._rules, self._is_listed = preparation.token_rules, writing in (WritingSystem.TOKENS, WritingSystem.WORDS)
        self._has_elision = self._rules.has_elision(preparation.language)
        entries = (preparation.normalise_characters(entry).split() for entry in preparation.protected_terms)
        # An ASCII alphanumeric word is never split, and multiword terms are joined later, as phrases.
        terms = {entry[0] for entry in entries if len(entry) == 1}
        self._protected = sorted(term for term in terms if not (term.isascii() and term.isalnum()))

    @property
    def is_case_masked(self) -> bool:
        """True if an ASCII alphanumeric chunk of `mask_punctuation` is a token already."""
        return self._rules.spelling != TURKISH

    def mask_punctuation(self, text: bytes) -> Array:
        """Return the bytes of `text` with ASCII separators replaced by spaces, and lowercased if that is enabled."""
        masked = bytearray(text).translate(self._translation_table)
        codes = np.frombuffer(masked, np.uint8)
        if self._separators:
            self._mask_typographic_punctuation(text, codes)
        for mark in b"'.,":  # masked only before a space, to preserve don't and 1,000.5
            if chr(mark) in self._separators and mark in text:
                positions = np.flatnonzero(codes[:-1] == mark)
                codes[positions[codes[positions + 1] == ord(" ")]] = ord(" ")
        if self._separators and self._rules.version >= 2:
            for span in find_unmasked_spans(text):
                masked[span] = text[span].translate(self._case_table)
        return codes

    def _mask_typographic_punctuation(self, text: bytes, codes: Array) -> None:
        """Replace dashes and quotation marks in `codes` with spaces. Each of them is E2 80 xx in UTF-8."""
        if 0xE2 in text and np.mean(codes[::101] < 0x80) > 0.5:  # in Chinese it would only add chunks that are unique
            positions = np.flatnonzero(codes[:-2] == 0xE2)
            positions = positions[(codes[positions + 1] == 0x80) & self._is_typographic_separator[codes[positions + 2]]]
            codes[positions[:, None] + np.arange(3)] = ord(" ")

    def tokenise_chunk(self, chunk: str) -> list[str]:
        """Return the tokens of `chunk`, a string without ASCII whitespace."""
        chunk = self._preparation.normalise_characters(chunk)
        if self._is_listed:
            is_dropped = self._writing == WritingSystem.WORDS and is_punctuation(chunk)
            return [token] if (token := " ".join(chunk.split())) and not is_dropped else []
        if self._preparation.tokenised:
            return chunk.split()
        if (chunk.isascii() and chunk.isalnum()) or (not self._protected and _SIMPLE_WORD.fullmatch(chunk)):
            return [chunk]
        words, offset = [], 0
        for start, end, is_kept in self._find_whole_spans(chunk):
            if start >= offset:
                words += self._split_words(chunk[offset:start]) + [chunk[start:end]] * is_kept
                offset = end
        return words + self._split_words(chunk[offset:])

    def _find_whole_spans(self, chunk: str) -> list[tuple[int, int, bool]]:
        """Return (start, end, is_kept) for each part of `chunk` that must not be split, leftmost and longest first."""
        spans = []
        if self._protected:
            for _, start, end in self._matcher.find_matches_as_indexes(chunk):
                if self._is_word_boundary(chunk, start) and self._is_word_boundary(chunk, end):
                    spans.append((start, end, True))
        if self._rules.version >= 2 and WHOLE_TOKEN_HINT.search(chunk):
            spans += [(match.start(), match.end(), not match["address"]) for match in WHOLE_TOKEN.finditer(chunk)]
            spans.sort(key=lambda span: (span[0], -span[1]))
        return spans

    def _split_words(self, text: str) -> list[str]:
        words: list[str] = []
        is_default_chinese = None
        for run, word in _WORD_BY_VERSION[self._rules.version].findall(text):
            if run:
                if is_default_chinese is None:
                    is_default_chinese = self._writing == WritingSystem.DEFAULT and not _NOT_CHINESE.search(text)
                words += get_jieba().cut(run) if is_default_chinese else self._segment_run(run)
            elif word := word.strip("_"):  # plain text marks _emphasis_ this way
                words += split_elision(word) if "'" in word and self._has_elision else [word]
        return words

    def _segment_run(self, run: str) -> list[str]:
        if len(run) == 1 or self._writing == WritingSystem.PRESEGMENTED:
            return [run]
        if self._writing == WritingSystem.JAPANESE or _NOT_CHINESE.search(run):
            from icu4py.breakers import WordBreaker

            return list(WordBreaker(run, "und"))
        if self._writing == WritingSystem.TRADITIONAL and len(simplified := simplify_chinese(run)) == len(run):
            words, offset = [], 0  # jieba's dictionary is simplified, so it only supplies the boundaries
            for word in get_jieba().cut(simplified):
                words.append(run[offset : offset + len(word)])
                offset += len(word)
            return words
        return get_jieba().cut(run)

    @staticmethod
    def _is_word_boundary(text: str, position: int) -> bool:
        """Return False if `position` is inside a word of a spaced script."""
        pair = text[max(0, position - 1) : position + 1]
        return len(pair) < 2 or not pair.isalnum() or any(map(is_unspaced, pair))

    @cached_property
    def _matcher(self) -> Any:
        from ahocorasick_rs import AhoCorasick, MatchKind

        return AhoCorasick(self._protected, matchkind=MatchKind.LeftmostLongest)

    @cached_property
    def _separators(self) -> set[str]:
        is_split = self._preparation.tokenised or self._is_listed
        return set() if is_split else set(string.punctuation) - set("".join(self._protected))

    @cached_property
    def _is_typographic_separator(self) -> Array:
        """A mask over the last byte of a character."""
        marks = set(_TYPOGRAPHIC_SEPARATORS) - set("".join(self._protected))
        return np.isin(np.arange(256), [mark.encode()[-1] for mark in marks])

    @cached_property
    def _case_table(self) -> bytes:
        table = bytes(range(256))
        return table.lower() if self._preparation.lowercase and self.is_case_masked else table

    @cached_property
    def _translation_table(self) -> bytes:
        blanks = bytes([*range(32), 127, *map(ord, self._separators - set(_WORD_INTERNAL_PUNCTUATION))])
        return bytes.maketrans(blanks, b" " * len(blanks)).translate(self._case_table)
