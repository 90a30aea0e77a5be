"""Remove what a message repeats from other messages, and its signature."""

import re

HTML_QUOTE_SELECTOR = "blockquote[type=cite], blockquote.gmail_quote, .gmail_attr, .moz-cite-prefix, .yahoo_quoted"
HTML_SIGNATURE_SELECTOR = ".gmail_signature, .moz-signature"
_QUOTED_LINE = re.compile(r" {0,4}>")
_ATTRIBUTION = re.compile(r"(?:@|\d:\d\d|\b\d{4}\b|\bwrote|\bwrites|\bschrieb|\bécrit|\bescribió|写道).*[:：]$")
_ATTRIBUTION_START = re.compile(r"(?:On|Am|Le|El|Il|Op|Em|In article) .*\d")
_SEPARATOR = re.compile(r"-{2,} ?\w[^\n]{0,150}?-{2,}|_{10,}|Begin forwarded message:")
_FIRST_HEADER = re.compile(r"\*?(?:From|Von|De|Da|Van|Från|Fra|Od|От|发件人|寄件者|差出人) ?[:：]")
_HEADER = re.compile(r"\*?[\w-]{1,20}(?: \w{1,3})? ?[:：]")
_MAX_LINE_LENGTH = 300  # of an attribution


def remove_quotes(text: str, is_reply: bool) -> tuple[str, bool]:
    """Return `text` without quotations and signature, and whether it had a quotation.

    Outlook quotes without marks, below a block of headers. In a reply, everything from there is removed. A forwarded
    message is new text, so only its headers are removed.
    """
    lines = text.split("\n")
    kept: list[str] = []
    has_quote = is_header = is_signature = False
    for index, line in enumerate(lines):
        stripped = line.strip()
        if _QUOTED_LINE.match(line):
            if not (index and _QUOTED_LINE.match(lines[index - 1])):
                _remove_attribution(kept)
            has_quote = True
        elif not is_header and _is_header_block(lines[index : index + 3]):
            _remove_blank_lines(kept)
            if kept and _SEPARATOR.fullmatch(kept[-1].strip()):
                kept.pop()
            if is_reply:
                return "\n".join(kept), True
            is_header, is_signature = True, False
        elif is_header and (_HEADER.match(stripped) or (stripped and (line[0].isspace() or "@" in line))):
            continue
        else:
            is_header, is_signature = False, is_signature or line == "-- "
            if not is_signature:
                kept.append(line)
    if is_reply:  # the quotation of an HTML message has already been removed
        _remove_attribution(kept)
    return "\n".join(kept), has_quote


def _is_header_block(lines: list[str]) -> bool:
    is_complete = len(lines) == 3 and bool(_FIRST_HEADER.match(lines[0].strip()))
    return is_complete and all(_HEADER.match(line.strip()) for line in lines[1:])


def _remove_attribution(lines: list[str]) -> None:
    """Remove a last line such as "On 3 May, a@example.org wrote:", which may be wrapped."""
    had_blank_line = _remove_blank_lines(lines)
    if lines and len(lines[-1]) <= _MAX_LINE_LENGTH and _ATTRIBUTION.search(lines[-1].rstrip()):
        if not _ATTRIBUTION_START.match(lines.pop()) and lines and _ATTRIBUTION_START.match(lines[-1]):
            lines.pop()
    elif had_blank_line:
        lines.append("")


def _remove_blank_lines(lines: list[str]) -> bool:
    """Remove the blank lines at the end of `lines`, and return True if there were any."""
    line_count = len(lines)
    while lines and not lines[-1].strip():
        lines.pop()
    return len(lines) < line_count
