"""A map's points and colourings, serialised for the browser."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import NotFoundError
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.reading.formats import split_suffix
from embedlab.corpus.subsets import parse_float
from embedlab.embedding.embedding import Embedding
from embedlab.embedding.metadata import get_metadata, is_numeric_column
from embedlab.kinds import get_kind
from embedlab.kinds.contract import CorpusKind
from embedlab.maps.usage import MAX_GROUPS, NO_GROUP, compute_peak_usage
from embedlab.queries.maps import WordMap
from embedlab.reports.numbers import format_compact_number
from embedlab.reports.spreadsheet import iter_csv_blocks
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

SCALE_STEPS, GREY_CODE = 64, 255  # as in colours.js
FIELD_PREFIX, COLUMN_PREFIX = "in:", "by:"  # of a corpus's field, and of an imported model's column
_MAX_COLUMN_VALUES, _MAX_INTEGER_CLASSES = 300, 12


def serialise_points(word_map: WordMap, indices: slice) -> dict[str, Any]:
    """Return the points of `word_map` at `indices`, in the form that `WordMap.setPoints` in map.js takes."""
    codes, regions = word_map.colours_and_regions
    counts = word_map.embedding.counts
    return {
        "slug": word_map.config.slug,
        "words": word_map.words[indices],
        "axes": word_map.points[indices].astype(float).round(4).T.tolist(),
        "codes": codes[indices].tolist(),
        "counts": None if counts is None else counts[word_map.rows[indices]].tolist(),
        "regions": [region._asdict() for region in regions] if len(word_map.rows) >= 300 else None,
        "hasMore": indices.stop is not None and indices.stop < len(word_map.rows),
        "startsWithStopWords": not word_map.config.selection,
    }


def format_points_csv(word_map: WordMap) -> Iterator[bytes]:
    names = {word_map.clusters[region.row]: " ".join(region.words) for region in word_map.colours_and_regions[1]}
    columns = {
        "word": word_map.words,
        **dict(zip("xyz", word_map.points.astype(float).round(4).T.tolist(), strict=False)),
        "region": [names.get(cluster, "") for cluster in word_map.clusters],
    }
    if word_map.embedding.counts is not None:
        columns["count"] = word_map.embedding.counts[word_map.rows].tolist()
    return iter_csv_blocks(list(columns), zip(*columns.values(), strict=True))


def compute_colouring(
    workspace: Workspace, model: ModelRecord, word_map: WordMap, colour: str, word: str
) -> dict[str, Any] | None:
    """Return the colour codes and legend for the option `colour`, or None for the regions' own colours.

    Similarity is measured to `word`. Raises NotFound if `colour` names a field that the corpus of `model` lacks.
    """
    embedding, rows = word_map.embedding, word_map.rows
    if colour == "frequency":
        if embedding.counts is None:
            return _colour_by_value(-np.log(rows + 1), ["last in the file", "first"])
        counts = embedding.counts[rows]
        cap = np.quantile(counts, 0.99)  # otherwise "the" alone would take half of the scale
        return _colour_by_value(
            np.log(np.minimum(counts, cap)), [f"{counts.min():,} times", f"{format_compact_number(cap)} or more"]
        )
    if colour == "similarity":
        if (row := embedding.get_row(word)) is None or len(rows) < 2:
            return None
        cosines = np.einsum("ij,j->i", embedding.unit_vectors, embedding.unit_vectors[row])[rows]
        low, high = np.median(cosines), np.partition(cosines, -2)[-2]
        return _colour_by_value(np.clip(cosines, low, high), [f"cosine with “{word[:20]}” {low:.2f}", f"{high:.2f}"])
    if colour.startswith(COLUMN_PREFIX):
        return _colour_by_column(word_map, colour.removeprefix(COLUMN_PREFIX))
    if not colour.startswith(FIELD_PREFIX):
        return None
    field = colour.removeprefix(FIELD_PREFIX)
    if record := workspace.find_training_corpus(model):
        corpus, kind = workspace.load_corpus(record), get_kind(record.kind)
        if record.label and kind.has_token_labels:
            return _colour_by_label(word_map, corpus, kind)
        if field in corpus.metadata:
            return _colour_by_field(word_map, corpus, field)
    raise NotFoundError(f"The corpus has no metadata field {field[:40]!r}.")


@lru_cache(maxsize=4)
def list_colour_columns(embedding: Embedding) -> list[str]:
    """Return the metadata columns of `embedding` that vary, and are numeric or have at most 300 values."""
    metadata = get_metadata(embedding)
    counts = {name: len(set(values) - {None, ""}) for name, values in metadata.items()}
    varying = (name for name in metadata if counts[name] > 1)
    return [name for name in varying if counts[name] <= _MAX_COLUMN_VALUES or is_numeric_column(metadata[name])]


def _colour_by_column(word_map: WordMap, name: str) -> dict[str, Any]:
    """Return a scale for a numeric column, and classes for any other, or for a few integers such as cluster ids."""
    if (column := get_metadata(word_map.embedding).get(name)) is None:
        raise NotFoundError(f"The model has no metadata column {name[:40]!r}.")
    values: list[Any] = [column[row] for row in word_map.rows.tolist()]
    counts = Counter(value for value in values if value not in (None, ""))
    has_few_integers = len(counts) <= _MAX_INTEGER_CLASSES and all(isinstance(value, int) for value in counts)
    if is_numeric_column(column) and not has_few_integers and max(map(abs, counts)) < 1e300:
        numbers, ends = np.array(values, float), (min(counts), max(counts))
        is_missing = np.isnan(numbers)
        low, high = (str(end) if isinstance(end, int) else f"{end:.4g}" for end in ends)
        colouring = _colour_by_value(np.where(is_missing, float(ends[0]), numbers), [f"{name[:20]} {low}", high])
        colouring["codes"] = np.where(is_missing, GREY_CODE, colouring["codes"]).tolist()
        return colouring | ({"greyLabel": "none"} if is_missing.any() else {})
    classes = [value for value, _ in counts.most_common(MAX_GROUPS)]
    classes.sort(key=lambda value: (parse_float(str(value)) or 0, str(value)))
    class_codes = {value: code for code, value in enumerate(classes)}
    codes = [class_codes.get(value, GREY_CODE) for value in values]
    legend = {"greyLabel": "none, or a rare one"} if GREY_CODE in codes else {}
    return {"codes": codes, "names": dict(enumerate(map(str, classes))), **legend}


def _colour_by_value(values: Array, scale_labels: list[str]) -> dict[str, Any]:
    codes = (values - values.min()) / (np.ptp(values) or 1) * (SCALE_STEPS - 1)
    return {"codes": codes.astype(int).tolist(), "scaleLabels": scale_labels}


@lru_cache(maxsize=4)
def _colour_by_label(word_map: WordMap, corpus: Corpus, kind: CorpusKind) -> dict[str, Any]:
    labels = kind.load_token_labels(corpus)
    names = [label for label, _ in Counter(filter(None, labels.values())).most_common(MAX_GROUPS)]
    names.sort(key=lambda label: (parse_float(label) or 0, label))
    label_codes = {label: code for code, label in enumerate(names)}
    codes = [label_codes.get(labels.get(word, ""), GREY_CODE) for word in word_map.words]
    return {"codes": codes, "names": dict(enumerate(names)), "greyLabel": "none, or a rare one"}


@lru_cache(maxsize=4)
def _colour_by_field(word_map: WordMap, corpus: Corpus, field: str) -> dict[str, Any]:
    groups, names, is_ordinal = compute_peak_usage(corpus, field, word_map.words)
    if field == "file":
        names = [split_suffix(name.rpartition("/")[2])[0] for name in names]
    group_codes = np.linspace(0, SCALE_STEPS - 1, len(names)).astype(int) if is_ordinal else np.arange(len(names))
    codes = np.where(groups == NO_GROUP, GREY_CODE, np.append(group_codes, GREY_CODE)[groups])
    legend = {"names": dict(zip(group_codes.tolist(), names, strict=True)), "greyLabel": "none of these stands out"}
    return {"codes": codes.tolist(), "isOrdinal": is_ordinal, **legend}
