"""Parse user-supplied lists of stop words, dictionary entries and aliases."""

import re

from embedlab.base.errors import EmbedlabError

_SEPARATOR = re.compile(r"[,;，；、]")
# jieba's dictionaries put a count, a part of speech or both after each word.
_COUNT_AND_TAG = re.compile(r"(?<=[^\x00-\x7f])(?:[\s,;]+\d+)?(?:\s+[a-z]{1,4})?$|\s+\d+\s+[a-z]{1,4}$|\t.*")


def parse_words(text: str) -> list[str]:
    """Return the distinct entries of `text`, which are separated by newlines or commas and may contain spaces."""
    lines = _split_lines(text)
    lines = [line if _is_latin(line) and "\t" not in line else _COUNT_AND_TAG.sub("", line) for line in lines]
    entries = (entry.strip().strip('"') for line in lines for entry in _SEPARATOR.split(line))
    return list(dict.fromkeys(filter(None, entries)))


def parse_stop_words(text: str) -> list[str]:
    """Return the words of `text`, which are separated by whitespace or commas."""
    return [word for entry in parse_words(text) for word in entry.split()]


def parse_aliases(text: str) -> list[list[str]]:
    """Return one group of names for each line of `text`, such as `Lizzy = Eliza = Elizabeth`."""
    groups = []
    for line in _split_lines(text):
        names = [name.strip().strip('"') for name in re.split(rf"[=＝\t]|{_SEPARATOR.pattern}", line)]
        if len(names := list(filter(None, names))) == 1:
            raise EmbedlabError(f"The alias group “{line[:60]}” has only one name. Write it as: Lizzy = Elizabeth.")
        groups += [names] if names else []
    return groups


def load_standard_stop_words(language: str) -> list[str]:
    """Return the standard stop words of `language`, which is an English name or a two-letter code."""
    if language.lower() in ("en", "english"):  # stop_words lists 1,300 English words, including "large"
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return sorted(ENGLISH_STOP_WORDS)
    from stop_words import StopWordError, get_stop_words

    try:
        return list(get_stop_words(language.lower()))
    except StopWordError:
        raise EmbedlabError(f"“{language}” is neither a file nor a language that has a list of stop words.") from None


def _split_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("# ")]


def _is_latin(line: str) -> bool:
    return max(line) < "\u2e80"
