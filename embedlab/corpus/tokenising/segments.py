"""Find the byte ranges of the stored text to tokenise, and the writing system and spelling rules of each."""

import re
from itertools import groupby
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.corpus.disk_array import DiskArray
from embedlab.corpus.documents import FileReport
from embedlab.corpus.token_rules import get_spelling

_BLOCK_BYTES, _MAX_MARKER_BYTES, _MAX_HEADER_BYTES = 2**22, 600, 40_000
_GUTENBERG_MARKER = re.compile(
    rb"\*\*\* ?(?:(START)|END) OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,300}\*\*\*"
    rb"|\*END\*? ?THE (SMALL) PRINT[^\n]{0,200}\*"
)
_LEGACY_FOOTER = re.compile(rb"End of (?:the |this )?Project Gutenberg[^\n]*\s*\Z", re.IGNORECASE)


class Segment(NamedTuple):
    start: int
    end: int
    writing: str
    spelling: str


def find_segments(
    source: DiskArray, text_starts: Array, files: list[FileReport], strip_gutenberg: bool
) -> tuple[list[Segment], Array]:
    """Return the segments of `source` to tokenise, and a mask of the documents that had Gutenberg boilerplate."""
    skipped = _find_boilerplate(source, text_starts) if strip_gutenberg else []
    is_stripped = np.zeros(len(text_starts) - 1, bool)
    is_stripped[np.searchsorted(text_starts, [start for start, _ in skipped], "right") - 1] = True
    segments, first_document = [], 0
    skipped.reverse()
    for conventions, reports in groupby(files, lambda report: (report.writing or "", get_spelling(report))):
        end_document = first_document + sum(report.rows for report in reports)
        start, end = int(text_starts[first_document]), int(text_starts[end_document])
        while skipped and skipped[-1][0] < end:
            skip_start, skip_end = skipped.pop()
            segments.append(Segment(start, skip_start, *conventions))
            start = skip_end
        segments.append(Segment(start, end, *conventions))
        first_document = end_document
    return [segment for segment in segments if segment.start < segment.end], is_stripped


def _find_boilerplate(source: DiskArray, text_starts: Array) -> list[tuple[int, int]]:
    """Return the byte ranges up to each book's start marker, and from its end marker to the next book or document."""
    spans: list[tuple[int, int]] = []
    for start, end, is_start in _find_markers(source):
        document = int(np.searchsorted(text_starts, start, "right")) - 1
        document_start, document_end = text_starts[document : document + 2].tolist()
        end = min(end, document_end)
        if not is_start:
            search_start = max(document_start, start - _MAX_MARKER_BYTES, spans[-1][1] if spans else 0)
            if search_start <= start:
                footer = _LEGACY_FOOTER.search(source[search_start:start].tobytes())
                # A longer tail holds more than the licence.
                span_end = document_end if document_end - end <= _MAX_HEADER_BYTES else end
                spans.append((search_start + footer.start() if footer else start, span_end))
        elif spans and spans[-1][0] >= document_start and start - spans[-1][1] <= _MAX_HEADER_BYTES:
            spans[-1] = spans[-1][0], end
        else:
            spans.append((document_start if start - document_start <= _MAX_HEADER_BYTES else start, end))
    return spans


def _find_markers(source: DiskArray) -> list[tuple[int, int, bool]]:
    """Return (start, end, is_start) for each Project Gutenberg marker in `source`."""
    markers = []
    for offset in range(0, len(source), _BLOCK_BYTES):
        block = source[offset : offset + _BLOCK_BYTES + _MAX_MARKER_BYTES].tobytes()
        if b"PROJECT GUTENBERG" in block or b"SMALL PRINT" in block:
            matches = (match for match in _GUTENBERG_MARKER.finditer(block) if match.start() < _BLOCK_BYTES)
            markers += [(offset + match.start(), offset + match.end(), bool(match.lastindex)) for match in matches]
    return markers
