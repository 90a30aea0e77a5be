"""Check that a default sweep recovers a planted dimension k: it should recommend between 0.75k and 2k.

python benchmarks/planted.py [K...]
"""

import argparse

from common import open_temporary_workspace
from tabulate import tabulate

import embedlab
from embedlab.evaluation.planted import generate_planted_text

METHODS = ["skipgram", "ppmi-svd"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dims", nargs="*", type=int, default=[4, 6, 8, 12, 16, 24, 32, 48])
    rows = []
    with open_temporary_workspace() as workspace:
        for k in parser.parse_args().dims:
            corpus = embedlab.add(texts=generate_planted_text(k, seed=k), name=f"planted-{k}", workspace=workspace)
            dims = [embedlab.sweep(corpus, method, workspace=workspace).recommended for method in METHODS]
            rows.append([k, *dims, "yes" if all(dim and 0.75 * k <= dim <= 2 * k for dim in dims) else "NO"])
    print(tabulate(rows, ["planted", *METHODS, "in range"]))


if __name__ == "__main__":
    main()
