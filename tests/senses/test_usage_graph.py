import numpy as np
import pytest
from scipy.sparse import issparse
from sklearn.metrics import adjusted_rand_score

import lscd_gen
from lscd_gen.benchmarks.gold import read_dwug
from lscd_gen.corpus.judgments import Rating, read_ratings
from lscd_gen.corpus.readers.dwug import read_dwug_table
from lscd_gen.corpus.usage_index import build_usage_index, read_usage_rows
from lscd_gen.report.graph_layout import MAX_DRAWN_EDGES, MAX_DRAWN_NODES, lay_out_graph
from lscd_gen.senses.clustering import compute_clustering_loss
from lscd_gen.senses.usage_graph import UsageGraph, build_usage_graphs


def build_graph(usage_count, *ratings):
    usages = [
        lscd_gen.Usage(id=str(index), word="a", context="a", start=0, end=1) for index in range(usage_count)
    ]
    return UsageGraph.from_ratings(usages, [Rating(*rating) for rating in ratings])


def test_edge_weight_is_median_of_nonzero_judgments():
    graph = build_graph(2, (0, 1, "A", 4), (1, 0, "A", 2), (0, 1, "B", 0), (1, 0, "C", 1), (0, 1, "D", 4))
    assert graph.medians.tolist() == [3]


def test_usage_with_half_zero_or_no_judgments_is_noise():
    graph = build_graph(5, (0, 1, "A", 4), (0, 2, "A", 4), (1, 2, "A", 4), (3, 0, "A", 0), (3, 1, "A", 4))
    assert graph.find_senses().tolist() == [0, 0, 0, -1, -1]


def test_disconnected_components_are_separate_senses():
    assert build_graph(4, (0, 1, "A", 4), (2, 3, "A", 4)).find_senses().tolist() == [0, 0, 1, 1]


def test_edge_at_threshold_connects_usages():
    assert build_graph(2, (0, 1, "A", 2), (0, 1, "B", 3)).find_senses().tolist() == [0, 0]


@pytest.mark.slow
def test_large_sparse_graph_is_recovered_and_drawn_as_sample():
    rng, usage_count = np.random.default_rng(0), 3200
    senses = rng.choice(3, usage_count, p=[0.4, 0.3, 0.3])
    first, second = rng.integers(usage_count, size=(2, 10 * usage_count))
    is_related = (senses[first] == senses[second]) ^ (rng.random(len(first)) < 0.01)
    ratings = zip(first.tolist(), second.tolist(), np.where(is_related, 4, 1).tolist(), strict=True)
    graph = build_graph(usage_count, *((source, target, "A", value) for source, target, value in ratings))
    weights, labels = graph.build_weight_matrix(), graph.find_senses()
    assert issparse(weights)
    assert adjusted_rand_score(senses, labels) > 0.98

    drawing = lay_out_graph(graph, labels, [])
    assert drawing.loss == compute_clustering_loss(weights.toarray(), labels)
    assert drawing.loss <= compute_clustering_loss(weights, senses)
    assert (len(drawing.nodes), len(drawing.edges)) == (MAX_DRAWN_NODES, MAX_DRAWN_EDGES)
    assert drawing.judged == len(graph.pairs)
    nodes = [int(usage_id) for usage_id in drawing.nodes]
    medians = dict(zip(map(tuple, graph.pairs.tolist()), graph.medians, strict=True))
    assert all(medians[nodes[source], nodes[target]] == weight for source, target, weight in drawing.edges)


@pytest.mark.slow
def test_published_graph_statistics_are_reproduced(shared_data):
    directory = shared_data / "nordiachange"
    usage_index = build_usage_index(read_usage_rows(directory), "no")
    graphs = build_usage_graphs(usage_index.usages, read_ratings(directory, usage_index), usage_index.usages)
    stats = {row["lemma"]: row for _, row in read_dwug_table(directory / "stats/opt/stats_groupings.tsv")}
    for word in read_dwug(directory, "no").words:
        graph, row = graphs[word.word], stats[word.word]
        means = graph.compute_relatedness(*row["grouping"].split("_"))
        assert graph.noise.tolist() == (word.senses == -1).tolist()
        assert means.compare == pytest.approx(float(row["compare"]))
        actual_loss, published_loss = (
            compute_clustering_loss(graph.build_weight_matrix(), labels[~graph.noise])
            for labels in (graph.find_senses(), word.senses)
        )
        assert actual_loss <= published_loss
