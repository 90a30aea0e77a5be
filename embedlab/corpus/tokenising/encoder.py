"""Encode text as token ids. Arrow splits each block at whitespace, and only unseen chunks reach the tokeniser."""

from array import array
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from embedlab.base.arrays import Array, compute_offsets
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.corpus.disk_array import DiskArray
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.tokenising.passages import find_passage_bounds
from embedlab.corpus.tokenising.segments import Segment
from embedlab.corpus.tokenising.tokens import Tokens, Vocabulary
from embedlab.corpus.tokenising.words import Tokeniser

_BLOCK_BYTES = 2**21
_MAX_CACHED_LENGTH = 24  # characters; longer chunks rarely recur


class _ChunkCache(dict[str, bytes]):
    """Maps each chunk to the int32 ids of its tokens, as bytes."""

    def __init__(self, tokeniser: Tokeniser, vocabulary: Vocabulary) -> None:
        self.tokeniser, self._get_id = tokeniser, vocabulary.__getitem__

    def __missing__(self, chunk: str) -> bytes:
        ids = array("i", list(map(self._get_id, self.tokeniser.tokenise_chunk(chunk)))).tobytes()
        if len(chunk) <= _MAX_CACHED_LENGTH:
            self[chunk] = ids
        return ids

    def encode_chunks(self, chunks: pa.StringArray) -> pa.BinaryArray:
        """Return the ids of each of `chunks`. New words get ids in order of occurrence, which breaks frequency ties.

        Most chunks of English text are tokens already. Each run of those is looked up without a Python loop.
        """
        strings = chunks.to_pylist()
        is_token = pc.ascii_is_alnum(chunks).to_numpy(zero_copy_only=False) & self.tokeniser.is_case_masked
        ids, sizes, start = array("i"), np.full(len(strings), 4), 0
        for index in np.flatnonzero(~is_token).tolist():
            if start < index:
                ids.fromlist(list(map(self._get_id, strings[start:index])))
            ids.frombytes(chunk_ids := self[strings[index]])
            sizes[index], start = len(chunk_ids), index + 1
        ids.fromlist(list(map(self._get_id, strings[start:])))
        buffers = pa.py_buffer(compute_offsets(sizes).astype(np.int32)), pa.py_buffer(ids.tobytes())
        return pa.Array.from_buffers(pa.binary(), len(strings), [None, *buffers])


class _Block(NamedTuple):
    cache: _ChunkCache
    bounds: Array  # each passage's byte offset in the source
    chunk_starts: Array  # each passage's offset in `chunks`
    chunks: pa.DictionaryArray


def encode_text(
    source: DiskArray, segments: list[Segment], preparation: Preparation, ids: DiskArray, progress: ProgressReporter
) -> Tokens:
    """Tokenise the `segments` of `source` with `preparation`, append their ids to `ids`, and return the tokens."""
    vocabulary, size = Vocabulary(), len(source)
    caches = {}
    for writing, spelling in {(segment.writing, segment.spelling) for segment in segments}:
        file_preparation = preparation.bind_rules(replace(preparation.token_rules, spelling=spelling))
        caches[writing, spelling] = _ChunkCache(Tokeniser(file_preparation, writing), vocabulary)
    lengths, spans = [np.zeros(0, np.int64)], [np.zeros((0, 2), np.int64)]
    blocks = (block for each in segments for block in _split_segment(source, each, caches[each.writing, each.spelling]))
    with ThreadPoolExecutor(1) as splitter:  # Arrow releases the GIL, so the next block is split concurrently
        next_block = splitter.submit(next, blocks, None)
        while block := next_block.result():
            next_block = splitter.submit(next, blocks, None)
            progress(ProgressUpdate("Tokenising", block.bounds[0] / size, len(ids)))
            chunk_ids = block.cache.encode_chunks(block.chunks.dictionary)
            _, byte_offsets, data = chunk_ids.take(block.chunks.indices).buffers()
            starts = np.frombuffer(byte_offsets, np.int32)[block.chunk_starts]
            ids.append(memoryview(data)[: starts[-1]])
            counts = np.diff(starts) // 4
            lengths.append(counts[counts > 0])
            spans.append(np.column_stack([block.bounds[:-1], block.bounds[1:]])[counts > 0])
    return Tokens(vocabulary, ids, compute_offsets(np.concatenate(lengths)), np.concatenate(spans))


def _split_segment(source: DiskArray, segment: Segment, cache: _ChunkCache) -> Iterator[_Block]:
    start = segment.start
    while start < segment.end:
        text = source[start : min(start + _BLOCK_BYTES, segment.end)].tobytes()
        bounds = find_passage_bounds(text)
        if start + len(text) < segment.end:
            bounds = bounds[:-1]  # the last passage continues in the next block
        buffers = pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(cache.tokeniser.mask_punctuation(text))
        chunks = pc.ascii_split_whitespace(pa.StringArray.from_buffers(len(bounds) - 1, *buffers))
        chunk_starts = np.frombuffer(chunks.buffers()[1], np.int32, len(bounds))
        yield _Block(cache, start + bounds, chunk_starts, chunks.values.dictionary_encode())
        start += int(bounds[-1])
