"""CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from embedlab.embedding.escapes import escape_formula


def iter_csv_blocks(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Yield a CSV file in blocks, with cells that a spreadsheet would run as formulas escaped."""
    yield codecs.BOM_UTF8  # without it, Excel misreads Chinese
    remaining = chain([header], rows)
    while block := list(islice(remaining, 5000)):
        text = io.StringIO()
        csv.writer(text).writerows(
            [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in block
        )
        yield text.getvalue().encode()
