"""The loss and run time of correlation clustering on human usage graphs, against the published clusters.

python -m evals.accuracy.clustering_loss DATA/dwug_en DATA/dwug_de DATA/nordiachange
"""

import sys
import time
from pathlib import Path

import numpy as np

from lscd_gen.benchmarks.gold import read_dwug
from lscd_gen.corpus.judgments import read_ratings
from lscd_gen.corpus.usage_index import build_usage_index, read_usage_rows
from lscd_gen.senses.clustering import compute_clustering_loss, find_correlation_clusters
from lscd_gen.senses.usage_graph import build_usage_graphs

SEEDS = range(3)


def evaluate_human_graphs(directory):
    usage_index = build_usage_index(read_usage_rows(directory), None)
    graphs = build_usage_graphs(usage_index.usages, read_ratings(directory, usage_index), usage_index.usages)
    published = {word.word: word.senses for word in read_dwug(directory).words}
    for seed in SEEDS:
        differences, start = [], time.perf_counter()
        for word, graph in graphs.items():
            weights = graph.build_weight_matrix()
            labels = graph.find_senses(seed)[~graph.noise]
            differences.append(
                compute_clustering_loss(weights, labels)
                - compute_clustering_loss(weights, published[word][~graph.noise])
            )
        lower, equal, higher = (sum(np.sign(differences) == sign) for sign in (-1, 0, 1))
        seconds = (time.perf_counter() - start) / len(graphs)
        print(
            f"{directory.name} {seed=}: {lower} lower, {equal} equal, {higher} higher; {seconds:.3f} s each"
        )


def time_dense_graph(size):
    rng = np.random.default_rng(0)
    senses = rng.geometric(0.4, size)
    noise = rng.normal(0, 0.5, (size, size))
    weights = np.where(senses[:, None] == senses, 0.5, -0.5) + noise + noise.T
    start = time.perf_counter()
    find_correlation_clusters(weights)
    print(f"All pairs of {size} usages: {time.perf_counter() - start:.3f} s")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        evaluate_human_graphs(Path(name))
    time_dense_graph(200)
    time_dense_graph(1000)
