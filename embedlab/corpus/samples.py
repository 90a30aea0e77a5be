"""The sample corpora of sample_corpora/catalogue.toml. The large ones are read from installed packages."""

import bz2
import csv
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from embedlab.base.packages import explain_missing, get_package_directory
from embedlab.base.paths import SITE_DIRECTORY
from embedlab.corpus.documents import Document, DocumentSource, create_document_source

SAMPLES_DIRECTORY = SITE_DIRECTORY / "sample_corpora"


@dataclass(frozen=True)
class Sample:
    """An entry of the catalogue, which describes its fields."""

    name: str
    description: str
    example_words: list[str]
    title: str
    credit: str
    path: str
    kind: str = "text"
    reader: str = ""
    package: str = ""
    label: str | None = None

    @property
    def unavailable_reason(self) -> str | None:
        return explain_missing(self.package, f"The sample {self.name}")

    def read(self) -> DocumentSource:
        """Return the documents of a text sample. Raise EmbedlabError if its package is not installed."""
        directory = (
            get_package_directory(self.package, f"The sample {self.name}") if self.package else SAMPLES_DIRECTORY
        )
        return create_document_source(_READERS[self.reader](directory / self.path))


@cache
def load_samples() -> dict[str, Sample]:
    """Return every sample by name, in the catalogue's order."""
    catalogue = tomllib.loads((SAMPLES_DIRECTORY / "catalogue.toml").read_text("utf-8"))
    return {
        name: Sample(name, entry.pop("description"), entry.pop("example_words"), **entry)
        for name, entry in catalogue.items()
    }


def explain_unavailable_samples() -> list[str]:
    """Return a sentence for each missing package, which names the samples that are read from it."""
    names: dict[str, list[str]] = {}
    for sample in load_samples().values():
        names.setdefault(sample.package, []).append(sample.name)
    sentences = (explain_missing(package, f"Reading {' or '.join(group)}") for package, group in names.items())
    return list(filter(None, sentences))


def _read_file(path: Path) -> list[Document]:
    return [Document(path.read_text("utf-8"), {"file": path.name})]


def _read_lines(path: Path, **fields: str) -> list[Document]:
    lines = path.read_text("utf-8").split("\n")
    return [Document(line, {"file": path.name, **fields}) for line in lines if re.search(r"[^\W_]", line)]


def _read_speeches(directory: Path) -> list[Document]:
    with (directory / "metadata.csv").open(encoding="utf-8", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["is_sotu"] == "True"]
    return [
        Document(
            (directory / "speeches" / f"{row['fileid']}.txt").read_text("utf-8"),
            {"file": row["fileid"], "year": row["year"], "president": row["president_full"], "party": row["party"]},
        )
        for row in rows
    ]


def _read_wikipedia(path: Path) -> list[Document]:
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki

    with bz2.open(path) as dump:
        pages = [(title, text) for title, text, _ in extract_pages(dump, ("0",)) if not text.startswith("#")]
    return [Document(filter_wiki(text), {"file": title}) for title, text in pages if text]


def _read_pos_tagged(path: Path) -> list[Document]:
    return [Document(re.sub(r"/\w+", "", path.read_text("utf-8")), {"file": path.name})]


def _read_reviews(directory: Path) -> list[Document]:
    return [review for label in ("pos", "neg") for review in _read_lines(directory / f"{label}.txt", label=label)]


_READERS: dict[str, Callable[[Path], list[Document]]] = {
    "file": _read_file,
    "lines": _read_lines,
    "speeches": _read_speeches,
    "wikipedia": _read_wikipedia,
    "tagged": _read_pos_tagged,
    "reviews": _read_reviews,
}
