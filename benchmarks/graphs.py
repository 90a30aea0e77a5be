"""Report a graph's MinGE dimension and sweep, and time walks plus training against gensim on the same walks.

python benchmarks/graphs.py EDGES LABELS
"""

import argparse

import numpy as np
from common import open_temporary_workspace, save_tokens, time_call
from gensim.models import Word2Vec
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

import embedlab
from embedlab.dimension.minge import compute_minge
from embedlab.kinds.graph.graph import Graph, load_graph


def compute_accuracy(graph: Graph, vectors):
    """Return the mean node classification accuracy over ten stratified 80/20 splits, by logistic regression."""
    splits = StratifiedShuffleSplit(10, test_size=0.2, random_state=0)
    features = np.array([vectors[node] for node in graph.nodes])
    return cross_val_score(LogisticRegression(max_iter=1000), features, graph.labels, cv=splits).mean()


def compare_with_gensim(workspace: embedlab.Workspace, edges, labels):
    """Add the graph, and print both libraries' times and accuracies. Return the graph's record and the graph."""
    record, add_seconds = time_call(embedlab.add_graph, edges, node_labels=labels, name="graph", workspace=workspace)
    model, train_seconds = time_call(embedlab.train, record, dim=128, threads=2, workspace=workspace)
    corpus, settings, seconds = workspace.load_corpus(record), model.record.settings, add_seconds + train_seconds
    graph, path = load_graph(corpus), save_tokens(corpus.text, workspace.root / "walks.txt")
    print(f"Reading, walks and training: {seconds:.1f} s, accuracy {compute_accuracy(graph, model):.3f}")

    options = {name: settings[name] for name in ("window", "negative", "sample", "epochs")}
    options |= {"alpha": settings["rate"], "vector_size": 128, "sg": 1, "workers": 2, "min_count": 1}
    baseline, gensim_seconds = time_call(Word2Vec, corpus_file=str(path), **options)
    accuracy, ratio = compute_accuracy(graph, baseline.wv), gensim_seconds / seconds
    print(f"gensim on the finished walks: {gensim_seconds:.1f} s ({ratio:.1f} times), accuracy {accuracy:.3f}")
    return record, graph


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges")
    parser.add_argument("labels")
    with open_temporary_workspace() as workspace:
        arguments = parser.parse_args()
        embedlab.train("karate", workspace=workspace)  # compiles the kernels
        record, graph = compare_with_gensim(workspace, arguments.edges, arguments.labels)
        print(f"MinGE: {compute_minge(graph):.4f}")
        result, seconds = time_call(embedlab.sweep, record, workspace=workspace)
        print(f"The sweep, in {seconds:.0f} s: {result}")
        for key, points in result.curves.items():
            print(f"  {key}:", *(f"{point.dim}: {point.score:.3f}" for point in points), sep="  ")
        model = embedlab.train(record, dim=result.recommended, workspace=workspace)
        print(f"Accuracy at that dimension: {compute_accuracy(graph, model):.3f}")


if __name__ == "__main__":
    main()
