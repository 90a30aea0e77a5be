"""What a corpus kind declares. Code outside a kind's package asks for these capabilities, never for the kind's name."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter
from embedlab.base.settings import Setting, Settings, resolve_settings
from embedlab.kinds.options import MIN_COUNT, InputOption

if TYPE_CHECKING:
    from embedlab.base.arrays import Array
    from embedlab.corpus.corpus import Corpus
    from embedlab.corpus.documents import FileReport
    from embedlab.corpus.samples import Sample

Files = list[tuple[str, Path]]  # each file's display name, and its path
Options = Mapping[str, Any]  # by name; a missing key or None selects the default


@dataclass(frozen=True, kw_only=True)
class Nouns:
    """The terms that pages and messages use for a kind. The examples are for text and for graphs."""

    token: str  # what gets a vector: "word", "node"
    example: str  # what has a label: "document", "node"
    held_out: str  # what is hidden from training: "text", "edges"
    corpus: str  # after "this": "corpus", "graph"
    data: str  # after "NAME is": "text", "a graph"
    contexts: str  # where tokens co-occur: "the text", "the random walks"


class Statistic(NamedTuple):
    """A count in a corpus's summary."""

    key: str  # in JSON
    label: str
    value: int
    help: str | None = None
    is_vocabulary_size: bool = False  # the N of the rule


class CorpusInfo(Protocol):
    """The fields of a `CorpusRecord` that a kind may read, since a kind knows no workspace."""

    @property
    def name(self) -> str: ...
    @property
    def documents(self) -> int: ...
    @property
    def tokens(self) -> int: ...
    @property
    def vocabulary(self) -> int: ...
    @property
    def label(self) -> str | None: ...
    @property
    def sample(self) -> str | None: ...
    @property
    def walks(self) -> Mapping[str, Any]: ...


class CorpusKind[Data = Any](ABC):
    """A type of data that is stored as token sequences, so that every method can train on it.

    `Data` is the kind's own type for data that has been read but not yet stored. Storage, the upload job, the flags
    of `embedlab add`, samples, and the Corpus page's upload tab and summary are all derived from these members.

    Attributes:
        name: The value of `CorpusRecord.kind`, and the flag of `embedlab add` that selects it.
        nouns: The terms for its parts.
        has_text: Whether it keeps natural-language source text with metadata. Preparation, subsets, the change study,
            quotations, the rule test, near-duplicate grouping and the English benchmarks all need that.
        default_metric: The key of the held-out metric, which also defines the split into training and test data.
        predictor: The name of the study that predicts a dimension without training.
        token_label_field: The value of `CorpusRecord.label` if labels belong to tokens, or None if to documents.
        too_little_message: The verdict when the default metric cannot tell dimensions apart.
        files_help: The help text of its flag. The default kind has no flag.
        files_label: The label of its upload field.
        label_files: The option that names separate files of labels, or None if it takes none.
        options: Its other options for `read_files` and `build_corpus`.
        walk_settings: The settings of the random walks that generate its passages. Empty if the data has passages.
        upload_job: The kind of the job that reads an upload.
        no_notes_message: Shown when `list_notes` is empty.
    """

    name: str
    nouns: Nouns
    has_text: bool = False
    default_metric: str
    predictor: str
    token_label_field: str | None = None
    too_little_message: str
    files_help: str = ""
    files_label: str
    label_files: InputOption | None = None
    options: Sequence[InputOption] = ()
    walk_settings: Sequence[Setting] = ()
    upload_job: str = "upload"
    no_notes_message: str = ""

    @property
    def has_min_count(self) -> bool:
        """Whether rare tokens can be left out of the vocabulary. Otherwise the minimum count is always 1."""
        return MIN_COUNT in self.options

    @property
    def has_token_labels(self) -> bool:
        """Whether labels, where a corpus has any, belong to its tokens and not to its documents."""
        return self.token_label_field is not None

    @abstractmethod
    def read_files(self, files: Files, label_files: Files, options: Options, progress: ProgressReporter) -> Data:
        """Read the user's files.

        Args:
            files: The data, which may be compressed or in archives.
            label_files: The files of the option `label_files`.
            options: The values of its `options`. Other keys are ignored.
            progress: Receives progress updates.

        Returns:
            The input of `build_corpus`, which must run while the files still exist.

        Raises:
            EmbedlabError: An option is invalid, or the files cannot be read as this kind.
        """

    @abstractmethod
    def preview_files(self, files: Files, options: Options, max_files: int) -> list[tuple[FileReport, list[str]]]:
        """Read only the start of the user's files, as `read_files` would, so that a wrong guess can be corrected.

        Args:
            files: The data, which may be compressed or in archives.
            options: The values of its `options`.
            max_files: How many files, or members of archives, to read.

        Returns:
            Each file's report, and its first tokens or edges as text. An unreadable file's report says why.

        Raises:
            EmbedlabError: An option is invalid.
        """

    @abstractmethod
    def read_sample(self, sample: Sample) -> Data:
        """Return the input of `build_corpus` for `sample`, a catalogue entry whose `kind` is this one."""

    @abstractmethod
    def load_source(self, corpus: Corpus) -> Data:
        """Return the data of the stored `corpus`, so that `build_corpus` can store a copy with other options."""

    @abstractmethod
    def build_corpus(
        self, source: Data, options: Options, directory: Path, progress: ProgressReporter
    ) -> tuple[Corpus, dict[str, Any]]:
        """Turn data into token sequences, and save them. The same input always gives the same files.

        Args:
            source: The result of `read_files`, `read_sample` or `load_source`.
            options: The values of its `options` and `walk_settings`.
            directory: An empty directory for the corpus's files.
            progress: Receives progress updates.

        Returns:
            The corpus, and the fields of its record that depend on the kind, such as "label".

        Raises:
            EmbedlabError: An option is invalid, or `source` has no tokens.
        """

    def resolve_walk_settings(self, overrides: Options, node_count: int) -> Settings:
        """Return every walk setting: the validated `overrides`, and defaults for `node_count` nodes.

        Raises:
            EmbedlabError: A name is not in `walk_settings`, a value is out of range, or the walks would be too long.
        """
        return resolve_settings(self.walk_settings, overrides, {"nodes": node_count})

    @abstractmethod
    def list_statistics(self, record: CorpusInfo, corpus: Corpus) -> list[Statistic]:
        """Return the counts that summarise `corpus`, whose record is `record`. Exactly one is the vocabulary size."""

    def list_notes(self, corpus: Corpus) -> list[str]:
        """Return a sentence on each thing that was merged, dropped or guessed when `corpus` was read."""
        skipped = [f"{file.name} was left out: {file.left_out}" for file in corpus.files if file.left_out]
        return [f"{note}." for note in (*(note for file in corpus.files for note in file.notes), *skipped[:10])]

    def load_degrees(self, corpus: Corpus) -> Array | None:
        """Return each token's number of edges in `corpus`, or None if it has no edges. The summary plots them."""
        return None

    def require_text(self, corpus_name: str, task: str) -> None:
        """Check that `task`, such as "Preparation", can run on the corpus called `corpus_name`.

        Raises:
            EmbedlabError: `has_text` is False.
        """
        if not self.has_text:
            raise EmbedlabError(f"{task} is for text, and {corpus_name} is {self.nouns.data}.")

    def get_method_defaults(self, record: CorpusInfo, method: str) -> Settings:
        """Return the settings that replace the defaults of the method called `method` on the corpus `record`."""
        return {}

    @abstractmethod
    def load_labels(self, corpus: Corpus, field: str) -> list[str]:
        """Return the normalised labels that a probe predicts.

        Args:
            corpus: A corpus of this kind.
            field: The value of `CorpusRecord.label`.

        Returns:
            One label for each of `corpus.text.words` if `has_token_labels`, and otherwise one for each document.
            A missing label is "". The list is empty if no token has a label.
        """

    def load_token_labels(self, corpus: Corpus) -> dict[str, str]:
        """Return the label of each token of `corpus`, with "" for none. It is empty if tokens have no labels."""
        labels = self.load_labels(corpus, self.token_label_field) if self.token_label_field else []
        return dict(zip(corpus.text.words, labels, strict=True)) if labels else {}

    def compute_content_hash(self, corpus: Corpus) -> str:
        """Return the hexadecimal SHA-256 that identifies the content of `corpus` in a report."""
        content: Array = corpus.source if self.has_text else corpus.text.ids
        return hashlib.sha256(content.data).hexdigest()

    @abstractmethod
    def format_setup_commands(self, record: CorpusInfo, corpus: Corpus, min_count: int, label: str | None) -> str:
        """Return the shell commands that store the corpus again in an empty workspace.

        Args:
            record: The corpus's record. For a subset, pass its parent's.
            corpus: The stored data of `record`.
            min_count: The minimum count to reproduce, which may differ from the record's present one.
            label: The label field to reproduce.

        Returns:
            One command a line, with placeholders such as FILES. It is "" if the corpus is an unchanged sample.
        """
