"""Logistic curve fitting for a sense's share over time."""

import numpy as np
from scipy.special import expit

from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.change import Curve

MIN_PERIODS = 4
"""The number of parameters of the curve."""


def fit_curve(years: Floats, shares: Floats, weights: Floats) -> Curve | None:
    """Fit a logistic curve by weighted least squares.

    Midpoint and slope are found by grid search, which, unlike an optimiser, cannot fail to converge.

    Args:
        years: The midpoint of each period.
        shares: The sense's share in each period.
        weights: The weight of each period.

    Returns:
        The curve, or None if there are fewer than ``MIN_PERIODS`` distinct years.
    """
    if len(np.unique(years)) < MIN_PERIODS:
        return None
    year_span = float(np.ptp(years))
    # From a transition over the whole span to one within a period; steeper curves fit equally well.
    slope_grid = np.geomspace(4 / year_span, 8 * (len(years) - 1) / year_span, 24)
    midpoint_grid = np.linspace(years.min(), years.max(), 81)
    slopes, midpoints = (grid.ravel() for grid in np.meshgrid(slope_grid, midpoint_grid))
    sigmoids = expit(slopes[:, None] * (years - midpoints[:, None]))
    weights = weights / weights.sum()
    centred = sigmoids - (sigmoids @ weights)[:, None]
    amplitudes = (centred * shares) @ weights / (np.square(centred) @ weights)
    intercepts = shares @ weights - amplitudes * (sigmoids @ weights)
    initial_shares, final_shares = np.clip(intercepts, 0, 1), np.clip(intercepts + amplitudes, 0, 1)
    predictions = initial_shares[:, None] + (final_shares - initial_shares)[:, None] * sigmoids
    best_index = (np.square(predictions - shares) @ weights).argmin()
    initial_share, final_share = initial_shares[best_index], final_shares[best_index]
    floor, ceiling = sorted((initial_share, final_share))
    slope = slopes[best_index] if final_share > initial_share else -slopes[best_index]
    return Curve(midpoint=midpoints[best_index], slope=slope, floor=floor, ceiling=ceiling)
