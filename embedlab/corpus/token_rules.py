"""The version of the tokenisation rules, and the spelling rules that depend on the language."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from embedlab.corpus.documents import FileReport

LATEST_VERSION = 2  # adds elision, addresses, hashtags, mentions, emoji, and Turkish and Persian spelling
TURKISH, PERSIAN = "tr", "fa"
# A file's report stores its spelling rules as one of these notes.
SPELLING_NOTES = {TURKISH: "Turkish spelling: I is the capital of ı", PERSIAN: "Persian spelling: ك and ي are ک and ی"}

_SPELLING_BY_LANGUAGE = {"tr": TURKISH, "az": TURKISH, "fa": PERSIAN}
_ELIDING_LANGUAGES = ("", "fr", "it", "ca")  # "" is a language that the user did not set
_ELISION = re.compile(
    r"(?:[cdjlmnstv]|(?:jus|lors|puis|quoi)?qu"
    r"|(?:a|co|da|de|ne|su|que|be)ll|(?:alc|ciasc|ness|qualc)?un|anch|buon|com|cos|dev|dov|gl|mezz|nient|qualcos"
    r"|quand|quant|quest|sant|senz|tutt|(?:ce|ve|tre)nt)"
    r"'(?=[aeiouyhàáâäæèéêëìíîïòóôöœùúûü])(?!(?:you|yer?|other)$)",  # d'you and t'other are English
    re.IGNORECASE,
)
_COMPATIBILITY_EMOJI = re.compile("([‼⁉ℹⓂ㊗㊙🈂🈚🈯🈲-🈺🉐🉑🈁])")  # NFKC would turn these into letters or punctuation
_PERSIAN_LETTERS = str.maketrans("كيى٠١٢٣٤٥٦٧٨٩", "کیی۰۱۲۳۴۵۶۷۸۹")

_WORD = re.compile(r"[^\W\d_]+")
_TURKISH_ONLY_LETTER, _TURKISH_LETTER = re.compile("[ıİğ]"), re.compile("[ıİğĞşŞə]")
_NOT_TURKISH_WORD = re.compile("(?i:the|and|of|to|is|was|in|und|ich|ist|das|im|les|et)|I")
_MIN_TURKISH_FRACTION = 0.1  # of the words; about a third of those in Turkish prose have a _TURKISH_LETTER
_ARABIC_LETTER = re.compile("[ء-ي]")
_PERSIAN_WORD = re.compile("از|را|در|با|است|های?|[كک]ه|ا[يی]ن|م[يیى]|برا[يیى]|[يی][كک]|.*[پچژگکی].*")
# Arabic's article and function words, and the letters of Arabic, Urdu, Pashto, Kurdish, Uyghur and Sindhi.
_NOT_PERSIAN_WORD = re.compile("[وب]?ال...*|ف[يیى]|عل[ىی]|عن|هذ[اه]|لا|[أإ].*|.*[ةےںٹڈڑھہټډړږښځڅېۍەۆێڕڵۇۈۋڭڪٻ].*")


@dataclass(frozen=True)
class TokenRules:
    """The rules that tokenised a corpus or one of its files. The field names are stored keys."""

    version: int = 1
    spelling: str = ""  # a key of SPELLING_NOTES, or "" for any other language

    def normalise_unicode(self, text: str) -> str:
        """Return `text` in NFKC, with one spelling for each emoji and, in Persian, for each letter."""
        if self.version < 2:
            return unicodedata.normalize("NFKC", text)
        text = text.replace("\ufe0f", "").replace("\ufe0e", "")  # variation selectors
        if not unicodedata.is_normalized("NFKC", text):
            parts = _COMPATIBILITY_EMOJI.split(text)
            parts[::2] = [unicodedata.normalize("NFKC", part) for part in parts[::2]]
            text = "".join(parts)
        return text.translate(_PERSIAN_LETTERS) if self.spelling == PERSIAN else text

    def lower_case(self, text: str) -> str:
        if self.spelling == TURKISH:
            text = text.replace("I", "ı")
        if self.version < 2 or text.isascii():
            return text.lower()
        return text.lower().replace("i\u0307", "i").replace("ⓜ", "Ⓜ")  # str.lower leaves the dot of İ as a mark

    def has_elision(self, language: str) -> bool:
        """Return True if elided words are split off, given the `language` option."""
        return self.version >= 2 and language in _ELIDING_LANGUAGES


def split_elision(word: str) -> list[str]:
    """Split the elided words off the start of `word`: l'homme gives l and homme, and aujourd'hui stays whole."""
    parts, offset = [], 0
    while match := _ELISION.match(word, offset):
        parts.append(match[0][:-1])
        offset = match.end()
    return [*parts, word[offset:]]


def select_spelling(language: str, sample: str) -> str:
    """Return the spelling rules of `language` or, if that is "", those that the letters and words of `sample` need.

    A statistical language detector is unreliable on a few words, and Turkish that is typed without ı must keep its I.
    """
    if language or sample.isascii():
        return _SPELLING_BY_LANGUAGE.get(language, "")
    has_turkish_letters, has_arabic_letters = _TURKISH_ONLY_LETTER.search(sample), _ARABIC_LETTER.search(sample)
    if not has_turkish_letters and not has_arabic_letters:
        return ""
    word_counts = Counter(_WORD.findall(sample))

    def count_matches(pattern: re.Pattern[str]) -> int:
        return sum(count for word, count in word_counts.items() if pattern.fullmatch(word))

    if has_turkish_letters:
        turkish_count = sum(count for word, count in word_counts.items() if _TURKISH_LETTER.search(word))
        if turkish_count > max(_MIN_TURKISH_FRACTION * word_counts.total(), 3 * count_matches(_NOT_TURKISH_WORD)):
            return TURKISH
    return PERSIAN if count_matches(_PERSIAN_WORD) > 2 * count_matches(_NOT_PERSIAN_WORD) else ""


def get_spelling(report: FileReport) -> str:
    """Return the spelling rules that `report` records."""
    return next((spelling for spelling, note in SPELLING_NOTES.items() if note in report.notes), "")


def set_spelling(report: FileReport, spelling: str) -> None:
    """Record `spelling` in `report`, replacing any earlier spelling rules."""
    report.notes = [note for note in report.notes if note not in SPELLING_NOTES.values()]
    if spelling:
        report.add_note(SPELLING_NOTES[spelling])
        if _SPELLING_BY_LANGUAGE.get(report.language) != spelling:
            report.language = spelling


def find_main_spelling(files: list[FileReport]) -> str:
    """Return the spelling rules of the most bytes of text in `files`."""
    sizes: Counter[str] = Counter()
    for report in files:
        sizes[get_spelling(report)] += report.size
    return max(sizes, key=sizes.__getitem__, default="")
