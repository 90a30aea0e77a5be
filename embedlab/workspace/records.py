"""The metadata of each stored item. The field names are the keys of `record.json`."""

import time
from dataclasses import dataclass, field
from typing import Any

from embedlab.base.html import format_html_card
from embedlab.workspace.files import generate_id


@dataclass(frozen=True, kw_only=True)
class Record:
    name: str  # a label, which may change; the id never does
    id: str = field(default_factory=generate_id)
    created: float = field(default_factory=time.time)
    common: str | None = None  # in a classroom, the id of the item whose files it shares


@dataclass(frozen=True, kw_only=True)
class CorpusRecord(Record):
    documents: int
    tokens: int
    min_count: int
    vocabulary: int  # the vocabulary size at `min_count`
    preparation: dict[str, Any]  # the options that are needed to normalise a query
    kind: str = "text"
    sample: str | None = None
    label: str | None = None  # the metadata field that the classification probe predicts
    own_scores: list[str] = field(default_factory=list)  # keys of the user's pair and analogy files
    files: int = 1
    files_left_out: int = 0
    language: str = ""  # the predominant language
    part_of: str | None = None  # for a subset, the id of the parent corpus
    where: dict[str, list[str]] = field(default_factory=dict)  # a subset's metadata filter
    edges: int = 0
    walks: dict[str, Any] = field(default_factory=dict)  # the settings that made a graph's text

    def _repr_html_(self) -> str:
        counts = {"documents": self.documents, "tokens": self.tokens, "vocabulary size": self.vocabulary}
        optional = {"edges": self.edges and f"{self.edges:,}", "language": self.language, "label": self.label}
        facts = {"kind": self.kind, **{key: f"{count:,}" for key, count in counts.items()}, "min count": self.min_count}
        return format_html_card(f"Corpus {self.name}", facts | {key: value for key, value in optional.items() if value})


PCA_METHOD = "pca"  # the method of a model that PCA reduced from another
IMPORT_METHOD = "import"  # the method of a model that was imported


@dataclass(frozen=True, kw_only=True)
class ModelRecord(Record):
    dim: int
    words: int
    method: str
    settings: dict[str, Any]
    preparation: dict[str, Any]
    corpus_id: str | None  # the corpus may have been removed since
    min_count: int | None
    seconds: float  # the training time, without preparation or saving
    words_a_second: int | float  # the union keeps a stored integer an integer
    reproducible: bool
    loss: list[tuple[float, float]]  # (epoch, loss)
    odd_rows: dict[str, int] = field(default_factory=dict)  # the counts of zero, NaN and duplicate rows
    notes: list[str] = field(default_factory=list)  # sentences on measurements, omissions and anomalies
    started_from: str | None = None  # for a warm start, the initial model's name at that time
    measures: dict[str, int | float] = field(default_factory=dict)  # such as a language model's perplexity

    def __post_init__(self) -> None:
        if self.method == PCA_METHOD:  # it has its own vectors, though version 0.1.0 stored its source's `common`
            object.__setattr__(self, "common", None)

    def format_settings(self) -> str:
        """Return the settings as one line of text."""
        if self.method == IMPORT_METHOD:
            return f"{self.settings.get('format', 'vectors')} from {self.settings.get('source', 'elsewhere')}"
        values = {**self.settings, "min count": self.min_count}
        keys = [key for key, value in values.items() if key not in ("dim", "centre") and value is not None]
        phrases = [f"{key} {values[key]}" for key in keys]
        phrases += [f"started from {self.started_from}"] if self.started_from else []
        phrases.append("centred" if self.settings.get("centre") else "not centred")
        return ", ".join([*phrases, "reproducible" if self.reproducible else "not reproducible"])

    def _repr_html_(self) -> str:
        facts = {"method": self.method, "dimension": self.dim, "vocabulary size": f"{self.words:,}"}
        return format_html_card(f"Model {self.name}", facts | {"settings": self.format_settings()})
