"""Convert one MIME message to a document."""

import re
from collections import Counter
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from itertools import count
from typing import Any

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.decoding import decode_bytes
from embedlab.corpus.documents import Document
from embedlab.corpus.reading.charsets import resolve_charset
from embedlab.corpus.reading.contract import InputFile
from embedlab.corpus.reading.readers.html import extract_html_text
from embedlab.corpus.reading.readers.mail.quotes import HTML_QUOTE_SELECTOR, HTML_SIGNATURE_SELECTOR, remove_quotes

MAX_PARTS = 256  # which also limits their nesting
_MAX_HEADER_LENGTH = 1000
_REPLY_SUBJECT = re.compile(r"(?:\[[^\]]*\] *)?(?:re|aw|sv|res|r|antw|odp|回复|答复) ?(?:\[\d+\])?[:：]", re.IGNORECASE)
_FORWARD_SUBJECT = re.compile(r"(?:fwd?|wg|tr|rv|转发) ?[:：]", re.IGNORECASE)
_PADDED_SOFT_BREAK = re.compile(r"=[ \t]+\n")
_LINK_TARGET = re.compile(r"<(?:https?://|mailto:)[^<>\s]*>|\[(?:cid|image):[^\[\]\n]*\]")  # added to the plain part


def read_message(data: bytes, file: InputFile, counts: Counter[str]) -> Document:
    """Return the body of the message `data` with its sender, subject and date. Add what is left out to `counts`."""
    message = _parse_message(data)
    headers = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
    sender, subject, date = (_decode_header(headers.get(name, "")) for name in ("from", "subject", "date"))
    is_reply = bool("in-reply-to" in headers or _REPLY_SUBJECT.match(subject)) and not _FORWARD_SUBJECT.match(subject)
    texts, has_quote = [], False
    for part in _iter_body_parts(message, counts):
        text = _decode_part(part, file)
        if part.get_content_subtype() == "html":
            selector = f"{HTML_SIGNATURE_SELECTOR}, {HTML_QUOTE_SELECTOR if is_reply else '.gmail_attr'}"
            text, is_quoting = remove_quotes(extract_html_text(text, selector), is_reply)
        else:
            text, is_quoting = remove_quotes(_LINK_TARGET.sub("", text), is_reply)
            text = _join_lines(text, part, file)
        texts.append(text.strip())
        has_quote |= is_quoting
    counts["messages whose quotations were left out"] += has_quote
    address = parseaddr(headers.get("from", "")[:_MAX_HEADER_LENGTH])[1]
    sender = address.lower() if "@" in address and address.isascii() else sender
    return Document("\n".join(texts), {"sender": sender, "subject": subject, "date": _format_date(date)})


def _parse_message(data: bytes) -> Message:
    """Use the legacy `Message`. `EmailMessage` parses a header at each access, which is several times slower."""
    part_indices = count()

    def create_part(**arguments: Any) -> Message:
        if next(part_indices) > MAX_PARTS:
            raise EmbedlabError(f"its MIME parts exceed the limit of {MAX_PARTS}")
        return Message(**arguments)

    return message_from_bytes(data, create_part)


def _decode_header(value: str) -> str:
    return " ".join(str(policy.default.header_fetch_parse("subject", value[:_MAX_HEADER_LENGTH])).split())


def _format_date(text: str) -> str:
    try:
        return parsedate_to_datetime(text).date().isoformat()
    except ValueError, OverflowError:
        return text


def _iter_body_parts(part: Message, counts: Counter[str]) -> Iterator[Message]:
    """Yield the text parts that a mail program displays. `get_body` would miss those after an inline image."""
    content_type, children = part.get_content_type(), part.get_payload() if part.is_multipart() else []
    if content_type.startswith("multipart/") and isinstance(children, list) and children:
        parts = [list(_iter_body_parts(child, counts)) for child in children if isinstance(child, Message)]
        if content_type == "multipart/alternative":  # the plainest comes first
            parts = [each for each in parts if any(map(_has_content, each))][:1]
        yield from (child for each in parts for child in each)
    elif part.get_content_disposition() == "attachment" or part.get_filename():
        counts["attachments left out"] += 1
    elif content_type in ("text/plain", "text/html"):
        yield part
    elif content_type.startswith("multipart/"):
        counts["damaged MIME parts left out"] += 1
    else:
        counts["attachments left out"] += 1


def _has_content(part: Message) -> bool:
    return bool(_get_content(part).strip())


def _get_content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _decode_part(part: Message, file: InputFile) -> str:
    is_quoted_printable = str(part.get("content-transfer-encoding", "")).lower() == "quoted-printable"
    if is_quoted_printable and isinstance(payload := part.get_payload(), str) and payload.isascii():
        part.set_payload(_PADDED_SOFT_BREAK.sub("=\n", payload))  # RFC 2045 allows padding; the decoder does not
    content = _get_content(part)
    encoding = resolve_charset(part.get_content_charset("")) or file.options.encoding
    text = content.decode(encoding or "ascii", "replace") if encoding or content.isascii() else decode_bytes(content)
    if "\ufffd" in text:
        file.report.add_note("some characters could not be decoded")
    return text.replace("\r\n", "\n")


def _join_lines(text: str, part: Message, file: InputFile) -> str:
    if str(part.get_param("format", "")).lower() == "flowed":  # a trailing space marks a wrapped line (RFC 3676)
        return text.replace(" \n", "" if str(part.get_param("delsp", "")).lower() == "yes" else " ")
    return "".join(file.unwrap_lines([text]))
