"""SRT, WebVTT and SBV subtitles. The file is one document, and its text runs on across the cues."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.documents import Document, FileReport
from embedlab.corpus.reading.buffers import join_blocks
from embedlab.corpus.reading.contract import InputFile, Reader, create_document
from embedlab.corpus.reading.unwrap import collapse_whitespace

if TYPE_CHECKING:
    from webvtt import Caption

_MAX_CUE_LENGTH = 20_000  # characters
_MIN_PAUSE_SECONDS = 5  # a pause this long ends a passage
_TIME = r"\d+:\d\d?:\d\d?[,.]\d+"
_FORMAT_STARTS = {
    "vtt": re.compile(r"\s*WEBVTT(?:[ \t].*)?\n"),
    "srt": re.compile(rf"\s*(?:\d+[ \t]*\n\s*)?{_TIME} *--> *{_TIME}"),
    "sbv": re.compile(rf"\s*{_TIME},{_TIME}\n"),
}
_TIMING_LINE = re.compile(r"^[ \t]*\d+:[\d:,. ]+-+> *\d.*", re.MULTILINE)
_RUBY_TEXT = re.compile(r"<rt>[^<>]*</rt>")
_SOUND = re.compile(r"\[[^\[\]]*\]|^[- ]*[(（][^()（）]*[)）] *$|\([A-Z][A-Z ,'-]+\)", re.MULTILINE)
_TURN_MARK = re.compile(r"(?:>>+|[-–—](?!\d)) *")
_SPEAKER = re.compile(r"([^\W\d_][\w.'’#-]*(?: [\w.'’#-]+){0,3}) ?(?::(?: +|$)|：)")


def read_documents(file: InputFile) -> Iterator[Document]:
    cues = _parse_cues(join_blocks(file.decode_blocks(), limits.MAX_SUBTITLE_SIZE), file.report)
    file.report.language = ""  # it was detected from the times too
    cue_lines = _remove_rolling_lines([_list_lines(cue) for cue in cues], file.report)
    # A transcript of a meeting names a speaker in most cues. Otherwise, only a name in capitals is certainly one.
    named_count = sum(bool(_SPEAKER.match(lines[0])) for lines in cue_lines if lines)
    is_transcript = named_count > max(1, sum(map(bool, cue_lines)) / 2)
    passages: list[list[str]] = [[]]
    speaker, end_time = "", 0.0
    for cue, lines in zip(cues, cue_lines, strict=True):
        if cue.start_in_seconds - end_time >= _MIN_PAUSE_SECONDS:
            passages.append([])
        end_time = cue.end_in_seconds
        for line in lines:
            mark = _TURN_MARK.match(line)
            line, name = line[mark.end() if mark else 0 :], cue.voice or speaker
            if (label := _SPEAKER.match(line)) and (is_transcript or label[1].isupper()):
                line, name = line[label.end() :], label[1]
            if mark or name != speaker:
                passages.append([])
            speaker = name
            passages[-1].append(line)
    return create_document(["\n".join(collapse_whitespace("\n".join(lines)) for lines in passages if lines)])


def _parse_cues(text: str, report: FileReport) -> list[Caption]:
    import webvtt

    for block in re.split(r"-->|\n\n", text):
        if len(block) > _MAX_CUE_LENGTH:
            raise EmbedlabError(f"a cue exceeds the limit of {_MAX_CUE_LENGTH:,} characters: {block[:40]!r}")
    format_name = next((name for name, start in _FORMAT_STARTS.items() if start.match(text)), "srt")
    first_line = 1 + text.count("\n", 0, len(text) - len(text.lstrip()))
    try:
        subtitles = webvtt.from_string(_RUBY_TEXT.sub("", text.lstrip()), format=format_name)
    except webvtt.WebVTTError as error:
        raise EmbedlabError(f"it is not valid {format_name.upper()} ({str(error)[:100]})") from None
    if issues := subtitles.parse_issues:
        report.add_note(f"invalid blocks left out: {len(issues):,}, from line {first_line + issues[0].line - 1:,}")
    elif (lost_count := len(_TIMING_LINE.findall(text)) - len(subtitles.captions)) > 0:
        report.add_note(f"cues that are empty or have invalid times: {lost_count:,}")
    return subtitles.captions


def _list_lines(cue: Caption) -> list[str]:
    text = _TIMING_LINE.sub("", _SOUND.sub("", html.unescape(cue.text)))  # converters leave entities in SRT
    return list(filter(None, map(str.strip, text.replace("\\N", "\n").replace("\\h", " ").split("\n"))))


def _remove_rolling_lines(cues: list[list[str]], report: FileReport) -> list[list[str]]:
    """Automatic captions scroll, so each cue repeats the end of the one before. In other files, a repeat is speech."""
    pairs = list(pairwise([[], *cues]))
    overlaps = [
        max((count for count in range(1, min(len(lines), 4) + 1) if previous[-count:] == lines[:count]), default=0)
        for previous, lines in pairs
    ]
    scroll_count = sum(overlap > 0 and pair[0] != pair[1] for overlap, pair in zip(overlaps, pairs, strict=True))
    if scroll_count <= len(cues) / 4:
        return cues
    report.add_note("the repeated lines of rolling captions count once")
    return [lines[overlap:] for lines, overlap in zip(cues, overlaps, strict=True)]


def is_subtitles(head: str) -> bool:
    return any(start.match(head) for start in _FORMAT_STARTS.values()) and bool(re.search(r"\d:\d\d[,.]\d", head))


READER = Reader("subtitles", (".srt", ".vtt", ".sbv"), read_documents, matches=is_subtitles)
