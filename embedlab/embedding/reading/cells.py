"""The cells of a text table: numbers as spreadsheets format them, lists of numbers, and metadata."""

import re
from collections.abc import Iterable, Sequence

from embedlab.base.errors import EmbedlabError
from embedlab.embedding.escapes import unescape_formula
from embedlab.embedding.metadata import MetadataValue
from embedlab.embedding.reading.columns import ColumnType

_PLAIN = r"[-+]?(?:(?:\d++(?:\.\d*+)?|\.\d++)(?:e[-+]?\d++)?|nan|inf(?:inity)?)"
_SPACING = " '’\u00a0\u2009\u202f"  # thousands separators that are never a decimal separator
_NUMBER_BY_DECIMAL = {
    decimal: re.compile(
        rf"[-+]?(?:(?:(?:[1-9]\d{{0,2}}(?:[{group}{_SPACING}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}(?=\.)|\d++)"
        rf"(?:[{decimal}]\d*+)?|[{decimal}]\d++)(?:e[-+]?\d++)?|nan|inf(?:inity)?)",
        re.IGNORECASE | re.ASCII,
    )
    for decimal, group in (".,", ",.")
}
_TO_PLAIN = {".": str.maketrans("", "", "," + _SPACING), ",": str.maketrans(",", ".", "." + _SPACING)}
_MINUS_SIGNS = str.maketrans("−–‐‑﹣－", "------")
_BRACKETED_LIST = re.compile(rf"[\[({{]\s*{_PLAIN}[\s,][^\])}}]*[\])}}]", re.IGNORECASE | re.ASCII)
_BARE_LIST = re.compile(rf"(?=.*\.){_PLAIN}(?:(?:, ?| +){_PLAIN})++", re.IGNORECASE | re.ASCII)
_IRREGULAR = {".": re.compile(r"[^-+.\deE ]", re.ASCII), ",": re.compile(r"[^-+,\deE ]", re.ASCII)}
_EXACT_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(\.\d+)?(e[-+]\d\d)?", re.ASCII)  # not 007, which is a code
MISSING_VALUES = {"", "na", "n/a", "#n/a", "null", "none"}
_BOOLEANS = {"true": True, "false": False}


class NumberFormat:
    """Converts cells to plain numbers. The first cell that fits only one decimal separator settles it for the file."""

    def __init__(self, decimal: str | None, sample: Iterable[str]) -> None:
        self.decimal = decimal
        if not decimal:
            self._detect_decimal(list(sample))

    def join_cells(self, cells: Sequence[str]) -> str:
        """Return `cells` as plain numbers with single spaces. Raise ValueError with a cell that is not a number."""
        text = " ".join(cells)
        if not self.decimal and ("," in text or "." in text):
            self._detect_decimal(cells)
        decimal = self.decimal or "."
        if "" not in cells and text.count(" ") == len(cells) - 1 and not _IRREGULAR[decimal].search(text):
            return text.replace(",", ".")
        return " ".join([_convert_number(cell, decimal) for cell in cells])

    def _detect_decimal(self, cells: Sequence[str]) -> None:
        numbers = [(cell, _list_decimals(cell)) for cell in cells if "," in cell or "." in cell]
        self.decimal = next((decimals[0] for _, decimals in numbers if len(decimals) == 1), None)
        ambiguous = [cell for cell, decimals in numbers if len(decimals) == 2]
        if self.decimal or not ambiguous:
            return
        if with_comma := next((cell for cell in ambiguous if "," in cell), None):
            raise EmbedlabError(
                f"the comma in “{with_comma.strip()}” may separate thousands or decimals. "
                "Pass --decimal point or --decimal comma."
            )
        self.decimal = "."


def is_number(cell: str) -> bool:
    cell = _normalise_sign(cell)
    return any(pattern.fullmatch(cell) for pattern in _NUMBER_BY_DECIMAL.values())


def is_list(cell: str) -> bool:
    cell = cell.strip().translate(_MINUS_SIGNS)
    return bool(_BRACKETED_LIST.fullmatch(cell) or (_BARE_LIST.fullmatch(cell) and not is_number(cell)))


def split_list(cell: str) -> list[str]:
    return cell.strip().strip("[](){}").replace("−", "-").replace(",", " ").split()


def infer_column_type(cells: Sequence[str]) -> ColumnType:
    """Return the type of the majority of `cells`, so that one corrupt cell is an error and not a column of text."""
    filled = [cell.strip() for cell in cells if cell.strip().lower() not in MISSING_VALUES]
    if not filled:
        return ColumnType.TEXT if any(map(str.strip, cells)) else ColumnType.OTHER
    numbers = list(filter(is_number, filled))
    if 2 * len(numbers) >= len(filled):
        return ColumnType.INTEGER if all(map(str.isdigit, numbers)) else ColumnType.FLOAT
    return ColumnType.LIST if 2 * sum(map(is_list, filled)) >= len(filled) else ColumnType.TEXT


def strip_padding(cell: str) -> str:
    return cell.strip(" \t\u00a0") or cell


def parse_metadata(cells: Sequence[MetadataValue], decimal: str | None = None) -> list[MetadataValue]:
    """Return a column's `cells` as numbers or booleans if all of them are, and otherwise as text. Empty is None."""
    texts = [str(cell or "") for cell in cells]
    filled = {text for text in texts if text}
    values: dict[str, MetadataValue] = {}
    for text in filled:
        if text.lower() in MISSING_VALUES or text.lower() == "nan":
            continue
        if (value := _parse_scalar(text, decimal or ".")) is None:
            break
        values[text] = value
    else:
        if len({isinstance(value, bool) for value in values.values()}) == 1:
            return [values.get(text) for text in texts]
    return [unescape_formula(text) or None for text in texts]


def _parse_scalar(text: str, decimal: str) -> MetadataValue:
    if not _NUMBER_BY_DECIMAL[decimal].fullmatch(number := _normalise_sign(text)):
        return _BOOLEANS.get(text.lower())
    match = _EXACT_NUMBER.fullmatch(number.translate(_TO_PLAIN[decimal]).lower())
    return match and (float(match[0]) if match[1] or match[2] else int(match[0]))


def _normalise_sign(cell: str) -> str:
    """Return `cell` stripped, with a hyphen for a true minus sign or for an accountant's parentheses."""
    cell = cell.strip() if cell.isascii() else cell.strip().translate(_MINUS_SIGNS)
    return f"-{cell[1:-1]}" if cell[:1] == "(" and cell[-1:] == ")" and "," not in cell else cell


def _list_decimals(cell: str) -> list[str]:
    return [decimal for decimal, pattern in _NUMBER_BY_DECIMAL.items() if pattern.fullmatch(_normalise_sign(cell))]


def _convert_number(cell: str, decimal: str) -> str:
    number = _normalise_sign(cell)
    if _NUMBER_BY_DECIMAL[decimal].fullmatch(number):
        return number.translate(_TO_PLAIN[decimal])
    if number.lower() in MISSING_VALUES:  # empty in pandas, and NA in R
        return "nan"
    raise ValueError(cell)
