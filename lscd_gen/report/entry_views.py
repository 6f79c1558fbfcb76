"""View models for the report and the exporters: each entry's ordered senses, shares and quotations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lscd_gen.change.frequency import PeriodFrequency, compute_frequencies
from lscd_gen.report.palette import assign_colour_indices
from lscd_gen.report.wording import (
    format_finding,
    format_finding_summary,
    format_transition,
    list_evidence_notes,
)
from lscd_gen.schemas.change import Change, Event, Share
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.schemas.text import Period
from lscd_gen.senses.numbering import get_date_sort_key, sort_senses_by_attestation

MAX_QUOTED_EXCEPTIONS = 3
"""Per sense. Exceptions are quoted so that the user can check their assignment."""


@dataclass(frozen=True)
class SenseView:
    """One sense, prepared for display.

    Attributes:
        sense: The sense record.
        colour_index: Its index in ``palette.COLOURS``; 0 for a rare sense.
        members: Its usages in the sample.
        attestations: Its first and last dated usages, in or outside the sample.
        quotations: The usages to quote, in date order.
        exceptions: Its usages from the periods in which it is all but absent.
        shares: Its share in each period.
        transition: How long its S-curve takes, such as "within one period". Empty if it has none.
        events: Its events in the entry's headline change.
        dictionary_matches: The dictionary senses that its members match, with counts, most frequent
            first. Empty if most members match none.
    """

    sense: Sense
    colour_index: int
    members: list[AnnotatedUsage]
    attestations: list[AnnotatedUsage]
    quotations: list[AnnotatedUsage]
    exceptions: list[AnnotatedUsage]
    shares: list[Share]
    transition: str
    events: list[Event]
    dictionary_matches: list[tuple[ListedSense, int]]


@dataclass(frozen=True)
class EntryView:
    """One entry, prepared for display.

    Attributes:
        entry: The entry record.
        finding: The result in one sentence.
        evidence_notes: The searches, exclusions and authors behind the finding.
        summary: The finding without its counts.
        change: The headline change, ``entry.changes[0]``.
        senses: The senses that are not rare, in order of attestation.
        rare: The rare senses, in order of attestation.
        usage_indices: The index in ``entry.all_usages`` of each usage id.
        frequencies: The word's frequency in each period whose size is known.
    """

    entry: Entry
    finding: str
    evidence_notes: list[str]
    summary: str
    change: Change
    senses: list[SenseView]
    rare_senses: list[SenseView]
    usage_indices: dict[str, int]
    frequencies: list[PeriodFrequency]

    @property
    def forms(self) -> dict[str, list[tuple[str, int]]]:
        """Period → the sample's word forms in lower case, with counts, most frequent first."""
        counts = {snapshot.period: Counter[str]() for snapshot in self.entry.history.snapshots}
        for usage in self.entry.usages:
            if usage.sense is not None and usage.period in counts:
                counts[usage.period][" ".join(usage.form.lower().split())] += 1
        return {period: forms.most_common() for period, forms in counts.items() if forms}

    @property
    def unlisted_senses(self) -> list[SenseView]:
        """The senses that the dictionary lacks."""
        return [sense_view for sense_view in self.senses if not sense_view.dictionary_matches]

    @property
    def unattested_senses(self) -> list[ListedSense]:
        """The dictionary senses that no usage in the sample matches."""
        matched_ids = {usage.listed for usage in self.entry.usages if usage.sense is not None}
        return [sense for sense in self.entry.dictionary or [] if sense.id not in matched_ids]


def build_entry_views(findings: Findings) -> list[EntryView]:
    """Return one view for each entry of ``findings``, in the same order."""
    return [_build_entry_view(entry, findings) for entry in findings.entries]


def _build_entry_view(entry: Entry, findings: Findings) -> EntryView:
    members = entry.members()
    senses_by_id = {sense.id: sense for sense in entry.senses}
    senses = [
        senses_by_id[sense_id]
        for sense_id in sort_senses_by_attestation(entry, findings.periods)
        if members[sense_id]
    ]
    colour_indices = assign_colour_indices(entry)
    usages_by_sense = defaultdict(list)
    for usage in sorted(entry.all_usages, key=lambda usage: get_date_sort_key(usage, findings.periods)):
        usages_by_sense[usage.sense].append(usage)
    sense_views = [
        _build_sense_view(
            entry,
            findings.periods,
            sense,
            members[sense.id],
            usages_by_sense[sense.id],
            colour_indices.get(sense.id, 0),
        )
        for sense in senses
    ]
    return EntryView(
        entry=entry,
        finding=format_finding(entry, findings),
        evidence_notes=list_evidence_notes(entry, findings),
        summary=format_finding_summary(entry, findings),
        change=entry.changes[0],
        senses=[sense_view for sense_view in sense_views if sense_view.colour_index],
        rare_senses=[sense_view for sense_view in sense_views if not sense_view.colour_index],
        usage_indices={usage.id: index for index, usage in enumerate(entry.all_usages)},
        frequencies=compute_frequencies(entry, findings),
    )


def _build_sense_view(
    entry: Entry,
    periods: Sequence[Period],
    sense: Sense,
    members: list[AnnotatedUsage],
    usages: Sequence[AnnotatedUsage],
    colour_index: int,
) -> SenseView:
    """Build the view of ``sense``. ``usages`` is ``members`` plus out-of-sample usages, in date order."""
    trajectory = next(trajectory for trajectory in entry.history.trajectories if trajectory.sense == sense.id)
    events = [event for event in entry.changes[0].events if event.sense == sense.id]
    absent_periods = {
        period for event in events if event.absent_share for period in event.absent_share.periods
    }
    counterexample_ids = {usage_id for event in events for usage_id in event.counterexamples}
    exceptions = [
        usage for usage in usages if usage.period in absent_periods or usage.id in counterexample_ids
    ]
    dated_usages = sorted((usage for usage in usages if usage.year), key=lambda usage: usage.year or 0)
    attestations = dated_usages[:1] + dated_usages[-1:]
    quoted_ids = {
        *sense.quotations,
        *(usage.id for usage in exceptions[:MAX_QUOTED_EXCEPTIONS]),
        *(usage.id for usage in attestations[: 2 if sense.searched else 1]),
    }
    return SenseView(
        sense=sense,
        colour_index=colour_index,
        members=members,
        attestations=attestations,
        quotations=[usage for usage in usages if usage.id in quoted_ids],
        exceptions=exceptions,
        shares=trajectory.shares,
        transition=format_transition(trajectory.curve, trajectory.shares, periods)
        if trajectory.curve
        else "",
        events=events,
        dictionary_matches=_count_dictionary_matches(members, entry.dictionary or []),
    )


def _count_dictionary_matches(
    members: Sequence[AnnotatedUsage], dictionary: Sequence[ListedSense]
) -> list[tuple[ListedSense, int]]:
    senses_by_id = {sense.id: sense for sense in dictionary}
    counts = Counter(usage.listed for usage in members if usage.listed in senses_by_id)
    if counts.total() * 2 < len(members):
        return []
    return [(senses_by_id[sense_id], count) for sense_id, count in counts.most_common()]
