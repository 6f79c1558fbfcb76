"""``ap-jsd`` (Martinc et al. 2020) and its incremental form ``widid`` (Periti et al. 2022)."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.cluster import affinity_propagation
from sklearn.exceptions import ConvergenceWarning

from lscd_gen.schemas.arrays import Labels, Vectors, normalise_vectors
from lscd_gen.scoring.distributions import compare_clusters
from lscd_gen.scoring.protocol import ChangeScore, WordComparison

MAX_PERIOD_USAGES = 1000
"""A larger period is subsampled, because time and memory are quadratic."""


def score_ap_jsd(comparison: WordComparison) -> ChangeScore:
    """Cluster both periods of ``comparison`` together; return the Jensen-Shannon distance."""
    return _score_clusters(comparison, lambda before, after: _cluster_vectors(np.vstack([before, after])))


def score_widid(comparison: WordComparison) -> ChangeScore:
    """Return the distance in ``comparison`` when the earlier centroids are clustered with later usages."""
    return _score_clusters(comparison, _cluster_incrementally)


def _score_clusters(comparison: WordComparison, cluster: Callable[[Vectors, Vectors], Labels]) -> ChangeScore:
    rng = np.random.default_rng(comparison.seed)
    before, after = (
        np.sort(rng.permutation(np.flatnonzero(mask))[:MAX_PERIOD_USAGES])
        for mask in (comparison.before, comparison.after)
    )
    labels = np.full(len(comparison.vectors), -1)
    labels[np.concatenate([before, after])] = cluster(comparison.vectors[before], comparison.vectors[after])
    return compare_clusters(comparison, labels)


def _cluster_incrementally(before: Vectors, after: Vectors) -> Labels:
    labels_before = _cluster_vectors(before)
    centroids = np.array([before[labels_before == label].mean(0) for label in range(labels_before.max() + 1)])
    labels = _cluster_vectors(np.vstack([centroids, after]))
    return np.concatenate([labels[labels_before], labels[len(centroids) :]])


def _cluster_vectors(vectors: Vectors) -> Labels:
    """Return a label for each row of ``vectors``; all are 0 if the algorithm finds no exemplar."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "All samples have mutually equal")
        labels: Labels = affinity_propagation(
            normalise_vectors(vectors) @ normalise_vectors(vectors).T, random_state=0
        )[1]
    return labels.clip(min=0)
