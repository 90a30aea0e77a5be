"""Parse a sample of delimited text in each plausible dialect, to find the one that it was written in.

csv.Sniffer counts characters, so it takes the punctuation of prose for a delimiter, and it never reports ambiguity.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from embedlab.corpus.headings import TEXT_NAMES, find_numeric_columns, is_common_name

_COMMON_DELIMITERS = ",;\t|"
_RARE_DELIMITERS = " :^~\x01\x1f"  # these need stronger evidence
_TAB_SUFFIXES = (".tsv", ".tab")
_NO_DELIMITER = "\udc00"  # the csv module needs one, and decoded text has no lone surrogate
_SAMPLE_ROWS = 300
_MIN_AGREEMENT = 0.6  # the fraction of rows with the same number of cells
_MIN_CONCLUSIVE_ROWS = 20  # so many rows of prose do not split alike by chance
_ALWAYS_ESCAPABLE = frozenset("\"'\\\r\n")
_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_ENTITY = re.compile(r"&(?:#\w{1,8}|[A-Za-z]{2,8});")
_PUNCTUATION = re.compile(r"[,;] |(?<=\d),(?=\d)")

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole book


class Dialect(NamedTuple):
    delimiter: str  # "" for a single column
    quote: str | None = '"'
    has_escapes: bool = False  # a backslash makes the next delimiter, quotation mark or line break literal
    skips_spaces: bool = False  # between a delimiter and an opening quotation mark

    def create_reader(self, lines: Iterable[str]) -> Any:
        """Return a strict `csv.reader` of `lines`."""
        return csv.reader(
            map(self._protect_backslashes, lines) if self.has_escapes else lines,
            delimiter=self.delimiter or _NO_DELIMITER,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar="\\" if self.has_escapes else None,
            skipinitialspace=self.skips_spaces,
            strict=True,
        )

    def can_escape(self, character: str) -> bool:
        delimiters = self.delimiter or _COMMON_DELIMITERS + _RARE_DELIMITERS  # one column may have had any of them
        return character in _ALWAYS_ESCAPABLE or (character != "" and character in delimiters)

    def _protect_backslashes(self, line: str) -> str:
        """Double each backslash that escapes nothing, as in \\N, since the csv module would drop it."""
        return _ESCAPE.sub(lambda match: match[0] if self.can_escape(match[1]) else f"\\{match[0]}", line)


class Sample(NamedTuple):
    lines: list[str]
    is_truncated: bool  # its last row may be incomplete


@dataclass
class _Parse:
    """The start of a sample, parsed in one dialect."""

    dialect: Dialect
    text: str
    rows: list[list[str]]  # the non-empty ones
    error_count: int  # of rows whose quotation marks do not pair up

    @cached_property
    def title_count(self) -> int:
        """The number of rows above the first one that the delimiter splits."""
        return next((index for index, cells in enumerate(self.rows) if len(cells) > 1), 0)

    @cached_property
    def regular_count(self) -> int:
        """The number of rows that have the most common number of cells."""
        widths = Counter(len(cells) for cells in self.rows if len(cells) > 1 or not self.dialect.delimiter)
        return max(widths.values(), default=0)

    @property
    def regularity(self) -> float:
        return self.regular_count / max(1, len(self.rows) + self.error_count)

    @property
    def is_fully_split(self) -> bool:
        return all(len(cells) > 1 for cells in self.rows[self.title_count :])

    @property
    def is_header_quoted(self) -> bool:
        return not self.title_count and self.text[:1] == self.dialect.quote

    @property
    def has_common_name(self) -> bool:
        return any(len(cells) > 1 and any(map(is_common_name, cells)) for cells in self.rows[: self.title_count + 1])

    @property
    def has_numeric_column(self) -> bool:
        return bool(find_numeric_columns(self.rows[self.title_count + 1 :]))

    @property
    def quoting_count(self) -> int:
        """The number of quotation marks that the dialect takes for syntax."""
        quote = self.dialect.quote
        return self.text.count(quote) - sum("".join(cells).count(quote) for cells in self.rows) if quote else 0

    @property
    def is_punctuation(self) -> bool:
        """True if the delimiter is mostly followed by a space, or is a decimal comma or the end of an entity."""
        split_count = sum(len(cells) > 1 for cells in self.rows)
        return 2 * _PUNCTUATION.sub("", _ENTITY.sub("", self.text)).count(self.dialect.delimiter) < split_count


def detect_delimiters(sample: Sample, suffix: str) -> list[str]:
    """Return the delimiter of `sample`, or all the candidates if it is ambiguous. "" stands for a single column."""
    text = _ENTITY.sub("", "".join(sample.lines[: 20 * _SAMPLE_ROWS]))
    delimiters = _COMMON_DELIMITERS + (_RARE_DELIMITERS if suffix in (".csv", *_TAB_SUFFIXES) else "")
    parses = (_parse_best(sample, delimiter, _SAMPLE_ROWS) for delimiter in delimiters if delimiter in text)
    if not (candidates := list(filter(_is_table, parses))):
        return [""]
    has_semicolons = any(parse.dialect.delimiter == ";" for parse in candidates)
    criteria: list[Callable[[_Parse], float]] = [
        lambda parse: parse.dialect.delimiter == "\t" and suffix in _TAB_SUFFIXES,
        lambda parse: parse.regularity == 1,
        lambda parse: parse.has_common_name and parse.dialect.delimiter != " ",  # prose has such words too
        lambda parse: parse.regularity,
        lambda parse: parse.quoting_count,
        lambda parse: parse.dialect.delimiter in _COMMON_DELIMITERS,
        lambda parse: not parse.is_punctuation,
        lambda parse: parse.dialect.delimiter == "\t" and suffix != ".csv",
        # Spreadsheets also write semicolons and tabs to .csv files, so that suffix only rules out the pipe.
        lambda parse: parse.dialect.delimiter != "|" or suffix != ".csv" or has_semicolons,
    ]
    for criterion in criteria:
        best = max(map(criterion, candidates))
        candidates = [parse for parse in candidates if criterion(parse) == best]
    column = _parse_best(sample, "", _SAMPLE_ROWS)
    return list(dict.fromkeys(each for parse in candidates for each in _compare_with_one_column(parse, column, suffix)))


def detect_dialect(sample: Sample, delimiter: str) -> Dialect:
    """Return the quoting and escaping with which `sample` is most regular, given its `delimiter`."""
    if any('"' in line or "\\" in line for line in sample.lines):
        return _parse_best(sample, delimiter, len(sample.lines)).dialect
    dialect = _parse_best(sample, delimiter, _SAMPLE_ROWS).dialect
    return dialect._replace(quote=None) if dialect == Dialect("\t") else dialect  # many programs never quote TSV


def _is_table(parse: _Parse) -> bool:
    """Return True if the delimiter of `parse` splits the rows too consistently to be ignored."""
    if parse.dialect.delimiter in _RARE_DELIMITERS:
        is_regular = parse.regularity == 1 or (
            parse.is_header_quoted and parse.is_fully_split and not parse.error_count
        )
        return is_regular and len(parse.rows) > 1
    row_count = len(parse.rows) - min(parse.title_count, len(parse.rows) // 2)
    if parse.regular_count > _MIN_AGREEMENT * row_count:
        return True
    if parse.title_count or not parse.regular_count:
        return False
    return parse.has_common_name or (parse.is_fully_split and not parse.is_punctuation)  # a table with ragged rows


def _compare_with_one_column(table: _Parse, column: _Parse, suffix: str) -> list[str]:
    """Return the delimiter of `table`, "" if the sample is rather the single `column`, or both if it may be either."""
    delimiter = table.dialect.delimiter
    is_quoted = not table.error_count and table.quoting_count > column.quoting_count
    evidence_count = is_quoted + table.has_common_name + table.has_numeric_column
    if delimiter in _RARE_DELIMITERS:
        return [delimiter] if evidence_count > 1 or (is_quoted and table.is_header_quoted) else [delimiter, ""]
    if table.title_count and table.rows[0][0].lower() in TEXT_NAMES and not table.has_common_name:
        return [""]
    if not suffix or is_quoted or table.has_common_name:
        return [delimiter]
    if not table.is_punctuation:
        is_conclusive = not table.title_count or evidence_count or table.regular_count >= _MIN_CONCLUSIVE_ROWS
        return [delimiter] if is_conclusive else [delimiter, ""]
    has_single_words = not any(" " in cell for cells in table.rows[table.title_count :] for cell in cells)
    if table.has_numeric_column or (has_single_words and not table.title_count):
        return [delimiter]
    return [delimiter, ""] if table.is_fully_split and suffix not in _TAB_SUFFIXES else [""]


def _parse_best(sample: Sample, delimiter: str, max_rows: int) -> _Parse:
    """Return the most regular parse of `sample` with `delimiter`. The standard dialect wins a tie."""
    standard = _parse_sample(sample, Dialect(delimiter), max_rows)
    parses = [standard]
    for dialect, wins_tie in _list_variants(standard):
        parse = _parse_sample(sample, dialect, max_rows)
        # Otherwise one unclosed quotation mark would switch the quoting off, and split every multi-line cell.
        is_regular = parse.regular_count == len(parse.rows) - parse.title_count
        if not parse.error_count and (dialect.quote or is_regular or (delimiter == "\t" and standard.error_count)):
            if wins_tie and dialect.quote == "'":  # a cell that is split at a quoted delimiter may look more regular
                parses = [each for each in parses if each.dialect.quote == "'"]
            parses.insert(0 if wins_tie else len(parses), parse)
    return max(parses, key=lambda parse: (not parse.error_count, parse.regularity))


def _list_variants(standard: _Parse) -> Iterator[tuple[Dialect, bool]]:
    """Yield the other dialects that the text of `standard` suggests, each with whether it suggests it strongly."""
    dialect, text = standard.dialect, standard.text
    is_regular = standard.regularity == 1
    start, end = f"(?:^|{re.escape(dialect.delimiter or '\n')})", f"(?:$|{re.escape(dialect.delimiter or '\n')})"
    first_line = text.lstrip("\r\n").partition("\n")[0].rstrip("\r")
    escaped = set(_ESCAPE.findall(text)) if dialect.delimiter != "\\" else set()
    is_escaped = bool(escaped) and all(map(dialect.can_escape, escaped))
    if is_escaped and not dialect.delimiter:  # a writer that escapes its delimiter does so every time
        is_escaped = all(text.count(each) == text.count(f"\\{each}") for each in escaped - _ALWAYS_ESCAPABLE)
    if is_escaped or (escaped and not is_regular):
        yield dialect._replace(has_escapes=True), is_escaped
    if dialect.delimiter not in ("", " ") and f'{dialect.delimiter} "' in text:
        yield dialect._replace(skips_spaces=True, has_escapes=is_escaped), dialect.delimiter + '"' not in text
    is_single_quoted = bool(re.search(f"{start}'[^']*'{end}", first_line)) and '"' not in first_line
    if dialect.delimiter != "'" and (is_single_quoted or (not is_regular and re.search(f"(?m){start}'", text))):
        yield dialect._replace(quote="'"), is_single_quoted
        if escaped:
            yield dialect._replace(quote="'", has_escapes=True), is_single_quoted and is_escaped
    is_quoted = is_single_quoted or bool(re.search(f'{start}"[^"]*"{end}', first_line))
    may_have_stray_quotes = dialect.delimiter in ("", "\t") and standard.error_count > 0 and not is_single_quoted
    is_one_column = not standard.regular_count and not standard.error_count  # every delimiter is in a quoted cell
    if not (is_regular or is_one_column) and '"' in text and (may_have_stray_quotes or not is_quoted):
        yield dialect._replace(quote=None), False


def _parse_sample(sample: Sample, dialect: Dialect, max_rows: int) -> _Parse:
    rows: list[list[str]] = []
    reader, error_count, line_count = dialect.create_reader(sample.lines), 0, 0
    while len(rows) + error_count < max_rows:
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            break
        except csv.Error:
            if sample.is_truncated and reader.line_num == len(sample.lines):
                break
            error_count += 1
        else:
            if any(cells):
                rows.append(cells)
        line_count = reader.line_num
    return _Parse(dialect, "".join(islice(sample.lines, line_count)), rows, error_count)
