"""Detect Chinese names that the segmenter merges with the next character, as in 孔明曰 ("Kongming said")."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from embedlab.corpus.scripts import is_unspaced, simplify_chinese
from embedlab.corpus.tokenising.words import get_jieba
from embedlab.corpus.view import CorpusView

MIN_STANDALONE_COUNT, MIN_MERGED_FORMS = 15, 4
MIN_MERGED_FRACTION = 0.08  # of a name's occurrences
# A character that is a word in fewer of its occurrences is a bound syllable, such as 斯 in 罗斯福.
MIN_FREE_FRACTION = 0.3


@dataclass(frozen=True)
class MergedName:
    name: str
    standalone_count: int  # occurrences as a separate token
    forms: dict[str, int]  # the counts of the longer tokens that contain it, most frequent first

    @property
    def merged_count(self) -> int:
        return sum(self.forms.values())


def find_merged_names(text: CorpusView) -> list[MergedName]:
    """Return the names in `text` that are often merged into longer tokens, most often merged first.

    An ordinary word has a few compounds, which the dictionary lists (大学, 大学生). A name is followed by many
    different one-character words, in tokens that the segmenter's dictionary lacks or that it tags as other names.
    """
    counts = {word: count for word, count in zip(text.words, text.counts.tolist(), strict=True) if is_unspaced(word[0])}
    character_counts: Counter[str] = Counter()
    forms_by_ngram: dict[str, dict[str, int]] = defaultdict(dict)
    for word, count in counts.items():
        for start, character in enumerate(word):
            character_counts[character] += count
            for ngram in {word[start : start + 2], word[start : start + 3]} - {word, character}:
                if counts.get(ngram, 0) >= MIN_STANDALONE_COUNT:
                    forms_by_ngram[ngram][word] = count
    free_characters = {char for char, n in character_counts.items() if counts.get(char, 0) >= MIN_FREE_FRACTION * n}

    results = []
    for name, forms in forms_by_ngram.items():
        extended = (form for form in forms if form[:-1] == name and form[-1] in free_characters)
        merged = [forms[form] for form in extended if _can_be_name(form)]
        total_count = counts[name] + sum(forms.values())
        is_full_name = counts[name] + sum(merged) > total_count / 2  # false for a surname
        is_often_merged = len(merged) >= MIN_MERGED_FORMS and sum(merged) >= MIN_MERGED_FRACTION * total_count
        if not (is_full_name and is_often_merged and _can_be_name(name)):
            continue
        if name[0] not in free_characters or get_jieba().has_word(name):
            results.append(MergedName(name, counts[name], forms))
    return sorted(results, key=lambda result: -result.merged_count)


def _can_be_name(word: str) -> bool:
    """Return True if jieba tags `word` as a personal name, or if its dictionary lacks `word`, as it does most names."""
    word = simplify_chinese(word)
    return not get_jieba().has_word(word) or get_jieba().tag(word)[0][1].startswith("nr")
