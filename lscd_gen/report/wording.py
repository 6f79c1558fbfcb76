"""English sentences that state findings. They make claims about the corpus, never about the language."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Sequence

from lscd_gen.change.exclusions import MAX_SOLE_AUTHORS
from lscd_gen.change.frequency import compute_frequencies, find_frequency_shifts
from lscd_gen.schemas.change import Change, Curve, Event, Exclusion, Share, SimilarityTrend
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.schemas.text import Period

VERDICT_LABELS = {"changed": "changed", "stable": "stable", "too_few": "too few usages"}
MAX_NAMED_SENSES = 2
"""Per finding. More senses make the sentence too long to read."""
MAX_FEW_AUTHORS = 50
"""A sample by at most this many authors is described as their usage."""
MAX_NAMED_AUTHORS = 3
MAX_LISTED_PERIODS = 4


def format_finding(entry: Entry, findings: Findings) -> str:
    """Return the headline change of ``entry``, an entry of ``findings``, with counts and qualifications."""
    if not entry.usages:
        name_count = sum(entry.name_counts.values())
        return (
            f"Found only in names: {format_count(name_count, 'usage')}."
            if name_count
            else "Not found in the text."
        )
    change = entry.changes[0]
    sentences = [_format_verdict_sentence(entry, change, findings)]
    confined_events = [event for event in change.events if event.confined_to]
    sentences += [
        _format_confined_event(event, entry, findings) for event in confined_events[:MAX_NAMED_SENSES]
    ]
    if change.verdict == "changed":
        sentences += _format_sole_authors(entry, change, findings)
    return " ".join([*sentences, *_format_frequency_shifts(entry, findings)])


def format_finding_summary(entry: Entry, findings: Findings) -> str:
    """Return the finding on ``entry``, an entry of ``findings``, without its counts, for the word index."""
    change = entry.changes[0]
    if change.verdict == "stable":
        dominant_sense_id, _ = _count_usages_by_sense(entry).most_common(1)[0]
        return f"Most often {_format_sense_name(entry, dominant_sense_id)}."
    clauses = [_format_event_clause(event, entry) for event in _select_reported_events(change)]
    return _join_clauses(clauses) if clauses else format_finding(entry, findings)


def list_evidence_notes(entry: Entry, findings: Findings) -> list[str]:
    """Return sentences on the searches, exclusions and authors behind the finding on ``entry``."""
    change = entry.changes[0]
    notes = [
        _format_absence(event, findings) for event in change.events if event.absence and not event.candidate
    ]
    notes += [_format_exclusion(exclusion, entry) for exclusion in entry.exclusions]
    authors = Counter(usage.author for usage in entry.usages if usage.author and usage.sense is not None)
    if 0 < len(authors) <= MAX_FEW_AUTHORS:
        names = [name for name, _ in authors.most_common(MAX_NAMED_AUTHORS)]
        if len(authors) > len(names):
            names.append(format_count(len(authors) - len(names), "other author"))
        qualifier = "" if all(usage.author for usage in entry.usages) else ", where the author is known"
        notes.append(f"These findings describe the usage of {format_list(names)}{qualifier}.")
    return notes


def format_transition(curve: Curve, shares: Sequence[Share], periods: Sequence[Period]) -> str:
    """Say how long ``curve`` takes, no more precisely than the ``periods`` with nonempty ``shares`` allow."""
    observed = [period for period, share in zip(periods, shares, strict=True) if share.total]
    years = [((period.start or 0) + (period.end or 0) + 1) / 2 for period in observed]
    index = min(max(bisect(years, curve.midpoint), 1), len(years) - 1)
    # A logistic curve goes from 10% to 90% of its range in ln(81) / slope years.
    duration = math.log(81) / abs(curve.slope)
    if duration > max(years[index] - years[index - 1], (years[-1] - years[0]) / (len(years) - 1)):
        return f"within {format_count(math.ceil(duration), 'year')}"
    earlier, later = observed[index - 1 : index + 1]
    if (later.start or 0) > (earlier.end or 0) + 1:
        return f"between {format_period_name(earlier.label)} and {format_period_name(later.label)}"
    return "within one period"


def format_trend_sentence(trend: SimilarityTrend) -> str:
    """Return one sentence on whether the two words of ``trend`` diverged or converged."""
    if trend.difference is None:
        return f"Too little evidence to tell: {trend.reason}."
    verb = {"diverged": "drifted apart", "converged": "drew together"}.get(
        trend.verdict, "show no significant drift"
    )
    return (
        f"{' and '.join(trend.words)} {verb}: their similarity moved by {trend.difference:+.2f} "
        f"from the earlier periods to the later (p = {trend.p_value:.3f})."
    )


def format_provenance(findings: Findings) -> str:
    """Return a title for an export of ``findings`` that tells recipients who wrote its definitions."""
    signature = findings.signature
    model_clause = (
        f", with senses and definitions by the language model {signature.model}" if signature.model else ""
    )
    correction_clause = ", corrected by a person" if any(entry.revision for entry in findings.entries) else ""
    return f"Draft entries from lscd-gen {signature.version}{model_clause}{correction_clause}"


def list_notices(findings: Findings) -> list[str]:
    """Return ``findings.notes``, plus a notice if there are corrections to words that the run lacks."""
    words = format_list([revision.word for revision in findings.set_aside])
    notice = f"Your corrections to {words} are kept for a run that has them. This one does not."
    return [*findings.notes, notice] if words else findings.notes


def format_count(count: int, noun: str) -> str:
    """Return ``count`` and ``noun``, which takes a plural -s unless ``count`` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_rate(per_million: float) -> str:
    """Return ``per_million`` with at least two significant digits."""
    return f"{per_million:,.0f}" if per_million >= 10 else f"{per_million:.2g}"


def format_list(items: Sequence[str]) -> str:
    """Return ``items`` in the form "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def format_period_name(label: str) -> str:
    """Return ``label``, prefixed with "period" if it is a number of one or two digits."""
    # DWUG data sets label periods 1, 2, ..., and a bare number in a sentence reads as a count.
    return f"period {label}" if label.isdecimal() and len(label) < 3 else label


def format_event_name(event: Event) -> str:
    """Return the display name of ``event``, such as "gained", "rose" or "perhaps lost"."""
    if event.confined_to in ("formula", "phrase"):
        return f"{event.confined_to} {'rose' if event.share_change > 0 else 'fell'}"
    name: str = event.kind
    if event.kind == "shift" or _has_counterexamples(event):
        name = "rose" if event.share_change > 0 else "became rare" if _has_counterexamples(event) else "fell"
    suffix = ", in one author" if event.confined_to else ""
    return f"perhaps {name}{suffix}" if event.candidate else name


def _has_counterexamples(event: Event) -> bool:
    """Return whether the sense of ``event`` has usages in the periods where it is all but absent."""
    # In format 1, such an event is a gain or a loss with a nonzero count.
    return bool(event.counterexamples or (event.absent_share and event.absent_share.count))


def _format_verdict_sentence(entry: Entry, change: Change, findings: Findings) -> str:
    if change.verdict == "too_few":
        return f"Too little evidence to tell: {change.reason}."
    if change.verdict == "stable":
        return _format_stable_finding(entry, change, findings)
    events = _select_reported_events(change)
    clauses = []
    for event in events[:MAX_NAMED_SENSES]:
        clause = (
            f"{_format_event_clause(event, entry, 'the sense ')}, {_format_event_counts(event, findings)}"
        )
        if event.counterexamples and event.absent_share and not event.absent_share.count:
            clause += f", but other usages in {_format_period_range(event.absent_share, findings)} have it"
        clauses.append(clause)
    if len(events) > MAX_NAMED_SENSES:
        clauses.append(f"{format_count(len(events) - MAX_NAMED_SENSES, 'more sense')} changed too")
    return _join_clauses(clauses or [f"its senses' shares differ {_format_compared_periods(change)}"])


def _format_event_clause(event: Event, entry: Entry, gloss_prefix: str = "") -> str:
    sense_name = _format_sense_name(entry, event.sense, gloss_prefix)
    if _has_counterexamples(event):
        return f"{sense_name} {format_event_name(event)}"
    if event.kind == "shift":
        return f"shifted {'towards' if event.share_change > 0 else 'from'} {sense_name}"
    return f"{event.kind} {sense_name}"


def _format_confined_event(event: Event, entry: Entry, findings: Findings) -> str:
    sources = {(exclusion.sense, exclusion.kind): exclusion.source for exclusion in entry.exclusions}
    assert event.sense is not None and event.confined_to
    source = sources[event.sense, event.confined_to]
    scope = {"formula": "in formulas", "phrase": f"in the phrase “{source}”", "author": f"by {source}"}
    return (
        f"Sense {event.sense}, used mainly {scope[event.confined_to]}, "
        f"{'rose' if event.share_change > 0 else 'fell'} {_format_event_counts(event, findings)}, "
        "which is no evidence of change in the word itself."
    )


def _format_sole_authors(entry: Entry, change: Change, findings: Findings) -> list[str]:
    """Return a sentence for each side of the main event whose usages are by one or two authors."""
    sentences = []
    for event in _select_reported_events(change)[:1]:
        for share in filter(None, (event.before, event.after)):
            authors = sorted({usage.author for usage in entry.usages if usage.period in share.periods})
            if all(authors) and len(authors) <= MAX_SOLE_AUTHORS:
                period_range = _format_period_range(share, findings)
                sentences.append(f"All usages in {period_range} are by {format_list(authors)}.")
    return sentences


def _format_frequency_shifts(entry: Entry, findings: Findings) -> list[str]:
    """Return a sentence for each large rise or fall in frequency, and say if it prevents the test."""
    sentences = []
    for earlier, later in find_frequency_shifts(compute_frequencies(entry, findings)):
        is_rise = later.per_million > earlier.per_million
        verb = "differs" if findings.periods[0].start is None else "took off" if is_rise else "collapsed"
        sentence = (
            f"The word's frequency {verb}, from {format_rate(earlier.per_million)} per million words in "
            f"{format_period_name(earlier.period)} to {format_rate(later.per_million)} in "
            f"{format_period_name(later.period)}"
        )
        scarce, frequent = (earlier, later) if is_rise else (later, earlier)
        # Otherwise the size of the sample is the limit, not the frequency.
        is_exhausted = scarce.count < sum(usage.period == frequent.period for usage in entry.usages)
        if entry.changes[0].verdict == "too_few" and is_exhausted:
            usages = f"only {format_count(scarce.count, 'usage')}" if scarce.count else "no usage"
            sentence += f", which leaves {usages} in {format_period_name(scarce.period)} to compare senses by"
        sentences.append(sentence + ".")
    return sentences


def _format_absence(event: Event, findings: Findings) -> str:
    absence, share = event.absence, event.absent_share
    assert absence and share
    others = format_count(absence.unsampled_count, "other usage")
    if not absence.unsampled_count:
        search = "and the input has no others"
    elif absence.read_count == absence.unsampled_count:
        search = f"and the model did not find it in the {others} there"
    elif absence.read_count:
        search = (
            f"and the model did not find it in the likeliest {absence.read_count:,} of the {others} there"
        )
    else:
        search = f"but the {others} there went unsearched"
    period_range = _format_period_range(share, findings)
    return (
        f"Sense {event.sense} is in none of the {share.total:,} usages counted in {period_range}, {search}. "
        f"Its share there could still be up to {math.ceil(100 * absence.max_share)}%."
    )


def _format_exclusion(exclusion: Exclusion, entry: Entry) -> str:
    usage_ids = set(exclusion.usages)
    period_counts = Counter(usage.period for usage in entry.usages if usage.id in usage_ids)
    cause = {
        "formula": "in formulas, such as a heading or a sign-off",
        "phrase": f"in the phrase “{exclusion.source}”",
        "author": f"by {exclusion.source}, who counts as one document",
    }[exclusion.kind]
    counts = [f"{count:,} in {format_period_name(period)}" for period, count in period_counts.items()]
    breakdown = f" ({', '.join(counts)})" if len(counts) <= MAX_LISTED_PERIODS else ""
    usages = format_count(len(usage_ids), "usage")
    return f"In no test: {usages} of sense {exclusion.sense}{breakdown} {cause}."


def _format_stable_finding(entry: Entry, change: Change, findings: Findings) -> str:
    counts = _count_usages_by_sense(entry)
    dominant_sense_id, dominant_count = counts.most_common(1)[0]
    sentence = f"No significant change {_format_compared_periods(change)}"
    if dominant_count * 2 > counts.total():
        sense_name = _format_sense_name(entry, dominant_sense_id, "the sense ")
        sentence += f", with {sense_name} in {dominant_count} of {counts.total()} usages"
    if change.detectable and change.detectable < 1:
        sentence += f"; a new sense with {change.detectable:.0%} of the usages would probably have been seen"
        if findings.signature.model:
            sentence += ", if the model told it apart"
    return sentence + "."


def _format_compared_periods(change: Change) -> str:
    if change.overall:
        return "across the periods"
    return f"between {format_period_name(change.before)} and {format_period_name(change.after)}"


def _select_reported_events(change: Change) -> list[Event]:
    """Return the confirmed events with an absent side, then the shifts in one direction, largest first."""
    events = [event for event in change.events if event.sense is not None and not event.candidate]
    plain_shifts = [event for event in events if not event.absent_share]
    share_changes = [0, *(event.share_change for event in plain_shifts)]
    # Rises are preferred. But when a sense is gained, one old sense may fall far while another barely rises.
    report_rises = 2 * max(share_changes) >= -min(share_changes)
    selected = [event for event in events if event.absent_share or (event.share_change > 0) == report_rises]
    return sorted(selected, key=lambda event: (not event.absent_share, -abs(event.share_change)))


def _format_event_counts(event: Event, findings: Findings) -> str:
    before, after = event.before, event.after
    assert before and after
    return (
        f"from {before.count} of {before.total} usages in {_format_period_range(before, findings)} "
        f"to {after.count} of {after.total} in {_format_period_range(after, findings)}"
    )


def _count_usages_by_sense(entry: Entry) -> Counter[int]:
    return Counter(usage.sense for usage in entry.usages if usage.sense is not None)


def _format_sense_name(entry: Entry, sense_id: int | None, gloss_prefix: str = "") -> str:
    sense = next(sense for sense in entry.senses if sense.id == sense_id)
    gloss = sense.definition.rstrip(".") or ", ".join(sense.substitutes[:3])
    return f"{gloss_prefix}“{gloss}”" if gloss else f"sense {sense_id}"


def _join_clauses(clauses: Sequence[str]) -> str:
    text = "; ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."


def _format_period_range(share: Share, findings: Findings) -> str:
    periods = [period for period in findings.periods if period.label in share.periods]
    if len(periods) > 1 and periods[0].start is not None:
        return f"{periods[0].start}-{periods[-1].end}"
    return format_list([format_period_name(label) for label in share.periods])
