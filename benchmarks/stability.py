"""Measure the fraction of neighbours that are firm, and how well bootstrap resampling predicts results on new text.

python benchmarks/stability.py CORPUS
"""

import argparse

import numpy as np
from common import add_corpus, measure_seconds, open_temporary_workspace

import embedlab
from embedlab.analysis.stability import (
    MAX_SHAKY_FRACTION,
    MIN_FIRM_FRACTION,
    compute_neighbour_stability,
    create_replica,
    decode_unit_vectors,
    find_top_rows,
    resample_passages,
)
from embedlab.api.studies import run_planned_study
from embedlab.base.arrays import compute_offsets
from embedlab.base.progress import ignore_progress
from embedlab.corpus.view import CorpusView, reindex_by_frequency
from embedlab.methods import get_method
from embedlab.studies.stability import RUN_COUNT, StabilityStudy, compute_replica_size


def list_rows_in_band(counts, min_count, max_count):
    return np.flatnonzero((counts >= min_count) & (counts < max_count))


def print_firm_fractions(workspace, model: embedlab.Model):
    study, rng = StabilityStudy.plan(workspace, model.record), np.random.default_rng(0)
    seconds = measure_seconds(run_planned_study, workspace, study, ignore_progress, threads=1)
    print(f"{RUN_COUNT} runs: {seconds:.0f} s, {RUN_COUNT * compute_replica_size(model.record) / 1e6:.0f} MB")
    for band in ((5, 20), (20, 100), (100, 1000), (1000, np.inf)):
        rows = list_rows_in_band(model.embedding.counts, *band)
        words = [model.words[row] for row in rng.choice(rows, min(200, len(rows)), replace=False)]
        is_firm = [score.verdict == "firm" for word in words for score in model.stability(word).values()]
        print(f"count {band}: {np.mean(is_firm):.0%} firm")


def compare_with_new_text(text: CorpusView, settings):
    """Train on half of `text`, and compare three ways of retraining with training on the other half."""
    rng = np.random.default_rng(0)
    in_first_half = rng.random(text.passage_count) < 0.5
    first, second = text.select_passages(in_first_half).drop_rare_words(5), text.select_passages(~in_first_half)
    row_by_word = {word: row for row, word in enumerate(first.words)}
    in_vocabulary = np.array([word in row_by_word for word in second.words])[second.ids]
    ids = second.ids[in_vocabulary]
    second = CorpusView(*reindex_by_frequency(second.words, ids), ids, compute_offsets(in_vocabulary)[second.starts])

    def train_replica(view, seed):
        vectors = get_method("skipgram").train(view, settings | {"seed": seed}).vectors
        return create_replica(vectors, np.array([row_by_word[word] for word in view.words]), len(row_by_word))

    reference, seeds = train_replica(first, 0), range(1, 7)
    conditions = {
        "the other half": [train_replica(second, seed) for seed in range(3)],
        "new seeds": [train_replica(first, seed) for seed in seeds],
        "a resample": [train_replica(resample_passages(first, rng), seed) for seed in seeds],
        "no repeats": [
            train_replica(first.select_passages(rng.random(first.passage_count) < 0.632), seed) for seed in seeds
        ],
    }
    for band in ((5, 20), (20, 100), (100, np.inf)):
        query_rows, recalls = rng.choice(list_rows_in_band(first.counts, *band), 400), {}
        neighbours = {row: find_top_rows(reference, row) for row in query_rows}
        cosines = [
            decode_unit_vectors(reference, rows) @ decode_unit_vectors(reference, [row])[0]
            for row, rows in neighbours.items()
        ]
        for name, replicas in conditions.items():
            scores = [
                score for row, rows in neighbours.items() for score in compute_neighbour_stability(replicas, row, rows)
            ]
            recalls[name] = recall = np.array([score.stays / score.runs for score in scores])
            shift = np.nanmean([(score.low + score.high) / 2 for score in scores] - np.concatenate(cosines))
            firm, shaky = (
                recalls["the other half"][mask].mean()
                for mask in (recall >= MIN_FIRM_FRACTION, recall < MAX_SHAKY_FRACTION)
            )
            summary = f"count {band}, {name}: {recall.mean():.0%} stay, cosine {shift:+.2f}"
            print(f"{summary}; in the other half: {firm:.0%} of firm, {shaky:.0%} of shaky")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a path, or a sample's name")
    with open_temporary_workspace() as workspace:
        corpus = add_corpus(workspace, parser.parse_args().corpus)
        model = embedlab.train(corpus, workspace=workspace)
        print_firm_fractions(workspace, model)
        compare_with_new_text(workspace.load_corpus(corpus).text, model.record.settings)


if __name__ == "__main__":
    main()
