"""Scores with 95% bootstrap intervals. Words are resampled, because one word's items are correlated."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata

from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.base import Record

RESAMPLE_COUNT = 1000
_MIN_BOOTSTRAP_WORDS = 5
"""An interval from fewer words does not generalise to other words."""


class Score(Record):
    """The value of one metric.

    Attributes:
        name: The metric.
        value: Its value, or None if it is undefined.
        interval: The 95% interval, or None if it is undefined.
        items: The number of scored items.
        reason: Why the value or the interval is undefined.
    """

    name: str
    value: float | None = None
    interval: tuple[float, float] | None = None
    items: int = 0
    reason: str = ""

    def __str__(self) -> str:
        if self.value is None:
            return f"undefined: {self.reason}"
        interval = f"{self.interval[0]:.3f} to {self.interval[1]:.3f}" if self.interval else self.reason
        return f"{self.value:.3f}  ({interval}; n = {self.items:,})"


@dataclass(frozen=True)
class BenchmarkResult:
    """A model's results on one data set.

    Attributes:
        scores: The metrics and their baselines.
        words: The headwords that were scored.
        notes: Caveats on the scores.
        rows: One record per word or item, for error analysis.
    """

    scores: list[Score]
    words: list[str]
    notes: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)


def compute_mean_score(name: str, values: ArrayLike, words: ArrayLike) -> Score:
    """Compute a mean and its interval.

    Args:
        name: The name of the score.
        values: One value per item. None and NaN are ignored.
        words: Each item's word.

    Returns:
        The score, which is undefined if no value remains.
    """
    (valid_values,), word_indices = _drop_missing_items([values], words)
    if not len(valid_values):
        return Score(name=name, reason="there is nothing to score")
    return _bootstrap_score(
        name, lambda weights: float(np.average(valid_values, weights=weights)), word_indices
    )


def compute_rank_score(name: str, predicted: ArrayLike, gold: ArrayLike, words: ArrayLike) -> Score:
    """Compute Spearman's correlation and its interval.

    Args:
        name: The name of the score.
        predicted: One prediction per item.
        gold: One gold value per item. Items with None or NaN in either array are ignored.
        words: Each item's word.

    Returns:
        The score, which is undefined for fewer than three items or for a constant array.
    """
    columns, word_indices = _drop_missing_items([predicted, gold], words)
    item_count = len(word_indices)
    if item_count < 3:
        return Score(name=name, items=item_count, reason="fewer than three items have both values")
    dense_ranks = rankdata(columns, method="dense", axis=1).astype(np.intp) - 1
    for column_name, ranks in zip(("predictions", "gold values"), dense_ranks, strict=True):
        if not ranks.any():
            return Score(name=name, items=item_count, reason=f"all the {column_name} are equal")
    return _bootstrap_score(
        name, lambda weights: _compute_weighted_spearman(dense_ranks, weights), word_indices
    )


def _compute_weighted_spearman(dense_ranks: NDArray[np.intp], weights: Floats) -> float:
    """Return Spearman's correlation of two rows of ranks, with each item repeated ``weights`` times."""
    # scipy.stats.spearmanr takes no weights, so it would sort every resample, which takes about ten times
    # the CPU time. Here a repeated item is a tie, and a cumulative sum gives the mean ranks without sorting.
    tie_sizes = [np.bincount(ranks, weights) for ranks in dense_ranks]
    first, second = (
        (sizes.cumsum() - sizes / 2 - sizes.sum() / 2)[ranks]
        for sizes, ranks in zip(tie_sizes, dense_ranks, strict=True)
    )
    denominator = np.sqrt((weights * first**2).sum() * (weights * second**2).sum())
    return float((weights * first * second).sum() / denominator) if denominator else np.nan


def _drop_missing_items(columns: list[ArrayLike], words: ArrayLike) -> tuple[Floats, NDArray[np.intp]]:
    """Return ``columns`` without the items that have a NaN, and each remaining item's word index."""
    values = np.array(columns, dtype=float)
    is_complete = ~np.isnan(values).any(0)
    return values[:, is_complete], np.unique(np.asarray(words)[is_complete], return_inverse=True)[1]


def _bootstrap_score(
    name: str, compute_statistic: Callable[[Floats], float], word_indices: NDArray[np.intp]
) -> Score:
    """Resample words. ``compute_statistic`` receives the number of times that each item was drawn."""
    item_count, word_count = len(word_indices), int(word_indices.max()) + 1
    value = compute_statistic(np.ones(item_count))
    if word_count < _MIN_BOOTSTRAP_WORDS:
        reason = f"an interval needs {_MIN_BOOTSTRAP_WORDS} words"
        return Score(name=name, value=value, items=item_count, reason=reason)
    draws = np.random.default_rng(0).multinomial(
        word_count, np.full(word_count, 1 / word_count), RESAMPLE_COUNT
    )
    statistics = [compute_statistic(draw[word_indices].astype(float)) for draw in draws]
    low, high = np.nanpercentile(statistics, [2.5, 97.5])
    return Score(name=name, value=value, interval=(low, high), items=item_count)
