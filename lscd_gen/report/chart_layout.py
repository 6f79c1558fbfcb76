"""Positions of the ticks and labels of line charts."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy.optimize import isotonic_regression

_MAX_TICK_COUNT = 6


def list_year_ticks(first_year: int, last_year: int) -> list[int]:
    """Return round years from ``first_year`` to ``last_year``, at a step of 1, 2 or 5 times a power of 10."""
    steps = (factor * 10**exponent for exponent in count() for factor in (1, 2, 5))
    step = next(step for step in steps if (last_year - first_year) // step < _MAX_TICK_COUNT)
    return list(range(first_year + -first_year % step, last_year + 1, step))


def spread_labels(positions: Sequence[float], gap: float) -> list[float]:
    """Return the nearest values to ``positions`` that are ``gap`` apart, all from 0 to 1.

    The gap is reduced if that many values do not fit.
    """
    order = np.argsort(positions, kind="stable")
    offsets = np.arange(len(order)) * min(gap, 1 / max(len(order) - 1, 1))
    # Without the offsets, the constraint is monotonicity.
    fitted = isotonic_regression(np.asarray(positions, dtype=float)[order] - offsets).x
    spread = np.clip(fitted, 0, 1 - offsets[-1]) + offsets
    return [float(value) for value in spread[np.argsort(order)]]
