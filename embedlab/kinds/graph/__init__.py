"""A graph as a corpus: its nodes are the tokens, and random walks are the passages."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.base.flags import format_flags
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.settings import Settings
from embedlab.kinds.contract import CorpusInfo, CorpusKind, Files, Nouns, Options, Statistic
from embedlab.kinds.graph.readers import READERS
from embedlab.kinds.graph.settings import MAX_STEPS, WALK_SETTINGS
from embedlab.kinds.options import DELIMITER, ENCODING, FORMAT, HEADER, LABEL_COLUMN, InputOption

if TYPE_CHECKING:
    from embedlab.base.arrays import Array
    from embedlab.corpus.corpus import Corpus
    from embedlab.corpus.documents import FileReport
    from embedlab.corpus.samples import Sample
    from embedlab.kinds.graph.graph import Graph

WORD2VEC_DEFAULTS = {"sample": 0, "epochs": 2, "window": 10}  # no subsampling, since hubs are not stop words


class GraphSource(NamedTuple):
    graph: Graph
    files: list[FileReport]
    reading: dict[str, Any] | None = None  # the options that were set, or None if they are unknown


class GraphKind(CorpusKind[GraphSource]):
    name = "graph"
    nouns = Nouns(
        token="node", example="node", held_out="edges", corpus="graph", data="a graph", contexts="the random walks"
    )
    default_metric = "links"
    predictor = "minge"
    token_label_field = "node label"
    too_little_message = "The graph is too small or too random to tell."
    files_help = "the files hold a graph"
    files_label = "Edges: two nodes a line and perhaps a weight, or a matrix, GraphML, GEXF, GML, Pajek or JSON"
    label_files = InputOption(
        "node_labels",
        "a graph's labels: a node and its label a line",
        label="Labels, if any: a node and its label a line",
    )
    options = (
        LABEL_COLUMN,
        ENCODING,
        replace(FORMAT, choices={name: name for name in READERS}),
        DELIMITER,
        HEADER,
        InputOption(
            "weight_column",
            "the column or edge attribute of weights: a name, a number from 1, or none (default: detected)",
            label="Weight column",
        ),
        InputOption(
            "bipartite",
            "whether sources and targets have separate ids, as users and films do (default: detected)",
            bool,
            label="Sources and targets have separate ids",
            is_negatable=True,
        ),
    )
    walk_settings = WALK_SETTINGS
    upload_job = "graph"
    no_notes_message = "No duplicate edge, self-loop or isolated node."

    def read_files(self, files: Files, label_files: Files, options: Options, progress: ProgressReporter) -> GraphSource:
        from embedlab.kinds.graph.contract import GraphOptions
        from embedlab.kinds.graph.reading import read_graph

        graph_options = GraphOptions.from_mapping(options)
        graph, reports = read_graph(files, label_files, graph_options, progress)
        reading = {"node_labels": "LABELS" if label_files else None, **vars(graph_options)}
        return GraphSource(graph, reports, {name: value for name, value in reading.items() if value is not None})

    def preview_files(self, files: Files, options: Options, max_files: int) -> list[tuple[FileReport, list[str]]]:
        from embedlab.kinds.graph.preview import preview_file

        return [preview_file(name, path, options) for name, path in files[:max_files]]

    def read_sample(self, sample: Sample) -> GraphSource:
        from embedlab.corpus.documents import FileReport
        from embedlab.kinds.graph.samples import create_sample_graph

        return GraphSource(create_sample_graph(sample.path), [FileReport(sample.name)])

    def load_source(self, corpus: Corpus) -> GraphSource:
        return GraphSource(_load_graph(corpus), corpus.files, _load_reading(corpus))

    def build_corpus(
        self, source: GraphSource, options: Options, directory: Path, progress: ProgressReporter
    ) -> tuple[Corpus, dict[str, Any]]:
        import numpy as np

        from embedlab.kinds.graph.walks import generate_walks
        from embedlab.kinds.storage import save_sequences

        overrides = {setting.name: options.get(setting.name) for setting in WALK_SETTINGS}
        settings = self.resolve_walk_settings(overrides, len(source.graph.nodes))
        walks = generate_walks(source.graph, settings, progress)
        progress(ProgressUpdate("Saving", 0))
        graph = source.graph.reorder_nodes(np.argsort(-walks.counts, kind="stable"))  # the vocabulary's order
        arrays = {"edges": graph.edges} | ({} if graph.weights is None else {"weights": graph.weights})
        corpus = save_sequences(
            directory, walks, source.files, arrays, {"labels": graph.labels, "reading": source.reading}
        )
        label = self.token_label_field if graph.labels else None
        return corpus, {"label": label, "edges": len(graph.edges), "walks": settings}

    def resolve_walk_settings(self, overrides: Options, node_count: int) -> Settings:
        settings = super().resolve_walk_settings(overrides, node_count)
        if (step_count := node_count * settings["walks"] * settings["walk_length"]) > MAX_STEPS:
            raise EmbedlabError(
                f"walks={settings['walks']} and walk_length={settings['walk_length']} make {step_count:,} steps, "
                f"over the limit of {MAX_STEPS:,}. Lower one of them."
            )
        return settings

    def list_statistics(self, record: CorpusInfo, corpus: Corpus) -> list[Statistic]:
        graph = _load_graph(corpus)
        return [
            Statistic("nodes", "Nodes", record.vocabulary, is_vocabulary_size=True),
            Statistic("edges", "Edges" if graph.weights is None else "Weighted edges", len(graph.edges)),
        ]

    def load_degrees(self, corpus: Corpus) -> Array:
        return _load_graph(corpus).degrees

    def get_method_defaults(self, record: CorpusInfo, method: str) -> Settings:
        from embedlab.methods import get_method

        if not {"sample", "window"} <= {setting.name for setting in get_method(method).settings}:
            return {}
        if method != "skipgram":
            return dict(WORD2VEC_DEFAULTS)
        # Walks repeat the same few pairs, which skip-gram overfits at its usual learning rate.
        return WORD2VEC_DEFAULTS | {"rate": 0.0125, "epochs": 1 if record.tokens >= 400 * record.vocabulary else 2}

    def load_labels(self, corpus: Corpus, field: str) -> list[str]:
        return _load_graph(corpus).labels or []

    def format_setup_commands(self, record: CorpusInfo, corpus: Corpus, min_count: int, label: str | None) -> str:
        from embedlab.corpus.samples import load_samples

        if record.sample:
            return ""
        flags = format_flags({"name": record.name, **record.walks})
        if not (first_file := corpus.files[0]).format and first_file.name in load_samples():
            return shlex.join(["embedlab", "prepare", first_file.name, *flags])
        if (reading := _load_reading(corpus)) is None:
            reading = {"node_labels": "LABELS" if record.label else None}
        return shlex.join(["embedlab", "add", "FILES", "--graph", *format_flags(reading), *flags])


def _load_reading(corpus: Corpus) -> dict[str, Any] | None:
    try:
        return corpus.load_json("reading")
    except FileNotFoundError:  # versions up to 0.2.0 did not store it
        return None


def _load_graph(corpus: Corpus) -> Graph:
    from embedlab.kinds.graph.graph import load_graph

    return load_graph(corpus)


KIND = GraphKind()
