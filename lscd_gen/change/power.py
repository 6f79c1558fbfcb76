"""Power analysis: the smallest change that a sample can detect."""

from functools import cache
from math import comb

from scipy.special import betaincinv

POWER = 0.8


@cache
def compute_detectable_share(before_count: int, after_count: int, significance_level: float) -> float | None:
    """Compute the smallest share of a new sense that is detected with probability ``POWER``.

    Args:
        before_count: The number of documents before the change.
        after_count: The number of documents after it.
        significance_level: The two-sided p-value threshold.

    Returns:
        The share, or None if even a share of 1 would not be significant.
    """
    for sense_count in range(1, after_count + 1):
        p_value = comb(after_count, sense_count) / comb(before_count + after_count, sense_count)
        if p_value <= significance_level / 2:
            return float(betaincinv(sense_count, after_count - sense_count + 1, POWER))
    return None
