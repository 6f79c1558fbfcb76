"""The ``PairScorer`` protocol, its vector-based implementation, and conversion of scores to judgments."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.corpus.pairs import Pairs
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.profile import Profile
from lscd_gen.schemas.reading import Judgment, Reading
from lscd_gen.schemas.text import Usage

Judge = Literal["vectors", "pairs"]
"""The keys of ``calibration.pair_scorers.PAIR_SCORERS``."""
type Scores = NDArray[np.float64]
"""Unrounded values on the DURel scale. NaN for a pair that cannot be judged."""

# Keeps a batch's vectors in the CPU cache, whatever the number of pairs.
_PAIRS_PER_BATCH = 64


class PairScorer(Protocol):
    """A method of scoring the relatedness of two usages."""

    def compute_scores(
        self, usages: Sequence[Usage], indices: NDArray[np.intp], readings: Sequence[Reading] = ()
    ) -> Scores:
        """Score pairs of usages.

        Args:
            usages: The usages that the pairs refer to.
            indices: One row per pair, with two indices into ``usages``.
            readings: The model's readings of ``usages``, if the caller already has them.

        Returns:
            One score per row of ``indices``.
        """
        ...


@dataclass(frozen=True)
class VectorPairScorer:
    """A ``PairScorer`` that compares sense vectors, so the model runs once per usage, not per pair."""

    model: CalibratedModel

    def compute_scores(
        self, usages: Sequence[Usage], indices: NDArray[np.intp], readings: Sequence[Reading] = ()
    ) -> Scores:
        """See ``PairScorer``."""
        readings = readings or self.model.annotate_usages(usages, describe=False)
        return _score_readings(readings, indices, self.model.profile)


def score_usage_pairs(scorer: PairScorer, pairs: Sequence[tuple[Usage, Usage]]) -> Scores:
    """Return the score from ``scorer`` for each of ``pairs``."""
    usages = [usage for pair in pairs for usage in pair]
    return scorer.compute_scores(usages, np.arange(len(usages)).reshape(-1, 2))


def score_pairs(pairs: Pairs, readings: Sequence[Reading], profile: Profile) -> Scores:
    """Return a score per input row of ``pairs``, from the ``readings`` of its usages and ``profile``."""
    return expand_to_input_order(pairs, _score_readings(readings, pairs.indices, profile))


def round_judgment(score: float) -> int:
    """Round ``score`` half up. NaN becomes 0, DURel's "cannot decide"."""
    return 0 if math.isnan(score) else int(score + 0.5)


def build_judgment(first_id: str, second_id: str, score: float, reason: str = "") -> Judgment:
    """Return the judgment of usages ``first_id`` and ``second_id``. ``reason`` explains a NaN ``score``."""
    return Judgment(
        identifier1=first_id,
        identifier2=second_id,
        judgment=round_judgment(score),
        score=None if math.isnan(score) else score,
        reason=reason,
    )


def expand_to_input_order(pairs: Pairs, valid_scores: Scores) -> Scores:
    """Expand ``valid_scores``, one per row of ``pairs.indices``, to all input rows; the others get NaN."""
    scores = np.zeros(len(pairs.names))
    scores[list(pairs.reasons)] = np.nan
    scores[scores == 0] = valid_scores
    return scores


def compute_pair_similarities(vectors: Vectors, indices: NDArray[np.intp]) -> Vectors:
    """Return the dot product of the two rows of ``vectors`` that each row of ``indices`` selects."""
    similarities = np.empty(len(indices), np.float32)
    for start in range(0, len(indices), _PAIRS_PER_BATCH):
        first, second = indices[start : start + _PAIRS_PER_BATCH].T
        similarities[start : start + _PAIRS_PER_BATCH] = np.vecdot(vectors[first], vectors[second])
    return similarities


def _score_readings(readings: Sequence[Reading], indices: NDArray[np.intp], profile: Profile) -> Scores:
    vectors = np.stack([reading.vector for reading in readings])
    return profile.compute_relatedness(compute_pair_similarities(vectors, indices))
