"""Clustering one word's sense vectors, and scoring how well each usage fits its cluster."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lscd_gen.schemas.arrays import Labels, Mask, Vectors
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD, Profile
from lscd_gen.schemas.sense import MIN_SENSE_SIZE
from lscd_gen.senses.clusterer import (
    MIN_RELATEDNESS,
    Clusterer,
    CorrelationClusterer,
    get_min_usage_count,
    run_clusterer,
)
from lscd_gen.senses.clustering import NOISE_LABEL, relabel_by_size
from lscd_gen.senses.splitting import split_clusters

MAX_CLUSTERED_USAGES = 1000
"""The size of the core sample. Further usages join its clusters, so memory is linear in their number."""
_MIN_CONFIDENT_MARGIN = 0.15

type RelatednessRefiner = Callable[[NDArray[np.float64], Labels], NDArray[np.float64]]
"""Takes a square relatedness matrix and its usages' indices, and returns a more accurate matrix."""


@dataclass(frozen=True)
class Clusters:
    """The clusters of one word. Each array has an element for each usage.

    Attributes:
        labels: Cluster indices from 0, the largest first, or ``NOISE_LABEL``.
        typicality: The mean relatedness to the rest of the cluster; NaN for singletons and noise.
        doubtful: True if the usage fits another cluster nearly as well, or barely fits its own.
    """

    labels: Labels
    typicality: NDArray[np.float64]
    doubtful: Mask


def induce_senses(
    vectors: Vectors,
    profile: Profile,
    seed: int = 0,
    refine: RelatednessRefiner | None = None,
    clusterer: Clusterer | None = None,
) -> Clusters:
    """Cluster a core sample of one word's usages, and assign the other usages to its clusters.

    Args:
        vectors: A sense vector for each usage.
        profile: Maps cosine similarity to relatedness.
        seed: The random seed of the core sample and the clusterer.
        refine: Revises the relatedness of the core sample before clustering.
        clusterer: The user's estimator. ``CorrelationClusterer`` is used if this is None, or if there are
            fewer usages than the estimator's parameters require.

    Returns:
        Each usage's cluster and fit.

    Raises:
        InputError: If ``clusterer`` raises an exception or returns invalid labels.
    """
    core = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:MAX_CLUSTERED_USAGES])
    relatedness = profile.compute_relatedness(vectors @ vectors[core].T)
    if refine:
        relatedness[core] = refine(relatedness[core], core)
    if clusterer is not None and len(vectors) >= get_min_usage_count(clusterer):
        core_labels = run_clusterer(clusterer, vectors[core], relatedness[core], seed)
        return _assign_usages(relatedness, core, core_labels, allow_new_clusters=False)
    core_labels = CorrelationClusterer(seed).fit_predict(relatedness[core] - MIN_RELATEDNESS)
    if profile.gap and not refine:
        core_labels = split_clusters(vectors[core], core_labels, profile.gap)
    return _assign_usages(relatedness, core, core_labels, allow_new_clusters=True)


def _assign_usages(
    relatedness: NDArray[np.float64], core: Labels, core_labels: Labels, *, allow_new_clusters: bool
) -> Clusters:
    """Extend ``core_labels`` to every row of ``relatedness``, whose columns are the ``core`` usages.

    With ``allow_new_clusters``, a usage that is unrelated to every cluster becomes a singleton. Without it,
    each usage joins the group with the highest mean relatedness, and noise counts as a group.
    """
    column_labels, core_columns = np.unique(core_labels, return_inverse=True)
    relatedness[core, np.arange(len(core))] = 0
    membership = np.eye(len(column_labels))[core_columns]
    peer_counts = np.tile(membership.sum(0), (len(relatedness), 1))
    peer_counts[core] -= membership
    totals = relatedness @ membership
    net_weights = totals - SAME_SENSE_THRESHOLD * peer_counts
    means = np.divide(totals, peer_counts, out=np.full_like(totals, np.nan), where=peer_counts > 0)
    is_established = (peer_counts >= MIN_SENSE_SIZE) & (column_labels != NOISE_LABEL)
    if allow_new_clusters:
        # Among senses with positive net weight, the highest mean wins, regardless of cluster size.
        candidate_means = np.where((net_weights > 0) & is_established, means, 0)
        columns = np.where(candidate_means.any(1), candidate_means.argmax(1), net_weights.argmax(1))
    else:
        columns = np.nan_to_num(means).argmax(1)
    columns[core] = core_columns

    rows = np.arange(len(relatedness))
    typicality = means[rows, columns]
    # Similarity to a rare cluster does not make a usage doubtful.
    alternative_means = np.where(is_established, means, 1.0)
    alternative_means[rows, columns] = SAME_SENSE_THRESHOLD
    doubtful = typicality - alternative_means.max(1) < _MIN_CONFIDENT_MARGIN

    labels = column_labels[columns]
    is_noise = labels == NOISE_LABEL
    is_outlier = allow_new_clusters & (net_weights[rows, columns] < 0) & ~np.isin(rows, core)
    labels[is_outlier] = column_labels.max() + 1 + np.arange(is_outlier.sum())
    typicality[is_outlier | is_noise], doubtful[is_outlier | is_noise] = np.nan, False
    labels[~is_noise] = relabel_by_size(labels[~is_noise])
    return Clusters(labels, typicality, doubtful)
