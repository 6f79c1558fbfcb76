"""The ranges of consecutive periods that are contrasted with the other periods."""

from functools import lru_cache

import numpy as np

from lscd_gen.schemas.arrays import Floats, Integers

MAX_EXHAUSTIVE_PERIODS = 64
"""Up to this many periods, every range is a window. Their number is quadratic in the periods."""
_GRID_BITS = 3
"""In a longer series, a window starts and ends on a grid whose step is at most a quarter of its length."""


@lru_cache(128)
def build_windows(period_count: int, ordered: bool = True) -> Integers:
    """List the windows. Above ``MAX_EXHAUSTIVE_PERIODS``, their number is linear in ``period_count``.

    Args:
        period_count: The number of periods.
        ordered: False if the periods are groups. Each of more than two groups is then one window.

    Returns:
        A ``(start, end)`` row per window, with ``end`` exclusive. The array is cached; do not modify it.
    """
    if not ordered and period_count > 2:
        return np.arange(period_count)[:, None] + np.array([0, 1])
    # A window that starts at period 0 is omitted, since its complement gives the same contrast.
    windows = {(start, period_count) for start in range(1, period_count)}
    for length in range(1, period_count):
        step = 1 if period_count <= MAX_EXHAUSTIVE_PERIODS else 1 << max(length.bit_length() - _GRID_BITS, 0)
        if length % step == 0:
            windows.update((start, start + length) for start in range(step, period_count - length, step))
    return np.array(sorted(windows), dtype=int).reshape(-1, 2)


def compute_prefix_sums(values: Floats | Integers) -> Floats:
    """Return the sums of ``values[:index]`` along the first axis, for each index from 0 to its length."""
    return np.cumulative_sum(values, axis=0, dtype=float, include_initial=True)


def sum_windows(values: Floats | Integers, windows: Integers) -> tuple[Floats, Floats]:
    """Return the sums of ``values`` (periods × …) inside and outside each of ``windows``."""
    prefix_sums = compute_prefix_sums(values)
    inside = prefix_sums[windows[:, 1]] - prefix_sums[windows[:, 0]]
    return inside, prefix_sums[-1] - inside
