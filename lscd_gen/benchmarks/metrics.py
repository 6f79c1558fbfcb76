"""Standard clustering metrics for one word, as functions of arrays."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.cluster import contingency_matrix

from lscd_gen.schemas.arrays import Labels


def compute_bcubed_f(gold: Labels, predicted: Labels) -> float:
    """Return the harmonic mean of mean per-usage precision and recall of ``predicted`` against ``gold``."""
    table = contingency_matrix(gold, predicted)
    precision, recall = ((table**2 / table.sum(axis, keepdims=True)).sum() / len(gold) for axis in (0, 1))
    return float(2 * precision * recall / (precision + recall))


def count_senses(before: Labels, after: Labels) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the count of each label in ``before`` and in ``after``, excluding the noise label -1."""
    sense_count = max(before.max(initial=0), after.max(initial=0)) + 1
    counts_before, counts_after = (
        np.bincount(labels[labels >= 0], minlength=sense_count) for labels in (before, after)
    )
    return counts_before, counts_after
