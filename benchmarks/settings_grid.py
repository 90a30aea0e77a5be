"""Compare skip-gram's speed with gensim's while one setting at a time leaves the reference settings.

python benchmarks/settings_grid.py [--method METHOD]

The text is random, with Zipf's distribution, so that its vocabulary can have any size.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from common import GENSIM_METHODS, match_gensim_settings, save_tokens, train_gensim

from embedlab.base.progress import ignore_progress
from embedlab.corpus.view import CorpusView, reindex_by_frequency
from embedlab.methods import get_method
from embedlab.training.train import time_training

REFERENCE = {"dim": 100, "window": 5, "negative": 5, "words": 50_000}
VALUES = {
    "dim": [8, 17, 33, 64, 100, 128, 129, 256, 300],
    "window": [2, 6, 7, 10, 15],
    "negative": [1, 2, 6, 10, 20],
    "words": [5_000, 500_000],
}
PASSAGE_LENGTH, THREADS = 80, 2


def generate_view(word_count):
    """Return a text of at least 1.6M tokens, in which each of `word_count` words occurs."""
    rng, weights = np.random.default_rng(0), 1 / np.arange(3, word_count + 3)
    sampled = rng.choice(word_count, max(1_600_000, 8 * word_count) - word_count, p=weights / weights.sum())
    ids = rng.permutation(np.concatenate([sampled, np.arange(word_count)])).astype(np.int32)
    words, counts = reindex_by_frequency([f"w{index}" for index in range(word_count)], ids)
    return CorpusView(words, counts, ids, np.arange(0, len(ids) + 1, PASSAGE_LENGTH))


def measure_speedup(method, view, path, dim, **settings):
    """Return gensim's seconds for one epoch, and the mean of our five, which include the set-up."""
    _, gensim_seconds = train_gensim(path, method, dim, THREADS, epochs=1, min_count=1, **settings)
    overrides = match_gensim_settings(method, dim=dim, threads=THREADS, **settings)
    sizes = {"token_count": len(view.ids), "vocabulary_size": len(view.words), "dim": dim}
    _, seconds = time_training(method, view, get_method(method).resolve_settings(overrides, **sizes), ignore_progress)
    return gensim_seconds, seconds / overrides["epochs"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=GENSIM_METHODS, default="skipgram")
    method, speedups, texts = parser.parse_args().method, [], {}
    with tempfile.TemporaryDirectory() as directory:
        for name, value in ((name, value) for name, values in VALUES.items() for value in values):
            settings = REFERENCE | {name: value}
            if (word_count := settings.pop("words")) not in texts:
                view = generate_view(word_count)
                texts[word_count] = view, save_tokens(view, Path(directory, f"{word_count}.txt"))
            gensim_seconds, seconds = measure_speedup(method, *texts[word_count], **settings)
            speedups.append(gensim_seconds / seconds)
            print(
                f"{name} {value}: {seconds:.2f} s against {gensim_seconds:.1f}, {speedups[-1]:.1f}x",
                flush=True,
            )
    print(f"Worst {min(speedups):.1f}x, median {median(speedups):.1f}x")


if __name__ == "__main__":
    main()
