"""95% confidence intervals."""

import numpy as np

from lscd_gen.schemas.arrays import Floats

Z_95 = 1.96


def compute_wilson_interval(share: float, sample_size: float) -> tuple[float, float]:
    """Return the Wilson interval of ``share``, for a ``sample_size`` that may be fractional.

    Unlike a bootstrap interval, it has a nonzero width at a share of 0 or 1.
    """
    z_ratio = Z_95**2 / sample_size
    centre = (share + z_ratio / 2) / (1 + z_ratio)
    half_width = (z_ratio * (share * (1 - share) + z_ratio / 4)) ** 0.5 / (1 + z_ratio)
    return max(0.0, min(share, centre - half_width)), min(1.0, max(share, centre + half_width))


def compute_percentile_interval(values: Floats) -> tuple[float, float, float]:
    """Return the 2.5th, 50th and 97.5th percentiles of ``values``, without interpolation."""
    sorted_values, tail_size = np.sort(values).tolist(), len(values) // 40
    return sorted_values[tail_size], sorted_values[len(values) // 2], sorted_values[-1 - tail_size]
