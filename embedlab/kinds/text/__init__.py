"""Natural-language text, tokenised into words. Its reader and tokeniser are in `embedlab.corpus`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedlab.base.progress import ProgressReporter, ignore_progress
from embedlab.corpus.reading.readers import READERS
from embedlab.kinds.contract import CorpusInfo, CorpusKind, Files, Nouns, Options, Statistic
from embedlab.kinds.options import DELIMITER, ENCODING, FORMAT, HEADER, LABEL_COLUMN, MIN_COUNT, InputOption

if TYPE_CHECKING:
    from embedlab.corpus.corpus import Corpus
    from embedlab.corpus.documents import DocumentSource, FileReport
    from embedlab.corpus.samples import Sample

type TextSource = DocumentSource  # evaluated lazily, unlike a base class


class TextKind(CorpusKind[TextSource]):
    name = "text"
    nouns = Nouns(token="word", example="document", held_out="text", corpus="corpus", data="text", contexts="the text")
    has_text = True
    default_metric = "held-out"
    predictor = "pip"
    too_little_message = "There is too little text to tell."
    files_label = "Text, tables, documents, web pages, XML, subtitles, chats, mail, or archives of them"
    options = (
        MIN_COUNT,
        LABEL_COLUMN,
        ENCODING,
        DELIMITER,
        HEADER,
        replace(FORMAT, choices={name: name for name in READERS}),
        InputOption("text_column", "a table's column of text (default: the one with the most)", label="Text column"),
        InputOption(
            "date_order",
            "of a chat export's dates: dmy, mdy or ymd (default: inferred)",
            label="Chat date order",
            choices={"Day, month, year": "dmy", "Month, day, year": "mdy", "Year, month, day": "ymd"},
        ),
        InputOption("keep_lines", "do not join lines that look wrapped", bool, "Keep line breaks"),
        InputOption("lemmas", "read the lemmas of CoNLL-U files, and not the word forms", bool, "CoNLL-U lemmas"),
    )

    def read_files(
        self, files: Files, label_files: Files, options: Options, progress: ProgressReporter
    ) -> DocumentSource:
        """The files are read lazily, by `build_corpus`."""
        from embedlab.corpus.reading.contract import ReadingOptions
        from embedlab.corpus.reading.files import create_file_source

        return create_file_source(
            files, ReadingOptions(**{name: options[name] for name in vars(ReadingOptions()) if name in options})
        )

    def preview_files(self, files: Files, options: Options, max_files: int) -> list[tuple[FileReport, list[str]]]:
        from embedlab.kinds.text.previews import preview_source

        return preview_source(self.read_files(files, [], options, ignore_progress), max_files)

    def read_sample(self, sample: Sample) -> DocumentSource:
        return sample.read()

    def load_source(self, corpus: Corpus) -> DocumentSource:
        return corpus.to_source()

    def build_corpus(
        self, source: DocumentSource, options: Options, directory: Path, progress: ProgressReporter
    ) -> tuple[Corpus, dict[str, Any]]:
        """`options` may also have "preparation", and "phrases" to join in place of those that would be detected.

        The label is detected if "label_column" is None, and there is none if it is "".
        """
        from embedlab.corpus.build import build_corpus
        from embedlab.corpus.documents import find_main_language
        from embedlab.corpus.metadata import find_label_field
        from embedlab.corpus.preparation import Preparation

        preparation, label_column = options.get("preparation") or Preparation(), options.get("label_column")
        corpus = build_corpus(source, preparation, directory, progress, options.get("phrases"))
        return corpus, {
            "label": None if label_column == "" else find_label_field(corpus.metadata, label_column),
            "files_left_out": sum(report.is_lost for report in corpus.files),
            "language": find_main_language(corpus.files),
        }

    def list_statistics(self, record: CorpusInfo, corpus: Corpus) -> list[Statistic]:
        return [
            Statistic("documents", "Documents", record.documents),
            Statistic("tokens", "Tokens", record.tokens, help="Words, counting every occurrence."),
            Statistic("vocabulary", "Vocabulary", record.vocabulary, is_vocabulary_size=True),
        ]

    def load_labels(self, corpus: Corpus, field: str) -> list[str]:
        """Labels ignore case and a final full stop. A document with no tokens has no label."""
        from embedlab.corpus.labels import normalise_labels
        from embedlab.corpus.preparation import Preparation

        labels = normalise_labels(corpus.metadata.get(field, [""] * len(corpus.has_tokens)))
        folded = {label: Preparation().normalise_characters(label).rstrip(" .") for label in set(labels)}
        return [folded[label] if used else "" for label, used in zip(labels, corpus.has_tokens.tolist(), strict=True)]

    def format_setup_commands(self, record: CorpusInfo, corpus: Corpus, min_count: int, label: str | None) -> str:
        from embedlab.kinds.text.commands import format_setup_commands

        return format_setup_commands(record, corpus, min_count, label)


KIND = TextKind()
