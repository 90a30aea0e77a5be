"""XML of any other vocabulary. Each repeated record is a document, and its short fields are its metadata."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from embedlab.corpus.documents import Document
from embedlab.corpus.reading.buffers import TextBuffer
from embedlab.corpus.reading.contract import InputFile, Record
from embedlab.corpus.reading.readers.html import strip_cell_html
from embedlab.corpus.reading.readers.xml.fields import (
    MAX_METADATA_LENGTH,
    Field,
    FieldClassifier,
    is_metadata_section,
    is_title,
)
from embedlab.corpus.reading.readers.xml.layout import FORMATTING_NAMES, TOKEN_NAMES, Layout, infer_layout
from embedlab.corpus.reading.unwrap import collapse_whitespace
from embedlab.corpus.reading.xml_events import END, START, TEXT, Event, skip_elements

_SAMPLE_SIZE = 2**20  # about this many characters of the file
_BLOCK_LENGTH = 2**20  # a longer record is streamed, so its later fields add no metadata
_MAX_REPORTED_FIELDS = 8
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_SKIPPED = {"script", "style", "binary", "math", "tex-math"}
_FEED_CONTENTS = {"content", "encoded", "div"}
_FEED_SUMMARIES = {Field("description"), Field("summary")}


class _Value(NamedTuple):
    record_index: int  # odd inside a record, and even between records
    field: Field
    text: str
    can_be_metadata: bool


def read_records(events: Iterable[Event], file: InputFile) -> Iterator[Document]:
    events = skip_elements(events, _SKIPPED)
    if not (sample := _take_sample(events)):
        return
    layout = infer_layout(sample)
    has_records = layout.record_name != sample[0][1] or sum(event[:2] == sample[0][:2] for event in sample) > 1
    classifier = FieldClassifier(
        ((value.field, value.text) for value in _iter_values(sample, layout)),
        file.options.text_column if has_records else None,
    )
    text_fields: dict[Field, None] = {}
    for index, values in groupby(_iter_values(chain(sample, events), layout), attrgetter("record_index")):
        yield from _read_record(values, classifier, layout, text_fields, is_record=index % 2 == 1)
    if text_fields:
        names = list(dict.fromkeys(field.name for field in text_fields))
        listed = ", ".join(names[:_MAX_REPORTED_FIELDS]) + " and others" * (len(names) > _MAX_REPORTED_FIELDS)
        file.report.add_note(f"each “{layout.record_name}” element is a document, with the text of: {listed}")


def _take_sample(events: Iterator[Event]) -> list[Event]:
    sample, size = [], 0
    for event in events:
        sample.append(event)
        size += 5 + len(event[1]) + sum(5 + len(value) for value in event[2].values())
        if size > _SAMPLE_SIZE:
            break
    return sample


def _iter_values(events: Iterable[Event], layout: Layout) -> Iterator[_Value]:
    """Yield the text of each attribute, and of each element that is not inline. A feed's own fields are skipped."""
    text = TextBuffer("one of its XML elements")
    fields = [Field("")]  # of the open elements that are not inline
    index, record_depth, closed_name = 0, 0, ""
    for kind, value, attributes in chain(events, [(END, "", {})]):  # a sample may end inside an element
        if kind == TEXT:
            text.append(value)
        elif value in layout.inline_names:
            is_adjacent = kind == START and closed_name and not {closed_name, value} <= FORMATTING_NAMES
            if is_adjacent or value in TOKEN_NAMES or value == "lb":
                text.append(" ")
        else:
            is_read = record_depth or not layout.is_feed
            if (content := text.pop_text().strip()) and is_read:
                yield _Value(index, fields[-1], content, True)
            if kind == END:
                fields.pop()
                if len(fields) == record_depth:
                    index, record_depth = index + 1, 0
            elif value == layout.record_name and not record_depth:
                index, record_depth = index + 1, len(fields)
                fields.append(Field(value))
                yield from (_Value(index, Field(key), content, True) for key, content in attributes.items())
            else:
                parent, is_child = fields[-1], len(fields) <= record_depth + 1
                is_metadata = parent.is_in_metadata_section or (not is_child and is_metadata_section(parent.name))
                fields.append(Field(value, "" if is_child else parent.name, is_metadata))
                for key, content in attributes.items() if is_read else ():
                    yield _Value(index, Field(key, value, is_metadata), content, is_child)
        closed_name = value if kind == END else ""


def _read_record(
    values: Iterable[_Value],
    classifier: FieldClassifier,
    layout: Layout,
    text_fields: dict[Field, None],
    is_record: bool,
) -> Iterator[Document]:
    """Yield the document of one record, or of any text between two records. Add its fields to `text_fields`."""
    metadata: Record = {}
    parts: list[tuple[Field, str]] = []
    length, has_started = 0, False
    for _, field, text, can_be_metadata in values:
        is_text = classifier.is_text(field, text)
        if is_text:
            text_fields[field] = None
            parts.append((field, text := _format_text(text)))
            length += len(text) + 1
        if can_be_metadata and len(text) <= MAX_METADATA_LENGTH:
            name = str(field)
            if name not in metadata and (not is_text or is_title(field)):
                metadata[name] = collapse_whitespace(text)
            elif not is_text and len(metadata[name]) < MAX_METADATA_LENGTH:
                metadata[name] += f"; {collapse_whitespace(text)}"
        if length > _BLOCK_LENGTH:
            yield Document(_join_parts(parts, layout) + "\n", None if has_started else dict(metadata))
            parts, length, has_started = [], 0, True
    if parts or is_record:
        yield Document(_join_parts(parts, layout), None if has_started else metadata)


def _format_text(text: str) -> str:
    """Return `text` without any escaped HTML. Only a blank line ends a paragraph, since XML is often indented."""
    if "\n" in text:
        text = "\n".join(map(collapse_whitespace, _BLANK_LINE.split(text)))
    return strip_cell_html(text)


def _join_parts(parts: list[tuple[Field, str]], layout: Layout) -> str:
    """A feed's summary is left out if there is a longer content, which it repeats."""
    if layout.is_feed:
        content_length = sum(len(text) for field, text in parts if _FEED_CONTENTS & {field.name, field.parent})
        parts = [(field, text) for field, text in parts if field not in _FEED_SUMMARIES or len(text) > content_length]
    return "\n".join(text for _, text in parts)
