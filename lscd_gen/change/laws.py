"""Tests of proposed laws of semantic change, over the words of an analysis.

Much of each effect also appears in time-shuffled text (Dubossarsky et al. 2017), so only the excess over
that control counts as support.
"""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from scipy.stats import rankdata

from lscd_gen.change.counts import SenseCountMatrix
from lscd_gen.change.intervals import compute_percentile_interval
from lscd_gen.change.measures import compute_entropy, compute_js_divergence
from lscd_gen.change.resampling import BOOTSTRAP_RESAMPLES, create_rng, draw_permutations
from lscd_gen.change.semantic_events import get_sense_vectors, select_described_senses
from lscd_gen.change.significance import has_enough_data
from lscd_gen.schemas.arrays import Floats, Integers, normalise_vectors
from lscd_gen.schemas.change import Law
from lscd_gen.schemas.findings import Entry, Findings

type LawName = Literal["conformity", "innovation", "analogy"]
type LawStatistic = Callable[[int, Integers], float]
"""A function of a permutation index (0 for the observed data) and an array of word indices."""

MIN_WORDS = 20
PERMUTATION_COUNT = 21
NEIGHBOUR_COUNT = 10
MIN_PARALLEL_FRACTION = 0.75
"""Analogy holds for a word if more than this fraction of its persistent neighbours move in one direction."""


def evaluate_laws(findings: Findings, matrices: Sequence[SenseCountMatrix]) -> list[Law]:
    """Test the laws by comparing the earlier half of each word's documents with the later half.

    Args:
        findings: The analysis, with dated periods.
        matrices: The sense counts of each of its entries.

    Returns:
        Conformity, innovation and analogy, or an empty list if fewer than ``MIN_WORDS`` words are testable.
    """
    seed = findings.signature.seed
    words = sorted(zip(findings.entries, matrices, strict=True), key=lambda pair: pair[0].word)
    testable_words = [
        (sum(entry.occurrences.values()), half_counts)
        for entry, matrix in words
        if (half_counts := _count_senses_by_half(matrix.testable, (seed, entry.word))) is not None
    ]
    word_count = len(testable_words)
    if word_count < MIN_WORDS:
        return []
    change = np.array([compute_js_divergence(*half_counts) for _, half_counts in testable_words]).T
    polysemy = np.array([compute_entropy(half_counts[0]) for _, half_counts in testable_words]).T
    frequency = np.array([occurrences for occurrences, _ in testable_words], dtype=float)

    def compute_conformity(permutation: int, indices: Integers) -> float:
        return compute_partial_correlation(
            change[permutation, indices], frequency[indices], polysemy[permutation, indices]
        )

    def compute_innovation(permutation: int, indices: Integers) -> float:
        return compute_partial_correlation(
            change[permutation, indices], polysemy[permutation, indices], frequency[indices]
        )

    if findings.tokens:
        conformity = _evaluate_law("conformity", compute_conformity, word_count, -1, seed)
    else:
        # The counts in a usage list are sample sizes, not corpus frequencies.
        reason = "the input does not tell how frequent the words are"
        conformity = Law(name="conformity", words=0, reason=reason)
    innovation = _evaluate_law("innovation", compute_innovation, word_count, 1, seed)
    return [conformity, innovation, _evaluate_analogy(words, seed)]


def compute_partial_correlation(first: Floats, second: Floats, covariate: Floats) -> float:
    """Return the Spearman correlation of ``first`` and ``second``, controlling for ``covariate``.

    The result is 0 if either variable has no residual variance.
    """
    # Values that differ only by floating-point error are ties.
    ranks = rankdata(np.round([first, second, covariate], 9), axis=1)
    ranks -= ranks.mean(1, keepdims=True)
    covariate_axis = normalise_vectors(ranks[2])
    residuals = np.round(ranks[:2] - np.outer(ranks[:2] @ covariate_axis, covariate_axis), 9)
    return float(normalise_vectors(residuals[0]) @ normalise_vectors(residuals[1]))


def _count_senses_by_half(matrix: SenseCountMatrix, seed: tuple[int, str]) -> Floats | None:
    """Return counts as (earlier, later) × permutations × senses, or None if a half has too little data."""
    is_earlier = np.arange(len(matrix.counts)) < matrix.median_row_offset
    indicator = np.array([is_earlier, ~is_earlier], dtype=float)
    if not has_enough_data(indicator.sum(1), indicator @ matrix.counts.sum(1)).all():
        return None
    half_counts: Floats = indicator @ matrix.counts[draw_permutations(matrix.strata, PERMUTATION_COUNT, seed)]
    return half_counts.swapaxes(0, 1)


def _evaluate_analogy(words: Sequence[tuple[Entry, SenseCountMatrix]], seed: int) -> Law:
    described_words = []
    for entry, matrix in words:
        described, sense_attributes = select_described_senses(matrix, entry.traits)
        if (half_counts := _count_senses_by_half(described, (seed, entry.word))) is not None:
            described_words.append((half_counts, get_sense_vectors(sense_attributes)))
    word_count = len(described_words)
    if word_count < MIN_WORDS:
        return Law(
            name="analogy", words=word_count, reason="too few words have senses that a model described"
        )

    def compute_word_vectors(permutation: int) -> Floats:
        sums = [counts[:, permutation] @ sense_vectors for counts, sense_vectors in described_words]
        return normalise_vectors(np.stack(sums, axis=1))

    is_parallel = np.array(
        [_detect_parallel_change(*compute_word_vectors(index)) for index in range(PERMUTATION_COUNT)]
    )

    def compute_parallel_fraction(permutation: int, indices: Integers) -> float:
        return float(is_parallel[permutation, indices].mean())

    return _evaluate_law("analogy", compute_parallel_fraction, word_count, 1, seed)


def _detect_parallel_change(earlier_vectors: Floats, later_vectors: Floats) -> Floats:
    """Return 1 for each word whose persistent neighbours mostly converged or mostly diverged, else 0."""
    before, after = earlier_vectors @ earlier_vectors.T, later_vectors @ later_vectors.T
    # The offset of 1 allows for the word itself, which is its own nearest neighbour.
    cutoff_index = -NEIGHBOUR_COUNT - 1
    is_neighbour_before, is_neighbour_after = (
        similarities >= np.partition(similarities, cutoff_index)[:, [cutoff_index]]
        for similarities in (before, after)
    )
    is_persistent = is_neighbour_before & is_neighbour_after & ~np.eye(len(before), dtype=bool)
    persistent_counts = is_persistent.sum(1)
    majority_counts = np.maximum(
        *((is_persistent & (sign * (after - before) > 1e-9)).sum(1) for sign in (1, -1))
    )
    is_parallel: Floats = 1.0 * (
        (persistent_counts >= 3) & (majority_counts > MIN_PARALLEL_FRACTION * persistent_counts)
    )
    return is_parallel


def _evaluate_law(
    name: LawName, statistic: LawStatistic, word_count: int, predicted_sign: int, seed: int
) -> Law:
    """Compare ``statistic`` with its permuted control. The interval is a bootstrap over words."""
    all_indices = np.arange(word_count)
    observed = statistic(0, all_indices)
    control = float(np.mean([statistic(index, all_indices) for index in range(1, PERMUTATION_COUNT)]))
    resamples = create_rng(seed, name).integers(word_count, size=(2 * BOOTSTRAP_RESAMPLES, word_count))
    excesses = [
        statistic(0, indices) - statistic(1 + resample_index % (PERMUTATION_COUNT - 1), indices)
        for resample_index, indices in enumerate(resamples)
    ]
    low, _, high = compute_percentile_interval(np.array(excesses))
    return Law(
        name=name,
        words=word_count,
        observed=observed,
        control=control,
        interval=(low, high),
        supported=all(predicted_sign * value > 0 for value in (observed, low, high)),
    )
