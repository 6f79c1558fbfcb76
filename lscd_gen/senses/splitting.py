"""Splitting a cluster that has two well-separated groups, although they exceed the same-sense threshold.

The similarity between two senses varies by word: "about ten" and "about taxes" are closer than the two
senses of most nouns. A gap within a cluster therefore counts at any level of similarity.
"""

import numpy as np

from lscd_gen.schemas.arrays import Labels, Mask, Vectors
from lscd_gen.schemas.sense import MIN_SENSE_SIZE

_MIN_SPLIT_SIZE = 16
"""Smaller clusters separate into two groups by chance."""
_TWO_MEANS_ITERATIONS = 10


def split_clusters(vectors: Vectors, labels: Labels, min_gap: float) -> Labels:
    """Bisect clusters recursively.

    Args:
        vectors: A unit-length sense vector for each usage.
        labels: Each usage's cluster.
        min_gap: How much the mean similarity within two groups must exceed that between them.

    Returns:
        New labels, in which each split adds one above the largest.
    """
    labels = labels.copy()
    pending_labels = np.unique(labels).tolist()
    while pending_labels:
        label = pending_labels.pop()
        rows = np.flatnonzero(labels == label)
        if len(rows) < _MIN_SPLIT_SIZE:
            continue
        mask = _bisect_vectors(vectors[rows])
        if _compute_gap(vectors[rows], mask) > min_gap:
            labels[rows[mask]] = labels.max() + 1
            pending_labels += [label, int(labels.max())]
    return labels


def _bisect_vectors(vectors: Vectors) -> Mask:
    """Run 2-means, initialised by a cut across the first principal component."""
    centred = vectors - vectors.mean(0)
    projections = np.linalg.eigh(centred @ centred.T).eigenvectors[:, -1]
    mask: Mask = projections > (projections.min() + projections.max()) / 2
    for _ in range(_TWO_MEANS_ITERATIONS):
        if mask.all() or not mask.any():
            break
        first_mean, second_mean = centred[mask].mean(0), centred[~mask].mean(0)
        mask = (
            centred @ (first_mean - second_mean) > (first_mean @ first_mean - second_mean @ second_mean) / 2
        )
    return mask


def _compute_gap(vectors: Vectors, mask: Mask) -> float:
    """Return the mean similarity within the two groups of ``mask`` minus that between them."""
    sizes = np.array([mask.sum(), (~mask).sum()])
    if sizes.min() < MIN_SENSE_SIZE:
        return 0.0
    sums = np.array([vectors[mask].sum(0), vectors[~mask].sum(0)])
    # Subtracting the sizes removes each vector's similarity to itself, which is 1.
    within_similarities = ((sums**2).sum(1) - sizes) / (sizes * (sizes - 1))
    return float(within_similarities.mean() - sums[0] @ sums[1] / sizes.prod())
