"""Compare word2vec's speed and scores with gensim's, alternately, with the same settings and thread count.

python benchmarks/word2vec.py CORPUS
"""

import argparse

import numpy as np
from common import (
    GENSIM_METHODS,
    METRIC_TITLES,
    add_corpus,
    evaluate_with_gensim,
    match_gensim_settings,
    open_temporary_workspace,
    train_gensim,
)
from tabulate import tabulate

import embedlab


def measure_method(workspace, corpus, method, arguments):
    """Return a table row for gensim, for embedlab with gensim's settings, and for embedlab's defaults."""
    shared_settings = {"window": arguments.window, "negative": arguments.negative}
    matched_settings = match_gensim_settings(method, dim=arguments.dim, threads=arguments.threads, **shared_settings)
    runs = {"gensim": [], "same settings": [], "our defaults": []}
    for seed in range(arguments.seeds):
        vectors, seconds = train_gensim(
            arguments.corpus, method, arguments.dim, arguments.threads, seed, **shared_settings
        )
        runs["gensim"].append([seconds, *evaluate_with_gensim(vectors)])
        for name, settings in (("same settings", matched_settings), ("our defaults", {})):
            model = embedlab.train(corpus, method, workspace=workspace, seed=seed, **settings)
            runs[name].append([model.record.seconds, *evaluate_with_gensim(model.keyed_vectors())])
    means = {name: np.mean(results, axis=0) for name, results in runs.items()}
    return [[method, name, means["gensim"][0] / mean[0], *mean] for name, mean in means.items()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a file of lower-case, space-separated tokens, one paragraph a line")
    parser.add_argument("--methods", nargs="+", choices=GENSIM_METHODS, default=list(GENSIM_METHODS))
    parser.add_argument("--dim", type=int, default=96)
    parser.add_argument("--window", type=int, default=5)
    parser.add_argument("--negative", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    with open_temporary_workspace() as workspace:
        corpus = add_corpus(workspace, arguments.corpus, min_count=5)
        rows = [row for method in arguments.methods for row in measure_method(workspace, corpus, method, arguments)]
    headers = ["method", "", "speed-up", "seconds", *METRIC_TITLES]
    print(tabulate(rows, headers, floatfmt=["", "", ".1f", ".2f", ".3f", ".3f", ".3f"]))


if __name__ == "__main__":
    main()
