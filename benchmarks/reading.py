"""Time the reading of raw text against gensim's tokenising and vocabulary building, in one process.

python benchmarks/reading.py ENGLISH.txt [CHINESE.txt]

The Chinese baseline needs `pip install jieba`.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from common import measure_seconds, open_temporary_workspace
from gensim.models import Word2Vec
from gensim.utils import simple_preprocess

import embedlab

ROUNDS = 3


def time_embedlab(path):
    with open_temporary_workspace() as workspace:
        return measure_seconds(embedlab.add, path, name="corpus", workspace=workspace)


def build_gensim_vocabulary(path, tokenise):
    with path.open(encoding="utf-8") as lines:
        Word2Vec().build_vocab([tokenise(line) for line in lines])


def compare_with_gensim(path, tokenise):
    time_embedlab(path)  # loads the modules and dictionaries, as the baseline has already
    rounds = [(time_embedlab(path), measure_seconds(build_gensim_vocabulary, path, tokenise)) for _ in range(ROUNDS)]
    seconds, gensim_seconds = map(median, zip(*rounds, strict=True))
    print(f"{path.name}: {seconds:.2f} s against {gensim_seconds:.2f} s, {gensim_seconds / seconds:.1f}x")
    with tempfile.TemporaryDirectory() as directory:
        prefix_path, content = Path(directory, "prefix.txt"), path.read_bytes()
        prefix_path.write_bytes(content[: content.index(b"\n", len(content) // 10)])
        prefix_seconds = median(time_embedlab(prefix_path) for _ in range(ROUNDS))
    print(f"  ten times the text takes {seconds / prefix_seconds:.1f} times as long")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Path)
    parser.add_argument("chinese", type=Path, nargs="?")
    arguments = parser.parse_args()
    compare_with_gensim(arguments.english, simple_preprocess)
    if arguments.chinese:
        import jieba

        jieba.initialize()
        compare_with_gensim(arguments.chinese, jieba.lcut)


if __name__ == "__main__":
    main()
