"""Refining a relatedness matrix by scoring the few usage pairs that most affect the clustering."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from lscd_gen.annotation.pair_prompting import UsagePairs
from lscd_gen.annotation.pair_scoring import Scores
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD
from lscd_gen.schemas.text import Usage
from lscd_gen.senses.clusterer import MAX_RELATEDNESS

MAX_PAIRS_PER_WORD = 100
_MAX_GROUPS = 20


def refine_with_pair_scores(
    relatedness: NDArray[np.float64], usages: Sequence[Usage], score_pairs: Callable[[UsagePairs], Scores]
) -> NDArray[np.float64]:
    """Revise a relatedness matrix with at most ``MAX_PAIRS_PER_WORD`` pair scores.

    One edge among thousands cannot change a clustering. The usages are therefore divided into compact
    groups, and the score of two groups' medoids replaces every edge between those groups.

    Args:
        relatedness: The square matrix of the usages' relatedness, on the DURel scale.
        usages: The usages of one word.
        score_pairs: Scores pairs of usages, with NaN for a pair that it cannot score.

    Returns:
        The revised matrix.
    """
    if len(usages) < 2:
        return relatedness
    tree = linkage(squareform(MAX_RELATEDNESS - relatedness, checks=False).clip(min=0), "average")
    groups = fcluster(tree, _MAX_GROUPS, "maxclust") - 1
    membership = np.eye(groups.max() + 1)[groups]
    medoids = np.where(membership, relatedness @ membership, -np.inf).argmax(0)
    edge_counts = np.outer(membership.sum(0), membership.sum(0))
    means = membership.T @ relatedness @ membership / edge_counts
    # Priority goes to group pairs that cover many edges and are close to the threshold.
    priorities = np.sqrt(edge_counts) / (0.25 + np.abs(means - SAME_SENSE_THRESHOLD))
    first, second = np.triu_indices(len(medoids), 1)
    selected = np.argsort(-priorities[first, second], kind="stable")[:MAX_PAIRS_PER_WORD]
    first, second = first[selected], second[selected]
    group_scores = np.full(means.shape, np.nan)
    pairs = [
        (usages[row], usages[column]) for row, column in zip(medoids[first], medoids[second], strict=True)
    ]
    group_scores[first, second] = group_scores[second, first] = score_pairs(pairs)
    refined = group_scores[np.ix_(groups, groups)]
    return np.where(np.isnan(refined), relatedness, refined)
