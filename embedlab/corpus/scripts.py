"""Detect scripts that are written without spaces, and the word segmentation that a text needs."""

from enum import StrEnum
from functools import cache
from typing import Any

import regex

KANA = r"\p{Hiragana}\p{Katakana}ー"
SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = rf"[\w&&[\p{{Han}}{KANA}{SOUTHEAST_ASIAN}]--\d]"

_UNSPACED_RUN = regex.compile(f"{UNSPACED}+", regex.V1)
_SPACE_BETWEEN = regex.compile(rf"(?<={UNSPACED})[ \t\u3000/]+(?={UNSPACED})", regex.V1)
_KANA, _SOUTHEAST_ASIAN = regex.compile(f"[{KANA}]"), regex.compile(f"[{SOUTHEAST_ASIAN}]")


class WritingSystem(StrEnum):
    """Selects the word segmenter. The values are stored in file reports and shown to the user."""

    DEFAULT = ""
    PRESEGMENTED = "already split into words"
    JAPANESE = "Japanese"
    TRADITIONAL = "traditional Chinese"
    TOKENS = "tokens kept as given"  # these two are stored as token_lists.py describes, and are never detected
    WORDS = "tokens kept as given, without punctuation"


def is_unspaced(character: str) -> bool:
    """Return True if `character` is a letter of a script that has no spaces between words."""
    return not character.isascii() and _UNSPACED_RUN.match(character) is not None


def detect_writing_system(sample: str) -> WritingSystem:
    runs = [] if sample.isascii() else _UNSPACED_RUN.findall(sample)
    if not runs:
        return WritingSystem.DEFAULT
    letters = "".join(runs)
    length = len(letters) - len(_SOUTHEAST_ASIAN.findall(letters)) * 0.6  # these scripts have longer words
    # Words average under two characters. Verse, and reviews with spaces for commas, have runs of four or more.
    if length / len(runs) < 2.7 and len(_SPACE_BETWEEN.findall(sample)) > len(runs) / 4:
        return WritingSystem.PRESEGMENTED
    if len(_KANA.findall(letters)) > len(letters) / 10:
        return WritingSystem.JAPANESE
    changed_count = sum(map(str.__ne__, letters, simplify_chinese(letters), strict=False))
    return WritingSystem.TRADITIONAL if changed_count > len(letters) / 20 else WritingSystem.DEFAULT


def simplify_chinese(text: str) -> str:
    return _get_converter().convert(text)


@cache
def _get_converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
