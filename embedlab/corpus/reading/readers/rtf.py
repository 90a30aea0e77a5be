"""Rich Text Format, with footnotes, and with tracked changes accepted."""

import re
from collections.abc import Iterator

from embedlab.base.errors import EmbedlabError
from embedlab.corpus import limits
from embedlab.corpus.decoding import decode_bytes
from embedlab.corpus.documents import Document, FileReport
from embedlab.corpus.reading.buffers import join_blocks
from embedlab.corpus.reading.contract import InputFile, Reader, create_document

_BRACE = re.compile(r"\\[\\{}]|[{}]")
_FOOTNOTE_START = re.compile(r"\{\s*(?:\\\*\s*)?\\footnote(?![a-z])")
# striprtf would print the target of a link and deleted text, and is slow to skip a picture.
_REMOVED_START = re.compile(r"\{\s*(?:\\\*\s*\\fldinst|\\pict|(?:\\[a-z]+-?\d*\s*){0,40}?\\deleted)(?![a-z0])")
# WordPad writes the second byte of a double-byte character literally if it is ASCII.
_LITERAL_SECOND_BYTE = re.compile(r"(\\'[89a-fA-F][0-9a-fA-F])(?:\\([\\{}])|([@-\[\]-z|~]))")
_CHARACTERS = str.maketrans({"\u00ad": None, "\u2011": "-", "|": "\n", "\r": "\n"})  # "|" ends a table's cell


def read_documents(file: InputFile) -> Iterator[Document]:
    from striprtf.striprtf import remove_pict_groups, rtf_to_text

    stream = file.open_bytes()
    source = join_blocks(iter(lambda: stream.read(2**20).decode("latin-1"), ""))
    data = remove_pict_groups(source).encode("latin-1")  # only pictures hold binary data
    source = data.decode() if data.isascii() else decode_bytes(data)
    if not is_rtf(source):
        raise EmbedlabError(f"it does not start with {{\\rtf, but with {source[:20]!r}; set --format text")
    source = _LITERAL_SECOND_BYTE.sub(
        lambda match: f"{match[1]}\\'{ord(match[2] or match[3]):02x}", _rearrange_groups(source, file.report)
    )
    text = rtf_to_text(source, errors="replace").translate(_CHARACTERS)
    if "\ufffd" in text:
        file.report.add_note("some characters could not be decoded")
    return create_document(file.unwrap_lines([text]))


def _rearrange_groups(source: str, report: FileReport) -> str:
    """Return `source` without the groups that are not text, and with its footnotes last. striprtf drops notes."""
    body: list[str] = []
    notes: list[str] = []
    outputs: list[list[str] | None] = [body]  # for each open group; None discards it
    position = 0
    for brace in _BRACE.finditer(source):
        output, start = outputs[-1], brace.start()
        if brace[0] == "{":
            limits.check_depth(len(outputs), "RTF groups")
            footnote = _FOOTNOTE_START.match(source, start)
            if output is not None and (footnote or _REMOVED_START.match(source, start)):
                output.append(source[position:start] + "{}")
                if footnote:
                    notes.append("\\par{")
                    position = footnote.end()
                output = notes if footnote else None
            outputs.append(output)
        elif brace[0] == "}":
            if len(outputs) == 2:
                if source[brace.end() :].strip("\0\x1a \t\r\n}"):
                    report.add_note("the text after the document's closing brace is left out")
                return "".join([*body, source[position:start], *notes, "}"])
            outputs.pop()
            if output is not outputs[-1]:
                if output is not None:
                    output.append(source[position : brace.end()])
                position = brace.end()
    raise EmbedlabError("it is damaged: it ends before its closing brace")


def is_rtf(head: str) -> bool:
    return head.lstrip().startswith("{\\rtf")


READER = Reader("RTF", (".rtf",), read_documents, matches=is_rtf)
