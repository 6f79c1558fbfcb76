"""Scores for pairs of usages that each have a gold judgment."""

from dataclasses import dataclass

import numpy as np

from lscd_gen.annotation.pair_scoring import score_pairs
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult, compute_mean_score, compute_rank_score
from lscd_gen.corpus.pairs import Pairs
from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD

SAME_SENSE_JUDGMENT, DIFFERENT_SENSE_JUDGMENT = 4.0, 1.0
"""The DURel values that represent a binary label."""


@dataclass(frozen=True)
class JudgedPairs:
    """Pairs of usages with their gold judgments.

    Attributes:
        pairs: The pairs, in input order.
        judgments: One DURel value per entry of ``pairs.names``. NaN excludes the entry.
        is_binary: True if the values were converted from same/different labels.
    """

    pairs: Pairs
    judgments: Floats
    is_binary: bool


def score_judged_pairs(gold: JudgedPairs, context: EvaluationContext) -> BenchmarkResult:
    """Compare a model's judgments with the gold judgments.

    Args:
        gold: The pairs to judge. A pair with an invalid usage counts as an error in the accuracy.
        context: Supplies the model.

    Returns:
        Accuracy at the same-sense threshold, Spearman's correlation and a majority baseline.
    """
    pairs, model = gold.pairs, context.get_model(gold.pairs.language)
    indices = np.flatnonzero(~np.isnan(gold.judgments)).tolist()
    predictions = score_pairs(pairs, model.annotate_usages(pairs.usages, describe=False), model.profile)
    predictions, judgments = predictions[indices], gold.judgments[indices]
    words = [pairs.names[index][0] for index in indices]
    is_same = judgments > SAME_SENSE_THRESHOLD
    # Both comparisons are False for NaN, the prediction for an invalid pair.
    is_correct = np.where(is_same, predictions > SAME_SENSE_THRESHOLD, predictions <= SAME_SENSE_THRESHOLD)
    invalid_count = len(pairs.reasons.keys() & indices)
    gold_values = (is_same.astype(int) if gold.is_binary else judgments).tolist()
    return BenchmarkResult(
        [
            compute_mean_score("Accuracy", is_correct, words),
            compute_rank_score("Spearman", predictions, judgments, words),
            compute_mean_score(
                "baseline: accuracy of the commoner answer", is_same == (is_same.mean() > 0.5), words
            ),
        ],
        words,
        notes=[f"{invalid_count:,} pairs can't be judged, and count as wrong."] if invalid_count else [],
        rows=[
            {
                "word": word,
                "gold": gold_value,
                "score": None if index in pairs.reasons else prediction,
                "reason": pairs.reasons.get(index, ""),
            }
            for index, word, gold_value, prediction in zip(
                indices, words, gold_values, predictions.tolist(), strict=True
            )
        ],
    )
