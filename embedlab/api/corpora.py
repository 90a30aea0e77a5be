import logging
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from os import PathLike
from typing import Any

from embedlab.api.callbacks import ProgressCallback, adapt_progress
from embedlab.api.parameters import convert_argument, is_list_like, validate_arguments
from embedlab.api.paths import AnyPath, Paths, expand_path, expand_paths
from embedlab.api.texts import Labels, Texts, read_texts
from embedlab.api.workspaces import AnyWorkspace, resolve_workspace
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ignore_progress
from embedlab.corpus.decoding import decode_bytes
from embedlab.corpus.documents import FileReport
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.reading.entries import list_input_files
from embedlab.corpus.word_lists import load_standard_stop_words, parse_aliases, parse_stop_words, parse_words
from embedlab.ingest.corpora import add_names_to_dictionary, open_corpus, store_corpus, store_with_split_names
from embedlab.kinds import DEFAULT_KIND, get_kind
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

MAX_WARNINGS = 20
_OPTION_TYPES = {  # where they are wider than those of Preparation's fields
    "stop_words": AnyPath | Iterable[str],
    "dictionary": AnyPath | Iterable[str],
    "aliases": AnyPath | Mapping[str, str] | Iterable[AnyPath | Iterable[str]],
}
_logger = logging.getLogger("embedlab")


@validate_arguments
def add(
    *paths: Paths,
    name: str,
    texts: Texts = None,
    labels: Labels = None,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    date_order: str | None = None,
    keep_lines: bool = False,
    lemmas: bool = False,
    min_count: int | None = None,
    split_names: bool = False,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
    **preparation: Any,
) -> CorpusRecord:
    """Store a text corpus, from either `paths` or `texts`.

    Args:
        *paths: Files, directories and archives. A file that cannot be read is left out, and logged as a warning.
        name: The name of the new corpus.
        texts: One string for each document, as a list, array or Series. It may also be a DataFrame with one row for
            each document, whose other columns become metadata.
        labels: One label for each string in `texts`, matched by position.
        text_column: The column of a table or DataFrame that holds the text. The default has the most letters.
        label_column: The column that holds the labels. The default is one named label, class or the like.
        encoding: The encoding of every text file. By default it is detected for each.
        format: The format of every file, such as "csv" or "text". By default its suffix or content decides.
        delimiter: The delimiter of every table: "comma", "semicolon", "tab", "pipe", "space", one character, or "none"
            for a single column. By default it is detected for each.
        header: Whether every CSV or Excel table has a header row. By default it is detected for each.
        date_order: The order of the dates in a chat export: "dmy", "mdy" or "ymd". By default it is inferred.
        keep_lines: Whether to keep line breaks in files that look hard-wrapped.
        lemmas: Whether to read the lemmas of CoNLL-U files, and not the word forms.
        min_count: Rarer words are left out of the vocabulary. The default is 5, or less for a small corpus.
        split_names: Whether to split Chinese names from adjacent characters that the segmenter attached to them.
        workspace: A Workspace or its directory. The default is `EMBEDLAB_HOME`.
        progress: A function that is called with the stage and the fraction done.
        **preparation: The tokenisation options of `prepare`.

    Returns:
        The corpus's record.

    Raises:
        EmbedlabError: `name` is taken, an argument is invalid, a path or column is missing, or there are no words.
    """
    input_paths = expand_paths(*paths)
    if bool(input_paths) == (texts is not None) or (input_paths and labels is not None):
        raise EmbedlabError("Give either paths, or texts with any labels.")
    workspace, progress = resolve_workspace(workspace), adapt_progress(progress)
    name = workspace.check_name(name)
    options: dict[str, Any] = {"preparation": _override_preparation(Preparation(), preparation), "min_count": min_count}
    options |= {
        "text_column": text_column,
        "label_column": label_column,
        "encoding": encoding,
        "format": format,
        "delimiter": delimiter,
        "header": header,
        "date_order": date_order,
        "keep_lines": keep_lines,
        "lemmas": lemmas,
    }
    if texts is None:
        source = get_kind().read_files(list_input_files(input_paths), [], options, progress)
    else:
        source = read_texts(texts, labels, text_column, label_column)
    if split_names:
        record = store_with_split_names(workspace, source, name, options, progress)
    else:
        record = store_corpus(workspace, DEFAULT_KIND, source, name, options, progress)
    if record.files_left_out:
        _log_skipped_files([report for report in workspace.load_corpus(record).files if report.is_lost])
    return record


@validate_arguments
def add_files(
    kind: str,
    paths: Paths,
    name: str,
    options: Mapping[str, Any],
    walks: Mapping[str, Any],
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
) -> CorpusRecord:
    """Store `paths` as the corpus `name` of `kind`, with the kind's `options` and walk settings. Return its record."""
    corpus_kind, workspace, progress = get_kind(kind), resolve_workspace(workspace), adapt_progress(progress)
    name = workspace.check_name(name)
    corpus_kind.resolve_walk_settings(walks, 1)  # an invalid setting fails before the slow reading
    label_paths = options.get(corpus_kind.label_files.name) if corpus_kind.label_files else None
    files, label_files = list_input_files(expand_paths(paths)), list_input_files(expand_paths(label_paths or ()))
    source = corpus_kind.read_files(files, label_files, options, progress)
    return store_corpus(workspace, kind, source, name, {**options, **walks}, progress)


@validate_arguments
def prepare(
    corpus: str | CorpusRecord,
    name: str,
    *,
    text_column: str | None = None,
    split_names: bool = False,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
    **preparation: Any,
) -> CorpusRecord:
    """Store a copy of a text corpus, tokenised with other options. An omitted option keeps its value in `corpus`.

    Args:
        corpus: A stored or sample corpus, by name or record.
        name: The name of the copy.
        text_column: Another column to take the text from, if `corpus` was read from a table.
        split_names: Whether to split Chinese names from adjacent characters that the segmenter attached to them.
        workspace: A Workspace or its directory. The default is `EMBEDLAB_HOME`.
        progress: A function that is called with the stage and the fraction done.
        **preparation: `lowercase`, `simplify`, `tokenised`, `phrases`, `drop_duplicates` and `strip_gutenberg` are
            booleans. `numbers` is "keep", "merge" or "drop". `dictionary` is a list or a file, and `stop_words` may
            also be a language code. `aliases` is a file, lines such as "Lizzy = Elizabeth", or a dict from each alias
            to its name. `language` is a two-letter code that applies to every file, or "auto".

    Returns:
        The copy's record.

    Raises:
        EmbedlabError: `corpus` is missing or is not text, `name` is taken, or an option is invalid.
    """
    from embedlab.ingest.preparation import create_prepare_request, run_prepare

    workspace, progress = resolve_workspace(workspace), adapt_progress(progress)
    name, record = workspace.check_name(name), resolve_corpus(workspace, corpus, progress)
    get_kind(record.kind).require_text(record.name, "Preparation")
    stored = workspace.load_corpus(record)
    new_preparation = _override_preparation(stored.preparation, preparation)
    if split_names:
        new_preparation = add_names_to_dictionary(stored, new_preparation)
    request = create_prepare_request(record, new_preparation, text_column, name)
    return workspace.corpora.get(run_prepare(workspace, progress, **request.params)["corpus"])


@validate_arguments
def file_report(corpus: str | CorpusRecord, *, workspace: AnyWorkspace = None) -> list[FileReport]:
    """Report how each input file of a corpus was read.

    Args:
        corpus: A stored or sample corpus, by name or record.
        workspace: A Workspace or its directory. The default is `EMBEDLAB_HOME`.

    Returns:
        A report for each file, with its `name`, `encoding`, `language` and `tokens`, and the `problem` if it has none.

    Raises:
        EmbedlabError: There is no such corpus.
    """
    workspace = resolve_workspace(workspace)
    return workspace.load_corpus(resolve_corpus(workspace, corpus, ignore_progress)).files


def resolve_corpus(workspace: Workspace, corpus: str | CorpusRecord, progress: ProgressReporter) -> CorpusRecord:
    """Return the current record of `corpus`, which may be the name of a sample that is not stored yet."""
    return open_corpus(workspace, corpus, progress) if isinstance(corpus, str) else workspace.corpora.get(corpus.id)


def normalise_where(where: Mapping[str, Any] | None) -> dict[str, list[str]]:
    """Return `where` with a list of strings for each field, which may have had a single value or numbers."""
    return {
        field: [str(value) for value in (values if is_list_like(values) else [values])]
        for field, values in (where or {}).items()
    }


def _log_skipped_files(reports: list[FileReport]) -> None:
    for report in reports[:MAX_WARNINGS]:
        _logger.warning("Left out %s: %s.", report.name, report.problem)
    if len(reports) > MAX_WARNINGS:
        _logger.warning("Left out %d more files, which the file report lists.", len(reports) - MAX_WARNINGS)


def _override_preparation(preparation: Preparation, options: Mapping[str, Any]) -> Preparation:
    option_names = [field.name for field in fields(Preparation)]
    changes = {name: value for name, value in options.items() if value is not None}
    for name, value in changes.items():
        if name not in option_names:
            raise EmbedlabError(f"There is no option {name!r}. Preparation has: {', '.join(option_names)}.")
        annotation = _OPTION_TYPES.get(name, Preparation.__annotations__[name])
        value = changes[name] = convert_argument(name, value, annotation)
        if name == "aliases":
            changes[name] = _convert_aliases(value)
        elif name in ("stop_words", "dictionary") and isinstance(value, str | PathLike):
            if name == "stop_words" and isinstance(value, str) and not expand_path(value).exists():
                changes[name] = load_standard_stop_words(value)
            else:
                changes[name] = (parse_words if name == "dictionary" else parse_stop_words)(_read_text(value))
    return replace(preparation, **changes)


def _convert_aliases(aliases: Any) -> list[list[str]]:
    if isinstance(aliases, Mapping):
        return [[alias, name] for alias, name in aliases.items()]
    if isinstance(aliases, str | PathLike):
        return parse_aliases(aliases if isinstance(aliases, str) and "=" in aliases else _read_text(aliases))
    nested_groups = (_convert_aliases(item) if isinstance(item, str | PathLike) else [item] for item in aliases)
    return [group for groups in nested_groups for group in groups if group]


def _read_text(path: AnyPath) -> str:
    try:
        return decode_bytes(expand_path(path).read_bytes())
    except EmbedlabError as error:
        raise EmbedlabError(f"{path}: {error}.") from None
