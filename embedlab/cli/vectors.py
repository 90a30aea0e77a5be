"""The subcommands `neighbours`, `import` and `export`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

import embedlab
from embedlab.base.errors import EmbedlabError
from embedlab.cli.output import CommandOutput, format_table, show_progress_bar, summarise_model
from embedlab.corpus.decoding import decode_bytes
from embedlab.embedding.export import get_format
from embedlab.embedding.lists import MAX_CANDIDATE_WORDS, MAX_LIST_LENGTH, look_up_words

_MAX_EXPLAINED_WORDS = 10


def run_neighbours_command(arguments: Namespace) -> CommandOutput:
    model = embedlab.load(arguments.model)
    among = None if arguments.among is None else _load_candidates(model, arguments.among)
    embedding, neighbours = model.embedding, model.neighbours(arguments.word, arguments.k, among=among)
    query_row = embedding.get_row(arguments.word)  # None if fastText built the vector from character n-grams
    query = arguments.word if query_row is None else embedding.spellings[query_row]
    data = [neighbour._asdict() for neighbour in neighbours]
    columns = {
        f"near {query}": [embedding.get_spelling(neighbour.word) for neighbour in neighbours],
        "cosine": [f"{neighbour.similarity:.3f}" for neighbour in neighbours],
    }
    if embedding.counts is not None:
        columns["count"] = [f"{neighbour.count:,}" for neighbour in neighbours]
    if arguments.stability:
        with show_progress_bar() as progress:
            result = model.stability(arguments.word, arguments.k, among=among, progress=progress)
        columns[f"stays in top {result.top_k}"] = [f"{score.stays}/{score.runs}" for score in result.values()]
        columns["range"] = [score.span for score in result.values()]
        columns["verdict"] = [score.verdict for score in result.values()]
        data = [{key: value for key, value in row.items() if key != "verdict"} for row in result.list_rows()]
    return data, format_table(list(columns), list(zip(*columns.values(), strict=True)))


def _load_candidates(model: embedlab.Model, text: str) -> list[str]:
    """Return the vocabulary words in `text`, a list or the path of one, and report the others on stderr."""
    if os.path.isfile(path := os.path.expanduser(text)):  # noqa: PTH111, PTH113 - Path raises on a long list
        with Path(path).open("rb") as file:
            text = decode_bytes(file.read(4 * MAX_LIST_LENGTH + 4))
    result = look_up_words(model.embedding, text, MAX_CANDIDATE_WORDS)
    for word in result.missing[:_MAX_EXPLAINED_WORDS]:
        try:
            model.similarities([word])  # raises the reason; `neighbours` would accept any word of a fastText model
        except EmbedlabError as error:
            print(f"Skipped: {error}", file=sys.stderr)
    if unexplained := result.missing[_MAX_EXPLAINED_WORDS:]:
        print(f"Also skipped: {', '.join(unexplained)}.", file=sys.stderr)
    if not result.rows:
        raise EmbedlabError("--among is neither a file nor a list with a word in the model's vocabulary.")
    return [model.embedding.spellings[row] for row in result.rows]


def run_import_command(arguments: Namespace) -> CommandOutput:
    names = ("name", "words", "limit", "encoding", "format", "word_column", "vector_column", "decimal")
    options = {name: getattr(arguments, name) for name in names}
    with show_progress_bar() as progress:
        model = embedlab.import_vectors(arguments.file, progress=progress, **options).record
    summary = f"Imported {model.name}: {model.words:,} words × {model.dim}, {model.format_settings()}."
    return summarise_model(model), "\n".join([summary, *model.notes])


def run_export_command(arguments: Namespace) -> CommandOutput:
    model = embedlab.load(arguments.model)
    files = list(map(str, model.export(arguments.file, arguments.format)))
    if warning := get_format(arguments.format, Path(arguments.file).name).get_warning(model.words):
        print(warning, file=sys.stderr)
    summary = f"Wrote {model.record.words:,} words × {model.record.dim} to {' and '.join(files)}."
    return summarise_model(model.record) | {"files": files}, summary
