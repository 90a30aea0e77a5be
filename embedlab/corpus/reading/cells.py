"""Convert the typed values of Excel, JSON and Parquet files to text."""

from typing import Any

from embedlab.corpus.reading.contract import Record
from embedlab.corpus.token_lists import StringList


def flatten_record(value: Any, prefix: str = "") -> Record:
    if not isinstance(value, dict):
        return {"text": format_cell(value)}
    record: Record = {}
    for name, child in value.items():
        if isinstance(child, dict):
            record |= flatten_record(child, f"{prefix}{name}.")
        else:
            record[format_cell(f"{prefix}{name}")] = format_cell(child)
    return record


def format_cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip() if value.isascii() else value.strip().encode(errors="replace").decode()
    if value is None or value != value:
        return ""
    if isinstance(value, bytes):
        return "" if b"\0" in value else value.decode(errors="replace")  # older Parquet files store text as bytes
    if (cell := StringList.parse_value(value)) is not None:
        return cell
    if isinstance(value, list | dict):  # such as a list of paragraphs
        parts = [format_cell(part) for part in (value.values() if isinstance(value, dict) else value)]
        return ("\n" if any(len(part) > 30 or " " in part for part in parts) else " ").join(parts)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
