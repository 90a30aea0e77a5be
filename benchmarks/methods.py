"""Time and score every method at its defaults against gensim's skip-gram, and co-occurrence counting against scipy.

python benchmarks/methods.py CORPUS [METHOD...]
"""

import argparse
import sys
from functools import partial

import numpy as np
from common import (
    METRIC_TITLES,
    add_corpus,
    measure_seconds,
    open_temporary_workspace,
    run_command,
    save_tokens,
    train_gensim,
)
from scipy import sparse
from tabulate import tabulate

import embedlab
from embedlab.corpus.view import CorpusView
from embedlab.methods import METHODS, get_method
from embedlab.methods.cooccurrence import count_cooccurrences
from embedlab.methods.cost import CorpusSize
from embedlab.training.scoring import compute_scores

SWEEP_DIMS = [8, 16, 32, 48, 64, 96, 128, 192, 256]
METRIC_KEYS = ["wordsim-353", "simlex-999", "google"]
HEADERS = ["method", "seconds", "÷ gensim", "estimate", "peak MB", "estimated MB", *METRIC_TITLES, "perplexity"]


def count_with_scipy(view: CorpusView, window):
    passage_ids, size = np.repeat(np.arange(view.passage_count, dtype=np.int32), np.diff(view.starts)), len(view.words)
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for distance in range(1, window + 1):
        in_passage = passage_ids[distance:] == passage_ids[:-distance]
        pairs = view.ids[:-distance][in_passage], view.ids[distance:][in_passage]
        counts += sparse.coo_array((np.ones(len(pairs[0]), np.float32), pairs), (size, size)).tocsr()
    return counts + counts.T


def run_baselines(workspace: embedlab.Workspace, corpus):
    """Print the times of counting, a PPMI-SVD sweep and gensim's skip-gram. Return gensim's seconds."""
    view = workspace.load_corpus(corpus).text.drop_rare_words(5)
    get_method("ppmi-svd").warm_up()
    rounds = [[measure_seconds(count, view, 5) for count in (count_cooccurrences, count_with_scipy)] for _ in range(3)]
    seconds, scipy_seconds = np.median(rounds, axis=0)
    print(f"Counting: {seconds:.2f} s against scipy's {scipy_seconds:.2f} s, {scipy_seconds / seconds:.1f}x")

    time_sweep = partial(measure_seconds, embedlab.sweep, corpus, "ppmi-svd", workspace=workspace)
    time_sweep(dims=[2])  # caches the counts and loads the test sets
    single, full = (time_sweep(dims=dims, seed=len(dims)) for dims in ([256], SWEEP_DIMS))
    print(f"A PPMI-SVD sweep: {full:.1f} s for nine dimensions, {single:.1f} s for 256, {full / single:.2f} times")

    _, gensim_seconds = train_gensim(save_tokens(view, workspace.root / "tokens.txt"), "skipgram", 96, 2)
    print(f"gensim's skip-gram: {gensim_seconds:.1f} s", flush=True)
    return gensim_seconds


def measure_method(workspace: embedlab.Workspace, corpus, method, gensim_seconds):
    """Train `method` in a new process, without cached co-occurrence counts. Return its row for HEADERS."""
    for path in workspace.corpora.get_directory(corpus).glob("derived/*/window-*.npz"):
        path.unlink()
    summary, _, peak_mb = run_command(workspace, "train", corpus.name, "--method", method)
    cost = get_method(method).estimate_cost(CorpusSize(corpus.tokens, corpus.vocabulary), summary["settings"])
    scores = compute_scores(workspace, None, embedlab.load(summary["name"], workspace=workspace).embedding, METRIC_KEYS)
    costs = [summary["seconds"], summary["seconds"] / gensim_seconds, cost.seconds, peak_mb, cost.bytes / 1e6]
    return [method, *costs, *(scores[key].value for key in METRIC_KEYS), summary["measures"].get("perplexity")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a file of lower-case, space-separated tokens, or a sample's name")
    parser.add_argument("methods", nargs="*", default=list(METHODS))
    parser.add_argument("--no-baselines", action="store_true")
    arguments, rows = parser.parse_args(), []
    with open_temporary_workspace() as workspace:
        corpus = add_corpus(workspace, arguments.corpus, min_count=5)
        gensim_seconds = np.nan if arguments.no_baselines else run_baselines(workspace, corpus)
        for method in arguments.methods:
            rows.append(measure_method(workspace, corpus, method, gensim_seconds))
            print(*rows[-1], file=sys.stderr)
    print(tabulate(rows, HEADERS, floatfmt=["", ".1f", ".2f", ".1f", ".0f", ".0f", ".3f", ".3f", ".3f", ".0f"]))


if __name__ == "__main__":
    main()
