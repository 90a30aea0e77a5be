"""Screen imported rows: count anomalies, drop unusable rows, and reject corrupt data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.escapes import make_whitespace_visible
from embedlab.embedding.metadata import Metadata
from embedlab.embedding.reading.raw_vectors import RawVectors

_MAX_NORM = 1e12  # sums of squares of larger numbers overflow a float32
_UNDECODED = re.compile("[\ud800-\udfff]")
_MAX_EXAMPLES = 3
_NUMBERING_NOTE = "The rows are named by number, from 0. To name them, give a word list (--words)."

# The keys are stored in `ModelRecord.odd_rows`. Each value describes the anomaly and how the row is handled.
_ANOMALIES = {
    "not_finite": "NaN or infinity, dropped",
    "no_word": "no word, dropped",
    "duplicate_word": "the word of an earlier row, dropped",
    "zero": "all zeros, excluded from the map and from neighbours",
    "duplicate_vector": "the vector of an earlier row, kept",
    "broken_word": "undecodable bytes in the word, kept",
}


@dataclass
class ScreenedVectors:
    words: list[str]
    vectors: Array
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    metadata: Metadata = field(default_factory=dict)


def screen_rows(raw: RawVectors) -> ScreenedVectors:
    """Return the usable rows of `raw` as float32, with a count and a note for each kind of anomaly."""
    words, vectors = list(map(str, range(len(raw.vectors)))) if raw.words is None else raw.words, raw.vectors
    with np.errstate(over="ignore", invalid="ignore"):
        vectors = np.ascontiguousarray(vectors, np.float32)
        squared_norms = np.einsum("ij,ij->i", vectors, vectors)
    anomalies = {"not_finite": _find_non_finite_rows(vectors, squared_norms)}
    words, anomalies["broken_word"] = _repair_words(words)
    is_usable = np.ones(len(words), bool)
    is_usable[anomalies["not_finite"]] = False
    anomalies["no_word"], anomalies["duplicate_word"] = _find_unusable_words(words, is_usable)
    is_usable[anomalies["no_word"] + anomalies["duplicate_word"]] = False
    anomalies["zero"] = np.flatnonzero(is_usable & (squared_norms == 0)).tolist()
    anomalies["duplicate_vector"] = _find_duplicate_vectors(vectors, np.flatnonzero(is_usable & (squared_norms > 0)))
    if not (is_usable & (squared_norms > 0)).any():
        reason = f": each of its {len(words):,} rows is zero, has NaN or lacks a word" if words else ""
        raise EmbedlabError(f"it has no usable vectors{reason}.")

    counts = {kind: len(anomalies[kind]) for kind in _ANOMALIES}
    notes = [_NUMBERING_NOTE] if raw.words is None else []
    notes += [_format_note(kind, anomalies[kind], words) for kind in _ANOMALIES if anomalies[kind]]
    metadata = raw.metadata
    if not is_usable.all():
        rows = np.flatnonzero(is_usable).tolist()
        words, vectors = [words[row] for row in rows], vectors[is_usable]
        metadata = {name: [values[row] for row in rows] for name, values in metadata.items()}
    metadata, metadata_notes = _screen_metadata(metadata)
    return ScreenedVectors(words, vectors, counts, metadata_notes + notes, metadata)


def _screen_metadata(columns: Metadata) -> tuple[Metadata, list[str]]:
    """Return the `columns` that have values, without undecodable bytes, and notes that name them."""
    metadata: Metadata = {}
    notes = []
    for raw_name, values in columns.items():
        if all(value is None for value in values):
            continue
        metadata[name := _escape_undecoded(raw_name)] = values
        if any(isinstance(value, str) and not value.isascii() and _UNDECODED.search(value) for value in values):
            metadata[name] = [_escape_undecoded(value) if isinstance(value, str) else value for value in values]
            notes.append(f"“{name[:40]}” has undecodable bytes, which were escaped. Name the encoding (--encoding).")
    if metadata:
        names = ", ".join(name[:40] for name in list(metadata)[:10])
        notes.insert(0, f"Kept as metadata: {names}{' and more' if len(metadata) > 10 else ''}.")
    return metadata, notes


def _escape_undecoded(text: str) -> str:
    return _UNDECODED.sub(lambda byte: f"\\x{ord(byte[0]) & 255:02x}", text)


def _find_non_finite_rows(vectors: Array, squared_norms: Array) -> list[int]:
    """Return the rows with NaN or infinity. Raise EmbedlabError for a finite row whose norm reaches _MAX_NORM."""
    candidates = np.flatnonzero(~(squared_norms < _MAX_NORM**2))
    is_finite = np.isfinite(vectors[candidates]).all(axis=1)
    for row in candidates[is_finite][:1]:
        raise EmbedlabError(f"row {row + 1:,} is corrupt: it has a number as large as {abs(vectors[row]).max():.1e}.")
    return candidates.tolist()


def _repair_words(words: list[str]) -> tuple[list[str], list[int]]:
    """Return printable `words`, and the rows that have undecodable bytes.

    The original word2vec truncates long words within a character. Many such rows indicate another encoding instead.
    """
    non_ascii_rows = [row for row, word in enumerate(words) if not word.isascii()]
    broken_rows = [row for row in non_ascii_rows if _UNDECODED.search(words[row])]
    if len(broken_rows) > len(non_ascii_rows) / 4:
        raise EmbedlabError(
            f"the word in row {broken_rows[0] + 1:,} is not UTF-8. Name the file's encoding (--encoding), "
            "such as cp1252, gb18030, big5 or shift_jis."
        )
    words = [word if word.isprintable() and word[:1] != " " else make_whitespace_visible(word) for word in words]
    for row in broken_rows:
        words[row] = _escape_undecoded(words[row])
    return words, broken_rows


def _find_unusable_words(words: list[str], is_usable: Array) -> tuple[list[int], list[int]]:
    """Return the rows without a word, and the rows whose word an earlier usable row has."""
    missing: list[int] = []
    duplicates: list[int] = []
    seen: set[str] = set()
    for row in np.flatnonzero(is_usable).tolist():
        if not words[row]:
            missing.append(row)
        elif words[row] in seen:
            duplicates.append(row)
        seen.add(words[row])
    return missing, duplicates


def _find_duplicate_vectors(vectors: Array, rows: Array) -> list[int]:
    """Return the `rows` whose vector equals an earlier one. Only rows with equal checksums are compared."""
    weights = np.random.default_rng(0).integers(2**32, size=vectors.shape[1], dtype=np.uint32) | 1
    checksums = np.einsum("ij,j->i", vectors.view(np.uint32), weights)[rows]
    _, group, sizes = np.unique(checksums, return_inverse=True, return_counts=True)
    first_rows: dict[bytes, int] = {}
    candidates = rows[sizes[group] > 1].tolist()
    return [row for row in candidates if first_rows.setdefault(vectors[row].tobytes(), row) != row]


def _format_note(kind: str, rows: Sequence[int], words: Sequence[str]) -> str:
    examples = [f"row {row + 1:,}" + (f" “{words[row][:30]}”" if words[row] else "") for row in rows[:_MAX_EXAMPLES]]
    suffix = " and more" if len(rows) > _MAX_EXAMPLES else ""
    subject = "1 row has" if len(rows) == 1 else f"{len(rows):,} rows have"
    return f"{subject} {_ANOMALIES[kind]}: {', '.join(examples)}{suffix}."
