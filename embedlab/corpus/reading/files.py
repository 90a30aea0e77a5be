"""Dispatch each file to the reader for its format, and yield its documents."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.decoding import decode_head
from embedlab.corpus.documents import METADATA_TABLE_PREFIX, Document, DocumentSource, FileReport
from embedlab.corpus.reading.columns import SAMPLE_ROWS, select_text_column
from embedlab.corpus.reading.contract import InputFile, Reader, ReadingOptions, Record, Table
from embedlab.corpus.reading.entries import Entry, EntryIterator
from embedlab.corpus.reading.metadata_tables import FileNameIndex
from embedlab.corpus.reading.readers import DEFAULT_READER, READERS, get_reader, get_readers_by_suffix
from embedlab.corpus.reading.readers.html import strip_cell_html
from embedlab.corpus.reading.streams import explain_read_error, peek_stream
from embedlab.corpus.token_lists import is_token_column

_HEAD_BYTES = 8192  # from which a format is recognised


def create_file_source(files: list[tuple[str, Path]], options: ReadingOptions | None = None) -> DocumentSource:
    """Return a source that lazily reads `files`, which are (name, path) pairs, with `options`."""
    if options and options.format:
        get_reader(options.format)  # an unknown name is the error of the whole corpus
    reader = _Reader(EntryIterator(files), options or ReadingOptions())
    return DocumentSource(reader.iter_files(), reader.entries.get_progress, reader.file_fields)


class _Reader:
    def __init__(self, entries: EntryIterator, options: ReadingOptions) -> None:
        self.entries, self._options = entries, options
        self.file_fields: dict[str, dict[str, str]] = {}
        self._prose_files = FileNameIndex()

    def iter_files(self) -> Iterator[tuple[FileReport, Iterable[Document]]]:
        name_counts: dict[str, int] = {}
        defaults = vars(ReadingOptions())
        options = {name: value for name, value in vars(self._options).items() if value != defaults[name]}
        for entry in self.entries:
            name_counts[entry.name] = count = name_counts.get(entry.name, 0) + 1
            report = FileReport(
                entry.name + (f" ({count})" if count > 1 else ""), options=options, left_out=entry.skip_reason
            )
            yield report, self._read_documents(entry, entry.stream, report) if entry.stream else []

    def _read_documents(self, entry: Entry, stream: IO[bytes], report: FileReport) -> Iterator[Document]:
        try:
            reader, stream = self._select_reader(entry.suffix, stream)
            report.format = reader.title
            file = InputFile(stream, report, self._options, self.entries.byte_counter, entry.suffix)
            if reader.read_documents:
                self._prose_files.add_file(report.name)
                documents = reader.read_documents(file)
            elif reader.read_tables:
                documents = self._read_rows(file, reader.read_tables(file))
            folder = entry.name.rpartition("/")[0]
            for text, fields in documents:
                yield Document(text, None if fields is None else {"folder": folder, **_rename_file_column(fields)})
        except Exception as error:
            raise EmbedlabError(explain_read_error(error)) from None

    def _select_reader(self, suffix: str, stream: IO[bytes]) -> tuple[Reader, IO[bytes]]:
        """Return the reader for the option `format`, `suffix` or the content, and `stream` at its start."""
        if reader := get_reader(self._options.format) if self._options.format else get_readers_by_suffix().get(suffix):
            return reader, stream
        head, stream = peek_stream(stream, _HEAD_BYTES)
        text = decode_head(head)
        matching = (reader for reader in map(get_reader, READERS) if reader.matches and reader.matches(text))
        return next(matching, get_reader(DEFAULT_READER)), stream

    def _read_rows(self, file: InputFile, tables: Iterable[Table]) -> Iterator[Document]:
        report = file.report
        skipped = {}
        for sheet, rows in tables:
            sample = list(islice(rows, SAMPLE_ROWS))
            report.language = ""  # it was detected from all columns, not only the text
            report.columns = report.columns or list(dict.fromkeys(name for row in sample for name in row))
            try:
                if not any(sample):
                    raise EmbedlabError("the table has no rows")
                if key := self._prose_files.find_key_column(sample):
                    raise EmbedlabError(self._join_metadata(chain(sample, rows), key))
                # Requiring the first sheet's text column excludes sheets of notes.
                requested = report.text_column or self._options.text_column
                column = select_text_column(sample, requested, self._options.label_column)
            except EmbedlabError as error:
                skipped[sheet] = error
                continue
            report.text_column = column
            has_tokens = is_token_column([row.get(column, "") for row in sample])
            for row in chain(sample, rows):
                text = row.pop(column, "") if has_tokens else strip_cell_html(row.pop(column, ""))
                if "\n" in text:
                    text = "".join(file.unwrap_lines([text]))
                yield Document(text, {"sheet": sheet, **row})
        if not report.text_column:
            raise next(iter(skipped.values()), EmbedlabError("the table has no rows"))
        for sheet, reason in skipped.items():
            report.add_note(f"sheet “{sheet}” left out: {reason}")

    def _join_metadata(self, rows: Iterable[Record], key_column_name: str) -> str:
        """Attach each of `rows` to the files that it names, and return a summary for the file report."""
        joined_files, unmatched_count = set(), 0
        for row in rows:
            names = self._prose_files.find_files(row.pop(key_column_name, ""))
            unmatched_count += not names
            for name in names:
                self.file_fields.setdefault(name, {}).update(_rename_file_column(row))
                joined_files.add(name)
        warning = f"; rows that match no file: {unmatched_count:,}" if unmatched_count else ""
        return f"{METADATA_TABLE_PREFIX} {len(joined_files):,} of the files{warning}"


def _rename_file_column(row: Record) -> Record:
    """Rename a column "file" of `row`, since that field is reserved for the name of the source file."""
    return {"file column" if key == "file" else key: value for key, value in row.items()} if "file" in row else row
