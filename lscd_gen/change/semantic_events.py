"""Events that depend on sense attributes: the source of a new sense, and changes in valence."""

from collections.abc import Sequence

import numpy as np

from lscd_gen.change.counts import SenseCountMatrix
from lscd_gen.change.measures import compute_shares
from lscd_gen.change.resampling import draw_permutations
from lscd_gen.change.significance import SIGNIFICANCE_LEVEL, has_enough_data
from lscd_gen.schemas.arrays import Floats, normalise_vectors
from lscd_gen.schemas.change import EntryAttributes, Event, SenseAttributes

MIN_VALENCE_CHANGE = 0.35
"""The minimum change in mean valence. Neutral senses can differ by 0.3, so significance is insufficient."""
PERMUTATION_COUNT = 1000


def select_described_senses(
    matrix: SenseCountMatrix, entry_attributes: EntryAttributes
) -> tuple[SenseCountMatrix, list[SenseAttributes]]:
    """Select the testable senses that the model described. Senses added by a user have no attributes.

    Returns:
        ``matrix`` restricted to the senses in ``entry_attributes``, and the attributes of each column.
    """
    attributes_by_sense = {attributes.sense: attributes for attributes in entry_attributes.meanings}
    described = matrix.testable.select_senses(np.isin(matrix.testable.senses, list(attributes_by_sense)))
    return described, [attributes_by_sense[sense] for sense in described.senses]


def get_sense_vectors(sense_attributes: Sequence[SenseAttributes]) -> Floats:
    """Return the unit vectors of ``sense_attributes``, one per row."""
    return normalise_vectors(np.array([attributes.vector for attributes in sense_attributes], dtype=float))


def get_valences(sense_attributes: Sequence[SenseAttributes]) -> Floats | None:
    """Return the valences of ``sense_attributes``, or None if it is empty or a valence is missing."""
    valences = [attributes.valence for attributes in sense_attributes]
    return np.array(valences, dtype=float) if valences and None not in valences else None


def assign_source_sense(
    event: Event, matrix: SenseCountMatrix, sense_attributes: Sequence[SenseAttributes]
) -> Event:
    """Set the source of a gained or increased sense: the most similar sense that was more frequent before.

    Args:
        event: Any sense event.
        matrix: The counts of the described senses.
        sense_attributes: The attributes of each column of ``matrix``.

    Returns:
        A copy with ``source`` and ``relation`` set, or ``event`` itself if it has no source.
    """
    if event.before is None or event.share_change <= 0 or event.sense not in matrix.senses:
        return event
    column = matrix.senses.index(event.sense)
    earlier_counts = matrix.period_counts[np.isin(matrix.labels, event.before.periods)].sum(0)
    source_columns = np.flatnonzero(earlier_counts > max(earlier_counts[column], 1))
    if not len(source_columns):
        return event
    vectors = get_sense_vectors(sense_attributes)
    source = matrix.senses[int(source_columns[(vectors[source_columns] @ vectors[column]).argmax()])]
    relation = sense_attributes[column].relations.get(source, "unclear")
    return event.model_copy(update={"source": source, "relation": relation})


def detect_valence_events(
    matrix: SenseCountMatrix,
    sense_attributes: Sequence[SenseAttributes],
    stage_bounds: Sequence[int],
    seed: int,
) -> list[Event]:
    """Test whether a word's mean valence differs between its first and last stages.

    Args:
        matrix: The counts of the described senses.
        sense_attributes: The attributes of each column of ``matrix``.
        stage_bounds: The result of ``find_stage_bounds``.
        seed: The seed of the permutations.

    Returns:
        At most one ``ameliorated`` or ``pejorated`` event, which is a candidate if it is not significant.
    """
    valences = get_valences(sense_attributes)
    if valences is None or len(stage_bounds) < 3:
        return []
    stage_masks = np.array(
        [matrix.period_indices < stage_bounds[1], matrix.period_indices >= stage_bounds[-2]]
    )
    if not has_enough_data(stage_masks.sum(1), stage_masks @ matrix.counts.sum(1)).all():
        return []
    before, after = (compute_shares(stage_masks @ matrix.counts) @ valences).tolist()
    if abs(after - before) < MIN_VALENCE_CHANGE:
        return []
    is_compared = stage_masks.any(0)
    permutations = draw_permutations(matrix.strata[is_compared], PERMUTATION_COUNT, seed)
    document_valences = matrix.document_weights[is_compared] @ valences
    contrast = np.diff(compute_shares(stage_masks[:, is_compared]), axis=0)[0]
    differences = np.sign(after - before) * (document_valences[permutations] @ contrast)
    p_value = 2 * np.mean(differences >= differences[0] - 1e-9)
    kind = "ameliorated" if after > before else "pejorated"
    return [Event(kind=kind, candidate=bool(p_value >= SIGNIFICANCE_LEVEL), valence=(before, after))]
