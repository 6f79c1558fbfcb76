"""Recognising a word's senses in usages outside its sample."""

from collections.abc import Sequence

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD
from lscd_gen.schemas.sense import MIN_SENSE_SIZE, AnnotatedUsage
from lscd_gen.schemas.text import Usage

MAX_MATCHES = 3
"""Per sense and search, so that a lexicographer who rejects one match has another."""
MIN_MARGIN = 0.5
"""Over every other sense, on the DURel scale. Among hundreds of usages, a narrow best fit is often wrong."""


class SenseRecogniser:
    """Assigns a usage to a sense only if it reaches the lower quartile of the members' typicality.

    Args:
        entry: The word. At least one of its senses must have ``MIN_SENSE_SIZE`` usages.
        model: The model that found its senses.
        vectors: The sense vector of each of ``entry.usages``. Defaults to running ``model`` on them.
        max_threshold: A mean relatedness that suffices for any sense, however typical its members are.
    """

    def __init__(
        self,
        entry: Entry,
        model: CalibratedModel,
        vectors: Vectors | None = None,
        max_threshold: float = np.inf,
    ) -> None:
        members = {sense: group for sense, group in entry.members().items() if len(group) >= MIN_SENSE_SIZE}
        self._model = model
        self._sense_ids = list(members)
        self._member_vectors = [
            self._embed_usages(group)
            if vectors is None
            else vectors[[usage.sense == sense_id for usage in entry.usages]]
            for sense_id, group in members.items()
        ]
        self._thresholds = [
            max(
                SAME_SENSE_THRESHOLD,
                min(
                    max_threshold,
                    float(np.quantile([usage.typicality or SAME_SENSE_THRESHOLD for usage in group], 0.25)),
                ),
            )
            for group in members.values()
        ]

    def predict_senses(self, usages: Sequence[Usage]) -> list[int | None]:
        """Return the sense id of each of ``usages``, or None if no sense fits it by ``MIN_MARGIN``."""
        vectors = self._embed_usages(usages)
        scores = np.stack(
            [self._model.compute_relatedness(vectors, group).mean(1) for group in self._member_vectors], 1
        )
        return [
            self._sense_ids[best]
            if row[best] >= self._thresholds[best] and (row > row[best] - MIN_MARGIN).sum() == 1
            else None
            for row, best in zip(scores, scores.argmax(1), strict=True)
        ]

    def _embed_usages(self, usages: Sequence[Usage]) -> Vectors:
        return np.stack([reading.vector for reading in self._model.annotate_usages(usages, describe=False)])


def assign_sense(usage: Usage, sense_id: int, period: str) -> AnnotatedUsage:
    """Return the unsampled ``usage`` as a record for ``Entry.beyond``, with ``sense_id`` and ``period``."""
    return AnnotatedUsage(
        **usage.model_dump(include=set(Usage.model_fields)) | {"period": period}, sense=sense_id
    )
