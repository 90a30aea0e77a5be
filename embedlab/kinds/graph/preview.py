"""Show how a graph's file would be read, from its start alone."""

from pathlib import Path

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import FileReport
from embedlab.corpus.reading.entries import EntryIterator
from embedlab.corpus.reading.streams import explain_read_error
from embedlab.kinds.contract import Options
from embedlab.kinds.graph.contract import GraphOptions, PreviewUnavailableError
from embedlab.kinds.graph.edge_list import EdgeList
from embedlab.kinds.graph.reading import add_file, is_description, is_label_file, open_graph_file

PREVIEW_EDGE_COUNT = 5


def preview_file(name: str, path: Path, options: Options) -> tuple[FileReport, list[str]]:
    """Read the start of a graph's file, or of the first file of edges in an archive.

    Args:
        name: The file's display name, with its suffix.
        path: Its content.
        options: The values of the graph kind's options.

    Returns:
        The file's report, and its first edges as text, such as "a – b, 2.5". If the file or an option is invalid, the
        report's `left_out` says why, and there are no edges.
    """
    report, edge_list = FileReport(name, left_out="it has no file of edges"), EdgeList()
    try:
        entries = EntryIterator([(name, path)])
        for entry in entries:
            if entry.stream is None or (entry.name != name and is_description(entry)):
                report.left_out = entry.skip_reason if entry.name == name else report.left_out
                continue
            file = open_graph_file(
                entry, entry.stream, entries, FileReport(entry.name), GraphOptions.from_mapping(options)
            )
            if entry.name != name and is_label_file(file):
                continue
            report, file.is_preview = file.report, True
            add_file(edge_list, file, lambda: None)
            if not file.is_truncated:
                edge_list.build_graph(report.notes)  # for its notes and errors
            return report, edge_list.format_edges(PREVIEW_EDGE_COUNT)
    except PreviewUnavailableError:
        report.add_note("The file is too large to show its first edges")
    except Exception as error:
        report.left_out = (str(error) if isinstance(error, EmbedlabError) else explain_read_error(error)).removesuffix(
            "."
        )
    return report, []
