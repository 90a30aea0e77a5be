"""Join hard-wrapped lines of prose back into paragraphs.

A line was wrapped if the next word would not have fitted on it. Text with one sentence or record on each line has few
such lines, and is left unchanged.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from embedlab.corpus.documents import FileReport
from embedlab.corpus.scripts import WritingSystem, detect_writing_system, is_unspaced

MIN_WIDTH, MAX_WIDTH = 30, 135  # columns
MIN_FILL = 0.8  # of the width; manual wrapping and proportional fonts fill lines unevenly
_SAMPLE_LENGTH = 40_000  # characters
UNWRAPPED_NOTE = "wrapped lines joined"  # stored in file reports
_SENTENCE_END = re.compile(r"[.!?:;。！？：；…।؟][\"'”’」』)）\]_*\s]*$")
_INNER_SENTENCE_END = re.compile(r"[.!?।؟][\"'”’)]*\s+\S|[。！？][”’」』]*\w")
_HYPHENATED_END, _FIRST_LETTERS = re.compile(r"([^\W\d_]+)[-\u2010\u00ad]$"), re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")


def unwrap_lines(blocks: Iterable[str], report: FileReport, is_typeset: bool = False) -> Iterator[str]:
    """Yield `blocks` with wrapped lines joined, and note it in `report`. Text that is not wrapped is unchanged.

    If `is_typeset`, as for a PDF, the text is known to be wrapped and may be hyphenated.
    """
    blocks = iter(blocks)
    first_block = next(blocks, "")
    has_lines = first_block.count("\n", 0, _SAMPLE_LENGTH) > 1
    layout = _detect_layout(first_block, is_typeset) if has_lines or is_typeset else None
    if layout is None:
        yield from chain([first_block], blocks)
        return
    report.add_note(UNWRAPPED_NOTE)
    remainder = ""
    for block in chain([first_block], blocks):
        lines = (remainder + block).split("\n")
        yield _LineJoiner(layout, block).join(lines[:-1])  # the last line may be incomplete
        remainder = "\n".join(lines[-2:])
        if len(remainder) > _SAMPLE_LENGTH:
            yield remainder
            remainder = ""
    yield _LineJoiner(layout, block).join([*remainder.split("\n"), ""]).removesuffix("\n")


def collapse_whitespace(text: str) -> str:
    """Return `text` as one line with single spaces, for markup in which line breaks are insignificant."""
    lines = list(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
    pairs = pairwise([*lines, " "])
    return "".join(line + ("" if _is_unspaced_boundary(line, next_line) else " ") for line, next_line in pairs).strip()


@dataclass(frozen=True)
class _Layout:
    measure: Callable[[str], int]
    width: int
    is_typeset: bool
    is_presegmented: bool = False  # Chinese with spaces between its words
    has_blank_lines: bool = False  # between paragraphs

    def is_full(self, line: str, next_line: str, fraction: float = 1) -> bool:
        """Return True if the first word of `next_line` would not fit on `line`, within `fraction` of the width."""
        word = next_line.split(None, 1)[0]
        if not word.isascii() and not self.is_presegmented and any(map(_is_wide, word)):
            word = word[:1]
        return self.width * fraction < self.measure(line) + 1 + self.measure(word)


def _detect_layout(text: str, is_typeset: bool) -> _Layout | None:
    """Return the layout with which `text` was wrapped, or None if it does not appear to be wrapped."""
    start = max(0, (len(text) - _SAMPLE_LENGTH) // 2)
    sample = text[start : start + _SAMPLE_LENGTH]
    lines = [line.rstrip() for line in sample.split("\n")][slice(1, -1) if start else slice(None)]
    pairs = [(line, next_line) for line, next_line in pairwise(lines) if line and next_line]
    lengths = sorted(len(line) for line in lines if line)
    if not pairs or not (is_typeset or lengths[len(lengths) * 9 // 10] <= MAX_WIDTH):
        return None
    line_count = len(lengths)
    is_presegmented = detect_writing_system(sample) == WritingSystem.PRESEGMENTED
    has_blank_lines = 1 - len(pairs) / max(1, line_count - 1) > 0.02
    layouts = []
    for measure in (len,) if sample.isascii() else (len, _measure_columns):
        width = sorted(measure(line) for line in lines if line)[line_count * 95 // 100]
        layouts.append(_Layout(measure, width, is_typeset, is_presegmented, has_blank_lines and not is_typeset))
    layout = max(layouts, key=lambda layout: sum(layout.is_full(*pair) for pair in pairs))
    if is_typeset:
        return layout
    if max(layout.width for layout in layouts) < MIN_WIDTH:
        return None
    # Only a line that stops in mid-sentence is evidence.
    mid_sentence = [pair for pair in pairs if not _SENTENCE_END.search(pair[0])]
    if len(mid_sentence) < max(2, len(pairs) / 3):
        return None

    def measure_full_lines(fraction: float) -> float:
        return sum(layout.is_full(*pair, fraction) for pair in mid_sentence) / len(mid_sentence)

    if sum(bool(_INNER_SENTENCE_END.search(line)) for line in lines) > line_count / 12:
        return layout if measure_full_lines(MIN_FILL) > 0.7 else None
    word_counts = Counter(len(line.split()) for line, _ in pairs)
    has_records = word_counts.most_common(1)[0][1] > 0.9 * len(pairs) and 1 not in word_counts
    has_sentences = len(pairs) > 10 or any(map(_SENTENCE_END.search, lines))
    return layout if measure_full_lines(1) > 0.8 and has_sentences and not has_records else None


@dataclass
class _LineJoiner:
    layout: _Layout
    context: str  # the surrounding text, whose spellings show whether a line-end hyphen belongs to the word

    def join(self, lines: list[str]) -> str:
        """Concatenate all of `lines` but the last, each followed by a newline, a space or nothing."""
        return "".join(self._terminate_line(line, next_line) for line, next_line in pairwise(lines))

    def _terminate_line(self, raw_line: str, next_line: str) -> str:
        line, layout = raw_line.rstrip(), self.layout
        if not line or not next_line.strip():
            return raw_line + "\n"
        if line[-1] in "-\u2010\u00ad" and (prefix := _HYPHENATED_END.search(line[-60:])):
            suffix = _FIRST_LETTERS.match(next_line.lstrip())
            if suffix and layout.is_full(line, next_line, MIN_FILL / 2):
                return line[:-1] if line[-1] == "\u00ad" or self._is_one_word(prefix[1], suffix[0]) else line
        ends_sentence = _SENTENCE_END.search(line[-8:])
        if ends_sentence and not layout.has_blank_lines:
            is_wrapped = layout.is_full(line, next_line, 0.9 if layout.is_typeset else 1) and not next_line[0].isspace()
        else:
            is_wrapped = layout.is_full(line, next_line, MIN_FILL / 2 if layout.is_typeset else MIN_FILL)
        if not is_wrapped:
            return raw_line + "\n"
        if layout.is_presegmented or line.isascii() or (raw_line[-1] == " " and not _is_wide(line[-1])):
            return line + " "
        # Text that is mostly Chinese is wrapped between any two characters, even inside a number or a Latin word.
        can_break_anywhere = sum(map(_is_wide, line)) > len(line) / 3 and layout.measure(line) > 0.92 * layout.width
        return line if can_break_anywhere or _is_unspaced_boundary(line, next_line.lstrip()) else line + " "

    def _is_one_word(self, first: str, second: str) -> bool:
        """Return True if the hyphen between `first` and `second` should be removed: exam-ple, but not well-known."""
        vote = self._vote_on_hyphen(first, second)
        return self._has_soft_hyphens and second[0].islower() if vote is None else vote

    def _vote_on_hyphen(self, first: str, second: str) -> bool | None:
        """Return True if the context favours the joined spelling, False if the hyphenated one, and otherwise None."""
        first, second, counts = first.lower(), second.lower(), self._word_counts
        joined_count, hyphenated_count = counts[first + second], counts[f"{first}-{second}"]
        if joined_count != hyphenated_count:
            return joined_count > hyphenated_count
        return False if counts[first] and counts[second] and min(len(first), len(second)) > 2 else None

    @cached_property
    def _word_counts(self) -> Counter[str]:
        words = Counter[str]()
        for chunk, count in Counter(self.context.lower().split()).items():  # much faster than a regex over all of it
            for word in [chunk] if chunk.isalpha() else _WORD.findall(chunk):
                words[word] += count
        words.subtract(half for pair in self._hyphenated_pairs for half in map(str.lower, pair))
        return words

    @cached_property
    def _hyphenated_pairs(self) -> list[tuple[str, str]]:
        ends = re.finditer(r"[-\u2010] *\n *([^\W\d_]+)", self.context)
        pairs = ((self.context[max(0, end.start() - 60) : end.start() + 1], end[1]) for end in ends)
        return [(match[1], suffix) for prefix, suffix in pairs if (match := _HYPHENATED_END.search(prefix))]

    @cached_property
    def _has_soft_hyphens(self) -> bool:
        """True if words are hyphenated at line ends, as in typesetting. Text editors break only at existing hyphens."""
        votes = Counter(self._vote_on_hyphen(*pair) for pair in self._hyphenated_pairs)
        return votes[True] > votes[False] - self.layout.is_typeset * 3


def _is_unspaced_boundary(line: str, next_line: str) -> bool:
    return _is_wide(line[-1]) and _is_wide(next_line[0])


def _is_wide(character: str) -> bool:
    """Return True for a letter or punctuation mark of an unspaced script. Korean is excluded, since it has spaces."""
    return character >= "\u0e00" and (
        "\u3000" <= character <= "\u303f" or character in "，！？：；（）" or is_unspaced(character)
    )


def _measure_columns(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(char) in "WF" for char in text if char > "\u10ff")
