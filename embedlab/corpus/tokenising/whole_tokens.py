"""Addresses, hashtags, mentions and emoji, which contain characters that otherwise separate words."""

import re
from collections.abc import Iterator

import regex

from embedlab.corpus.scripts import UNSPACED

_SPACED = rf"[\w--{UNSPACED}--[\u20e3\u200d]]"
_HOST = r"(?<![a-z0-9.-])(?:[a-z0-9-]{1,63}\.){1,8}"
_PATH = rf"(?:[!#-;=?-_a-z~]|{_SPACED})*"
_GENERIC_DOMAINS = "com|org|net|edu|gov"
_EMOJI = r"[\p{Emoji}--[\x00-\xff▪▫\p{Regional_Indicator}]]\p{Emoji_Modifier}?[\U000e0020-\U000e007f]*"
# The group "address" is dropped, and any other match is one token.
WHOLE_TOKEN = regex.compile(
    rf"(?P<address>(?:(?<![a-z0-9])(?:[a-z]{{2,10}}://|www\.(?=\w)|mailto:)|https?://){_PATH}"
    rf"|(?<!{_SPACED}){_SPACED}(?:{_SPACED}|[.%+'-]){{0,63}}@{_SPACED}(?:{_SPACED}|-)*(?:\.(?:{_SPACED}|-)+)+"
    rf"|{_HOST}(?:{_GENERIC_DOMAINS}|info|(?!js)[a-z]{{2}})/(?=\w){_PATH})"
    rf"|{_HOST}(?:{_GENERIC_DOMAINS}|co(?=\.[a-z]{{2}}\b))(?:\.[a-z]{{2}})?(?!{_SPACED})"
    rf"|[#*0-9]\u20e3|\p{{Regional_Indicator}}{{2}}|{_EMOJI}(?:\u200d{_EMOJI})*"
    rf"|(?<![\w&])(?:#(?=[\d_]*\p{{L}})|@){UNSPACED}[\w--\u20e3]*"
    rf"|(?:(?<!{_SPACED}|&)|\G)#(?=[\d_]*\p{{L}}){_SPACED}+"
    rf"|(?<!{_SPACED})@(?=[\d_]*\p{{L}}){_SPACED}+(?:[.@-]{_SPACED}+)*",
    regex.V1 | regex.IGNORECASE,
)
# Every match has one of these. The test is much faster than WHOLE_TOKEN.
WHOLE_TOKEN_HINT = re.compile(
    r"[.:@#\u203c-\u2bff〰〽㊗㊙\U0001f000-\U0001faff](?:(?<![.:])|[A-Za-z/]{2}|(?i:(?<=www\.)|(?<=mailto:)))"
)
_MARKERS = (b"/", b"@", b"#", b"www.", b"WWW.", "\u20e3".encode())


def find_unmasked_spans(text: bytes) -> Iterator[slice]:
    """Yield the space-delimited parts of `text` in which masking punctuation could break a whole token."""
    for marker in _MARKERS:
        end = 0 if marker[0] in text else len(text)  # a search for one byte is much faster
        while (position := text.find(marker, end)) >= 0:
            start = max(end, text.rfind(b" ", end, position))
            if (end := text.find(b" ", position)) < 0:
                end = len(text)
            yield slice(start, end)
