"""Utilities that the benchmarks share: a temporary workspace, timers, and gensim as the baseline and the evaluator."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.test.utils import datapath

import embedlab

if TYPE_CHECKING:  # only the public API is imported at run time, so that features.py can time an earlier release
    from embedlab.corpus.view import CorpusView
    from embedlab.workspace.records import CorpusRecord

GENSIM_SETTINGS = {"window": 5, "negative": 5, "sample": 1e-3, "epochs": 5}
GENSIM_METHODS = {
    "skipgram": (Word2Vec, {"sg": 1}),
    "cbow": (Word2Vec, {}),
    "fasttext": (FastText, {"sg": 1, "min_n": 3, "max_n": 6, "bucket": 2_000_000}),
    "skipgram-hs": (Word2Vec, {"sg": 1, "hs": 1, "negative": 0}),
    "cbow-hs": (Word2Vec, {"hs": 1, "negative": 0}),
}
METRIC_TITLES = ["WordSim-353", "SimLex-999", "analogies"]
WORKER_WARM_UP_SECONDS = 15


@contextmanager
def open_temporary_workspace() -> Iterator[embedlab.Workspace]:
    """Yield an empty workspace. Its parent directory is temporary too, and takes files that must be outside it."""
    with tempfile.TemporaryDirectory() as directory:
        (root := Path(directory, "workspace")).mkdir()
        yield embedlab.Workspace(root)


def add_corpus(workspace, source, **options) -> CorpusRecord:
    """Store `source`, which is a sample's name, or a path that is read with the `options` of `embedlab.add`."""
    from embedlab.ingest.corpora import open_corpus

    if Path(source).exists():
        return embedlab.add(source, name=Path(source).name.partition(".")[0], workspace=workspace, **options)
    return open_corpus(workspace, source)


def time_call(function, *arguments, **options):
    """Return the result of calling `function`, and the elapsed seconds."""
    start_time = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start_time


def measure_seconds(function, *arguments, **options):
    return time_call(function, *arguments, **options)[1]


def run_command(workspace, *arguments):
    """Run `embedlab` with `arguments`. Return its JSON output, the elapsed seconds and its peak memory in MB."""
    command = ["/usr/bin/time", "-f", "%e %M", sys.executable, "-m", "embedlab", *map(str, arguments), "--json"]
    environment = os.environ | {"EMBEDLAB_HOME": str(workspace.root)}
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert not process.returncode, process.stderr[-500:]
    seconds, kilobytes = map(float, process.stderr.split()[-2:])
    return json.loads(process.stdout), seconds, kilobytes / 1000


def save_tokens(view: CorpusView, path):
    """Write `view` to `path` in gensim's corpus_file format, one passage a line. Return `path`."""
    words = np.array(view.words, object)
    path.write_text("\n".join(" ".join(words[ids]) for ids in np.split(view.ids, view.starts[1:-1])), "utf-8")
    return path


def train_gensim(path, method, dim, threads, seed=0, **settings):
    """Return gensim's vectors for the tokens in `path`, and the seconds of training alone in its fastest mode."""
    model_class, method_settings = GENSIM_METHODS[method]
    model = model_class(vector_size=dim, workers=threads, seed=seed, **GENSIM_SETTINGS | settings | method_settings)
    model.build_vocab(corpus_file=str(path))
    options = {"corpus_file": str(path), "total_words": model.corpus_total_words, "epochs": model.epochs}
    return model.wv, measure_seconds(model.train, **options)


def match_gensim_settings(method, **overrides):
    """Return embedlab's settings for `method` that correspond to those of `train_gensim`."""
    settings = GENSIM_SETTINGS | overrides | {"centre": False}
    # embedlab's CBOW divides its gradient among the context words, so gensim's learning rate does not carry over.
    settings["rate"] = None if method == "cbow" else 0.025
    if method == "fasttext":
        settings |= {"shortest": 3, "longest": 6, "buckets": 2_000_000}
    if method.endswith("-hs"):
        del settings["negative"]
    return settings


def evaluate_with_gensim(vectors):
    """Return the scores of the KeyedVectors `vectors`, in the order of METRIC_TITLES."""
    pairs = [vectors.evaluate_word_pairs(datapath(name))[1][0] for name in ("wordsim353.tsv", "simlex999.txt")]
    return [*pairs, vectors.evaluate_word_analogies(datapath("questions-words.txt"), restrict_vocab=30_000)[0]]
