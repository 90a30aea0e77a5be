"""Settle the order of day, month and year from all the dates of a file."""

import re
from collections.abc import Sequence
from datetime import date

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import FileReport
from embedlab.corpus.reading.contract import DATE_ORDERS

_PART_NAMES = {"d": "day", "m": "month", "y": "year"}


def convert_dates(dates: Sequence[str], order: str | None, report: FileReport) -> dict[str, str]:
    """Map each of `dates`, which are in the file's order, to ISO form, or to itself if `order` cannot be inferred."""
    if order is not None:
        if invalid := next((text for text in dates if not _parse_date(text, order)), None):
            raise EmbedlabError(f"the date {invalid} is not valid with --date-order {order}")
        return {text: _parse_date(text, order) for text in dates}
    readings = {order: [_parse_date(text, order) for text in dates] for order in DATE_ORDERS}
    readings = {order: values for order, values in readings.items() if all(values)}
    # An export is chronological, so an order in which the dates go back is wrong if another one has no such step.
    readings = {order: values for order, values in readings.items() if values == sorted(values)} or readings
    if len(readings) > 1:
        readings.pop("ymd", None)  # phones that write the year first give it four digits
    if len(set(map(tuple, readings.values()))) == 1:
        order, values = next(iter(readings.items()))
        if len(readings) == 1:
            report.add_note(f"dates read as {'/'.join(_PART_NAMES[part] for part in order)}")
        return dict(zip(dates, values, strict=True))
    if readings:
        options = " or ".join(f"--date-order {order}" for order in readings)
        report.add_note(f"dates such as {dates[0]} are ambiguous, and are kept as written; set {options}")
    else:
        report.add_note("no order of day and month fits every date, so dates are kept as written")
    return {text: text for text in dates}


def _parse_date(text: str, order: str) -> str:
    """Return `text` in ISO form, or "" if it is not a date in `order`."""
    parts = dict(zip(order, re.findall(r"\d+", text), strict=True))
    if len(parts["y"]) not in (2, 4):
        return ""
    try:
        return date(int(parts["y"]) + 2000 * (len(parts["y"]) == 2), int(parts["m"]), int(parts["d"])).isoformat()
    except ValueError:
        return ""
