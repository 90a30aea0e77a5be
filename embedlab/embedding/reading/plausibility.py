"""Refuse files that are not vectors, although a text reader could parse them."""

import re
from pathlib import PurePath

from embedlab.base.errors import EmbedlabError
from embedlab.base.suffixes import split_compression
from embedlab.embedding.reading.raw_vectors import RawVectors
from embedlab.embedding.reading.source import Source

_SAMPLE_ROWS = 1000
_MIN_CERTAIN_DIM = 8  # logs and edge lists have fewer numbers on a line
_FOREIGN_SUFFIXES = {
    "XML or HTML": (".xml", ".html", ".htm", ".svg"),
    "YAML": (".yaml", ".yml"),
    "SQL": (".sql",),
    "a log": (".log",),
    "a graph": (".adjlist", ".edgelist", ".edges", ".gexf", ".gml", ".graphml", ".mtx"),
}
_FOREIGN_CONTENT = {  # no pattern may match a first word such as </s>, <unk> or --- with its numbers
    "XML or HTML": r"(?i)\s*<(\?xml\s+v|!doctype\s+[a-z]|[a-z][\w:.-]*(\s+[\w:.-]+=[\"']|>\s*<\w+[^\n]*</))",
    "YAML": r"(%YAML [\d.]+|---)[ ]*\n",
    "SQL": r"(?i)SQLite format 3\0|(\s*--.*\n)*\s*(insert into \S+ ?(values|\()|create table [^\n]*\(|begin[a-z ]*;)",
    "a Matrix Market file": r"%%MatrixMarket ",
    "a PDF": r"%PDF-\d",
}


def reject_foreign_format(source: Source) -> None:
    """Raise EmbedlabError if the suffix or the start of `source` declares a format that no reader has."""
    suffix = PurePath(split_compression(source.name)[0]).suffix.lower()
    titles = [title for title, pattern in _FOREIGN_CONTENT.items() if re.match(pattern, source.head_text)]
    for title in titles or [title for title, suffixes in _FOREIGN_SUFFIXES.items() if suffix in suffixes]:
        raise EmbedlabError(f"it does not hold vectors in a supported format: it is {title}. Convert it to CSV.")


def check_plausible(raw: RawVectors, format_name: str, has_header: bool, limit: int | None) -> None:
    """Raise EmbedlabError if `raw`, whose file does not declare that it holds vectors, resembles other data."""
    if reason := _explain_doubt(raw, has_header, limit):
        raise create_doubt_error(reason, format_name)


def create_doubt_error(reason: str, format_name: str) -> EmbedlabError:
    return EmbedlabError(f"it does not hold vectors: {reason}. If it does, pass --format {format_name}.")


def _explain_doubt(raw: RawVectors, has_header: bool, limit: int | None) -> str | None:
    words, vectors = (raw.words or [])[:_SAMPLE_ROWS], raw.vectors[:_SAMPLE_ROWS]
    dim = vectors.shape[1]
    if dim == 1:
        return "each row has only one number"
    if has_header or not len(vectors):
        return None
    is_id = ((vectors >= 0) & (vectors == vectors.round())).all(axis=0)
    has_id_words = bool(words) and all(map(str.isdigit, words))
    if has_id_words and is_id.all():
        return "it has only integers, like a list of edges or neighbours"
    if dim <= 3 and (is_id[0] if has_id_words else not words and is_id[:2].all()):
        return "each row starts with two integers, like an edge list"
    if dim >= _MIN_CERTAIN_DIM or raw.format == "JSON":
        return None
    if len(vectors) == 1 and limit != 1:
        return f"it has one row of {dim} numbers and no header"
    if len(words) > 1 and all(" " in word or word.endswith((":", "=")) for word in words):
        return f"each line is text such as “{words[0][:40]}” and {dim} numbers, like a log"
    if raw.metadata or 2 * len(set(words)) < len(words):
        return "it has no header, and its text is not one distinct word for each row"
    return None
