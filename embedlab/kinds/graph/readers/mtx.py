"""Matrix Market, through scipy. Nodes are numbered from 1, as in the file."""

import io
import re
import tempfile
from collections.abc import Iterator
from itertools import chain
from typing import IO

import numpy as np

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader, PreviewUnavailableError, check_edge_count
from embedlab.kinds.graph.matrices import iter_matrix_edges
from embedlab.kinds.graph.notes import format_counts

_BANNER = re.compile(r"\s*%+ ?MatrixMarket", re.IGNORECASE)  # Network Repository writes one % for two
_HEADER = re.compile(_BANNER.pattern + r"(.*\n)((?:[ \t]*+(?:%.*)?\n)*+)(.*\n)", re.IGNORECASE)
_NUMBER = r"-?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_ENTRIES = {"array": _NUMBER, "pattern": r"\d++[ \t]++\d++", "values": rf"\d++[ \t]++\d++[ \t]++{_NUMBER}"}


def read_edges(file: GraphFile) -> Iterator[Edge]:
    from scipy import io as matrix_io
    from scipy import sparse

    blocks = file.decode_blocks()
    if not (match := _HEADER.match(first_block := next(blocks, ""))):
        raise EmbedlabError("it has no %%MatrixMarket header and size line. For plain edges, use --format edgelist")
    banner = f"%%MatrixMarket{match[1].lower()}".replace("integer", "real")  # scipy would truncate 1.5 to 1
    row_count, column_count, entry_count, layout, field, symmetry = matrix_io.mminfo(io.StringIO(banner + match[3]))
    if field == "complex":
        raise EmbedlabError("its field is complex, and weights must be real")
    if min(row_count, column_count, entry_count) < 0 or (symmetry != "general" and row_count != column_count):
        raise EmbedlabError(f"“{match[3].strip()[:60]}” is not the size of a {symmetry} matrix")
    if layout == "array":
        if row_count * column_count > limits.MAX_EDGES:
            raise EmbedlabError(f"its array has more cells than the limit of {limits.MAX_EDGES:,}")
        if symmetry != "general":
            entry_count = row_count * (row_count + (-1 if symmetry == "skew-symmetric" else 1)) // 2
    check_edge_count(entry_count // (2 if symmetry == "general" and row_count == column_count else 1))
    body, first_line = chain([first_block[match.end() :]], blocks), match[0].count("\n") + 1
    with tempfile.TemporaryFile() as copy:
        size_line = "{:20} {:20}\n" if layout == "array" else "{:20} {:20} {:20}\n"
        copy.write((banner + size_line.format(row_count, column_count, entry_count)).encode())
        copy.write(b"\n" * (first_line - 3))  # so that scipy's errors give the file's line numbers
        entry_pattern = _ENTRIES.get(layout) or _ENTRIES.get(field) or _ENTRIES["values"]
        actual_count = _copy_entries(body, copy, entry_pattern, first_line, entry_count)
        if file.is_truncated and layout == "array":
            raise PreviewUnavailableError
        if actual_count != entry_count and not file.is_truncated:
            raise EmbedlabError(f"its size line declares {entry_count:,} entries, but it has {actual_count:,}")
        copy.seek(len(banner.encode()))
        copy.write(size_line.format(row_count, column_count, actual_count).encode())
        copy.seek(0)
        matrix = sparse.coo_array(matrix_io.mmread(copy, spmatrix=False))
    entries = matrix.row, matrix.col, matrix.data
    yield from iter_matrix_edges(file, entries, _format_index, _format_index, row_count == column_count)
    if file.sides:
        empty_count = row_count + column_count - len(np.unique(matrix.row)) - len(np.unique(matrix.col))
    else:
        empty_count = max(row_count, column_count) - len(np.union1d(matrix.row, matrix.col))
    if not file.is_truncated:
        file.report.notes += format_counts({"Nodes without entries left out": empty_count})


def _copy_entries(blocks: Iterator[str], copy: IO[bytes], entry_pattern: str, line: int, max_count: int) -> int:
    """Write `blocks` to `copy`, and return their entry count. scipy would ignore the rest of a value such as 1,5."""
    valid_lines, count = re.compile(rf"(?:[ \t]*+(?:{entry_pattern}[ \t]*+)?\n)*+", re.ASCII), 0
    for block in blocks:
        if (match := valid_lines.match(block)) and match.end() < len(block):
            line += match[0].count("\n")
            text = block[match.end() :].partition("\n")[0]
            raise EmbedlabError(f"line {line} is “{text[:30]}”, which is not an entry of the type in its header")
        line += block.count("\n")
        if (count := count + sum(1 for text in block.split("\n") if text.strip())) > max_count:
            raise EmbedlabError(f"its size line declares {max_count:,} entries, but it has more")
        copy.write(block.encode())
    return count


def _format_index(index: int) -> str:
    return str(index + 1)


READER = GraphReader("Matrix Market", read_edges, (".mtx",), _BANNER.match)
