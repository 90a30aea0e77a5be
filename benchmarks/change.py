"""Measure the false positive rate and the power of `change`.

python benchmarks/change.py sotu novels-en.zip
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import open_temporary_workspace

import embedlab
from embedlab.analysis.change import compute_distances, compute_shift_statistics
from embedlab.analysis.splits import MatchedSplits
from embedlab.api.corpora import resolve_corpus
from embedlab.base.arrays import compute_offsets
from embedlab.base.progress import ignore_progress
from embedlab.studies.change.study import ChangeStudy
from embedlab.studies.change.subsets import match_splits, split_corpus

MIN_SWAP_COUNT, SKIPPED_WORDS = 100, 100


def list_changed_words(text, split, units):
    """Return the words that `change` lists, and the number tested. The vectors for neighbours are not trained."""
    matched = match_splits(text, split, units, seed=0)
    distances = np.array([compute_distances(matched, index) for index in range(len(matched.splits))])
    shifts = compute_shift_statistics(distances[0], distances[1:], matched.matched_counts[:, matched.tested_ids])
    return [text.words[matched.tested_ids[row]] for row in shifts.changed], len(matched.tested_ids)


def plan_random_assignment(workspace, record, seed):
    """Return the study of a random half of the files against the rest, selected by the metadata field `file`."""
    files = sorted(set(workspace.load_corpus(record).metadata["file"]))
    first = np.random.default_rng(seed).permutation(files)[: len(files) // 2].tolist()
    return ChangeStudy.plan(workspace, record, "file", first)


def measure_unchanged(text, split, units, seed):
    words, tested_count = list_changed_words(text, split, units)
    return len(words), f"of {tested_count:,} {words[:5]}"


def measure_swap(text, split, units, seed):
    """Swap two random words in the second subset. Return how many of the two are listed, and their ranks."""
    counts = MatchedSplits(text, [split]).counts[0].min(axis=0)
    candidates = SKIPPED_WORDS + np.flatnonzero(counts[SKIPPED_WORDS:] >= MIN_SWAP_COUNT)
    one, other = np.random.default_rng(seed).choice(candidates, 2, replace=False)
    ids, in_second = text.ids.copy(), np.repeat(split[1], np.diff(text.starts))
    ids[in_second & (text.ids == one)], ids[in_second & (text.ids == other)] = other, one
    words, _ = list_changed_words(replace(text, ids=ids), split, units)
    ranks = {word: words.index(word) + 1 if word in words else None for word in (text.words[one], text.words[other])}
    return sum(map(bool, ranks.values())), f"ranks {ranks} of {len(words)}"


def measure_rarity(text, split, units, seed):
    """Remove 90% of the occurrences of 50 frequent words from the second subset, which changes no meaning."""
    rng = np.random.default_rng(seed)
    subsampled_ids = rng.choice(np.arange(SKIPPED_WORDS, SKIPPED_WORDS + 300), 50, replace=False)
    removed = np.repeat(split[1], np.diff(text.starts)) & np.isin(text.ids, subsampled_ids)
    kept = ~(removed & (rng.random(len(text.ids)) < 0.9))
    return measure_unchanged(
        replace(text, ids=text.ids[kept], starts=compute_offsets(kept)[text.starts]), split, units, seed
    )


EXPERIMENTS = {"random": (measure_unchanged, 20), "swap": (measure_swap, 5), "rarity": (measure_rarity, 2)}


def run_experiment(workspace, record, name, first_seed):
    corpus, (measure, run_count), counts = workspace.load_corpus(record), EXPERIMENTS[name], []
    for seed in range(first_seed, first_seed + run_count):
        study = plan_random_assignment(workspace, record, seed)
        count, details = measure(corpus.text, *split_corpus(corpus, study), seed)
        counts.append(count)
        print(f"{record.name} {name}, seed {seed}, {study.shuffle}: {count} listed, {details}", flush=True)
    print(f"{record.name} {name}: {np.count_nonzero(counts)} of {run_count} runs list {sum(counts)} words.", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="samples, or archives with one document per file")
    parser.add_argument(
        "--experiments", nargs="+", choices=["default", *EXPERIMENTS], default=["default", *EXPERIMENTS]
    )
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    with open_temporary_workspace() as workspace:
        for name in arguments.corpora:
            added = embedlab.add(name, name=Path(name).stem, workspace=workspace) if Path(name).exists() else name
            record = resolve_corpus(workspace, added, ignore_progress)
            for experiment in arguments.experiments:
                if experiment == "default":
                    result = embedlab.change(record, workspace=workspace)
                    print(f"{record.name}: {result} Words tested: {len(result.words):,}.", flush=True)
                else:
                    run_experiment(workspace, record, experiment, arguments.first_seed)
