"""The layout of a usage graph: one disc per sense, with its most typical usages at the centre."""

import numpy as np

from lscd_gen.schemas.arrays import Labels
from lscd_gen.schemas.graph import Graph, Relatedness
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD
from lscd_gen.senses.clustering import compute_clustering_loss
from lscd_gen.senses.usage_graph import UsageGraph

MAX_DRAWN_NODES = 3000
"""Per word. Each node is an SVG element in the report."""
MAX_DRAWN_EDGES = 1500
"""Per word. More edges are illegible and make the page slow to load."""
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
_DISC_GAP = 2.5
"""In layout units, in which a disc of n nodes has a radius of sqrt(n)."""
_MIN_EXTENT = 12
"""In layout units. A smaller graph is not scaled up to fill the figure."""


def lay_out_graph(graph: UsageGraph, senses: Labels, relatedness: list[Relatedness]) -> Graph:
    """Sample the nodes and edges of a usage graph to draw, and position the nodes.

    Args:
        graph: The judged pairs of one word. Its noise usages are omitted.
        senses: The cluster label of each usage in ``graph``, from 0.
        relatedness: Mean relatedness per pair of periods, stored in the result unchanged.

    Returns:
        The graph record, with coordinates from 0 to 1 and at most ``MAX_DRAWN_NODES`` nodes and
        ``MAX_DRAWN_EDGES`` edges. Its loss and edge count are those of the whole graph.
    """
    is_drawn = np.zeros(len(graph.usages), bool)
    is_drawn[np.random.default_rng(0).permutation(np.flatnonzero(~graph.noise))[:MAX_DRAWN_NODES]] = True
    labels = np.unique(senses[is_drawn], return_inverse=True)[1]
    internal_weights = (graph.medians - SAME_SENSE_THRESHOLD) * np.equal(*senses[graph.pairs].T)
    strengths = np.bincount(graph.pairs.ravel(), internal_weights.repeat(2), len(graph.usages))[is_drawn]
    points = np.zeros(len(labels), complex)
    # The disc centres lie on a circle. Each disc gets an arc proportional to its diameter.
    diameters = 2 * np.sqrt(np.bincount(labels)) + _DISC_GAP
    angles = 2 * np.pi * (diameters.cumsum() - diameters / 2) / max(diameters.sum(), 1)
    chord_lengths = np.abs(np.exp(1j * angles) - np.exp(1j * np.roll(angles, 1)))
    radius = ((diameters + np.roll(diameters, 1)) / 2 / chord_lengths).max() if len(diameters) > 1 else 0
    for label, angle in enumerate(angles):
        members = np.flatnonzero(labels == label)
        typicality_order = np.argsort(-strengths[members], kind="stable")
        ranks = np.arange(len(members))
        spiral_offsets = np.sqrt(ranks) * np.exp(1j * _GOLDEN_ANGLE * ranks)
        points[members[typicality_order]] = radius * np.exp(1j * angle) + spiral_offsets
    positions = np.c_[points.real, points.imag]
    if len(positions):
        positions -= (positions.min(0) + positions.max(0)) / 2
        positions = (0.5 + positions / max(np.ptp(positions, axis=0).max(), _MIN_EXTENT)).round(3)

    node_indices = np.cumsum(is_drawn) - 1
    edge_indices = np.flatnonzero(is_drawn[graph.pairs].all(1))
    edge_indices = np.sort(np.random.default_rng(0).permutation(edge_indices)[:MAX_DRAWN_EDGES])
    usage_ids = (graph.usages[index].id for index in np.flatnonzero(is_drawn))
    return Graph(
        nodes=dict(zip(usage_ids, map(tuple, positions.tolist()), strict=True)),
        edges=[(*node_indices[graph.pairs[index]].tolist(), graph.medians[index]) for index in edge_indices],
        judged=len(graph.pairs),
        loss=compute_clustering_loss(graph.build_weight_matrix(), senses[~graph.noise]),
        relatedness=relatedness,
    )
