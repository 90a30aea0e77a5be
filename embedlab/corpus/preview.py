"""Preview a change of preprocessing options, by running the corpus builder on short excerpts."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.progress import ignore_progress
from embedlab.corpus.build import build_corpus
from embedlab.corpus.corpus import Corpus
from embedlab.corpus.documents import Document, DocumentSource, FileReport, find_main_language
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.scripts import WritingSystem
from embedlab.corpus.token_lists import format_column_note
from embedlab.corpus.token_rules import LATEST_VERSION, TokenRules, get_spelling, select_spelling, set_spelling
from embedlab.corpus.tokenising.phrases import find_phrases

CANDIDATE_COUNT, EXCERPT_BYTES = 60, 170
MAX_SEARCH_BYTES = 30_000_000  # the prefix of the corpus that is searched for dictionary entries and aliases
MAX_PHRASE_TOKENS = 3_000_000  # the prefix in which phrases are detected
_UP_TO_LAST_BREAK = re.compile(r"(?s).*[ \t\n\u3000，。！？；、]")
_BREAKS = (b"\n", b". ", "。".encode(), "，".encode())


class Excerpt(NamedTuple):
    """A text, and its tokens before and after a change of options."""

    text: str
    before: list[str]
    after: list[str]


class _Text(NamedTuple):
    text: str
    writing: str | None
    spelling: str


def preview_excerpts(
    corpus: Corpus, preparation: Preparation, text_column: str | None, custom_text: str, count: int
) -> list[Excerpt]:
    """Return up to `count` excerpts, tokenised with the options of `corpus` and with `preparation`.

    `custom_text` comes first, then the excerpts whose tokens change. If `text_column` is set, the excerpts come from
    that metadata column.
    """
    passages = np.unique(np.linspace(0, corpus.text.passage_count - 1, CANDIDATE_COUNT + 2).astype(int)).tolist()
    passages = passages[1:-1] if len(passages) > CANDIDATE_COUNT else passages  # the ends are often front matter
    passages = [passages[index] for index in np.random.default_rng(0).permutation(len(passages))]
    if text_column:
        texts = [_read_cell(corpus, text_column, passage) for passage in passages]
    else:
        positions = [*_find_new_terms(corpus, preparation), *(int(corpus.spans[passage, 0]) for passage in passages)]
        texts = [_read_excerpt(corpus, position) for position in positions]
    rules = corpus.preparation.token_rules
    texts = [_Text(custom_text, None, rules.spelling), *dict.fromkeys(texts)]
    before = after = _tokenise_texts(corpus, corpus.preparation, texts)
    if preparation != corpus.preparation:  # preparing again applies the latest rules
        rules = TokenRules(LATEST_VERSION, rules.spelling)
        if preparation.language != corpus.preparation.language or corpus.preparation.token_rules.version < 2:
            rules = replace(
                rules, spelling=select_spelling(preparation.language, " ".join(each.text for each in texts))
            )
            texts = [text._replace(spelling=rules.spelling) for text in texts]
        after = _tokenise_texts(corpus, preparation.bind_rules(rules), texts)
    results = [Excerpt(text, *tokens) for (text, *_), *tokens in zip(texts, before, after, strict=True)]
    others = sorted(results[1:], key=lambda result: (result.before == result.after, len(result.before) < 8))
    return [result for result in (results[0], *others) if result.before or result.after][:count]


def estimate_phrases(corpus: Corpus, preparation: Preparation) -> list[list[str]]:
    """Estimate the phrases that `preparation` would join in `corpus`, most frequent first."""
    if not preparation.phrases:
        return []
    phrases = corpus.phrases if corpus.preparation.phrases else _detect_phrases(corpus)
    return [pair for pair in phrases if all(map(preparation.map_token, pair))]


@lru_cache(maxsize=4)
def _detect_phrases(corpus: Corpus) -> list[list[str]]:
    text = corpus.text
    starts = text.starts[: np.searchsorted(text.starts, MAX_PHRASE_TOKENS) + 1]
    language = find_main_language(corpus.files)
    return find_phrases(text.words, text.ids[: starts[-1]], starts, language, Preparation(), ignore_progress)


def _tokenise_texts(corpus: Corpus, preparation: Preparation, texts: Sequence[_Text]) -> list[list[str]]:
    files = []
    for text, writing, spelling in texts:
        set_spelling(report := FileReport("", language="-", writing=writing), spelling)
        files.append((report, [Document(text, {})]))
    files.append((FileReport("", language="-"), [Document("corpusneedsaword", {})]))  # a corpus cannot be empty
    phrases = estimate_phrases(corpus, preparation)
    preparation = replace(preparation, drop_duplicates=False).bind_rules(preparation.token_rules)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        built = build_corpus(DocumentSource(files), preparation, Path(directory), phrases=phrases)
        bounds = built.text.starts[built.document_starts].tolist()
        return [[built.text.words[i] for i in built.text.ids[start:end]] for start, end in pairwise(bounds[:-1])]


def _find_new_terms(corpus: Corpus, preparation: Preparation) -> list[int]:
    """Return the byte position of a line or sentence for each of the last six terms that `preparation` adds."""
    old_terms, positions = set(corpus.preparation.protected_terms), []
    new_terms = [term for term in preparation.protected_terms if term not in old_terms][-6:]
    text = corpus.source[:MAX_SEARCH_BYTES].tobytes() if new_terms else b""
    for term in new_terms:
        matches = [text.find(form.encode(), len(text) // 3) for form in (term, term.title(), term.lower())]
        if (position := max(matches) if max(matches) >= 0 else text.find(term.encode())) >= 0:
            window_start = max(0, position - EXCERPT_BYTES // 2)
            starts = (index + len(mark) for mark in _BREAKS if (index := text.rfind(mark, window_start, position)) >= 0)
            positions.append(max(starts, default=position if window_start else 0))
    return positions


def _truncate_line(text: bytes) -> str:
    """Return the first line of `text`, truncated at a word boundary to at most EXCERPT_BYTES."""
    line = text.lstrip().partition(b"\n")[0]
    prefix = line[:EXCERPT_BYTES].decode(errors="ignore")
    match = _UP_TO_LAST_BREAK.match(prefix) if len(line) > EXCERPT_BYTES else None
    return (match[0] if match else prefix).strip()


def _read_excerpt(corpus: Corpus, position: int) -> _Text:
    """Return the excerpt at the byte `position` of the source text, with the conventions of its file."""
    report = _find_report(corpus, position)
    text = _truncate_line(corpus.source[position : position + 2 * EXCERPT_BYTES].tobytes())
    return _Text(text, report.writing, get_spelling(report))


def _read_cell(corpus: Corpus, column: str, passage: int) -> _Text:
    """Return an excerpt from the metadata `column` of the document that has `passage`."""
    report = _find_report(corpus, int(corpus.spans[passage, 0]))
    text = _truncate_line(corpus.metadata[column][corpus.find_document_index(passage)].encode())
    writing = WritingSystem.TOKENS if format_column_note(column) in report.notes else None
    return _Text(text, writing, get_spelling(report))


def _find_report(corpus: Corpus, position: int) -> FileReport:
    return corpus.files[np.searchsorted(_compute_file_ends(corpus), position, "right")]


@lru_cache(maxsize=4)
def _compute_file_ends(corpus: Corpus) -> Array:
    return np.cumsum([report.size for report in corpus.files])
