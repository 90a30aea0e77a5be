"""Pajek's .net and .paj files.

networkx's reader is not used. It takes the neighbours in *Edgeslist for weights, treats every section after the first
as edges, merges vertices that share a label, and fails on two-mode networks and on vertices that are not listed.
"""

import re
from collections.abc import Iterator
from itertools import chain, groupby

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.tables import iter_lines
from embedlab.kinds.graph.attributes import name_nodes
from embedlab.kinds.graph.cells import parse_float, parse_weight
from embedlab.kinds.graph.contract import Edge, GraphFile, GraphReader, check_edge_count

_START = re.compile(r"(?:\s*+[%#].*+)*+\s*+\*(?:network|vertices)\b", re.IGNORECASE)
_VERTEX = re.compile(r'(\S+)\s*(?:"(.*?)"(?!\S)|(\S*))')


def read_edges(file: GraphFile) -> Iterator[Edge]:
    if file.options.weight_column and not file.options.ignores_weights:
        raise EmbedlabError(f"weight_column must be none for Pajek, not {file.options.weight_column!r}")
    vertices = _Vertices()
    for section, arguments, lines in _iter_sections(file):
        if section == "*vertices" and not vertices.count:
            vertices.read_section(file, arguments, lines)
            yield from ((name, "", None) for name in vertices.names.values())
        elif section in ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy"):
            file.report.add_note(f"The file was read up to its {section} section")
            return
        elif section in ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"):
            parse_lines = _parse_matrix if section == "*matrix" else _parse_lists if "list" in section else _parse_pairs
            for line, source, target, cell in parse_lines(lines, vertices):
                if section.startswith("*arcs"):
                    file.note_directions()
                weight = None if file.options.ignores_weights else parse_weight(cell, f"at line {line}")
                # Programs write a weight of 1 for every edge of an unweighted graph.
                yield vertices.get_name(source, line), vertices.get_name(target, line), None if weight == 1 else weight
        elif vertices.count or section not in ("*network", "*description"):
            raise EmbedlabError(f"it must have one network, with *Vertices and then edges, but it has {section[:30]}")


type _Lines = Iterator[tuple[int, str]]  # each with its number
type _Entries = Iterator[tuple[int, str, str, str]]  # the line number, two vertex numbers and the weight


class _Vertices:
    def __init__(self) -> None:
        self.count = self.first_mode_count = 0
        self.names: dict[int, str] = {}
        self._used_names: set[str] = set()

    def read_section(self, file: GraphFile, arguments: list[str], lines: _Lines) -> None:
        if not arguments or not all(map(str.isdecimal, arguments)):
            raise EmbedlabError(f"*Vertices must be followed by their number, not “{' '.join(arguments)[:30]}”")
        self.count, self.first_mode_count = int(arguments[0]), int(arguments[1]) if arguments[1:] else 0
        labels = {}
        for line, text in lines:
            if match := _VERTEX.match(text):
                labels[self._parse_number(match[1], line)] = match[2] or match[3] or ""
                check_edge_count(len(labels) // 2)
        self.names = name_nodes(file, labels)
        self._used_names = set(self.names.values())

    def get_name(self, cell: str, line: int) -> str:
        number = self._parse_number(cell, line)
        return self.names.get(number) or (f"({number})" if str(number) in self._used_names else str(number))

    def _parse_number(self, cell: str, line: int) -> int:
        if not cell.isdecimal() or (number := int(cell)) > self.count:
            raise EmbedlabError(f"line {line} has “{cell[:30]}” in place of a vertex number up to {self.count:,}")
        return number


def _iter_sections(file: GraphFile) -> Iterator[tuple[str, list[str], _Lines]]:
    """Yield each section's keyword in lower case, the arguments after it, and its lines."""
    section_line = 0

    def find_section(line: tuple[int, str]) -> int:
        nonlocal section_line
        section_line = line[0] if line[1][0] == "*" else section_line
        return section_line

    lines = enumerate(map(str.strip, iter_lines(file.decode_blocks())), 1)
    for _, group in groupby((line for line in lines if line[1][:1] not in "%#"), find_section):
        keyword, *arguments = next(group)[1].split()
        yield keyword.lower(), arguments, group  # noqa: B031 - its first line was the heading


def _parse_pairs(lines: _Lines, vertices: _Vertices) -> _Entries:
    for line, text in lines:
        source, target, weight, *_ = chain(text.split(None, 3), ["", ""])
        yield line, source, target, "" if weight.isalpha() else weight  # a letter starts a drawing parameter


def _parse_lists(lines: _Lines, vertices: _Vertices) -> _Entries:
    for line, text in lines:
        source, *targets = text.split()
        yield from ((line, source, target, "") for target in targets)


def _parse_matrix(lines: _Lines, vertices: _Vertices) -> _Entries:
    offset, index = vertices.first_mode_count, -1
    width = max(1, vertices.count - offset)
    for index, (line, cell) in enumerate((line, cell) for line, text in lines for cell in text.split()):
        if parse_float(cell) != 0:
            yield line, str(index // width + 1), str(index % width + offset + 1), cell
    if (index + 1) % width:
        raise EmbedlabError(f"*Matrix has {index + 1:,} values, which do not fill rows of {width:,}")


READER = GraphReader("Pajek", read_edges, (".paj", ".pajek"), _START.match)
