"""Decode bytes in one encoding, which is specified or is detected once from their start."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from typing import IO

import chardet

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import FileReport

BLOCK_BYTES = 2**22
_MAX_INVALID_BYTES = 100  # in a block where they outnumber the valid non-ASCII characters
_MIN_CONFIDENCE = 0.02  # random bytes match some legacy code page with less
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_INVALID_BYTE = "\udcff"  # unlike U+FFFD, a lone surrogate cannot be part of valid text
_ERROR_HANDLER = "embedlab.mark"

codecs.register_error(_ERROR_HANDLER, lambda error: (_INVALID_BYTE * (error.end - error.start), error.end))


def decode_bytes(data: bytes) -> str:
    """Return `data` as text in its detected encoding. Raise EmbedlabError if it is not plain text."""
    return "".join(decode_stream(io.BytesIO(data), FileReport("")))


def decode_head(data: bytes) -> str:
    """Return the start of a file as text that is good enough to recognise its format, at no cost for detection."""
    return io.TextIOWrapper(
        io.BytesIO(data), "utf-16" if data.startswith(_UTF16_MARKS) else "utf-8-sig", "replace"
    ).read()


def decode_stream(stream: IO[bytes], report: FileReport, encoding: str | None = None) -> Iterator[str]:
    """Yield the text of `stream` in blocks, with normalised newlines, and U+FFFD for each invalid byte.

    `report` receives the encoding, and a note that counts the invalid bytes.

    Raises:
        EmbedlabError: `encoding` is None, and `stream` is not plain text or does not stay in the detected encoding.
    """
    blocks = iter(lambda: stream.read(BLOCK_BYTES) + stream.readline(4096), b"")
    if not (first_block := next(blocks, b"")):
        return
    codec, report.language = (encoding, report.language) if encoding else detect_encoding(first_block)
    report.encoding = "ascii" if codec == "utf-8" and not encoding else codec
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(_ERROR_HANDLER), True)
    line, invalid_count, first_invalid_line = 1, 0, 0
    for block in chain([first_block], blocks, [b""]):
        text = decoder.decode(block, final=not block).removeprefix("\ufeff")
        if not text.isascii():
            report.encoding = codec
        if _INVALID_BYTE in text:
            count = text.count(_INVALID_BYTE)
            invalid_line = line + text.count("\n", 0, text.index(_INVALID_BYTE))
            if not encoding and count > max(_MAX_INVALID_BYTES, _count_non_ascii(text) - count):
                raise EmbedlabError(
                    f"it is not {codec} from line {invalid_line:,} on; name its encoding with --encoding"
                )
            invalid_count, first_invalid_line = invalid_count + count, first_invalid_line or invalid_line
            text = text.replace(_INVALID_BYTE, "\ufffd")
        line += text.count("\n")
        if text:
            yield text
    if invalid_count:
        report.add_note(
            f"bytes that are not valid {codec}: {invalid_count:,}, the first at line {first_invalid_line:,}"
        )


def detect_encoding(data: bytes) -> tuple[str, str]:
    """Return the encoding of `data`, and its language or "". Raise EmbedlabError if it is not plain text."""
    sample = _drop_stray_bytes(data)
    result = chardet.detect(sample, max_bytes=len(data) + 1, prefer_superset=True, no_match_encoding=None)
    if result["encoding"] is None:
        raise EmbedlabError(f"it is not plain text ({result['mime_type'] or 'unknown encoding'})")
    if result["confidence"] < _MIN_CONFIDENCE:
        raise EmbedlabError("it is not plain text in any known encoding; name its encoding with --encoding")
    is_ascii = result["encoding"] == "Windows-1252" and sample.isascii()  # the superset that chardet names
    return "utf-8" if is_ascii else result["encoding"], result["language"] or ""


def check_encoding(name: str) -> str:
    """Return `name` if it is a text encoding, and otherwise raise EmbedlabError."""
    try:
        "".encode(name)
    except LookupError, ValueError:
        raise EmbedlabError(f"There is no encoding “{name}”. Try utf-8, gb18030, big5, shift_jis or cp1252.") from None
    return name


def detect_language(text: str) -> str:
    """Return the ISO 639-1 code of the language of `text`, or "" if it is unknown."""
    return chardet.detect(text.encode(errors="replace"))["language"] or ""


def _drop_stray_bytes(data: bytes) -> bytes:
    """Return `data` without its invalid bytes if it is mostly UTF-8, since one makes chardet rule UTF-8 out.

    Text in any other encoding has several invalid bytes for each sequence that is valid UTF-8 by chance.
    """
    if data.isascii() or data.startswith(_UTF16_MARKS):
        return data
    text = data.decode(errors="ignore")
    valid = text.encode()
    return valid if 0 < len(data) - len(valid) <= _count_non_ascii(text) else data


def _count_non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))
