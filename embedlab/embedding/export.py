"""The export formats. Each writer yields chunks of bytes, so that a download can be streamed."""

import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError, NotFoundError
from embedlab.base.suffixes import check_suffix, split_compression
from embedlab.embedding.embedding import Embedding
from embedlab.embedding.escapes import escape_formula, escape_spaces
from embedlab.embedding.metadata import Metadata, MetadataValue, get_metadata, is_numeric_column

Writer = Callable[[Embedding], Iterator[bytes]]
LABELS_SUFFIX = ".metadata.tsv"
_LABELS_HEADER = b"word\trank\n"


@dataclass(frozen=True)
class ExportFormat:
    title: str
    suffix: str
    write: Writer
    write_labels: Writer | None = None  # for a format that keeps its words in a second file
    keeps_spaces: bool = True
    is_binary: bool = False
    labels_suffix: str = LABELS_SUFFIX

    def get_labels_path(self, vectors_path: Path) -> Path:
        """Return the path of the word list that belongs to `vectors_path`."""
        return vectors_path.with_name(Path(split_compression(vectors_path.name)[0]).stem + self.labels_suffix)

    def get_warning(self, words: list[str]) -> str | None:
        """Return a warning if this format must escape the spaces in any of `words`, and otherwise None."""
        if self.keeps_spaces or not (spaced_count := sum(" " in word for word in words)):
            return None
        return (
            f"Words with spaces: {spaced_count:,}. word2vec and GloVe files cannot hold a space, so it is written as "
            "the lookalike U+2008, which importing undoes. CSV and Parquet keep it as it is."
        )


def _write_glove(embedding: Embedding) -> Iterator[bytes]:
    return _write_lines(embedding, escape_spaces, " ")


def _write_word2vec_text(embedding: Embedding) -> Iterator[bytes]:
    yield f"{len(embedding.words)} {embedding.dim}\n".encode()
    yield from _write_glove(embedding)


def _write_binary(embedding: Embedding) -> Iterator[bytes]:
    yield f"{len(embedding.words)} {embedding.dim}\n".encode()
    for rows in _iter_batches(embedding):
        yield b"".join(
            f"{escape_spaces(word)} ".encode() + vector.astype("<f4").tobytes() + b"\n" for word, vector in rows
        )


def _write_projector_vectors(embedding: Embedding) -> Iterator[bytes]:
    return _write_lines(embedding, None, "\t")


def _write_labels(embedding: Embedding) -> Iterator[bytes]:
    """The rank column is needed: with one column, Projector skips a blank word and misaligns all later labels."""
    yield _LABELS_HEADER
    yield "".join(f"{escape_formula(word)}\t{rank}\n" for rank, word in enumerate(embedding.words, 1)).encode()


def _write_csv(embedding: Embedding) -> Iterator[bytes]:
    metadata = _rename_reserved_columns(get_metadata(embedding), r"word|d\d+")
    headings = ["word", *(f"d{column}" for column in range(embedding.dim)), *map(_format_cell, metadata)]
    yield f"{','.join(headings)}\n".encode("utf-8-sig")  # without the byte-order mark, Excel misreads Chinese
    endings = ("".join(f",{_format_cell(value)}" for value in row) for row in zip(*metadata.values(), strict=True))
    yield from _write_lines(embedding, _format_cell, ",", endings)


def _format_cell(value: MetadataValue) -> str:
    if isinstance(value, str):
        return '"' + escape_formula(value).replace('"', '""') + '"'
    return "" if value is None else str(value)


def _rename_reserved_columns(metadata: Metadata, pattern: str) -> Metadata:
    """Return `metadata` with a suffix on each name that `pattern` reserves for the words or the vectors."""
    renamed: Metadata = {}
    for name, values in metadata.items():
        new_name = name
        while re.fullmatch(pattern, new_name.strip().lower()) or (new_name != name and new_name in metadata):
            new_name += "_"
        renamed[new_name] = values
    return renamed


def _unify_types(values: list[MetadataValue]) -> list[MetadataValue]:
    """Return `values` as text if no Parquet type holds them all exactly."""
    types = set(map(type, values)) - {type(None)}
    max_integer = 2**53 if float in types else 2**63 - 1
    is_exact = not any(isinstance(value, int) and abs(value) > max_integer for value in values)
    if is_exact and (len(types) == 1 or is_numeric_column(values)):
        return values
    return [None if value is None else str(value) for value in values]


def _write_parquet(embedding: Embedding) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    vectors = pa.FixedSizeListArray.from_arrays(np.ravel(embedding.vectors), embedding.dim)
    with tempfile.TemporaryFile() as file:
        metadata = _rename_reserved_columns(get_metadata(embedding), "word|vector")
        columns = {name: _unify_types(values) for name, values in metadata.items()}
        table = pa.table({"word": embedding.words, "vector": vectors, **columns})
        pq.write_table(table, file, row_group_size=20_000, use_dictionary=False)
        file.seek(0)
        yield from iter(partial(file.read, 2**20), b"")


def _write_npy(embedding: Embedding) -> Iterator[bytes]:
    header, shape = io.BytesIO(), (len(embedding.words), embedding.dim)
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    yield header.getvalue()
    for rows in _iter_batches(embedding):
        yield b"".join(vector.astype("<f4").tobytes() for _, vector in rows)


def _write_lines(
    embedding: Embedding, escape_word: Callable[[str], str] | None, separator: str, endings: Iterable[str] = ()
) -> Iterator[bytes]:
    # Nine digits round-trip a float32. With dim 1, the exponent keeps a line such as "7 1" from parsing as a header.
    row_format = separator.join(["%.9g" if embedding.dim > 1 else "%.8e"] * embedding.dim) + "%s\n"
    endings = chain(endings, repeat(""))
    for rows in _iter_batches(embedding):
        yield "".join(
            (escape_word(word) + separator if escape_word else "") + row_format % (*vector.tolist(), next(endings))
            for word, vector in rows
        ).encode()


def _iter_batches(embedding: Embedding, batch_size: int = 1000) -> Iterator[Iterator[tuple[str, Array]]]:
    for start in range(0, len(embedding.words), batch_size):
        batch = slice(start, start + batch_size)
        yield zip(embedding.words[batch], embedding.vectors[batch], strict=True)


FORMATS = {
    "word2vec": ExportFormat("word2vec text", ".txt", _write_word2vec_text, keeps_spaces=False),
    "word2vec-binary": ExportFormat("word2vec binary", ".bin", _write_binary, keeps_spaces=False, is_binary=True),
    "glove": ExportFormat("GloVe text", ".glove.txt", _write_glove, keeps_spaces=False),
    "projector": ExportFormat("Projector vectors", ".tsv", _write_projector_vectors, _write_labels),
    "csv": ExportFormat("CSV", ".csv", _write_csv),
    "parquet": ExportFormat("Parquet", ".parquet", _write_parquet, is_binary=True),
}
ALL_FORMATS = FORMATS | {  # the dashboard offers FORMATS
    "npy": ExportFormat("NumPy vectors", ".npy", _write_npy, _write_labels, is_binary=True, labels_suffix=".words.tsv"),
}


def is_exported_word_list(path: Path) -> bool:
    """Return True if `path` has exactly the header, columns and ranks that an export writes."""
    with path.open("rb") as file:
        return file.read(len(_LABELS_HEADER)) == _LABELS_HEADER and all(
            line.partition(b"\t")[2] == b"%d\n" % rank for rank, line in enumerate(file, 1)
        )


def detect_format(file_name: str) -> ExportFormat | None:
    """Return the format with the longest suffix that `file_name` has, apart from its compression suffix."""
    uncompressed_name = split_compression(file_name)[0].lower()
    matches = (candidate for candidate in ALL_FORMATS.values() if uncompressed_name.endswith(candidate.suffix))
    return max(matches, key=lambda candidate: len(candidate.suffix), default=None)


def get_format(name: str | None, file_name: str = "") -> ExportFormat:
    """Return the format `name`, or else that of `file_name`. Raise EmbedlabError if the suffix declares another."""
    if name is not None and name not in ALL_FORMATS:
        raise NotFoundError(f"There is no format {name!r}. Choose from: {', '.join(ALL_FORMATS)}.")
    detected = detect_format(file_name)
    selected = ALL_FORMATS[name] if name else detected or FORMATS["word2vec"]
    if detected is FORMATS["glove"] and selected is not detected:
        raise EmbedlabError(f"Cannot write {file_name}: the suffix {detected.suffix} does not match {selected.title}.")
    suffixes = [selected.suffix] if name else [candidate.suffix for candidate in ALL_FORMATS.values()]
    allowed_suffixes = [selected.suffix, ".bin" if selected.is_binary else ".txt"]
    check_suffix(file_name, selected.title, allowed_suffixes, f"Use {' or '.join(suffixes)}.")
    return selected
