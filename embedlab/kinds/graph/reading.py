"""Read a graph from files of any registered format, and optional files of node labels."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import IO

from embedlab.base.errors import Cancelled, EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.corpus.decoding import decode_head
from embedlab.corpus.documents import FileReport
from embedlab.corpus.reading.entries import Entry, EntryIterator
from embedlab.corpus.reading.streams import explain_read_error, peek_stream
from embedlab.kinds.contract import Files
from embedlab.kinds.graph.contract import GraphFile, GraphOptions, GraphReader
from embedlab.kinds.graph.edge_list import EdgeList
from embedlab.kinds.graph.graph import Graph
from embedlab.kinds.graph.node_labels import attach_labels
from embedlab.kinds.graph.readers import DEFAULT_READER, READERS, get_reader

_LABEL_FILE = re.compile(r"label|class|nodes|group|communit|标签", re.IGNORECASE)
_EDGE_FILE = re.compile(r"edge|link|边", re.IGNORECASE)
_README_FILE = re.compile(r"readme|licen[cs]e|(?:meta|ent)\.(?!csv|tsv|txt)", re.IGNORECASE)  # meta and ent: KONECT
_XML = re.compile(r"\s*<[?!]")
_HEAD_BYTES = 8192


def read_graph(
    files: Files, label_files: Files, options: GraphOptions, progress: ProgressReporter
) -> tuple[Graph, list[FileReport]]:
    """Return the graph in `files` and a report for each file. Raise EmbedlabError if any file is malformed.

    Among several `files`, a table with a name like labels.csv is read as one of the `label_files`.
    """
    if options.format:
        get_reader(options.format)  # an unknown name is not the error of one file
    edge_list, reports, label_tables = EdgeList(), [], []
    labels: dict[str, str] = {}
    names_by_id: dict[str, str] = {}
    for inputs, is_label_input in ((files, False), (label_files, True)):
        entries = EntryIterator(inputs)

        def report_progress(entries: EntryIterator = entries) -> None:
            progress(ProgressUpdate("Reading the graph", entries.get_progress()))

        for entry in entries:
            reports.append(report := FileReport(entry.name, left_out=entry.skip_reason))
            has_siblings = len(inputs) > 1 or entry.name != inputs[0][0]
            if entry.stream is None or (has_siblings and is_description(entry)):
                report.left_out = entry.skip_reason or "it describes the data"
                continue
            try:
                file = open_graph_file(entry, entry.stream, entries, report, options)
                if is_label_input or (has_siblings and is_label_file(file)):
                    report.format, file.options = "node labels", replace(options, delimiter=None)
                    label_tables.append((report, list(file.table)))
                    continue
                add_file(edge_list, file, report_progress)
            except Cancelled:
                raise
            except Exception as error:
                raise EmbedlabError(f"{entry.name}: {explain_read_error(error).removesuffix('.')}.") from None
            labels |= file.labels
            names_by_id |= file.names_by_id
    if not edge_list.node_indices:
        reasons = "".join(f" {report.name}: {report.left_out}." for report in reports[:5] if report.left_out)
        raise EmbedlabError(f"There is no edge list to read.{reasons}")
    graph = edge_list.build_graph(next(report for report in reports if not report.left_out).notes)
    for report, table in label_tables:
        graph = attach_labels(graph, table, report, options.label_column, names_by_id)
    if not label_tables and any(node_labels := [labels.get(node, "") for node in graph.nodes]):
        graph = replace(graph, labels=node_labels)
    if options.label_column and not graph.labels:
        raise EmbedlabError(f"label_column is {options.label_column!r}, but no node attribute or label file has it.")
    return graph, reports


def open_graph_file(
    entry: Entry, stream: IO[bytes], entries: EntryIterator, report: FileReport, options: GraphOptions
) -> GraphFile:
    head, stream = peek_stream(stream, _HEAD_BYTES)
    return GraphFile(entries.byte_counter.wrap_stream(stream), entry.suffix, decode_head(head), report, options)


def is_description(entry: Entry) -> bool:
    """Return True if `entry`, which is one of several files, is named as their description."""
    return bool(_README_FILE.match(entry.name.rpartition("/")[2]))


def is_label_file(file: GraphFile) -> bool:
    """Return True if `file`, which is one of several, is a table that is named as node labels."""
    basename = file.report.name.rpartition("/")[2]
    is_named = _LABEL_FILE.search(basename) and not _EDGE_FILE.search(basename)
    return bool(is_named) and _recognise_format(file) in (None, get_reader("adjlist"))


def add_file(edge_list: EdgeList, file: GraphFile, report_progress: Callable[[], None]) -> None:
    """Add the edges of `file` to `edge_list`, and record its format in its report."""
    reader = _select_reader(file)
    file.report.format = reader.title
    edge_list.add_edges(reader.read_edges(file), file, report_progress)


def _recognise_format(file: GraphFile) -> GraphReader | None:
    readers = list(map(get_reader, READERS))
    by_suffix = next((reader for reader in readers if file.suffix in reader.suffixes), None)
    matching = [reader for reader in readers if reader.matches and reader.matches(file.head)]
    return by_suffix if by_suffix in matching or not matching else matching[-1]


def _select_reader(file: GraphFile) -> GraphReader:
    """Return the reader for the option `format`, or else for the content, the suffix or the shape of the table."""
    if reader := get_reader(file.options.format) if file.options.format else _recognise_format(file):
        return reader
    if _XML.match(file.head):
        raise EmbedlabError("it is XML, but neither GraphML nor GEXF")
    if not file.options.weight_column or file.options.ignores_weights:
        for reader in map(get_reader, READERS):
            if reader.matches_table and reader.matches_table(file):
                return reader
    return get_reader(DEFAULT_READER)
