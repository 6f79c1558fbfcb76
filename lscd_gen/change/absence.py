"""The evidence that a gained or lost sense is absent from the other periods."""

from lscd_gen.schemas.change import Absence, Event
from lscd_gen.schemas.findings import Entry


def attach_absence(event: Event, entry: Entry) -> Event:
    """Return ``event`` with ``absence`` set from the sample and searches of ``entry``, if it claims one."""
    share = event.absent_share
    if event.kind == "shift" or event.sense is None or share is None or share.interval is None:
        return event
    periods, digest = set(share.periods), entry.compute_member_digest(event.sense)
    sampled_count = sum(usage.period in periods for usage in entry.usages)
    occurrence_count = sum(entry.occurrences.get(period, 0) for period in periods)
    read_count = sum(
        search.read_count
        for search in entry.searches
        if search.members == digest and search.period in periods
    )
    absence = Absence(
        max_share=share.interval[1],
        unsampled_count=max(occurrence_count - sampled_count, read_count),
        read_count=read_count,
    )
    return event.model_copy(update={"absence": absence})
