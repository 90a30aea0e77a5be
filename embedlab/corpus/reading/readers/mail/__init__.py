"""Mail: one message, as in .eml or Maildir, or an mbox of many. Each message is a document."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from typing import IO

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.documents import Document
from embedlab.corpus.reading.contract import InputFile, Reader
from embedlab.corpus.reading.readers.mail.message import read_message

MAX_MESSAGE_LINES = 10**6  # the parser holds each as an object
_READ_BYTES = 2**16
_MBOX_SEPARATOR = r"From (?:\S.{0,200}?)? +\w{3},? +\w+ +\w+ +(?:\d{4} +)?\d+:\d\d[^\n]{0,40}\n"
_SEPARATOR_LINE = re.compile(_MBOX_SEPARATOR.encode())
_ESCAPED_FROM = re.compile(rb">+From ")
_HEADER_LINE = r"[A-Za-z][\w.-]*:.*\n(?:[ \t].*\n)*"
_HEADER_BLOCK = re.compile(rf"({_MBOX_SEPARATOR})?(?:{_HEADER_LINE})+")
_HEADER_NAME = re.compile(r"^([\w-]+):", re.MULTILINE)
# A typed memo may start with From, To and Subject, but not with these.
_TRANSPORT_HEADERS = {"message-id", "mime-version", "content-type", "newsgroups", "lines", "return-path"}


def read_documents(file: InputFile) -> Iterator[Document]:
    counts = Counter[str]()
    first_error, has_documents = None, False
    for number, message in enumerate(_iter_messages(file.open_bytes()), 1):
        try:
            if isinstance(message, EmbedlabError):
                raise message
            document = read_message(message, file, counts)
        except EmbedlabError as error:  # one message must not cost the whole mailbox
            first_error = first_error or (number, error)
            counts[f"unreadable messages left out (message {first_error[0]:,}: {first_error[1]})"] += 1
        else:
            has_documents = True
            yield document
    if first_error and not has_documents:
        raise first_error[1]
    for remark, count in (+counts).items():
        file.report.add_note(f"{remark}: {count:,}")


def _iter_messages(stream: IO[bytes]) -> Iterator[bytes | EmbedlabError]:
    """Yield each message, or an error for one over the limits. `mailbox` needs a path, and splits at any "From "."""
    lines = _iter_lines(stream)
    line = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    while line.isspace():
        line = next(lines, b"")
    is_mbox = line.startswith(b"From ")
    if line and not is_mbox and not _HEADER_NAME.match(line.decode("latin-1")):
        raise EmbedlabError(f"it does not start with a mail header, but with {line[:40].decode('latin-1')!r}")
    while line:
        message, line_count, error = bytearray(b"" if is_mbox else line), 0, None
        while (line := next(lines, b"")) and not (is_mbox and _SEPARATOR_LINE.match(line)):
            if error:
                continue
            message += line[1:] if is_mbox and _ESCAPED_FROM.match(line) else line
            line_count += 1
            if len(message) > limits.MAX_LOADED_SIZE or line_count > MAX_MESSAGE_LINES:
                limit = f"{limits.MAX_LOADED_SIZE / 1e6:g} MB or {MAX_MESSAGE_LINES:,} lines"
                error = EmbedlabError(f"it exceeds the size limit of {limit} for one message")
                if not is_mbox:
                    raise error
        yield error or bytes(message)


def _iter_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the lines of `stream` with "\\n" for any line break. A very long line is yielded in pieces."""
    remainder = b""
    while block := stream.read(_READ_BYTES):
        *lines, remainder = (remainder + block).splitlines(keepends=True)
        yield from (line.rstrip(b"\r\n") + b"\n" for line in lines)
        if len(remainder) > _READ_BYTES:
            yield remainder[:-2]
            remainder = remainder[-2:]
    if remainder:
        yield remainder.rstrip(b"\r\n") + b"\n"


def is_mail(head: str) -> bool:
    if not (block := _HEADER_BLOCK.match(head.lstrip())):
        return False
    names = {name.lower() for name in _HEADER_NAME.findall(block[0])}
    has_route = {"received", "return-path"} <= names or {"received", "delivered-to"} <= names  # From may come later
    return bool(block[1] or has_route or ("from" in names and names & _TRANSPORT_HEADERS))


READER = Reader("mail", (".eml", ".mbox", ".mbx"), read_documents, matches=is_mail)
