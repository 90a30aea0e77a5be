"""WhatsApp's chat exports, from Android or an iPhone.

Most messages are shorter than a context window, so the consecutive messages of one sender on one day are one passage
of one document.
"""

import re
import tempfile
from collections.abc import Iterable, Iterator

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.documents import Document
from embedlab.corpus.reading.contract import InputFile, Reader
from embedlab.corpus.reading.lines import iter_limited_lines
from embedlab.corpus.reading.readers.chat.dates import convert_dates
from embedlab.corpus.reading.readers.chat.lines import extract_typed_text, parse_header

MAX_DATES = 100_000
_LOG_LEVEL = re.compile(r"\b(?:DEBUG|INFO|WARN|WARNING|ERROR)\b")


def read_documents(file: InputFile) -> Iterator[Document]:
    lines = (line.rstrip("\n") for line in iter_limited_lines(file.decode_blocks(), limits.MAX_LOADED_SIZE))
    dates: dict[str, None] = {}
    # The last date may settle the order of day and month, so the messages wait in a temporary file.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n") as messages:
        for date, sender, text in _iter_typed_lines(lines, file):
            dates[date] = None
            if len(dates) > MAX_DATES:
                raise EmbedlabError(f"its distinct dates exceed the limit of {MAX_DATES:,}")
            messages.write(f"{date}:{sender}:{text}\n")
        if not dates:
            raise EmbedlabError("it has no typed message after a date, a time and a sender; set --format text")
        iso_dates = convert_dates(list(dates), file.options.date_order, file.report)
        messages.seek(0)
        separator, previous_turn = "\n" if file.options.keep_lines else " ", None
        for message in messages:
            date, sender, text = message[:-1].split(":", 2)
            if (date, sender) == previous_turn:
                yield Document(separator + text)
            else:
                yield Document(text, {"sender": sender, "date": iso_dates[date]})
            previous_turn = date, sender
    file.report.language = ""  # it was detected from the names and system lines too


def _iter_typed_lines(lines: Iterable[str], file: InputFile) -> Iterator[tuple[str, str, str]]:
    """Yield the date, sender and text of each typed line, and count the other lines in the file report."""
    date, sender, skipped_count = "", "", 0
    for line in filter(str.strip, lines):
        if header := parse_header(line):
            date, sender, line = header.date, header.sender, header.text
        if sender and (text := extract_typed_text(line)):
            yield date, sender, text
        else:
            skipped_count += 1
    if skipped_count:
        file.report.add_note(f"system lines and media placeholders left out: {skipped_count:,}")


def is_chat(head: str) -> bool:
    """A diary has no senders. A log has levels in their place, or seconds, which Android does not write."""
    lines = list(filter(str.strip, head.split("\n")))
    if not any(map(parse_header, lines[:3])):
        return False
    headers = [header for header in map(parse_header, lines) if header and (header.is_iphone or not header.has_seconds)]
    senders = [header.sender for header in headers if header.sender]
    if any(map(_LOG_LEVEL.search, senders)) or len(headers) < (2 if parse_header(lines[0]) else 4):
        return False
    return 2 * len(senders) >= len(headers) or "WhatsApp" in lines[0] or "end-to-end" in lines[0]


READER = Reader("chat", (), read_documents, matches=is_chat)
