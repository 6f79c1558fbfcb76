"""Keyness: which words rise or fall in frequency, allowing for their dispersion over documents.

Tests that treat tokens as independent, such as log-likelihood, find many key words between random halves of a
corpus, because a word's occurrences cluster in documents (Lijffijt et al. 2016). This test counts documents.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from lscd_gen.schemas.arrays import Floats, Integers, Mask

FALSE_DISCOVERY_RATE = 0.05
MIN_TESTED_OCCURRENCES = 10
"""Rarer words cannot reach significance, and would only enlarge the family of tests."""


@dataclass(frozen=True)
class Keyness:
    """Frequency statistics. The last axis of each array is the words.

    Attributes:
        counts: Occurrences in each period.
        per_million: Occurrences per million tokens in each period.
        document_frequencies: The number of documents with the word in each period.
        log_ratios: The binary logarithm of the last period's relative frequency over the first's. Half an
            occurrence is added to each count.
        z_scores: The trend over all periods; positive for a rise. With two periods it is their difference.
        q_values: Benjamini-Hochberg adjusted two-sided p-values; 1 for words that are too rare to test.
    """

    counts: Floats
    per_million: Floats
    document_frequencies: Floats
    log_ratios: Floats
    z_scores: Floats
    q_values: Floats

    @property
    def is_key(self) -> Mask:
        """For each word, whether its trend is significant at ``FALSE_DISCOVERY_RATE``."""
        return self.q_values <= FALSE_DISCOVERY_RATE


def compute_keyness(counts: sparse.csr_array, sizes: Floats, period_indices: Integers) -> Keyness:
    """Test every word for a log-linear trend in relative frequency over the period indices.

    This is the score test of a Poisson regression. Its variance is the larger of two estimates: the
    quasi-Poisson one is too small for a word in a few documents of a small period, and the sandwich one is
    too small for a word that a small period lacks.

    Args:
        counts: Occurrences, documents × words.
        sizes: Each document's number of tokens.
        period_indices: Each document's period, from 0.

    Returns:
        The statistics of each word.
    """
    counts = sparse.csr_array(counts, dtype=float)
    membership = sparse.csr_array((np.ones(len(sizes)), (period_indices, np.arange(len(sizes)))))
    period_counts, period_sizes = (membership @ counts).toarray(), (membership @ sizes).clip(1)[:, None]
    totals = period_counts.sum(0)
    rates, squared_counts = totals / max(sizes.sum(), 1), counts.power(2)
    times = period_indices - period_indices @ sizes / max(sizes.sum(), 1)
    weights = times**2
    sandwich_variances = (
        weights @ squared_counts - 2 * rates * ((weights * sizes) @ counts) + rates**2 * (weights @ sizes**2)
    )
    pearson_statistics = (1 / sizes.clip(1)) @ squared_counts / rates.clip(1e-30) - totals
    dispersions = (pearson_statistics / max(np.count_nonzero(sizes) - 1, 1)).clip(1)
    variances = np.maximum(sandwich_variances, dispersions * rates * (weights @ sizes))
    z_scores = times @ counts / np.sqrt(variances.clip(1e-12))
    q_values, is_tested = np.ones(len(totals)), totals >= MIN_TESTED_OCCURRENCES
    if is_tested.any():
        q_values[is_tested] = false_discovery_control(2 * ndtr(-abs(z_scores[is_tested])))
    log_rates = np.log2((period_counts + 0.5) / period_sizes)
    return Keyness(
        counts=period_counts,
        per_million=1e6 * period_counts / period_sizes,
        document_frequencies=(membership @ counts.sign()).toarray(),
        log_ratios=log_rates[-1] - log_rates[0],
        z_scores=z_scores,
        q_values=q_values,
    )
