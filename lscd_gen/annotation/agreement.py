"""Inter-annotator agreement: Krippendorff's α and Spearman's ρ."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.stats import rankdata, spearmanr

from lscd_gen.schemas.graph import Agreement


def compute_agreement(votes: Sequence[dict[str, float]]) -> list[Agreement]:
    """Compute the agreement among all annotators and between each two.

    Args:
        votes: For each pair of usages, its judgments by annotator name.

    Returns:
        The overall agreement, then one per pair of annotators. The overall Spearman correlation is the mean
        of the pairwise ones, weighted by the number of usage pairs that both annotators judged.
    """
    shared_units: dict[tuple[str, str], list[list[float]]] = defaultdict(list)
    for judgments in votes:
        for first, second in combinations(sorted(judgments), 2):
            shared_units[first, second].append([judgments[first], judgments[second]])
    pairwise = [_compute_pairwise_agreement(names, units) for names, units in sorted(shared_units.items())]
    units = [list(judgments.values()) for judgments in votes if len(judgments) > 1]
    correlations = [(item.spearman, item.pairs) for item in pairwise if item.spearman is not None]
    total_weight = sum(weight for _, weight in correlations)
    spearman = sum(value * weight for value, weight in correlations) / total_weight if correlations else None
    reason = "no two annotators both varied their judgments" if units else "no pair has two annotators"
    overall = Agreement(
        pairs=len(units),
        alpha=compute_ordinal_alpha(units),
        spearman=spearman,
        reason="" if correlations else reason,
    )
    return [overall, *pairwise]


def compute_ordinal_alpha(units: Sequence[Sequence[float]]) -> float | None:
    """Compute Krippendorff's α with the ordinal distance, the difference of two values' mean ranks.

    Args:
        units: For each judged item, its two or more values.

    Returns:
        α, or None if all values are equal.
    """
    sizes = np.array([len(unit) for unit in units], dtype=int)
    ranks = rankdata([value for unit in units for value in unit])
    if not len(ranks) or not np.ptp(ranks):
        return None
    unit_indices = np.repeat(np.arange(len(units)), sizes)
    squared_deviations = (ranks - (np.bincount(unit_indices, ranks) / sizes)[unit_indices]) ** 2
    return float(1 - (squared_deviations * (sizes / (sizes - 1))[unit_indices]).mean() / ranks.var(ddof=1))


def _compute_pairwise_agreement(annotators: tuple[str, str], units: list[list[float]]) -> Agreement:
    has_variance = bool(np.ptp(units, axis=0).all())
    return Agreement(
        annotators=annotators,
        pairs=len(units),
        alpha=compute_ordinal_alpha(units),
        spearman=spearmanr(*zip(*units, strict=True)).statistic if has_variance else None,
        reason="" if has_variance else "one of them gave the same judgment throughout",
    )
