"""Turn the `texts` and `labels` of `add` into documents."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from embedlab.api.parameters import describe_value, is_list_like
from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import Document, DocumentSource, FileReport, create_text_source
from embedlab.corpus.reading.columns import SAMPLE_ROWS, select_text_column

Texts = Annotated[Iterable[Any] | None, "checked by read_texts"]
Labels = Annotated[Iterable[object] | None, "checked by read_texts"]


def read_texts(texts: Any, labels: Any, text_column: str | None, label_column: str | None) -> DocumentSource:
    """Return the documents in `texts`, which is a string, a column of strings or a DataFrame.

    Raises:
        EmbedlabError: `texts` or `labels` has another type, or their lengths or orders may differ.
    """
    if hasattr(texts, "iloc") and hasattr(texts, "columns"):
        if labels is not None:
            raise EmbedlabError("texts is a DataFrame, so name its labels with label_column, in place of labels.")
        return _read_frame(texts, text_column, label_column)
    if isinstance(texts, str):
        texts = [texts]
    if labels is None:
        return create_text_source(
            _to_list("texts", sorted(texts, key=str) if isinstance(texts, set | frozenset) else texts)
        )
    if isinstance(texts, set | frozenset) or isinstance(labels, set | frozenset):
        raise EmbedlabError("texts and labels are matched by position, and a set has no order. Pass lists.")
    text_list, label_list = _to_list("texts", texts), _to_list("labels", labels)
    if hasattr(texts, "iloc") and hasattr(labels, "iloc"):
        text_index, label_index = list(texts.index), list(labels.index)
        if text_index != label_index and set(text_index) == set(label_index):
            raise EmbedlabError(
                "texts and labels are matched by position, but they have the same index in different orders. "
                "Pass labels.loc[texts.index], or lists."
            )
    return create_text_source(text_list, label_list)


def _read_frame(frame: Any, text_column: str | None, label_column: str | None) -> DocumentSource:
    """Return a document for each row, with the other columns as its metadata."""
    # The field "file" is reserved for the source of a document.
    names = ["file column" if name == "file" else str(name).strip() for name in frame.columns]
    if frame.empty:
        raise EmbedlabError(f"texts is an empty DataFrame, of shape {frame.shape}.")
    if duplicates := [name for name, count in Counter(names).items() if count > 1]:
        raise EmbedlabError(f"texts has more than one column named “{duplicates[0]}”.")
    cells = frame.astype(object).where(frame.notna(), "").itertuples(index=False, name=None)
    rows = [dict(zip(names, map(_format_cell, row), strict=True)) for row in cells]
    try:
        column = select_text_column(rows[:SAMPLE_ROWS], text_column, label_column)
    except EmbedlabError as error:
        raise EmbedlabError(f"texts cannot be read with text_column={text_column!r}: {error}.") from None
    return DocumentSource([(FileReport("texts", text_column=column), (Document(row.pop(column), row) for row in rows))])


def _format_cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # an integer column becomes float if a value is missing
        return str(int(value))
    if is_list_like(value):  # such as a list of tokens
        return " ".join(map(_format_cell, value))
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def _to_list(name: str, values: Any) -> list[Any]:
    if is_list_like(values):
        return values.to_pylist() if hasattr(values, "to_pylist") else list(values)  # Arrow iterates over wrappers
    advice = ""
    if hasattr(values, "columns"):
        advice = f' Pass one of its columns, as in {name}=table["{name.removesuffix("s")}"].'
    elif isinstance(values, Mapping):
        advice = " Pass its values(), or the entry that holds the list."
    elif isinstance(values, bytes | bytearray):
        advice = " Decode it first."
    raise EmbedlabError(f"{name} must be a list with one item a document, not {describe_value(values)}.{advice}")
