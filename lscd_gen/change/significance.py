"""A permutation test over documents for differences between periods.

The statistic is the maximum G over all senses and all contrasts of consecutive periods with the rest. A
significant result therefore identifies a sense and a time, and a sense that rises and falls is detected.
"""

from dataclasses import dataclass
from functools import cache
from math import ceil

import numpy as np

from lscd_gen.change.counts import SenseCountMatrix
from lscd_gen.change.intervals import compute_percentile_interval
from lscd_gen.change.measures import compute_js_divergence, compute_x_log_x
from lscd_gen.change.resampling import draw_bootstrap_weights, draw_permutations
from lscd_gen.change.windows import build_windows, compute_prefix_sums, sum_windows
from lscd_gen.schemas.arrays import Floats, Integers, Mask
from lscd_gen.schemas.change import Interval

SIGNIFICANCE_LEVEL = 0.05
MIN_DOCUMENTS = 3
"""On each side of a contrast."""
MIN_USAGES = 5
"""On each side of a contrast."""
INITIAL_PERMUTATION_COUNT = 200
MIN_REFINED_P_VALUE = 1e-6
"""A smaller initial p-value is conclusive, and gets no further permutations."""
MIN_TAIL_COUNT = 10
"""If fewer permutations reach the observed statistic, the p-value is extrapolated."""
TIE_TOLERANCE = 1e-3
_MAX_BATCH_CELLS = 250_000
"""The limit on windows × permutations in one array."""


@dataclass(frozen=True)
class PermutationResult:
    """The result of ``run_permutation_test``.

    Attributes:
        p_value: The p-value of the maximum G statistic.
        critical_value: The G that a contrast must exceed, corrected for the number of contrasts.
        score: The Jensen-Shannon distance of the strongest contrast, corrected for sampling bias.
        interval: The 95% interval of ``score``.
    """

    p_value: float
    critical_value: float
    score: float
    interval: Interval


def compute_g_statistic(first: Floats, second: Floats) -> Floats:
    """Return G for each sense against the others, between counts ``first`` and ``second`` (… × senses)."""

    def compute_log_likelihood(counts: Floats) -> Floats:
        total = counts.sum(-1, keepdims=True)
        result: Floats = compute_x_log_x(counts) + compute_x_log_x(total - counts) - compute_x_log_x(total)
        return result

    first, second = np.maximum(first, 0), np.maximum(second, 0)
    separate = compute_log_likelihood(first) + compute_log_likelihood(second)
    return 2 * (separate - compute_log_likelihood(first + second))


def has_enough_data(document_counts: Floats | Integers, usage_counts: Floats | Integers) -> Mask:
    """Return where ``document_counts`` reaches ``MIN_DOCUMENTS`` and ``usage_counts`` ``MIN_USAGES``."""
    return (document_counts >= MIN_DOCUMENTS) & (usage_counts >= MIN_USAGES)


def select_contrasts(matrix: SenseCountMatrix, ordered: bool) -> Integers:
    """Return the rows of ``build_windows`` for which ``matrix`` has enough data on both sides."""
    windows = build_windows(len(matrix.labels), ordered)
    sides = (
        np.array(sum_windows(counts, windows)) for counts in (matrix.document_counts, matrix.usage_counts)
    )
    testable_windows: Integers = windows[has_enough_data(*sides).all(0)]
    return testable_windows


def run_permutation_test(matrix: SenseCountMatrix, windows: Integers, seed: int) -> PermutationResult:
    """Test and score one word.

    Args:
        matrix: The word's testable sense counts.
        windows: The result of ``select_contrasts``, with at least one row.
        seed: The seed of the permutations and resamples.
    """
    permutations = draw_permutations(matrix.strata, INITIAL_PERMUTATION_COUNT, seed)
    max_g, window_indices = _find_strongest_contrasts(matrix, windows, permutations)
    if MIN_REFINED_P_VALUE < estimate_p_value(max_g) < 2 * SIGNIFICANCE_LEVEL:
        # Precision matters only near significance. Large samples get fewer permutations, as each costs more.
        extra_count = min(max(300_000 // len(matrix.counts), 400), 4800)
        extra_permutations = draw_permutations(matrix.strata, extra_count, seed)[1:]
        max_g = np.append(max_g, _find_strongest_contrasts(matrix, windows, extra_permutations)[0])
    score, interval = _compute_change_score(matrix, windows[window_indices], permutations, seed)
    critical_value = float(np.sort(max_g)[-ceil(SIGNIFICANCE_LEVEL * len(max_g))]) + TIE_TOLERANCE
    return PermutationResult(estimate_p_value(max_g), critical_value, score, interval)


def estimate_p_value(g_statistics: Floats) -> float:
    """Return the p-value of the observed ``g_statistics[0]``. The other elements are from permutations."""
    tail_count = int((g_statistics >= g_statistics[0] - TIE_TOLERANCE).sum())
    if tail_count >= MIN_TAIL_COUNT:
        return tail_count / len(g_statistics)
    # False discovery control over many words needs smaller p-values than the permutations can resolve. The
    # tail of G decays as exp(-G/2) in large samples; exp(-G/3) is conservative in small ones.
    tail_start = np.sort(g_statistics)[-MIN_TAIL_COUNT]
    tail_probability = np.mean(g_statistics >= tail_start - TIE_TOLERANCE)
    return max(float(tail_probability * np.exp((tail_start - g_statistics[0]) / 3)), 1e-300)


def _find_strongest_contrasts(
    matrix: SenseCountMatrix, windows: Integers, permutations: Integers
) -> tuple[Floats, Integers]:
    """Return the maximum G of each permutation, and the index of the window that has it."""
    row_windows, batch_size = matrix.row_offsets[windows], max(_MAX_BATCH_CELLS // len(windows), 1)
    max_g, window_indices = [], []
    for start in range(0, len(permutations), batch_size):
        g_statistics = _compute_permuted_g(matrix, row_windows, permutations[start : start + batch_size])
        max_g.append(g_statistics.max(0))
        window_indices.append(g_statistics.argmax(0))
    return np.concatenate(max_g).astype(float), np.concatenate(window_indices)


def _compute_permuted_g(matrix: SenseCountMatrix, row_windows: Integers, permutations: Integers) -> Floats:
    """Return the maximum G over the senses, as windows × permutations. ``row_windows`` index documents.

    This loop dominates the running time, so it specialises ``compute_g_statistic`` to single precision and
    fixed margins.
    """
    starts, ends = row_windows.T
    inside_sizes = (ends - starts).astype(np.float32)[:, None]
    outside_sizes = len(matrix.counts) - inside_sizes
    max_log_ratios = np.zeros((len(row_windows), len(permutations)), dtype=np.float32)
    # With two senses, both have the same G.
    tested_sense_count = len(matrix.senses) - (len(matrix.senses) <= 2)
    for weights in matrix.document_weights.T[:tested_sense_count]:
        share = float(weights.mean())
        prefix_sums = compute_prefix_sums((weights - share)[permutations.T]).astype(np.float32)
        inside_excess = prefix_sums[ends] - prefix_sums[starts]
        log_ratios = np.zeros_like(max_log_ratios)
        for sizes, excess in ((inside_sizes, inside_excess), (outside_sizes, -inside_excess)):
            for expected, residual in ((sizes * share, excess), (sizes * (1 - share), -excess)):
                observed = np.maximum(expected + residual, 1e-20)
                log_ratios += observed * np.log(observed / expected)
        np.maximum(max_log_ratios, log_ratios, out=max_log_ratios)
    return 2 * max_log_ratios


def _compute_change_score(
    matrix: SenseCountMatrix, strongest_windows: Integers, permutations: Integers, seed: int
) -> tuple[float, Interval]:
    """Return the distance across the strongest contrast, corrected for chance, and its 95% interval.

    The chance level is the mean divergence of the permutations, each across its own strongest contrast.
    """
    counts = matrix.remove_stratum_effects(matrix.counts)
    starts, ends = strongest_windows.T[:, :, None]
    is_inside = ((starts <= matrix.period_indices) & (matrix.period_indices < ends)).astype(float)
    is_inside_permuted = np.empty_like(is_inside)
    is_inside_permuted[np.arange(len(permutations))[:, None], permutations] = is_inside
    inside_counts = is_inside_permuted @ counts
    outside_counts = counts.sum(0) - inside_counts
    divergences = compute_js_divergence(np.maximum(inside_counts, 0), np.maximum(outside_counts, 0))
    chance_level = min(float(divergences[1:].mean()), 0.99)
    excess = (divergences[0] - chance_level) / (1 - chance_level)

    weights = draw_bootstrap_weights(len(counts), seed)
    sides = is_inside[0], 1 - is_inside[0]
    resampled_counts = (np.maximum(weights @ (counts * side[:, None]), 0) for side in sides)
    low, median, high = compute_percentile_interval(compute_js_divergence(*resampled_counts))
    # No resample contains a sense that the sample missed. By the rule of three, its share can be 3/n.
    unseen_divergence = _compute_new_sense_divergence(3 / min(side.sum() for side in sides))
    lower_bound = excess + (low - median) / (1 - chance_level)
    upper_bound = max(max(excess, 0) + (high - median) / (1 - chance_level), unseen_divergence)
    score, lower_distance, upper_distance = np.sqrt(
        np.clip([excess, lower_bound, upper_bound], 0, 1)
    ).tolist()
    return score, (lower_distance, upper_distance)


@cache
def _compute_new_sense_divergence(share: float) -> float:
    return float(compute_js_divergence([1, 0], [1 - share, share]))
