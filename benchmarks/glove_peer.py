"""Compare GloVe's time and scores with those of glove-python, at the same dimension, window, epochs and thread count.

python benchmarks/glove_peer.py CORPUS PYTHON

PYTHON is an interpreter that has the package glove-python-binary, whose newest build is for Python 3.8.
"""

import argparse
import subprocess

import numpy as np
from common import METRIC_TITLES, add_corpus, evaluate_with_gensim, open_temporary_workspace, save_tokens
from gensim.models import KeyedVectors
from tabulate import tabulate

import embedlab

PEER_SCRIPT = """
import sys, time, numpy, glove
dim, window, epochs, threads = map(int, sys.argv[2:])
passages = [line.split() for line in open(sys.argv[1], encoding="utf-8")]
start_time, corpus, model = time.perf_counter(), glove.Corpus(), glove.Glove(no_components=dim)
corpus.fit(passages, window=window)
model.fit(corpus.matrix, epochs=epochs, no_threads=threads)
seconds = time.perf_counter() - start_time
numpy.savez(sys.argv[1], seconds=seconds, words=list(corpus.dictionary), vectors=model.word_vectors)
"""


def train_peer(python, path, settings):
    """Return glove-python's vectors for the tokens in `path`, and the seconds of counting and training."""
    values = [str(settings[name]) for name in ("dim", "window", "epochs", "threads")]
    subprocess.run([python, "-W", "ignore", "-c", PEER_SCRIPT, path, *values], check=True)
    with np.load(f"{path}.npz") as result:
        vectors = KeyedVectors(settings["dim"])
        vectors.add_vectors(result["words"].tolist(), result["vectors"])
        return vectors, float(result["seconds"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="with a vocabulary of at most 30,000 words, all of which the analogies search")
    parser.add_argument("python")
    arguments = parser.parse_args()
    with open_temporary_workspace() as workspace:
        embedlab.train("lee-news", "glove", workspace=workspace)  # compiles the kernels
        corpus = add_corpus(workspace, arguments.corpus, min_count=5)
        path = save_tokens(workspace.load_corpus(corpus).text.drop_rare_words(5), workspace.root.parent / "tokens.txt")
        model = embedlab.train(corpus, "glove", workspace=workspace)
        runs = {
            "embedlab": (model.keyed_vectors(), model.record.seconds),
            "glove-python": train_peer(arguments.python, path, model.record.settings),
        }
    rows = [[name, seconds, *evaluate_with_gensim(vectors)] for name, (vectors, seconds) in runs.items()]
    print(tabulate(rows, ["", "seconds", *METRIC_TITLES], floatfmt=["", ".1f", ".3f", ".3f", ".3f"]))


if __name__ == "__main__":
    main()
