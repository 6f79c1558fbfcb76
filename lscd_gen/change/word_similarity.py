"""The similarity of two words over time, such as synonyms in one corpus or cognates in two."""

from collections.abc import Sequence

import numpy as np

from lscd_gen.change.counts import SenseCountMatrix
from lscd_gen.change.intervals import compute_percentile_interval
from lscd_gen.change.resampling import draw_bootstrap_weights, draw_permutations
from lscd_gen.change.semantic_events import get_sense_vectors, select_described_senses
from lscd_gen.change.significance import MIN_DOCUMENTS, MIN_USAGES, SIGNIFICANCE_LEVEL, has_enough_data
from lscd_gen.schemas.arrays import Floats, normalise_vectors
from lscd_gen.schemas.change import PeriodSimilarity, SimilarityTrend
from lscd_gen.schemas.findings import Entry

PERMUTATION_COUNT = 2000


def compute_similarity_trend(
    first: Entry, second: Entry, labels: Sequence[str], seed: int = 0
) -> SimilarityTrend:
    """Compute two words' similarity in each period, and test whether they converged or diverged.

    A word's vector in a period is the mean of its sense vectors, weighted by their shares.

    Args:
        first: One word.
        second: The other word. The sense vectors of both must come from the same embedder.
        labels: The period labels, in order.
        seed: The seed of the permutations and resamples.
    """
    words = first.word, second.word
    matrices, attributes_by_word = zip(
        *(
            select_described_senses(SenseCountMatrix.from_usages(entry.usages, labels), entry.traits)
            for entry in (first, second)
        ),
        strict=True,
    )
    is_testable = [has_enough_data(matrix.document_counts, matrix.usage_counts) for matrix in matrices]
    shared_indices = np.flatnonzero(np.all(is_testable, axis=0)).tolist()
    glosses = zip(*map(_list_dominant_glosses, (first, second), matrices, strict=True), strict=True)
    periods = [
        PeriodSimilarity(period=label, glosses=pair) for label, pair in zip(labels, glosses, strict=True)
    ]

    def compute_similarity(counts_by_word: Sequence[Floats]) -> Floats:
        first_vectors, second_vectors = (
            normalise_vectors(counts @ get_sense_vectors(sense_attributes))
            for counts, sense_attributes in zip(counts_by_word, attributes_by_word, strict=True)
        )
        cosine: Floats = np.clip((first_vectors * second_vectors).sum(-1), 0, 1)
        return cosine

    for index in shared_indices:
        counts_by_word = [matrix.select_periods([index]).counts for matrix in matrices]
        similarity = float(compute_similarity([counts.sum(0) for counts in counts_by_word]))
        resampled_counts = [
            draw_bootstrap_weights(len(counts), (seed, word_index)) @ counts
            for word_index, counts in enumerate(counts_by_word)
        ]
        low, _, high = compute_percentile_interval(compute_similarity(resampled_counts))
        interval = min(low, similarity), max(high, similarity)
        periods[index] = periods[index].model_copy(update={"similarity": similarity, "interval": interval})
    if len(shared_indices) < 2:
        reason = f"each word needs {MIN_USAGES} usages from {MIN_DOCUMENTS} documents in the same two periods"
        return SimilarityTrend(words=words, overlaps=periods, verdict="too_few", reason=reason)

    permuted_counts = [
        _permute_period_counts(matrix.select_periods(shared_indices), (seed, word_index))
        for word_index, matrix in enumerate(matrices)
    ]
    difference, p_value = _compare_halves(compute_similarity(permuted_counts))
    direction = "converged" if difference > 0 else "diverged"
    verdict = "stable" if p_value >= SIGNIFICANCE_LEVEL else direction
    return SimilarityTrend(
        words=words, overlaps=periods, verdict=verdict, difference=difference, p_value=p_value
    )


def _permute_period_counts(matrix: SenseCountMatrix, seed: tuple[int, int]) -> Floats:
    """Return counts as permutations × periods × senses. Permutation 0 is the identity."""
    permutations = draw_permutations(matrix.strata, PERMUTATION_COUNT, seed)
    return matrix.sum_by_period(matrix.counts[permutations.T]).swapaxes(0, 1)


def _compare_halves(similarities: Floats) -> tuple[float, float]:
    """Return the later half's mean similarity minus the earlier half's, and its two-sided p-value.

    ``similarities`` is permutations × periods, with the observed values in row 0.
    """
    half_size = similarities.shape[1] // 2
    differences = similarities[:, -half_size:].mean(1) - similarities[:, :half_size].mean(1)
    observed = float(differences[0])
    tail_probability = min(np.mean(differences >= observed - 1e-9), np.mean(differences <= observed + 1e-9))
    return observed, min(1.0, 2 * float(tail_probability))


def _list_dominant_glosses(entry: Entry, matrix: SenseCountMatrix) -> list[str]:
    """Return the gloss of the most frequent sense in each period, or an empty string for an empty period."""
    glosses = {sense.id: sense.definition or ", ".join(sense.substitutes) for sense in entry.senses}
    return [
        glosses[matrix.senses[counts.argmax()]] if counts.any() else "" for counts in matrix.period_counts
    ]
