"""Cached machine code is used only while every source that it was compiled from is unchanged."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import embedlab
from embedlab.corpus.view import CorpusView
from embedlab.methods import get_method, skipgram

SIGMOID_COEFFICIENT = "472.5"


def print_vectors_and_cache_hits():
    ids = np.tile(np.arange(8, dtype=np.int32), 50)
    view, method = CorpusView(list("abcdefgh"), np.full(8, 50), ids, np.array([0, 400])), get_method("skipgram")
    vectors = method.train(
        view, method.resolve_settings({"sample": 0, "epochs": 2}, token_count=400, vocabulary_size=8, dim=4)
    ).vectors
    print(vectors.tobytes().hex(), len(skipgram.train_passages.stats.cache_hits))


def test_a_changed_gradient_is_recompiled_and_unrelated_changes_keep_the_cache(tmp_path):
    package = shutil.copytree(Path(embedlab.__file__).parent, tmp_path / "embedlab")

    def train_in_subprocess():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, __file__], env=environment, text=True).split()

    vectors, _ = train_in_subprocess()
    with (package / "cli/__init__.py").open("a") as file:
        file.write("# unrelated to the kernel\n")
    assert train_in_subprocess() == [vectors, "1"]

    objective = package / "methods/word2vec/objective.py"
    source = objective.read_text("utf-8")
    assert SIGMOID_COEFFICIENT in source
    objective.write_text(source.replace(SIGMOID_COEFFICIENT, "400.0"), "utf-8")
    changed_vectors, cache_hits = train_in_subprocess()
    assert (changed_vectors != vectors, cache_hits) == (True, "0")


if __name__ == "__main__":
    print_vectors_and_cache_hits()
