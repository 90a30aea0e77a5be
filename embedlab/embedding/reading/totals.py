"""Drop the total and mean rows that a spreadsheet adds to a table."""

import re
from dataclasses import replace

import numpy as np

from embedlab.base.arrays import Array
from embedlab.embedding.reading.raw_vectors import RawVectors

_LABEL = re.compile(
    r"\W*|(grand |column |sub)?(total\w{0,2}|sum|summe|somme|suma|soma|som|summa|gesamt\w*|all|toplam|razem|итого|всего"
    r"|σ|合计|合計|总计|總計|합계|average|avg|mean|mittelwert|moyenne|media|平均)\b.{0,12}",
    re.IGNORECASE,
)
_MAX_SUMMARY_ROWS = 3


def drop_summary_rows(raw: RawVectors) -> RawVectors:
    """Return `raw` without first or last rows that are labelled as a total and equal the others' sum or mean."""
    if not (words := raw.words):
        return raw
    stop = len(words)
    while stop > max(2, len(words) - _MAX_SUMMARY_ROWS) and _LABEL.fullmatch(words[stop - 1]):
        stop -= 1
    bodies = [slice(0, end) for end in range(stop, len(words))]
    bodies += [slice(1, len(words))] if len(words) > 2 and _LABEL.fullmatch(words[0]) else []
    for body in bodies:
        rows = [*range(body.start), *range(body.stop, len(words))]
        statistics = [_match_statistic(raw.vectors[body], raw.vectors[row]) for row in rows]
        if all(statistics):
            notes = [
                f"Row {row + 1:,} “{words[row]}” is the {statistic} of the others, and was dropped."
                for row, statistic in zip(rows, statistics, strict=True)
            ]
            metadata = {name: values[body] for name, values in raw.metadata.items()}
            notes = [*raw.notes, *notes]
            return replace(raw, words=words[body], vectors=raw.vectors[body], metadata=metadata, notes=notes)
    if len(words) > 4 and raw.vectors.shape[1] > 1 and _match_statistic(raw.vectors[:-1], raw.vectors[-1]) == "sum":
        note = f"The last row, “{words[-1][:30]}”, is the sum of the others, and was kept. Delete it if it is a total."
        return replace(raw, notes=[*raw.notes, note])
    return raw


def _match_statistic(body: Array, row: Array) -> str | None:
    """Return "sum" or "mean" if `row` is that of `body`, within the rounding of the displayed decimals."""
    with np.errstate(all="ignore"):
        total = body.sum(axis=0, dtype=np.float64)
        if np.isnan(total).any():  # a spreadsheet skips empty cells
            total = np.nansum(body, axis=0, dtype=np.float64)
        sample = np.nan_to_num(np.vstack([body[:50], row])).astype(np.float64)
        decimals = next((count for count in range(7) if np.allclose(sample, sample.round(count), 2e-7, 0)), 7)
        unit = 10.0**-decimals if decimals > 1 else 0  # short numbers were typed, not rounded
        unit += 2e-7 * abs(sample).max()
        if (abs(total - row) <= unit * 1.5 * np.sqrt(len(body) + 1)).all() and row.any():
            return "sum"
        return "mean" if (abs(total / len(body) - row) <= unit).all() and row.any() else None
