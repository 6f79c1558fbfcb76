"""Change point detection: divides a word's periods into stages with constant sense shares."""

from itertools import pairwise

import numpy as np

from lscd_gen.change.significance import MIN_DOCUMENTS, compute_g_statistic
from lscd_gen.change.windows import build_windows, sum_windows
from lscd_gen.schemas.arrays import Floats


def find_stage_bounds(period_weights: Floats, critical_value: float) -> list[int]:
    """Segment a word's periods into stages.

    Circular binary segmentation (Olshen et al. 2004) proposes the change points. One end of a window can be
    spurious, so the most similar adjacent stages are then merged, as in variability-based neighbour
    clustering.

    Args:
        period_weights: Document-weighted sense counts, periods × senses.
        critical_value: The G statistic that a contrast must exceed.

    Returns:
        The index of the first period of each stage, followed by the number of periods.
    """
    nonempty_indices = np.flatnonzero(period_weights.sum(1) > 0.5)
    weights = period_weights[nonempty_indices]
    bounds = [0, *_find_change_points(weights, critical_value), len(weights)]
    while len(bounds) > 3:
        stage_weights = np.array([weights[start:end].sum(0) for start, end in pairwise(bounds)])
        g_statistics = compute_g_statistic(stage_weights[:-1], stage_weights[1:]).max(1)
        if g_statistics.min() > critical_value / 2:
            break
        del bounds[int(g_statistics.argmin()) + 1]
    return [0, *nonempty_indices[bounds[1:-1]].tolist(), len(period_weights)]


def _find_change_points(weights: Floats, critical_value: float) -> list[int]:
    if len(weights) < 2:
        return []
    windows = build_windows(len(weights))
    inside, outside = sum_windows(weights, windows)
    is_testable = np.minimum(inside.sum(1), outside.sum(1)) > MIN_DOCUMENTS - 0.5
    g_statistics = compute_g_statistic(inside, outside).max(1) * is_testable
    if g_statistics.max() <= critical_value:
        return []
    window_edges = [edge for edge in windows[g_statistics.argmax()].tolist() if edge < len(weights)]
    nested_points = [
        start + index
        for start, end in pairwise([0, *window_edges, len(weights)])
        for index in _find_change_points(weights[start:end], critical_value)
    ]
    return sorted(window_edges + nested_points)
