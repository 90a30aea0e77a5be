"""Infer from the start of an XML file which element is a record, and which elements are inline."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from embedlab.corpus.reading.readers.xml.fields import count_words
from embedlab.corpus.reading.xml_events import END, START, Event

FORMATTING_NAMES = {"a", "b", "i", "u", "em", "strong", "span", "hi", "sub", "sup", "italic", "bold", "emphasis"}
TOKEN_NAMES = {"w", "word", "tok", "token", "pc"}
_PARAGRAPH_NAMES = {
    *("p", "para", "paragraph", "s", "seg", "l", "line", "li", "tr", "td", "br", "h1", "h2", "h3", "title", "head"),
    *("div", "sec", "section", "sect1", "sect2", "note", "footnote", "fn"),
}
_FEED_ROOTS = {"rss": "item", "RDF": "item", "feed": "entry"}
_RECORD_NAMES = {"row", "record", "PubmedArticle"}  # a file may have only one


@dataclass(frozen=True)
class Layout:
    record_name: str
    inline_names: frozenset[str]
    is_feed: bool


@dataclass
class _OpenElement:
    name: str
    word_count: int = 0
    has_text: bool = False
    children: Counter[str] = field(default_factory=Counter)


def infer_layout(sample: Sequence[Event]) -> Layout:
    """The record is the outermost repeated element that holds most of the words, or else the root."""
    stack, root = [_OpenElement("")], sample[0][1]
    word_counts, open_counts = Counter[str](), Counter[str]()
    depths: dict[str, int] = {}
    repeated_names, inline_names = set(_RECORD_NAMES), set(TOKEN_NAMES)

    def close_element() -> None:
        element = stack.pop()
        stack[-1].word_count += element.word_count
        open_counts[element.name] -= 1
        if not open_counts[element.name]:
            word_counts[element.name] += element.word_count
        if element.has_text:
            inline_names.update(element.children)
        elif element.name.lower() in _PARAGRAPH_NAMES:
            inline_names.update(FORMATTING_NAMES.intersection(element.children))

    for kind, value, attributes in sample:
        if kind == START:
            stack[-1].children[value] += 1
            if stack[-1].children[value] > 1:
                repeated_names.add(value)
            depths[value] = min(depths.get(value, len(stack)), len(stack))
            open_counts[value] += 1
            stack.append(_OpenElement(value, sum(map(count_words, attributes.values()))))
        elif kind == END:
            close_element()
        elif not value.isspace():
            stack[-1].has_text = True
            stack[-1].word_count += count_words(value)
    while len(stack) > 1:
        close_element()

    inline = frozenset(name for name in inline_names if name.lower() not in _PARAGRAPH_NAMES)
    if _FEED_ROOTS.get(root) in depths:
        return Layout(_FEED_ROOTS[root], inline - {_FEED_ROOTS[root]}, is_feed=True)
    candidates = [
        name
        for name in depths
        if name in repeated_names
        and 2 * word_counts[name] > stack[0].word_count
        and name not in inline
        and name.lower() not in _PARAGRAPH_NAMES
    ]
    record_name = min(candidates, key=depths.__getitem__, default=root)
    return Layout(record_name, inline - {record_name}, is_feed=False)
