"""Document metadata, stored as one column per field. The field "file" always exists, and "" is a missing value."""

from collections import Counter
from collections.abc import Iterable, Mapping
from sys import intern

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.labels import is_continuous, normalise_labels

Metadata = dict[str, list[str]]

LABEL_NAMES = ("label", "labels", "class", "category", "sentiment", "target", "标签", "类别")
MAX_CLASSES = 100


def set_fields(metadata: Metadata, document_index: int, fields: Mapping[str, str]) -> None:
    """Store the non-empty `fields` in row `document_index`. Columns may stay short until `resize_columns` pads them."""
    for name, value in fields.items():
        if value:
            column = metadata.get(name)
            if column is None:
                if len(metadata) >= limits.MAX_FIELDS:
                    raise EmbedlabError(f"it has more columns than the limit of {limits.MAX_FIELDS:,}")
                column = metadata[name] = []
            if len(column) <= document_index:
                column += [""] * (document_index + 1 - len(column))
            column[document_index] = intern(value)


def resize_columns(metadata: Metadata, document_count: int, *, pad: bool) -> None:
    """Truncate the columns to `document_count`, and delete any that become empty. If `pad`, extend shorter ones."""
    for name, column in list(metadata.items()):
        if len(column) > document_count:
            del column[document_count:]
            if not any(column):
                del metadata[name]
        elif pad:
            column += [""] * (document_count - len(column))


def match_name(names: Iterable[str], requested_name: str) -> str | None:
    """Return the member of `names` that equals `requested_name`, or else matches it ignoring case, or else None."""
    names, key = list(names), requested_name.strip().lower()
    return requested_name if requested_name in names else next((name for name in names if name.lower() == key), None)


def resolve_field(metadata: Metadata, requested_name: str) -> str:
    """Return the field of `metadata` that matches `requested_name`. Raise EmbedlabError if none does."""
    if match := match_name(metadata, requested_name):
        return match
    raise EmbedlabError(f"The documents have no column “{requested_name}”, only: {', '.join(metadata)}.")


def find_label_field(metadata: Metadata, requested_name: str | None) -> str | None:
    """Return the field that matches `requested_name` or, if that is None, the first with a conventional label name."""
    if requested_name is not None:
        return resolve_field(metadata, requested_name)
    return next((name for name in metadata if name.lower() in LABEL_NAMES), None)


def list_class_fields(metadata: Metadata) -> list[str]:
    """Return the fields of `metadata` that hold classes or ratings. Identifiers such as row numbers are excluded."""
    fields = []
    for name, column in metadata.items():
        sample = Counter(filter(None, normalise_labels(column[:: len(column) // 2000 + 1])))
        is_identifier = len(sample) == sample.total() and all(map(str.isdigit, sample))
        is_rating = not is_identifier and is_continuous(name, sample.elements())
        if is_rating or 1 < len(sample) <= min(MAX_CLASSES, sample.total() // 5):
            fields.append(name)
    return fields
