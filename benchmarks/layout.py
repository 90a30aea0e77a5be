"""Compare the time and neighbour recall of embedlab's UMAP with those of stock seeded UMAP.

python benchmarks/layout.py CORPUS

With NUMBA_CACHE_DIR set to an empty directory, the first call compiles as it does on a new installation.
"""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor

from common import add_corpus, open_temporary_workspace, time_call

import embedlab
from embedlab.maps.projections import project_umap
from embedlab.maps.recall import compute_neighbour_recall


def project_with_stock_umap(vectors):
    from umap import UMAP

    return UMAP(metric="cosine", random_state=0).fit_transform(vectors)


def measure_projection(project, vectors):
    warnings.simplefilter("ignore")
    print(f"{project.__name__}, the first call: {time_call(project, vectors[:5000])[1]:.1f} s")
    for size in (5000, 20_000):
        points, seconds = time_call(project, vectors[:size])
        recall = compute_neighbour_recall(vectors[:size], points, 5000)
        print(f"  {len(points):,} words: {seconds:.2f} s, recall {recall:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="with a vocabulary of 20,000 words or more")
    with open_temporary_workspace() as workspace:
        model = embedlab.train(add_corpus(workspace, parser.parse_args().corpus), dim=100, workspace=workspace)
        vectors = model.embedding.unit_vectors
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # each imports umap in its own way
        for project in (project_with_stock_umap, project_umap):
            pool.submit(measure_projection, project, vectors).result()


if __name__ == "__main__":
    main()
