"""Respell the subword tokens of language models in one convention.

BERT marks the subwords that continue a word (king, ##ing). GPT-2 and T5 mark those that begin one (Ġking, ▁king), so
their unmarked "king" is the end of "making". All of these get BERT's spelling. CLIP marks the tokens that end a word
(king</w>), so its unmarked "king" is the start of "kingdom", and is spelt king##.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

CONTINUATION_MARK = "##"
_BYTE_LEVEL_SPACE, _SENTENCEPIECE_SPACE = "Ġ", "▁"
_WORD_END = "</w>"
_MAX_SUFFIX_USES = 8
_SAMPLE_SIZE, _MIN_MARKED_FRACTION = 5000, 0.2

# Byte-level tokenisers write a printable byte as its Latin-1 letter, and the others as U+0100 onwards.
_UNPRINTABLE = [byte for byte in range(256) if byte == 32 or not chr(byte).isprintable()]
_TO_LATIN_1 = {256 + index: byte for index, byte in enumerate(_UNPRINTABLE)}


def respell_tokens(tokens: list[str]) -> list[str]:
    """Return a distinct spelling for each of `tokens`, or the same list object if they mark no word boundaries."""
    if _is_common_mark(tokens, str.endswith, _WORD_END):
        texts = map(_decode_byte_level, tokens) if _BYTE_LEVEL_SPACE in tokens else tokens  # GPT-1's are not byte-level
        spellings = [_respell_word_end(text) or token for text, token in zip(texts, tokens, strict=True)]
    elif _is_common_mark(tokens, str.startswith, _BYTE_LEVEL_SPACE):
        spellings = [_respell_word_start(_decode_byte_level(token), " ") or token for token in tokens]
    elif _is_common_mark(tokens, str.startswith, _SENTENCEPIECE_SPACE):
        spellings = [_respell_word_start(token, _SENTENCEPIECE_SPACE) or token for token in tokens]
    else:
        return tokens
    used_spellings: set[str] = set()
    for row, spelling in enumerate(spellings):
        if spelling in used_spellings:
            spellings[row] = tokens[row]
        used_spellings.add(spellings[row])
    return spellings


def is_subword_vocabulary(spellings: Sequence[str]) -> bool:
    return _has_subwords(spellings, str.removeprefix) or _has_subwords(spellings, str.removesuffix)


def strip_marks(spelling: str) -> str:
    return spelling.removeprefix(CONTINUATION_MARK).removesuffix(CONTINUATION_MARK)


def list_subword_spellings(stem: str) -> list[str]:
    return [CONTINUATION_MARK + stem, stem + CONTINUATION_MARK]


def detect_whole_words(spellings: Sequence[str]) -> list[bool]:
    """Return whether each of `spellings` is probably a whole word, for selecting labels.

    This is a heuristic: "proble" is only a prefix of longer tokens, whereas "problem" has a plural in the vocabulary.
    """
    if _has_subwords(spellings, str.removesuffix):  # CLIP's fragments are suffixes, such as "tion"
        suffix_counts = Counter(word[start:] for word in spellings for start in range(1, len(word) - 3))
        return [len(word) > 3 and word.isalpha() and suffix_counts[word] <= _MAX_SUFFIX_USES for word in spellings]
    ordered, vocabulary = sorted(spellings), set(spellings)
    prefixes = {word for word, following in pairwise(ordered) if following.startswith(word)}
    fragments = {prefix for prefix in prefixes if f"{prefix}s" not in vocabulary}
    return [len(word) > 3 and word.isalpha() and word not in fragments for word in spellings]


def _has_subwords(spellings: Sequence[str], remove_mark: Callable[[str, str], str]) -> bool:
    sample = spellings[:50_000]
    subword_count = sum((stem := remove_mark(word, CONTINUATION_MARK)) != word and stem.isalpha() for word in sample)
    return subword_count > len(sample) / 20


def _is_common_mark(tokens: Sequence[str], has_mark: Callable[[str, str], bool], mark: str) -> bool:
    sample = tokens[:: len(tokens) // _SAMPLE_SIZE + 1]
    return sum(has_mark(token, mark) for token in sample) > _MIN_MARKED_FRACTION * len(sample)


def _decode_byte_level(token: str) -> str:
    """Return the text of a byte-level `token`, or an empty string if it holds an incomplete UTF-8 sequence."""
    try:
        return token.translate(_TO_LATIN_1).encode("latin-1").decode()
    except UnicodeError:
        return ""


def _respell_word_start(text: str, space: str) -> str:
    """Return "king" for " king" and "##king" for "king", or an empty string for white space."""
    stem = text.removeprefix(space)
    if not stem or space in stem or not stem.isprintable():
        return ""
    return stem if stem != text or _is_special_token(text) else CONTINUATION_MARK + stem


def _respell_word_end(text: str) -> str:
    """Return "king" for "king</w>" and "king##" for "king", or an empty string for white space."""
    stem = text.removesuffix(_WORD_END)
    if not stem or " " in stem or not stem.isprintable():
        return ""
    return stem if stem != text or _is_special_token(text) else stem + CONTINUATION_MARK


def _is_special_token(text: str) -> bool:
    return len(text) > 2 and text[0] + text[-1] in ("<>", "[]")
