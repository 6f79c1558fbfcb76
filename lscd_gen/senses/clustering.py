"""Correlation clustering: the partition, of any size, that disagrees least with the pair judgments."""

import math
from collections import deque
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array, csr_array
from scipy.sparse.csgraph import connected_components

from lscd_gen.schemas.arrays import Floats, Labels

type Weights = Floats | csr_array
"""A symmetric matrix of relatedness minus 2.5, with 0 for an unjudged pair. The diagonal is ignored.

The search's cost is quadratic in the nodes for a NumPy array, and about linear in the edges for a CSR array.
"""

NOISE_LABEL = -1
"""The label of a usage that belongs to no cluster."""
_TOLERANCE = 1e-9
_MIN_IMPROVEMENT = 1e-3
"""A smaller gain in cohesion counts as a stalled iteration."""
# Sparse graphs have many near-optimal partitions, so their search runs longer.
_MAX_STALLED_ITERATIONS_DENSE, _MAX_STALLED_ITERATIONS_SPARSE = 7, 75
_MAX_CSR_ITERATIONS = 9
"""In a large graph almost every iteration finds a small gain, so the search rarely stalls."""


def compute_clustering_loss(weights: Weights, labels: Labels) -> float:
    """Return the positive ``weights`` between the clusters of ``labels`` plus the negative ones within."""
    if isinstance(weights, csr_array):
        edges = weights.tocoo()
        losses = np.where(labels[edges.row] == labels[edges.col], -edges.data, edges.data).clip(min=0)
        return float(losses[edges.row < edges.col].sum())
    same_cluster = labels[:, None] == labels
    return float(np.triu(np.where(same_cluster, -weights, weights).clip(min=0), 1).sum())


def find_correlation_clusters(weights: Weights, *, seed: int = 0) -> Labels:
    """Minimise the clustering loss by iterated local search.

    Args:
        weights: The signed edge weights.
        seed: The random seed.

    Returns:
        Labels from 0, the largest cluster first. Each cluster is connected by edges of positive weight.
    """
    if not (node_count := np.shape(weights)[0]):
        return np.zeros(0, dtype=np.int64)
    singletons = np.arange(node_count)
    max_iterations: float
    if isinstance(weights, csr_array):
        # Contracting by singletons removes the diagonal.
        weights, max_iterations = _contract_graph(weights, singletons), _MAX_CSR_ITERATIONS
        is_dense = False
    else:
        weights, max_iterations = np.array(weights, dtype=np.float64), math.inf
        np.fill_diagonal(weights, 0)
        is_dense = bool(np.count_nonzero(weights) > weights.size / 2)
    positive_edges = np.array((weights > 0).nonzero(), dtype=np.int64)
    rng, compute_cohesion = np.random.default_rng(seed), partial(_compute_cohesion, weights)
    max_stalled_iterations = _MAX_STALLED_ITERATIONS_DENSE if is_dense else _MAX_STALLED_ITERATIONS_SPARSE
    best = _run_local_search(weights, singletons, rng)
    iteration, last_improvement, best_cohesion = 0, 0, compute_cohesion(best)
    while (iteration := iteration + 1) <= min(last_improvement + max_stalled_iterations, max_iterations):
        candidate = _run_local_search(weights, _perturb_partition(positive_edges, best, iteration, rng), rng)
        if abs(compute_cohesion(candidate) - best_cohesion) > _MIN_IMPROVEMENT:
            candidate = max(
                _recombine_partitions(weights, best, candidate, rng), candidate, key=compute_cohesion
            )
        if (cohesion := compute_cohesion(candidate)) > best_cohesion + _MIN_IMPROVEMENT:
            last_improvement = iteration
        if cohesion > best_cohesion - _TOLERANCE:
            best, best_cohesion = candidate, cohesion
    first, second = positive_edges[:, np.equal(*best[positive_edges])]
    adjacency = coo_array((np.ones(len(first), bool), (first, second)), shape=(node_count, node_count))
    return relabel_by_size(connected_components(adjacency, directed=False)[1])


def relabel_by_size(labels: Labels) -> Labels:
    """Return ``labels`` renumbered from 0 by descending cluster size, with ties in order of appearance."""
    _, first_indices, inverse, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first_indices, -sizes)))[inverse].astype(np.int64)


def _compute_cohesion(weights: Weights, labels: Labels) -> float:
    """Return the weight within clusters. Maximising it minimises the loss, and it is faster to compute."""
    if isinstance(weights, csr_array):
        edges = weights.tocoo()
        return float(edges.data[labels[edges.row] == labels[edges.col]].sum())
    return float(np.vdot(weights, labels[:, None] == labels))


def _perturb_partition(
    positive_edges: NDArray[np.int64], labels: Labels, iteration: int, rng: np.random.Generator
) -> Labels:
    """Return a starting partition: in rotation, singletons, two linked clusters merged, or one dissolved."""
    singletons = np.arange(len(labels))
    edge_labels = labels[positive_edges]
    cut_edges = np.flatnonzero(np.not_equal(*edge_labels))
    if iteration % 3 == 1 or not len(cut_edges):
        return singletons
    source, target = edge_labels[:, rng.choice(cut_edges)]
    perturbed = np.where(labels == source, target if iteration % 3 else len(labels) + singletons, labels)
    return np.unique(perturbed, return_inverse=True)[1]


def _recombine_partitions(
    weights: Weights, first: Labels, second: Labels, rng: np.random.Generator
) -> Labels:
    """Search over the groups that both partitions keep together, which single-node moves cannot move."""
    _, first_indices, groups = np.unique(first * len(first) + second, return_index=True, return_inverse=True)
    group_labels = _run_local_search(_contract_graph(weights, groups), first[first_indices], rng)
    return _run_local_search(weights, group_labels[groups], rng)


def _run_local_search(weights: Weights, labels: Labels, rng: np.random.Generator) -> Labels:
    """Move single nodes, then whole clusters, until neither lowers the loss."""
    while True:
        labels = _move_nodes(weights, labels, rng)
        cluster_weights = _contract_graph(weights, labels)
        if cluster_weights.max() <= _TOLERANCE:
            return labels
        labels = _move_nodes(cluster_weights, np.arange(cluster_weights.shape[0]), rng)[labels]


def _contract_graph(weights: Weights, labels: Labels) -> Weights:
    """Return the summed weight between each pair of clusters. ``labels`` must be consecutive from 0."""
    if isinstance(weights, csr_array):
        edges, cluster_count = weights.tocoo(), labels.max(initial=-1) + 1
        first, second = labels[edges.row], labels[edges.col]
        is_cut = first != second
        return csr_array(
            (edges.data[is_cut], (first[is_cut], second[is_cut])), shape=(cluster_count, cluster_count)
        )
    cluster_weights = _sum_rows_by_label(_sum_rows_by_label(weights, labels).T, labels)
    np.fill_diagonal(cluster_weights, 0)
    return cluster_weights


def _sum_rows_by_label(weights: Floats, labels: Labels) -> Floats:
    """Return, for each label in use, the sum of its nodes' rows."""
    membership = csc_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
    sums: Floats = membership @ weights
    return sums[np.unique(labels)]


def _move_nodes(weights: Weights, labels: Labels, rng: np.random.Generator) -> Labels:
    """Move each node to the cluster to which it has the most weight, until no move lowers the loss."""
    if isinstance(weights, csr_array):
        labels = _move_sparse_nodes(weights, labels, rng)
    else:
        labels = _move_dense_nodes(weights, labels, rng)
    return np.unique(labels, return_inverse=True)[1].astype(np.int64)


def _move_dense_nodes(weights: Floats, labels: Labels, rng: np.random.Generator) -> Labels:
    """Sweep over all nodes until a sweep makes no gain."""
    labels = labels.copy()
    improved = True
    while improved:
        improved = False
        # Human judgments often tie. Random tie-breaking crosses plateaus to reach improving moves.
        jitter = rng.random(len(labels)) * _TOLERANCE / 10
        # Few nodes have a better cluster, and one matrix product finds them all.
        used_labels = np.unique(labels)
        scores = _sum_rows_by_label(weights, labels).T + jitter[used_labels]
        is_movable = (used_labels[scores.argmax(1)] != labels) | (scores.max(1) < 0)
        for node in rng.permutation(np.flatnonzero(is_movable)).tolist():
            # With as many labels as nodes, a node that is best alone finds an unused label, with score 0.
            node_scores = np.bincount(labels, weights[node], len(labels))
            best_label = (node_scores + jitter).argmax()
            improved |= node_scores[best_label] > node_scores[labels[node]] + _TOLERANCE
            labels[node] = best_label
    return labels


def _move_sparse_nodes(weights: csr_array, labels: Labels, rng: np.random.Generator) -> Labels:
    """Visit nodes from a queue, to which each gain adds the node's neighbours (Traag et al. 2019).

    A visit takes time linear in the node's degree. At low degrees, lists are faster than NumPy arrays.
    """
    node_count = len(labels)
    # Random tie-breaking, as in ``_move_dense_nodes``.
    jitter = (rng.random(node_count) * _TOLERANCE / 10).tolist()
    queue = deque(rng.permutation(node_count).tolist())
    is_queued = [True] * node_count
    node_labels, offsets = labels.tolist(), weights.indptr.tolist()
    indices, values = weights.indices.tolist(), weights.data.tolist()
    while queue:
        node = queue.popleft()
        is_queued[node] = False
        start, end = offsets[node], offsets[node + 1]
        neighbours, label = indices[start:end], node_labels[node]
        scores = {label: jitter[label]}
        for neighbour, weight in zip(neighbours, values[start:end], strict=True):
            neighbour_label = node_labels[neighbour]
            scores[neighbour_label] = scores.get(neighbour_label, jitter[neighbour_label]) + weight
        best_label = max(scores, key=scores.__getitem__)
        if scores[best_label] < -_TOLERANCE:
            # The node is best alone, under a new label.
            best_label = len(jitter)
            jitter.append(0.0)
            scores[best_label] = 0.0
        node_labels[node] = best_label
        if scores[best_label] > scores[label] + _TOLERANCE:
            for neighbour in neighbours:
                if not is_queued[neighbour]:
                    is_queued[neighbour] = True
                    queue.append(neighbour)
    return np.array(node_labels)
