"""CoNLL-U and CoNLL-U Plus, the formats of Universal Dependencies. Each sentence becomes one line of tokens."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import Document
from embedlab.corpus.reading.contract import InputFile, Reader
from embedlab.corpus.reading.lines import iter_limited_lines
from embedlab.corpus.scripts import WritingSystem
from embedlab.corpus.token_lists import format_tokens, is_punctuation

MAX_LINE_LENGTH, MAX_SENTENCE_LENGTH = 1_000_000, 10_000  # characters and tokens; a longer sentence is split
LEMMAS_NOTE = "lemmas"
_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_ID = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9})|(\.[0-9]+))?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=(.*))?")
_DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_FIRST_ROW = re.compile(r"(?:#.*\n|[ \t]*\n)*+(?:1|1-\d+|0\.1)(?:\t[^\t\n]+){5}\t(?:\d+|_)(?:\t[^\t\n]+){3}\t*$", re.M)


class _Word(NamedTuple):
    form: str  # "" for a part of a multiword token
    lemma: str  # "" for a multiword token, and "_" if it is not annotated
    fallback: str  # stands for a lemma that is not annotated
    is_punctuation: bool


def read_documents(file: InputFile) -> Iterator[Document]:
    file.report.writing = WritingSystem.WORDS
    metadata: dict[str, str] | None = {}
    tokens: list[str] = []
    word_count = missing_count = 0
    for item in _parse_lines(iter_limited_lines(file.decode_blocks(), MAX_LINE_LENGTH)):
        if isinstance(item, _Word) and (token := item.lemma if file.options.lemmas else item.form):
            word_count += 1
            if file.options.lemmas and token == "_":
                token, missing_count = item.fallback, missing_count + 1
            if not item.is_punctuation or is_punctuation(token):  # the tokeniser drops it, and quotations show it
                tokens.append(token)
        if tokens and (not isinstance(item, _Word) or len(tokens) >= MAX_SENTENCE_LENGTH):
            yield Document(("\n" if metadata is None else "") + format_tokens(tokens), metadata)
            metadata, tokens = None, []
        if isinstance(item, dict):
            metadata = item
    file.report.language = ""  # it was detected from the annotation
    if file.options.lemmas:
        if missing_count and missing_count == word_count:
            raise EmbedlabError("it has no lemmas; read it without the option lemmas")
        file.report.add_note(LEMMAS_NOTE)
        if missing_count:
            file.report.add_note(f"words without a lemma, read as their form: {missing_count:,}")


def _parse_lines(lines: Iterable[str]) -> Iterator[_Word | dict[str, str] | None]:
    """Yield each word of `lines`, None at the end of a sentence, and the metadata at the start of a document."""
    columns, last_index, range_end = _COLUMNS, 0, 0
    for number, line in enumerate(lines, 1):
        if not (line := line.strip().removeprefix("\ufeff")):
            last_index = range_end = 0
            yield None
        elif line.startswith("#"):
            if match := _NEW_DOCUMENT.match(line):
                yield {"id": (match[1] or "").strip()}
            elif match := _DECLARED_COLUMNS.match(line):
                columns = match[1].split()
                if "ID" not in columns or "FORM" not in columns:
                    raise EmbedlabError(f"global.columns at line {number} must have ID and FORM")
        else:
            cells = line.split("\t" if "\t" in line else None)  # editors replace tabs with spaces
            if len(cells) != len(columns):
                raise EmbedlabError(f"line {number} must have {len(columns)} CoNLL-U columns, not {len(cells)}")
            row = dict(zip(columns, cells, strict=True))
            if not (match := _ID.fullmatch(row["ID"].strip())):
                raise EmbedlabError(f"the ID at line {number} must be a word's index, not {row['ID'][:40]!r}")
            if match[3]:  # an empty node is not in the text
                continue
            if (index := int(match[1])) <= last_index:  # the blank line between two sentences is missing
                range_end = 0
                yield None
            form, is_tagged = row["FORM"], row.get("UPOS") == "PUNCT"
            if match[2]:
                last_index, range_end = index - 1, int(match[2])
                yield _Word(form, "", "", is_tagged)
            else:
                last_index = index
                yield _Word(form if index > range_end else "", row.get("LEMMA") or "_", form, is_tagged)
    yield None


def is_conllu(head: str) -> bool:
    return _FIRST_ROW.match(head) is not None or _DECLARED_COLUMNS.match(head) is not None


READER = Reader("CoNLL-U", (".conllu", ".conllup"), read_documents, matches=is_conllu)
