"""A word's frequency per period, with intervals that allow for its clustering in documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

from lscd_gen.change.counts import get_document_key
from lscd_gen.schemas.change import Interval
from lscd_gen.schemas.findings import Entry, Findings

MIN_FREQUENCY_RATIO = 5
"""A smaller difference in frequency is not reported: changes of topic commonly cause one."""


@dataclass(frozen=True)
class PeriodFrequency:
    """A word's frequency in one period.

    Attributes:
        period: The period label.
        count: Its occurrences, before sampling.
        per_million: Occurrences per million running words.
        interval: The 95% interval of ``per_million``.
    """

    period: str
    count: int
    per_million: float
    interval: Interval


def compute_frequencies(entry: Entry, findings: Findings) -> list[PeriodFrequency]:
    """Return the frequency of ``entry`` in each period of ``findings`` whose token count is known."""
    if not entry.occurrences:
        return []
    document_counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for usage in entry.usages:
        document_counts[usage.period][get_document_key(usage)] += 1
    max_count = max((max(counts.values()) for counts in document_counts.values()), default=1)
    frequencies = []
    for label in (period.label for period in findings.periods if findings.tokens.get(period.label)):
        count, scale = entry.occurrences.get(label, 0), 1e6 / findings.tokens[label]
        low, high = _compute_count_interval(count, list(document_counts[label].values()), max_count)
        frequencies.append(PeriodFrequency(label, count, count * scale, (low * scale, high * scale)))
    return frequencies


def find_frequency_shifts(
    frequencies: Sequence[PeriodFrequency],
) -> list[tuple[PeriodFrequency, PeriodFrequency]]:
    """Return the rise from the first of ``frequencies`` to their peak, and the fall from it to the last.

    Each is an (earlier, later) pair, and is included only if the intervals are disjoint and the rates differ
    by ``MIN_FREQUENCY_RATIO``.
    """
    if not frequencies:
        return []
    # The lower bound keeps a period with little text from being the peak by chance.
    peak = max(frequencies, key=lambda frequency: frequency.interval[0])
    first, last = frequencies[0], frequencies[-1]
    return [
        pair
        for pair, other in (((first, peak), first), ((peak, last), last))
        if peak.interval[0] > other.interval[1]
        and peak.per_million >= MIN_FREQUENCY_RATIO * other.per_million
    ]


def _compute_count_interval(count: int, sampled_counts: Sequence[int], max_count: int) -> Interval:
    """Return the gamma interval (Fay and Feuer, 1997) of ``count``, with documents as the Poisson events.

    With one occurrence per document and all of them sampled, it is the exact Poisson interval.

    Args:
        count: The occurrences in a period.
        sampled_counts: The sampled usages of each document of that period.
        max_count: The most usages sampled from one document in any period.
    """
    weights = np.array(sampled_counts or [1] * min(count, 1), dtype=float)
    variance = 0.0
    if count > weights.sum():
        # Sampling is round-robin, so only the documents that reached the last rounds can have more usages.
        # If no document was sampled twice, there may be others, and ignoring them is conservative.
        is_unexhausted = weights >= weights.max() - 1
        mean_remainder = (count - weights.sum()) / is_unexhausted.sum()
        if weights.max() > 1:
            # The variance of geometrically distributed remainders.
            variance = is_unexhausted.sum() * mean_remainder * (1 + mean_remainder)
        weights += mean_remainder * is_unexhausted
    variance += np.square(weights).sum()
    max_weight = weights.max(initial=max_count)
    low = _compute_gamma_quantile(0.025, count, variance) if count else 0.0
    return low, _compute_gamma_quantile(0.975, count + max_weight, variance + max_weight**2)


def _compute_gamma_quantile(probability: float, mean: float, variance: float) -> float:
    return float(gammaincinv(mean**2 / variance, probability) * variance / mean)
