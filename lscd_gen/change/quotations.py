"""Selection of the usages that illustrate each event."""

from lscd_gen.change.counts import get_document_key
from lscd_gen.schemas.change import Change, Event
from lscd_gen.schemas.findings import Entry

MAX_QUOTATIONS = 3


def attach_quotations(change: Change, entry: Entry) -> Change:
    """Return a copy of ``change`` in which each event lists the IDs of typical usages from ``entry``."""
    events = [
        event.model_copy(
            update={"quotations": _select_quotations(_find_sense_event(event, change, entry), entry)}
        )
        for event in change.events
    ]
    return change.model_copy(update={"events": events})


def _find_sense_event(event: Event, change: Change, entry: Entry) -> Event:
    """Return ``event``, or for a valence event, the event of the sense that contributed most to it."""
    if event.valence is None:
        return event
    before, after = event.valence
    valences = {attributes.sense: attributes.valence or 0 for attributes in entry.traits.meanings}

    def compute_contribution(sense_event: Event) -> float:
        return (after - before) * sense_event.share_change * valences.get(sense_event.sense or 0, 0)

    return max(change.events, key=compute_contribution)


def _select_quotations(event: Event, entry: Entry) -> list[str]:
    """Return the sense's most typical usages, one per document, from the periods of its larger share."""
    share = event.after if event.share_change > 0 else event.before
    if share is None:
        return []
    usages = [usage for usage in entry.usages if usage.sense == event.sense and usage.period in share.periods]
    usage_id_by_document: dict[tuple[str, str], str] = {}
    for usage in sorted(usages, key=lambda usage: (-(usage.typicality or 0), usage.id)):
        usage_id_by_document.setdefault(get_document_key(usage), usage.id)
    return list(usage_id_by_document.values())[:MAX_QUOTATIONS]
