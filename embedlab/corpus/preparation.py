"""The preprocessing options that turn text into tokens. Query words are normalised with the same options."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import InitVar, asdict, dataclass, replace
from functools import cached_property
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.scripts import is_unspaced, simplify_chinese
from embedlab.corpus.token_rules import SPELLING_NOTES, TokenRules, split_elision

NUMBER_TOKEN = "<num>"
NUMBER_CHOICES = ("keep", "merge", "drop")

_LANGUAGE_CODE = re.compile(r"([a-z]{2})(?:[-_][a-z0-9]+)*")
_NUMBER_PATTERN = re.compile(r"\d+(?:[.,]\d+)*")
_CHARACTER_REPLACEMENTS = {
    **dict.fromkeys("\u00ad\u2060\ufeff\u0640", ""),  # invisible characters, and the Arabic tatweel
    **dict.fromkeys("’ʼ", "'"),
    "™": " ",  # NFKC would append it to the previous word as "TM"
    **dict(zip("，：；！？（）", ",:;!?()", strict=True)),  # NFKC is much faster on already normalised text
}


@dataclass(frozen=True)
class Preparation:
    """The preprocessing options of a corpus. The field names are the keys of its preparation.json.

    `rules` is stored with them, but is not an option: it is the `TokenRules` that `build_corpus` applied. It is not
    compared, and `asdict` and `replace` drop it, so that changed options are built with the latest rules. A corpus or
    model that was stored without it has version 1.
    """

    lowercase: bool = True
    numbers: str = "keep"
    simplify: bool = False  # convert traditional Chinese to simplified
    tokenised: bool = False  # split at whitespace only
    phrases: bool = False
    drop_duplicates: bool = False
    strip_gutenberg: bool = True
    stop_words: Sequence[str] = ()
    dictionary: Sequence[str] = ()  # each entry is always one token
    aliases: Sequence[Sequence[str]] = ()  # the last name of each group replaces the others
    language: str = ""  # an ISO 639-1 code for every file; "" or "auto" detects each file's
    rules: InitVar[Mapping[str, Any] | None] = None

    def __post_init__(self, rules: Mapping[str, Any] | None) -> None:
        object.__setattr__(self, "_stored_rules", rules)
        object.__setattr__(self, "language", _parse_language(self.language))
        if self.numbers not in NUMBER_CHOICES:
            raise EmbedlabError(f"numbers must be one of {', '.join(NUMBER_CHOICES)}, not {self.numbers!r}.")
        # Tuples make the instance hashable, so that it can be a cache key.
        object.__setattr__(self, "stop_words", tuple(self.stop_words))
        object.__setattr__(self, "dictionary", tuple(self.dictionary))
        object.__setattr__(self, "aliases", tuple(map(tuple, self.aliases)))

    @cached_property
    def token_rules(self) -> TokenRules:
        return TokenRules(**vars(self)["_stored_rules"] or {})

    @property
    def has_rules(self) -> bool:
        """True if these are the options of a stored corpus, whose rules a subset or a preview must keep."""
        return vars(self)["_stored_rules"] is not None

    def bind_rules(self, rules: TokenRules) -> Preparation:
        """Return the same options, to be applied with `rules`."""
        return replace(self, rules=asdict(rules))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"rules": asdict(self.token_rules)}

    def to_query_options(self) -> dict[str, Any]:
        """Return the options that a model stores to normalise queries, without the stop words and the dictionary."""
        return self.to_dict() | {"stop_words": [], "dictionary": [], "aliases": list(map(list, self.aliases))}

    def normalise_characters(self, text: str) -> str:
        """Return `text` after NFKC normalisation and, if they are enabled, Chinese simplification and lowercasing."""
        if not text.isascii():
            for old, new in _CHARACTER_REPLACEMENTS.items():
                text = text.replace(old, new)
            text = self.token_rules.normalise_unicode(text)
            text = text.replace("\u0e4d\u0e32", "\u0e33")  # NFKC splits this Thai vowel; dictionaries do not
            if self.simplify:
                text = simplify_chinese(text)
        return self.token_rules.lower_case(text) if self.lowercase else text

    def format_token(self, term: str) -> str:
        """Return `term`, which may have several words, as one token: "Mr. Darcy" becomes mr_darcy."""
        parts = self.normalise_characters(term).split()
        return format_phrase([part.strip(".,") or part for part in parts]) if len(parts) > 1 else "".join(parts)

    def normalise_query(self, term: str) -> str:
        """Return the vocabulary token for the query `term`, with numbers and aliases merged."""
        return self._merge_token(self.format_token(term))

    def iter_query_forms(self, term: str) -> Iterator[str]:
        """Yield the tokens that the query `term` may stand for, the most likely first."""
        yield self.normalise_query(term)
        if self.token_rules.version < 2:
            return
        for variant in self._spelling_variants:  # a corpus may have files in several languages
            yield variant.normalise_query(term)
            yield " ".join(variant.normalise_characters(term).split())  # a token from a list keeps its spaces
        if self.token_rules.has_elision(self.language):
            token = self.format_token(term)
            yield self._merge_token(token[:-1] if token.endswith("'") else split_elision(token)[-1])

    @cached_property
    def _spelling_variants(self) -> list[Preparation]:
        spellings = dict.fromkeys([self.token_rules.spelling, "", *SPELLING_NOTES])
        return [self.bind_rules(replace(self.token_rules, spelling=spelling)) for spelling in spellings]

    @property
    def has_token_mapping(self) -> bool:
        """True if `map_token` can replace or drop a token."""
        return self.numbers != "keep" or bool(self.stop_words or self.aliases)

    def map_token(self, word: str) -> str | None:
        """Return the token that replaces `word` in the corpus, or None if `word` is dropped."""
        if word in self._stop_tokens or (self.numbers == "drop" and _NUMBER_PATTERN.fullmatch(word)):
            return None
        return self._merge_token(word)

    @property
    def protected_terms(self) -> list[str]:
        """The terms that the tokeniser must not split: dictionary entries, and aliases so that they can be merged."""
        return [*self.dictionary, *(name for group in self.aliases for name in group)]

    def _merge_token(self, word: str) -> str:
        if self.numbers == "merge" and _NUMBER_PATTERN.fullmatch(word):
            return NUMBER_TOKEN
        return self._canonical_names.get(word, word)

    @cached_property
    def _stop_tokens(self) -> frozenset[str]:
        if self.token_rules.version < 2:
            return frozenset(map(self.format_token, self.stop_words))
        tokens = {variant.format_token(word) for variant in self._spelling_variants for word in self.stop_words}
        return frozenset(tokens | {token.removesuffix("'") for token in tokens})  # lists spell an elided word l or l'

    @cached_property
    def _canonical_names(self) -> dict[str, str]:
        """The canonical name of each alias and of its possessive. Groups that share a name are merged."""
        canonical: dict[str, str] = {}
        for group in self.aliases:
            names = [self.format_token(name) for name in group]
            merged_targets, target = {canonical.get(name, name) for name in names}, canonical.get(names[-1], names[-1])
            canonical |= {name: target for name in (*canonical, *names) if canonical.get(name, name) in merged_targets}
        return {f"{name}'s": f"{target}'s" for name, target in canonical.items()} | canonical


def _parse_language(language: str) -> str:
    if (code := language.strip().lower()) in ("", "auto"):
        return ""
    if not (match := _LANGUAGE_CODE.fullmatch(code)):
        raise EmbedlabError(f"language must be a two-letter code such as tr or fa, or auto, not {language!r}.")
    return match[1]


def format_phrase(words: Sequence[str]) -> str:
    """Join `words` into one token, with underscores except within unspaced scripts: new_york, but 北京大学."""
    joined = words[0]
    for word in words[1:]:
        joined += word if is_unspaced(joined[-1]) and is_unspaced(word[0]) else f"_{word}"
    return joined
