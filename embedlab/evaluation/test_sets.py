"""What metrics share whose test items are in a file: an English benchmark that ships with gensim, or the user's."""

import re
import unicodedata
from typing import ClassVar

from embedlab.base.packages import explain_missing, get_package_directory
from embedlab.corpus.tables import Row, read_rows
from embedlab.evaluation.contract import Metric
from embedlab.kinds.contract import CorpusKind

_FEATURE = "Scoring on WordSim-353, SimLex-999 and the Google analogies"


class BenchmarkMetric(Metric):
    """A metric whose fixed keys are English benchmarks, and whose other keys are "OPTION:HASH:FILE"."""

    titles: ClassVar[dict[str, str]]  # by fixed key

    @property
    def title(self) -> str:
        return self.key.split(":", 2)[2] if self.test_set_option else self.titles[self.key]

    @property
    def unavailable_reason(self) -> str | None:
        return None if self.test_set_option else explain_missing("gensim", _FEATURE)

    def applies_to(self, kind: CorpusKind) -> bool:
        return kind.has_text or self.test_set_option is not None


def read_benchmark_file(file_name: str) -> str:
    return (get_package_directory("gensim", _FEATURE) / "test" / "test_data" / file_name).read_text("utf-8")


def parse_rows(text: str) -> list[Row]:
    """Return the rows of the delimited or space-separated `text`, without the lines that start with #."""
    rows = read_rows(re.sub(r"(?m)^\"?#.*", "", unicodedata.normalize("NFKC", text)))
    if all(sum(map(bool, cells)) == 1 for _, cells in rows):
        return [Row(line, "".join(cells).split()) for line, cells in rows]
    return rows


def format_cells(cells: list[str]) -> str:
    """Return the start of a row, for an error message."""
    return " ".join(" | ".join(cells).split())[:80]
