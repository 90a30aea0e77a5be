"""Detect a file's format from its content, and pair vectors with their word list."""

import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter
from embedlab.embedding.reading.contract import ReadOptions
from embedlab.embedding.reading.labels import find_unused_name
from embedlab.embedding.reading.plausibility import reject_foreign_format
from embedlab.embedding.reading.raw_vectors import RawVectors
from embedlab.embedding.reading.readers import READERS, get_reader, npy, parquet
from embedlab.embedding.reading.source import Source, open_source
from embedlab.embedding.reading.token_table import WEIGHTS_FILE, read_token_table
from embedlab.embedding.reading.word_list import read_word_list

_PICKLE = re.compile(rb"\x80[\x02-\x05]|ccopy_reg\r?\n|\([dl]p0\r?\n|cnumpy[.\w]*\r?\n_")
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_ZIP_MAGIC = b"PK\x03\x04"


def read_files(files: Sequence[tuple[str, Path]], options: ReadOptions, progress: ProgressReporter) -> RawVectors:
    """Read `files`, given as (name, path): one file, vectors and a word list in either order, or a zip of those."""
    if weights := [(name, path) for name, path in files if name.endswith(".safetensors")]:
        return read_token_table(weights[0][0], (dict(files) | {WEIGHTS_FILE: weights[0][1]}).get, options.limit)
    with ExitStack() as stack:
        opened_sources = [
            stack.enter_context(open_source(name, path, progress, options.encoding)) for name, path in files
        ]
        sources = [source for file in opened_sources for source in _open_zip_members(file, stack)]
        if not 1 <= len(sources) <= 2:
            names = ", ".join(source.name for source in sources[:6])
            raise EmbedlabError(f"Expected one file of vectors and at most one word list, not {len(sources)}: {names}")
        vector_source, *word_list = sorted(sources, key=_score_numeric_content, reverse=True)
        with vector_source.report_errors():
            raw = _read_source(vector_source, replace(options, has_word_list=bool(word_list)))
            if raw.words is not None and word_list:
                raise EmbedlabError(f"it has its own words, so omit {word_list[0].name}.")
        return _attach_words(raw, word_list[0], options) if word_list else raw


def _attach_words(raw: RawVectors, word_list: Source, options: ReadOptions) -> RawVectors:
    read_count = len(raw.vectors)
    is_exact = raw.row_count is not None or read_count != options.limit
    with word_list.report_errors():
        words, columns, notes = read_word_list(word_list, raw.row_count or read_count, is_exact, options)
    metadata = dict(raw.metadata)
    for name, values in columns.items():
        metadata[find_unused_name(name, metadata)] = values[:read_count]
    notes = [f"The {'metadata is' if words is None else 'words are'} from {word_list.name}.", *notes, *raw.notes]
    return replace(raw, words=words and words[:read_count], notes=notes, metadata=metadata)


def _open_zip_members(source: Source, stack: ExitStack) -> list[Source]:
    with source.report_errors():
        _reject_unsupported(source)
        if not source.head.startswith(_ZIP_MAGIC):
            return [source]
        archive = stack.enter_context(zipfile.ZipFile(source.stream))
        paths = {info: PurePosixPath(info.filename) for info in archive.infolist() if not info.is_dir()}
        if any(path.name == "data.pkl" for path in paths.values()):
            raise EmbedlabError("it is a PyTorch pickle, which can run code. Save its table as .npy or safetensors.")
        if any(path.name == "[Content_Types].xml" for path in paths.values()):
            raise EmbedlabError("it is an Office document. Save the table as CSV.")
        members = [info for info, path in paths.items() if not path.name.lower().startswith((".", "readme", "licen"))]
        if len(members) > 2:
            raise EmbedlabError(f"it holds {len(members):,} files. Extract it, and give the one with the vectors.")
        try:
            streams: list[Any] = [stack.enter_context(archive.open(info)) for info in members]
        except RuntimeError, NotImplementedError:
            raise EmbedlabError("it is encrypted or uses an unsupported compression. Extract it first.") from None
    sources = [
        Source(paths[info].name, io.BufferedReader(stream), info.file_size, source.progress, source.encoding)
        for info, stream in zip(members, streams, strict=True)
    ]
    for member in sources:
        with member.report_errors():
            _reject_unsupported(member)
    return sources


def _reject_unsupported(source: Source) -> None:
    if _PICKLE.match(source.head):
        raise EmbedlabError(
            "it is a pickle, which can run code when it is opened. If you trust it, convert it with gensim: "
            f"m = gensim.utils.SaveLoad.load({source.name!r}); getattr(m, 'wv', m).save_word2vec_format('vectors.txt')"
        )
    if source.head.startswith(_FASTTEXT_MAGIC):
        raise EmbedlabError(
            "it is a full fastText model. Give its .vec file, or convert it with gensim: "
            f"gensim.models.fasttext.load_facebook_vectors({source.name!r}).save_word2vec_format('vectors.txt')"
        )
    if source.head[257:263] in (b"ustar\0", b"ustar "):
        raise EmbedlabError("it is a tar archive. Extract it, and give the file with the vectors.")
    if not source.head:
        raise EmbedlabError("it is empty.")


def _score_numeric_content(source: Source) -> tuple[float, bool]:
    """Return the fraction of numeric characters, and whether there is a decimal point, which a list of ids lacks."""
    if npy.is_numeric_array(source.head) or source.head.startswith(parquet.MAGIC):
        return 1, True
    if re.search(rb'"embedding"\s*:\s*["\[]', source.head):  # it may be base64
        return 1, True
    text = source.head.replace(b"\0", b"")
    return round(1 - len(text.translate(None, b"0123456789.,;+-e \t\r\n")) / (len(text) + 1), 1), b"." in text


def _read_source(source: Source, options: ReadOptions) -> RawVectors:
    if options.format:
        return get_reader(options.format).read(source, options)
    reject_foreign_format(source)
    for reader in map(get_reader, READERS):
        if reader.is_match(source, options):
            return reader.read(source, options)
    raise EmbedlabError("it does not hold vectors in a supported format.")
