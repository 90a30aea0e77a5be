"""The subcommands that start from a corpus: add, prepare and train."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from tqdm.contrib.logging import logging_redirect_tqdm

import embedlab
from embedlab.api.corpora import add_files
from embedlab.base.errors import EmbedlabError
from embedlab.base.flags import format_flag
from embedlab.cli.corpus_arguments import get_preparation, get_reading_options, get_walks
from embedlab.cli.options import collect_options
from embedlab.cli.output import CommandOutput, format_table, show_progress_bar, summarise_model
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.names import find_merged_names
from embedlab.kinds import DEFAULT_KIND, get_kind, list_kinds
from embedlab.kinds.contract import CorpusKind
from embedlab.workspace.records import CorpusRecord

MAX_LISTED_FILES = 40


def run_add_command(arguments: Namespace) -> CommandOutput:
    kind, paths, name = get_kind(arguments.kind), arguments.paths, arguments.name
    _reject_other_kinds_flags(arguments, kind)
    options = get_reading_options(arguments, kind)
    with show_progress_bar() as progress, logging_redirect_tqdm():
        if kind.has_text:
            record = embedlab.add(*paths, name=name, progress=progress, **options)
        else:
            record = add_files(kind.name, paths, name, options, get_walks(arguments, [kind]), progress=progress)
    return _describe_corpus(record)


def run_prepare_command(arguments: Namespace) -> CommandOutput:
    preparation, walks = get_preparation(arguments), get_walks(arguments, list_kinds())
    if walks:
        _reject_flags(preparation, "is for text, and walks are for a graph")
    with show_progress_bar() as progress:
        if walks:
            record = embedlab.walk_again(arguments.corpus, arguments.name, progress=progress, **walks)
        else:
            record = embedlab.prepare(arguments.corpus, arguments.name, progress=progress, **preparation)
    return _describe_corpus(record)


def _reject_other_kinds_flags(arguments: Namespace, kind: CorpusKind) -> None:
    own_flags = get_reading_options(arguments, kind) | get_walks(arguments, [kind])
    for other in list_kinds():
        flags = get_reading_options(arguments, other) | get_walks(arguments, [other])
        mismatch = f"is for {other.nouns.data}, and not for {kind.nouns.data}"
        reason = f"needs --{other.name}" if kind.name == DEFAULT_KIND else mismatch
        _reject_flags({name: value for name, value in flags.items() if name not in own_flags}, reason)


def _reject_flags(values: dict[str, Any], reason: str) -> None:
    for name, value in values.items():
        raise EmbedlabError(f"{format_flag(f'no_{name}' if value is False else name)} {reason}.")


def _describe_corpus(record: CorpusRecord) -> CommandOutput:
    kind, corpus = get_kind(record.kind), embedlab.Workspace().load_corpus(record)
    if kind.has_text:
        return _describe_text(record, corpus)
    statistics, notes = kind.list_statistics(record, corpus), kind.list_notes(corpus)
    sentences = [f"Added {record.name}.", *(f"{each.label}: {each.value:,}." for each in statistics)]
    sentences += [f"Steps walked: {record.tokens:,}."] if kind.walk_settings else []
    sentences += [f"The {kind.nouns.example}s have labels."] if record.label else []
    data = asdict(record) | {each.key: each.value for each in statistics} | {"notes": notes}
    return data, "\n".join([*map(_mask_unprintable, notes), " ".join(sentences)])


def _describe_text(record: CorpusRecord, corpus: Corpus) -> CommandOutput:
    rows = []
    for file in corpus.files[:MAX_LISTED_FILES]:
        name, remarks = _mask_unprintable(file.name), _mask_unprintable(file.remarks)
        rows.append((name, _mask_unprintable(file.description), file.language, f"{file.tokens:,}", remarks))
    lines = [format_table(["file", "read as", "language", "tokens", ""], rows)]
    if record.files > MAX_LISTED_FILES:
        lines.append(f"and {record.files - MAX_LISTED_FILES:,} more files, which --json lists")
    columns = ", ".join(dict.fromkeys(f"“{file.text_column}”" for file in corpus.files if file.text_column))
    lines.append(
        f"\nAdded {record.name}. Documents: {record.documents:,}. Tokens: {record.tokens:,}. "
        f"N = {record.vocabulary:,} at minimum count {record.min_count}."
        + (f" Text: the column {columns}." if columns else "")
        + (f" Labels: the column “{record.label}”." if record.label else "")
    )
    if names := [each.name for each in find_merged_names(corpus.text)]:
        lines.append(
            f"These names often have a character attached; --split-names splits it off: {' '.join(names[:12])}"
        )
    files = [vars(file) | {"left_out": file.problem} for file in corpus.files]
    return asdict(record) | {"files": files, "glued_names": names}, "\n".join(lines)


def _mask_unprintable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def run_train_command(arguments: Namespace) -> CommandOutput:
    with show_progress_bar() as progress:
        model = embedlab.train(progress=progress, **collect_options(arguments.options, arguments)).record
    summary = f"Trained {model.name}: {model.words:,} words × {model.dim} in {model.seconds:.1f} s."
    return summarise_model(model), "\n".join([summary, model.format_settings(), *model.notes])
