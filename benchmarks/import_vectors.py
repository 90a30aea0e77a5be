"""Time the import of a word2vec text file against gensim's load_word2vec_format, alternately in one process.

python benchmarks/import_vectors.py

By default the file holds 400,000 x 100 random numbers with five decimals, like GloVe's. embedlab's time includes
validating the rows and storing and opening the model, and in the first run importing its modules.
"""

import argparse

import numpy as np
from common import open_temporary_workspace, time_call
from gensim.models import KeyedVectors
from tabulate import tabulate

import embedlab


def write_random_vectors(path, word_count, dim, decimals):
    vectors, row_format = np.random.default_rng(0).normal(0, 0.4, (word_count, dim)), f" %.{decimals}f" * dim + "\n"
    with path.open("w") as file:
        file.write(f"{word_count} {dim}\n")
        file.writelines(f"word{row}" + row_format % tuple(vector.tolist()) for row, vector in enumerate(vectors))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"words": 400_000, "dim": 100, "decimals": 5, "runs": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments, rows = parser.parse_args(), []
    with open_temporary_workspace() as workspace:
        write_random_vectors(path := workspace.root / "vectors.txt", arguments.words, arguments.dim, arguments.decimals)
        for run in range(arguments.runs):
            model, seconds = time_call(lambda: embedlab.import_vectors(path, workspace=workspace))
            expected, gensim_seconds = time_call(KeyedVectors.load_word2vec_format, path)
            is_identical = model.words == expected.index_to_key and np.array_equal(model.vectors, expected.vectors)
            rows.append([run + 1, gensim_seconds, seconds, gensim_seconds / seconds, is_identical])
    print(tabulate(rows, ["run", "gensim", "embedlab", "speed-up", "identical"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
