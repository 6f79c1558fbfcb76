from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from lscd_gen.senses.clustering import compute_clustering_loss, find_correlation_clusters


@given(st.lists(st.sampled_from([-1.5, -0.5, 0, 0, 0.5, 1.5]), min_size=10, max_size=10))
@pytest.mark.slow
def test_small_graphs_reach_minimum_loss(values):
    weights = np.zeros((5, 5))
    weights[np.triu_indices(5, 1)] = values
    weights += weights.T
    min_loss = min(
        compute_clustering_loss(weights, np.array(labels)) for labels in product(*map(range, range(1, 6)))
    )
    assert compute_clustering_loss(weights, find_correlation_clusters(weights)) == min_loss


def test_sparse_matrix_gives_same_loss_and_clusters_as_dense():
    senses = np.array([0, 1, 0, 2, 1, 0])
    weights = np.where(senses[:, None] == senses, 1.5, -0.5)
    # The diagonal is ignored, whatever its sign.
    np.fill_diagonal(weights, [-9, 9, -9, 9, -9, 9])
    for matrix in (weights, csr_array(weights)):
        assert find_correlation_clusters(matrix).tolist() == senses.tolist()
        # Three positive edges are cut and five negative edges are internal.
        assert compute_clustering_loss(matrix, np.array([0, 0, 0, 1, 1, 1])) == 3 * 1.5 + 5 * 0.5


@pytest.mark.parametrize("node_count", [0, 1, 3])
def test_sparse_matrix_without_edges_gives_singletons(node_count):
    weights = csr_array((node_count, node_count))
    assert find_correlation_clusters(weights).tolist() == list(range(node_count))
