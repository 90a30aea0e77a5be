"""The encodings that XML files and mail declare."""

import codecs
import re

# Programs declare these, and then write characters that only the superset has.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^<>]*\sencoding\s*=\s*["']([\w.:-]+)["']""")


def resolve_charset(label: str) -> str | None:
    """Return Python's codec for the declared `label`, or None if it is unknown, or is ASCII and so says nothing."""
    try:
        b"a".decode(label, "replace")  # rejects codecs that are not text encodings
    except LookupError, ValueError:
        return None
    name = codecs.lookup(label).name
    return None if name == "ascii" else _SUPERSETS.get(name, name)


def find_xml_encoding(head: bytes) -> str | None:
    """Return the legacy encoding that the XML file starting with `head` declares, or None."""
    match = _XML_DECLARATION.match(head)
    encoding = resolve_charset(match[1].decode()) if match else None
    # A declaration that is legible as ASCII is not UTF-16, although .NET writes that it is.
    return None if encoding is None or encoding.startswith("utf") else encoding
