"""Compare ten default sweeps, and ten with three seeds at every point, with one that has ten seeds at every point.

python benchmarks/sweep_verdicts.py CORPUS... [--workspace DIRECTORY]

CORPUS is a path, a sample's name, or planted-K for a generated corpus of dimension K. The sweeps share their points.
"""

import argparse
from collections import Counter
from statistics import fmean

from common import add_corpus, open_temporary_workspace

import embedlab
from embedlab.dimension.grid import GRID_DIMS
from embedlab.evaluation.planted import generate_planted_text

REPEAT_COUNT = 10


def load_corpus(workspace, source):
    if not source.startswith("planted-"):
        return add_corpus(workspace, source)
    dim = int(source.removeprefix("planted-"))
    return embedlab.add(texts=generate_planted_text(dim, seed=dim), name=source, workspace=workspace)


def compare_verdicts(workspace, corpus):
    results = {
        name: [embedlab.sweep(corpus, seeds=seeds, seed=seed, workspace=workspace) for seed in range(REPEAT_COUNT)]
        for name, seeds in (("three seeds", 3), ("default", None))
    }
    dims = sorted({dim for result in results["three seeds"] for dim in result.dims})
    expected = embedlab.sweep(corpus, dims=dims, seeds=10, workspace=workspace).recommended
    print(f"{corpus.name}: ten seeds recommend {expected}")
    for name, repeats in results.items():
        recommended = [result.recommended for result in repeats]
        distance = fmean(abs(GRID_DIMS.index(dim) - GRID_DIMS.index(expected)) for dim in recommended)
        model_count = fmean(len(result.points) for result in repeats)
        print(f"  {name}: {dict(Counter(recommended))}, {distance:.1f} grid steps away, {model_count:.1f} models")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--workspace", type=embedlab.Workspace, help="keeps the points, so that a run can be resumed")
    arguments = parser.parse_args()
    with open_temporary_workspace() as temporary:
        workspace = arguments.workspace or temporary
        for source in arguments.corpora:
            compare_verdicts(workspace, load_corpus(workspace, source))


if __name__ == "__main__":
    main()
