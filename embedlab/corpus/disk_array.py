"""A one-dimensional .npy file that is read and written in blocks, so that memory use is independent of its size."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from embedlab.base.arrays import Array


class DiskArray:
    def __init__(self, path: Path, dtype: Any) -> None:
        self._file, self._dtype, self._length = path.open("w+b"), np.dtype(dtype), 0
        self._write_header()  # numpy pads the header, so a longer shape fits later
        self._data_offset = self._file.tell()
        self._is_at_end = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            self._write_header()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, span: slice) -> Array:
        start, stop, _ = span.indices(self._length)
        self._seek(start)
        return np.frombuffer(self._file.read((stop - start) * self._dtype.itemsize), self._dtype)

    def __setitem__(self, span: slice, values: Array) -> None:
        self._seek(span.start)
        self._file.write(np.ascontiguousarray(values, self._dtype).data)

    def append(self, content: bytes | memoryview) -> None:
        if not self._is_at_end:  # a seek flushes the buffer, which is slow for many short documents
            self._seek(self._length)
        self._length += self._file.write(content) // self._dtype.itemsize
        self._is_at_end = True

    def truncate(self, length: int) -> None:
        self._seek(length)
        self._file.truncate()
        self._length = length

    def _seek(self, index: int) -> None:
        self._file.seek(self._data_offset + int(index) * self._dtype.itemsize)
        self._is_at_end = False

    def _write_header(self) -> None:
        self._file.seek(0)
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": (int(self._length),)}
        np.lib.format.write_array_header_1_0(self._file, header)
