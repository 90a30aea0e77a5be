"""Measure the benchmark score that each way of choosing a dimension loses, relative to the best on a grid.

python benchmarks/choice.py CORPUS [--pairs FILE]... [--analogies FILE]...

Without test sets, the English benchmarks are used.
"""

import argparse
from statistics import fmean

from common import add_corpus, open_temporary_workspace
from tabulate import tabulate

import embedlab
from embedlab.base.progress import ignore_progress
from embedlab.dimension.rule import suggest_dim
from embedlab.studies.pip import PipStudy

GRID_DIMS = [8, 16, 32, 48, 64, 96, 128, 192, 256, 384]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--pairs", action="append", default=[])
    parser.add_argument("--analogies", action="append", default=[])
    parser.add_argument("--seeds", type=int, default=3)
    options = vars(parser.parse_args())

    with open_temporary_workspace() as workspace:
        corpus = add_corpus(workspace, options.pop("corpus"))
        choices = {
            "held-out score": embedlab.sweep(corpus, score="held-out", workspace=workspace, **options).recommended,
            "the rule": suggest_dim(corpus.vocabulary),
            "PIP loss": PipStudy.plan(workspace, corpus).run_study(workspace, ignore_progress).dim,
            "plain 100": 100,
            "plain 300": 300,
        }
        choices = {name: dim for name, dim in choices.items() if dim}  # on too little text, there is no recommendation
        result = embedlab.sweep(corpus, dims=[*GRID_DIMS, *choices.values()], workspace=workspace, **options)

    keys = [key for key in result.study.scores if ":" in key] or ["wordsim-353", "simlex-999", "google"]
    means = {dim: fmean(result.get_score(key, dim) for key in keys) for dim in result.dims}
    rows = [[dim, *(result.get_score(key, dim) for key in ("held-out", *keys)), mean] for dim, mean in means.items()]
    print(tabulate(rows, ["dim", "held-out", *(key.split(":")[-1] for key in keys), "mean"], floatfmt=".4f"), "\n")
    rows = [[name, dim, max(means.values()) - means[dim]] for name, dim in choices.items()]
    print(tabulate(rows, ["", "dim", "loss"], floatfmt=".3f"))


if __name__ == "__main__":
    main()
