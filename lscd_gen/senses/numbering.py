"""Ordering and numbering senses by first attestation, as a historical dictionary does."""

from collections.abc import Sequence

from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import MIN_SENSE_SIZE
from lscd_gen.schemas.text import Period, Usage


def get_date_sort_key(usage: Usage, periods: Sequence[Period]) -> tuple[int, int]:
    """Return the index of ``usage`` in ``periods`` and its year (or 0), which sorts usages oldest first."""
    year = usage.year or 0
    labels = [period.label for period in periods]
    if usage.period in labels:
        return labels.index(usage.period), year
    return sum(period.start is not None and period.start <= year for period in periods) - 1, year


def sort_senses_by_attestation(entry: Entry, periods: Sequence[Period]) -> list[int]:
    """Return the sense ids of ``entry`` by first attestation in ``periods``, with rare senses last."""
    members = entry.members()

    def get_sort_key(sense_id: int) -> tuple[bool, tuple[int, int], int]:
        usages = members[sense_id]
        first_date = min((get_date_sort_key(usage, periods) for usage in usages), default=(len(periods), 0))
        return len(usages) < MIN_SENSE_SIZE, first_date, -len(usages)

    return sorted(members, key=get_sort_key)


def renumber_senses(entry: Entry, periods: Sequence[Period]) -> Entry:
    """Return ``entry`` with its senses numbered from 1 by first attestation in ``periods``.

    Changes refer to senses by id, so call this before change detection.
    """
    new_ids = {old_id: new_id for new_id, old_id in enumerate(sort_senses_by_attestation(entry, periods), 1)}
    senses = [sense.model_copy(update={"id": new_ids[sense.id]}) for sense in entry.senses]
    usages = [
        usage if usage.sense is None else usage.model_copy(update={"sense": new_ids[usage.sense]})
        for usage in entry.usages
    ]
    return entry.model_copy(update={"senses": sorted(senses, key=lambda sense: sense.id), "usages": usages})
