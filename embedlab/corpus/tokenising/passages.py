"""Split UTF-8 text into passages: one for each line, with long lines split into a few hundred words each."""

import re

import numpy as np

from embedlab.base.arrays import Array

TARGET_PASSAGE_BYTES = 2000  # about 350 English words or 650 Chinese characters
MAX_PASSAGE_BYTES = TARGET_PASSAGE_BYTES * 3 // 2
# Split points in order of preference: a sentence end, a word boundary, and any character boundary.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"。|！|？|[.!?]\s".encode(), r"\s|，|、|；".encode(), rb"(?s).(?=[^\x80-\xbf])")
]


def find_passage_bounds(text: bytes) -> Array:
    """Return the byte offset of each passage of `text`, followed by the length of `text`."""
    codes = np.frombuffer(text, np.uint8)
    bounds = np.concatenate([[0], np.flatnonzero((codes[:-1] == 10) | (codes[:-1] == 13)) + 1, [len(text)]])
    splits = []
    for line in np.flatnonzero(np.diff(bounds) > MAX_PASSAGE_BYTES).tolist():
        start, end = bounds[line : line + 2].tolist()
        while end - start > MAX_PASSAGE_BYTES:
            window = start + TARGET_PASSAGE_BYTES, start + MAX_PASSAGE_BYTES
            start = next(filter(None, (pattern.search(text, *window) for pattern in _BREAKS))).end()
            splits.append(start)
    return np.sort(np.append(bounds, splits)).astype(np.int64) if splits else bounds
