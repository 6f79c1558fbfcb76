"""Standard change measures on sense counts (Schlechtweg et al. 2020, 2021)."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import entropy

from lscd_gen.schemas.arrays import Floats


def compute_x_log_x(values: Floats) -> Floats:
    """Return ``values * log(values)``, with 0 at 0. It is several times faster than SciPy's ``xlogy``."""
    return values * np.log(np.maximum(values, 1e-30))


def compute_shares(counts: ArrayLike) -> Floats:
    """Return ``counts`` scaled to sum to 1 along the last axis. All-zero rows stay zero."""
    values = np.asarray(counts, dtype=float)
    shares: Floats = values / np.maximum(values.sum(-1, keepdims=True), 1e-30)
    return shares


def compute_entropy(counts: Floats) -> Floats:
    """Return the entropy in bits of each row of ``counts``, with 0 for an all-zero row."""
    bits = np.zeros(len(counts))
    is_nonempty = counts.any(1)
    if is_nonempty.any():
        bits[is_nonempty] = entropy(counts[is_nonempty], base=2, axis=1)
    return bits


def compute_js_divergence(before: ArrayLike, after: ArrayLike) -> Floats:
    """Return the Jensen-Shannon divergence in bits of the counts ``before`` and ``after`` (… × senses)."""
    before_shares, after_shares = compute_shares(before), compute_shares(after)
    mean_term = (compute_x_log_x(before_shares) + compute_x_log_x(after_shares)) / 2
    nats = (mean_term - compute_x_log_x((before_shares + after_shares) / 2)).sum(-1)
    # Rounding can make the divergence of nearly equal shares negative, and its square root NaN.
    bits: Floats = np.clip(nats / np.log(2), 0, 1)
    return bits


def jsd(before: ArrayLike, after: ArrayLike) -> float | None:
    """Compute graded change: the Jensen-Shannon distance, in base 2, between two sense distributions.

    Args:
        before: The usage count of each sense in the earlier period.
        after: The counts of the same senses in the later period.

    Returns:
        A distance from 0 to 1, or None if either period has no usages.
    """
    if not (np.any(before) and np.any(after)):
        return None
    return float(np.sqrt(compute_js_divergence(before, after)))


def binary_change(
    before: ArrayLike,
    after: ArrayLike,
    *,
    noise: tuple[int, int] = (0, 0),
    k: int | None = None,
    n: int | None = None,
) -> Literal[0, 1]:
    """Compute binary change by the k/n rule. SemEval-2020 uses fixed values of ``k`` and ``n``.

    Args:
        before: The usage count of each sense in the earlier period.
        after: The counts of the same senses in the later period.
        noise: The number of usages with no sense in each period. They count towards the period's size.
        k: The maximum count of an absent sense. Defaults to 1% of the period's size, clipped to 1-3.
        n: The minimum count of a present sense. Defaults to 10% of the period's size, clipped to 3-5.

    Returns:
        1 if a sense has at most ``k`` usages in one period and at least ``n`` in the other, else 0.
    """
    counts = np.array([before, after])
    period_sizes = counts.sum(1, keepdims=True) + np.array(noise)[:, None]
    is_absent = counts <= (np.clip(np.round(0.01 * period_sizes), 1, 3) if k is None else k)
    is_present = counts >= (np.clip(np.round(0.1 * period_sizes), 3, 5) if n is None else n)
    return 1 if (is_absent & is_present[::-1]).any() else 0
