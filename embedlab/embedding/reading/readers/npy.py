"""NumPy's .npy files, read as a stream so that they may be compressed, and never unpickled."""

from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.embedding.reading.contract import Reader, ReadOptions
from embedlab.embedding.reading.raw_vectors import RawVectors, count_rows_to_read, create_eof_error
from embedlab.embedding.reading.source import Source, decode_text

MAGIC = b"\x93NUMPY"
_CHUNK_BYTES = 2**23


def is_numeric_array(head: bytes) -> bool:
    """Return True if `head` starts an .npy file whose dtype is neither strings nor objects."""
    return head.startswith(MAGIC) and not any(kind in head[:40] for kind in (b"'<U", b"'|S", b"'|O"))


def is_match(source: Source, options: ReadOptions) -> bool:
    return source.head.startswith(MAGIC)


def read_npy_vectors(source: Source, options: ReadOptions) -> RawVectors:
    shape, is_fortran_order, dtype = _read_header(source)
    if len(shape) != 2 or dtype.kind not in "fiu":
        raise EmbedlabError(f"it holds an array of {dtype} with shape {shape}, not a numeric matrix.")
    row_count, dim = shape
    read_count = count_rows_to_read(row_count, dim, options.limit)
    if not is_fortran_order:
        values = _read_values(source, dtype, read_count, dim, row_count)
        return RawVectors("NumPy", None, values.reshape(-1, dim), row_count)
    columns = []
    for column in range(dim):
        if column:
            source.stream.seek((row_count - read_count) * dtype.itemsize, 1)
        columns.append(_read_values(source, dtype, read_count, 1, row_count))
    return RawVectors("NumPy", None, np.column_stack(columns), row_count)


def read_npy_words(source: Source) -> list[str]:
    shape, _, dtype = _read_header(source)
    if len(shape) != 1 or dtype.kind not in "US" or not dtype.itemsize:
        raise EmbedlabError(f"it holds an array of {dtype} with shape {shape}, not a list of words.")
    words = _read_values(source, dtype, count_rows_to_read(shape[0], 1, None), 1, shape[0]).tolist()
    return words if dtype.kind == "U" else [decode_text(word, source.encoding) for word in words]


def _read_header(source: Source) -> tuple[tuple[int, ...], bool, np.dtype]:
    try:
        version = npy.read_magic(source.stream)
        read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
        shape, is_fortran_order, dtype = read_header(source.stream)
    except ValueError, SyntaxError, TokenError:
        raise EmbedlabError("its header is corrupt.") from None
    if dtype.hasobject:
        raise EmbedlabError(
            "it holds pickled objects, which can run code when they are opened. If you trust it, convert it: "
            f"numpy.save('plain.npy', numpy.load({source.name!r}, allow_pickle=True).tolist())"
        )
    return shape, is_fortran_order, dtype


def _read_values(source: Source, dtype: np.dtype, read_count: int, dim: int, row_count: int) -> Array:
    content, row_bytes = bytearray(), dim * dtype.itemsize
    while missing_bytes := read_count * row_bytes - len(content):
        source.row = len(content) // row_bytes
        if not (chunk := source.stream.read1(min(missing_bytes, _CHUNK_BYTES))):
            raise create_eof_error(source.row + 1, row_count)
        content += chunk
        source.report_progress(source.row, read_count)
    return np.frombuffer(content, dtype)


READER = Reader(is_match, read_npy_vectors)
