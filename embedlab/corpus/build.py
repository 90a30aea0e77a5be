"""Build a corpus directory from a source of documents."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from embedlab.base.arrays import Array, compute_offsets
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate, ignore_progress
from embedlab.corpus.corpus import Corpus, save_corpus
from embedlab.corpus.disk_array import DiskArray
from embedlab.corpus.document_store import store_documents
from embedlab.corpus.documents import DocumentSource, FileReport, find_main_language
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.token_rules import LATEST_VERSION, TokenRules, find_main_spelling
from embedlab.corpus.tokenising.duplicates import mask_duplicate_documents
from embedlab.corpus.tokenising.encoder import encode_text
from embedlab.corpus.tokenising.phrases import find_phrases, join_phrases, list_user_phrases
from embedlab.corpus.tokenising.segments import find_segments
from embedlab.corpus.view import reindex_by_frequency


def build_corpus(
    source: DocumentSource,
    preparation: Preparation,
    directory: Path,
    progress: ProgressReporter = ignore_progress,
    phrases: Sequence[Sequence[str]] | None = None,
) -> Corpus:
    """Tokenise `source` with `preparation`, write the corpus to `directory`, and return it.

    If `phrases` is not None, it replaces the detected phrases, so that a subset is tokenised like its parent corpus.
    Likewise, the `preparation` of a stored corpus keeps its rules and each file's spelling. Any other gets the latest.
    """
    source_path, ids_path = directory / "source.npy", directory / "ids.npy"
    with DiskArray(source_path, np.uint8) as raw_text, DiskArray(ids_path, np.int32) as ids:
        store = store_documents(source, raw_text, preparation, progress)
        if not preparation.has_rules:
            preparation = preparation.bind_rules(TokenRules(LATEST_VERSION, find_main_spelling(store.files)))
        text_starts = np.append(store.starts, len(raw_text)).astype(np.int64)
        segments, is_stripped = find_segments(raw_text, text_starts, store.files, preparation.strip_gutenberg)
        tokens = encode_text(raw_text, segments, preparation, ids, progress)

        is_duplicate = np.zeros(len(store.starts), bool)
        if preparation.drop_duplicates:
            passage_starts = np.searchsorted(tokens.spans[:, 0], text_starts)
            is_duplicate = mask_duplicate_documents(ids, tokens.starts[passage_starts])
            tokens.drop_passages(np.repeat(is_duplicate, np.diff(passage_starts)))
        join_phrases(tokens, list_user_phrases(preparation), progress)
        if not preparation.phrases:
            phrases = []
        elif phrases is None:
            phrases = find_phrases(
                tokens.words, ids, tokens.starts, find_main_language(store.files), preparation, progress
            )
        join_phrases(tokens, dict.fromkeys(map(tuple, phrases)), progress)
        if preparation.has_token_mapping:
            tokens.map_words(preparation.map_token)
        progress(ProgressUpdate("Saving", 0))
        words, counts = reindex_by_frequency(tokens.words, ids)

    document_starts = np.searchsorted(tokens.spans[:, 0], text_starts)
    _update_reports(store.files, np.diff(tokens.starts[document_starts]), is_duplicate, is_stripped)
    if not words:
        reasons = "".join(f" {report.name}: {report.problem}." for report in store.files[:5])
        raise EmbedlabError(f"There is no text to read.{reasons}")
    arrays = {"counts": counts, "starts": tokens.starts, "spans": tokens.spans}
    arrays |= {"text_starts": text_starts, "document_starts": document_starts}
    lists = {"words": words, "metadata": store.metadata, "files": list(map(vars, store.files)), "phrases": phrases}
    return save_corpus(directory, arrays, lists | {"preparation": preparation.to_dict()})


def _update_reports(files: list[FileReport], token_counts: Array, is_duplicate: Array, is_stripped: Array) -> None:
    """Sum the per-document statistics into the report of each of `files`."""
    bounds = np.cumsum([0, *(report.rows for report in files)])
    columns = token_counts, token_counts > 0, is_duplicate, is_stripped
    sums = [np.diff(compute_offsets(column)[bounds]).tolist() for column in columns]
    for report, token_count, document_count, duplicate_count, stripped_count in zip(files, *sums, strict=True):
        report.tokens, report.documents = token_count, document_count
        empty_count = report.rows - document_count - duplicate_count
        if report.rows <= 1 and not document_count:
            report.unused = "it duplicates an earlier document" if duplicate_count else "it has no words"
        else:
            remarks = {
                f"rows with no words: {empty_count:,}": empty_count,
                f"duplicates dropped: {duplicate_count:,}": duplicate_count,
                "Project Gutenberg's header and licence removed": stripped_count,
            }
            report.unused = "; ".join(remark for remark, count in remarks.items() if count)
