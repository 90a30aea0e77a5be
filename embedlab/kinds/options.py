"""The options for reading files. A kind declares one once, and its flag and upload field both come from that."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from embedlab.corpus.reading.readers import READERS


@dataclass(frozen=True)
class InputOption:
    """An option of `embedlab add`. It is absent or None unless the user sets it.

    Attributes:
        name: The keyword in Python. The flag has hyphens in place of its underscores.
        help: The flag's help text.
        type: The type of its value.
        label: The label of its field on the upload tab. Without one, it has no field.
        is_negatable: Whether a boolean also has a `--no-` flag, because it is detected by default.
        choices: The values that its field lists, by their labels.
        is_open_ended: Whether that field also takes a typed value.
    """

    name: str
    help: str
    type: type[str] | type[int] | type[bool] = str
    label: str = ""
    is_negatable: bool = False
    choices: Mapping[str, str] = field(default_factory=dict, compare=False)
    is_open_ended: bool = False


_ENCODINGS = {
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "Simplified Chinese (GBK)": "gb18030",
    "Traditional Chinese (Big5)": "cp950",
    "Japanese (Shift-JIS)": "cp932",
    "Korean (EUC-KR)": "cp949",
    "Western European (1252)": "cp1252",
    "Central European (1250)": "cp1250",
    "Cyrillic (1251)": "cp1251",
    "Arabic (1256)": "cp1256",
    "Thai (874)": "cp874",
}


MIN_COUNT = InputOption("min_count", "leave out rarer words (default: 5, or less for a small corpus)", int)
LABEL_COLUMN = InputOption("label_column", "a table's column of labels (default: one named label, class or the like)")
DELIMITER = InputOption(
    "delimiter",
    "of every table: comma, semicolon, tab, pipe, space, one character or none (default: detected)",
    label="Delimiter",
    choices={name.capitalize(): name for name in ("comma", "semicolon", "tab", "pipe", "space")}
    | {"None: one column": "none"},
    is_open_ended=True,
)
FORMAT = InputOption(
    "format",
    f"of every file: for text, {', '.join(READERS)}; for a graph, edgelist, adjlist, matrix, graphml and so on "
    "(default: by its suffix or content)",
    label="Format",
)
HEADER = InputOption(
    "header", "whether every table has a header row (default: detected)", bool, "Header row", is_negatable=True
)
ENCODING = InputOption(
    "encoding",
    "the encoding of every text file (default: detected for each)",
    label="Encoding",
    choices=_ENCODINGS,
    is_open_ended=True,
)
