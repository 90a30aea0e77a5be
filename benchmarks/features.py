"""Time every feature as a command and as a Python call, against another library's call where there is one.

python benchmarks/features.py CORPUS [--skip sweep race ...] [--once stability ...]

A command's time includes starting Python. The Python calls and the baselines run in one warm process. Linux only.
"""

import argparse
import sys
from functools import partial

from common import evaluate_with_gensim, measure_seconds, open_temporary_workspace, run_command
from gensim.models import KeyedVectors
from sklearn.decomposition import PCA
from tabulate import tabulate

import embedlab


def list_features(workspace, path, word):
    """Return each feature's command, Python call and baseline. Later features use the items that earlier ones store."""
    file = workspace.root.parent / "vectors.txt"

    def bind(name, /, *arguments, **options):
        return partial(getattr(embedlab, name), *arguments, **options, workspace=workspace)

    load = bind("load", "m")
    return {
        "add": (["add", path, "--name", "c"], bind("add", path, name="c"), None),
        "train": (["train", "c", "--name", "m"], bind("train", "c", name="m"), None),
        "neighbours": (["neighbours", "m", word], lambda: load().neighbours(word), lambda kv: kv.most_similar(word)),
        "export": (["export", "m", file], lambda: load().export(file), lambda kv: kv.save_word2vec_format(file)),
        "import": (
            ["import", file, "--name", "i"],
            bind("import_vectors", file, name="i"),
            lambda _: KeyedVectors.load_word2vec_format(file),
        ),
        "evaluate, imported": (
            ["evaluate", "i"],
            bind("evaluate", "i"),
            lambda kv: "money" in kv and evaluate_with_gensim(kv),
        ),
        "evaluate": (["evaluate", "m"], bind("evaluate", "m"), None),
        "too wide?": (["shrink", "i"], bind("survival", "i"), None),
        "shrink": (
            ["shrink", "m", "--dim", 16, "--name", "s"],
            bind("shrink", "m", 16, name="s"),
            lambda kv: PCA(16).fit_transform(kv.vectors),
        ),
        "compare": (["compare", "m", "s", "--no-seeds"], bind("compare", "m", "s", seeds=False), None),
        "rule": (["rule", "--corpus", "c"], None, None),
        "change": (["change", "c", "--halves", "in-order"], bind("change", "c", halves="in-order"), None),
        "sweep": (["sweep", "c"], bind("sweep", "c"), None),
        "across": (["across", "c", word], bind("across_dimensions", "c"), None),
        "race": (["race", "c"], bind("race", "c"), None),
        "stability": (["neighbours", "m", word, "--stability"], lambda: load().stability(word), None),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--skip", nargs="*", default=[])
    parser.add_argument("--once", nargs="*", default=[], help="time these on the command line only")
    arguments, rows = parser.parse_args(), []
    with (
        open_temporary_workspace() as warm_up,
        open_temporary_workspace() as cli_workspace,
        open_temporary_workspace() as api_workspace,
    ):
        record = embedlab.add(arguments.corpus, name="c", workspace=warm_up)
        vectors = embedlab.train(record, epochs=1, workspace=warm_up).keyed_vectors()
        word = next(word for word in vectors.index_to_key[100:] if len(word) > 1)
        commands = list_features(cli_workspace, arguments.corpus, word)
        calls = list_features(api_workspace, arguments.corpus, word)
        print(f"{record.tokens:,} tokens, {record.vocabulary:,} words")
        for name in (name for name in commands if name not in arguments.skip):
            (command, _, _), (_, call, baseline) = commands[name], calls[name]
            _, command_seconds, peak_mb = run_command(cli_workspace, *command)
            call_seconds = measure_seconds(call) if call and name not in arguments.once else None
            rows.append([name, command_seconds, peak_mb, call_seconds, baseline and measure_seconds(baseline, vectors)])
            print(*rows[-1], file=sys.stderr)
    headers = ["", "command, s", "peak MB", "Python, s", "baseline, s"]
    print(tabulate(rows, headers, floatfmt=["", ".2f", ".0f", ".3f", ".3f"]))


if __name__ == "__main__":
    main()
