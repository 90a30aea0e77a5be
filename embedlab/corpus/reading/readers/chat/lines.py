"""The syntax of a line in WhatsApp's exports."""

import re
from typing import NamedTuple

_DIRECTION_MARK = re.compile("[\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\ufeff]")
_DATE = r"(?P<date>\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4})(?:\.| ?г\.)?"
_DAY_PERIOD = r"(?:[^\s\d\[\],:-]{1,12}(?:\s[^\s\d\[\],:-]{1,8})?)"  # am, p. m., 下午, in the evening
_TIME = rf"(?:{_DAY_PERIOD}\s?)?\d{{1,2}}(?:[:.]| h )\d\d(?P<seconds>[:.]\d\d)?(?:\s?{_DAY_PERIOD})?"
_HEADERS = [
    re.compile(rf"\[{_DATE}[,،]?\s{_TIME}\] "),  # iPhone
    re.compile(rf"\[{_TIME}[,،]?\s{_DATE}\] "),  # messages copied from the desktop program
    re.compile(rf"{_DATE}[,،]?\s{_TIME}(?:\s[-–]|(?P<colon>:))\s"),  # Android, and older iPhones
    re.compile(rf"{_TIME}[,،]?\s{_DATE}\s[-–]\s"),
]
_SENDER = re.compile(r'((?:[^:"“”„«]|["“]\w+["”](?= \w)){1,60}?) ?:(?:\s|$)')
_MAX_HEADER_LENGTH = 200
_PLACEHOLDER = re.compile(
    r"<[^\W\d_][^<>]{1,200}>|null|POLL:"  # media, in any language
    r"|(?:[A-Z]{3}-\d{8}-WA\d+\.\w*|.{1,200}\.(?:pdf|vcf|docx?|xlsx?|pptx?|zip|jpg|mp[34])) \([^()]{2,40}\)"  # attached
    r"|(?:image|video|audio|sticker|GIF|Contact card|.{0,200}\bdocument) omitted"
    r"|[^:]{2,30}: https://maps\.google\.com/\S+|live location shared|Missed (?:group )?(?:voice|video) call"
    r"|Messages and calls are end-to-end encrypted\..*|Waiting for this message.*"
    r"|(?:This message was deleted|You deleted this message"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    r"|Se eliminó este mensaje|Este mensaje fue eliminado|Eliminaste este mensaje"
    r"|Ce message a été supprimé|Vous avez supprimé ce message"
    r"|Questo messaggio è stato eliminato|Hai eliminato questo messaggio"
    r"|Mensagem apagada|Ess?t?a mensagem foi apagada|Você apagou es[st]a mensagem"
    r"|Dit bericht is verwijderd|Bu mesaj silindi|Pesan ini (?:telah )?dihapus|Данное сообщение удалено)\.?"
)
# The mark of an edited message in any language, an attachment after its caption, and the syntax of a poll's option.
_ANNOTATION = re.compile(r" <[^\W\d_][^<>=]{0,60} [^<>=]{1,100}>$|^OPTION: | \(\d+ votes?\)$")


class Header(NamedTuple):
    date: str
    sender: str  # "" for a system line
    text: str
    is_iphone: bool
    has_seconds: bool


def parse_header(line: str) -> Header | None:
    """Return the parts of `line` if it starts a message, and otherwise None."""
    plain_line = _DIRECTION_MARK.sub("", line)
    start = plain_line[:_MAX_HEADER_LENGTH]
    match = next(filter(None, (pattern.match(start) for pattern in _HEADERS)), None)
    if not match or (match.groupdict().get("colon") and not match["seconds"]):
        return None
    is_iphone = start[0] == "[" or bool(match.groupdict().get("colon"))
    sender = _SENDER.match(start, match.end())
    text = plain_line[sender.end() :] if sender else ""
    if is_iphone:
        text = _remove_generated_text(text, line)
    name = " ".join(sender[1].removeprefix("~").split()) if sender else ""
    return Header(match["date"], name, text, is_iphone, bool(match["seconds"]))


def _remove_generated_text(text: str, line: str) -> str:
    """An iPhone puts a direction mark before the text that it generates, and before the line of an attachment."""
    has_attachment = line[0] in "\u200e\u200f"
    mark = line[0] if has_attachment else "\u200e"
    if f": {mark}" in line[:_MAX_HEADER_LENGTH] or (has_attachment and " • " in text):  # a.pdf • 3 pages
        return ""
    before, _, generated = line.rpartition(mark)
    return text.removesuffix(_DIRECTION_MARK.sub("", generated)) if has_attachment and before else text


def extract_typed_text(line: str) -> str:
    """Return the line of a message without the placeholders and annotations that the program adds."""
    line = _DIRECTION_MARK.sub("", line).strip()
    return "" if _PLACEHOLDER.fullmatch(line) else _ANNOTATION.sub("", line)
