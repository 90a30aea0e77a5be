"""Classify a file by its name."""

import mimetypes
import re

from embedlab.corpus.reading.readers import get_readers_by_suffix

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tzst")
_UNSUPPORTED = {
    **dict.fromkeys([".doc", ".pages", ".wps"], "the format is unsupported; save it as .docx or .txt"),
    **dict.fromkeys([".ppt", ".pptx", ".mobi", ".azw3", ".djvu"], "the format is unsupported; save it as .pdf or .txt"),
    **dict.fromkeys([".msg", ".pst", ".ost"], "the format is unsupported; export it as .eml or .mbox"),
    **dict.fromkeys([".ass", ".ssa", ".sub"], "the format is unsupported; save it as .srt"),
    ".vcf": "it is a contact card",  # a chat export has these beside its text
    **dict.fromkeys([".rar", ".7z"], "the archive format is unsupported; extract it, or convert it to .zip"),
    **dict.fromkeys([".css", ".js"], "it is a stylesheet or a script"),
}
_MEDIA_REASONS = {"image": "it is an image", "audio": "it is an audio file", "video": "it is a video"}
_MEDIA_TYPES = mimetypes.MimeTypes().types_map[True]  # Python's built-in table, which is platform-independent
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:__MACOSX(?:/|$)|\.(?!\.?/)|~\$|(?:thumbs\.db|desktop\.ini)$)", re.IGNORECASE)


def split_suffix(name: str) -> tuple[str, str]:
    """Return the stem of `name`, and its last suffix in lower case with the dot, or "" if it has none."""
    stem, dot, suffix = name.rpartition(".")
    return (stem, f".{suffix.lower()}") if dot and "/" not in suffix else (name, "")


def explain_exclusion(name: str) -> str:
    """Return the reason to skip the file `name` without opening it, or "" if it should be read."""
    if _SYSTEM_FILE.search(name):
        return "it is a hidden or system file"
    suffix = _get_format_suffix(name)
    if suffix in get_readers_by_suffix():
        return ""
    return _UNSUPPORTED.get(suffix) or _MEDIA_REASONS.get(_MEDIA_TYPES.get(suffix, "").partition("/")[0], "")


def is_table(name: str) -> bool:
    reader = get_readers_by_suffix().get(_get_format_suffix(name))
    return bool(reader and reader.read_tables)


def get_read_order(name: str) -> int:
    """Return a sort key for the file `name`: prose first, then archives, then tables."""
    return 2 if is_table(name) else int(_get_format_suffix(name) in _ARCHIVE_SUFFIXES)


def _get_format_suffix(name: str) -> str:
    stem, suffix = split_suffix(name)
    return split_suffix(stem)[1] if suffix in COMPRESSION_SUFFIXES else suffix
