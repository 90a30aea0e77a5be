"""Select a subset of documents by their metadata, such as one file or the years 1850 to 1899."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.labels import normalise_labels
from embedlab.corpus.metadata import LABEL_NAMES, resolve_field
from embedlab.corpus.reading.metadata_tables import list_name_variants, normalise_file_name

SubsetFilter = Mapping[str, Sequence[str]]  # a document matches if, for every field, it has one of the listed values

_RANGE = re.compile(r"(-?[\d.]*\d)?\.\.(-?\d[\d.]*)?")


def get_field_values(corpus: Corpus, field: str) -> Sequence[str]:
    """Return a value for each document. A label column is normalised; in another, "NA" or "1.10" may be a name."""
    column = corpus.metadata[field]
    return normalise_labels(column) if field.lower() in LABEL_NAMES else column


def select_documents(corpus: Corpus, where: SubsetFilter) -> Array:
    """Return a mask of the non-empty documents that match `where`. Raise EmbedlabError if there are none."""
    mask = corpus.has_tokens.copy()
    for requested_field, values in where.items():
        field = resolve_field(corpus.metadata, requested_field)
        candidates = list(dict.fromkeys(filter(None, corpus.metadata[field])))
        matches = {match for value in values for match in _match_values(field, candidates, value)}
        pairs = list(zip(corpus.metadata[field], get_field_values(corpus, field), strict=True))
        equivalents = {normalised for value, normalised in pairs if value in matches} - {""}
        mask &= np.array([value in matches or normalised in equivalents for value, normalised in pairs])
    if not mask.any():
        raise EmbedlabError(f"No non-empty document has {format_filter(where)}.")
    return mask


def format_filter(where: SubsetFilter) -> str:
    """Return `where` as text, such as "year 1850 or 1851 and author Dickens"."""
    return " and ".join(f"{field} {' or '.join(values)}" for field, values in where.items())


def parse_float(value: str) -> float | None:
    """Return `value` as a float if it is a plain decimal number, and otherwise None."""
    return float(value) if re.fullmatch(r"-?\d+(?:\.\d+)?", value) else None


def _match_values(field: str, candidates: list[str], value: str) -> list[str]:
    """Return the `candidates` that match `value` exactly, or else after normalisation, or else as a range low..high."""
    if value in candidates:
        return [value]
    key = normalise_file_name(value)
    list_keys = list_name_variants if field == "file" else lambda name: {normalise_file_name(name)}
    matches = [item for item in candidates if key in list_keys(item)]
    if not matches and (bounds := _RANGE.fullmatch(key)):
        low, high = parse_float(bounds[1] or ""), parse_float(bounds[2] or "")
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        matches = [item for item in candidates if (number := parse_float(item)) is not None and low <= number <= high]
    if not matches:
        examples = ", ".join(item[:60] for item in candidates[:8]) + (", …" if len(candidates) > 8 else "")
        raise EmbedlabError(f"No document has {field} “{value}”. The values are: {examples}.")
    return matches
