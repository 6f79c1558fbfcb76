"""Usages that are not independent evidence of the word: formulas, fixed phrases and one author's habit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from lscd_gen.change.counts import get_document_key
from lscd_gen.change.significance import MIN_DOCUMENTS
from lscd_gen.schemas.change import Event, Exclusion
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.senses.phrases import find_phrase_usages

MAX_SOLE_AUTHORS = 2
"""Periods with at most this many authors offer no others to compare one author with."""
MIN_SOLE_AUTHOR_SHARE = 0.25
"""The share of the time series that such authors must supply for their usage to stand for the corpus."""


def find_exclusions(entry: Entry) -> list[Exclusion]:
    """Return the usages of ``entry`` that no test may count, by sense and kind. No usage is listed twice."""
    usages = [usage for usage in entry.usages if usage.sense is not None and not usage.is_formula]
    exclusions = []
    for sense_id, members in entry.members().items():
        if formula_ids := [usage.id for usage in members if usage.is_formula]:
            exclusions.append(Exclusion(kind="formula", sense=sense_id, usages=formula_ids))
        members = [usage for usage in members if not usage.is_formula]
        phrase, phrase_usages = find_phrase_usages(members, usages)
        if phrase_ids := {usage.id for usage in phrase_usages}:
            exclusions.append(
                Exclusion(kind="phrase", sense=sense_id, source=phrase, usages=sorted(phrase_ids))
            )
        if repeats := _find_author_repeats(
            [usage for usage in members if usage.id not in phrase_ids], usages
        ):
            repeat_ids = sorted(usage.id for usage in repeats)
            exclusions.append(
                Exclusion(kind="author", sense=sense_id, source=repeats[0].author, usages=repeat_ids)
            )
    return exclusions


def select_tested_usages(entry: Entry) -> list[AnnotatedUsage]:
    """Return the sampled usages of ``entry`` that are in none of its ``exclusions``."""
    excluded_ids = {usage_id for exclusion in entry.exclusions for usage_id in exclusion.usages}
    return [usage for usage in entry.usages if usage.id not in excluded_ids]


def iter_confined_events(events: Sequence[Event], entry: Entry) -> Iterator[Event]:
    """Yield, as candidates, the events that an exclusion explains at least half of.

    Args:
        events: Events that were detected on all the sampled usages.
        entry: The word, with its ``exclusions``.
    """
    periods = {usage.id: usage.period for usage in entry.usages}
    for event in events:
        if not (event.before and event.after):
            continue
        smaller, larger = (event.before, event.after)[:: 1 if event.share_change > 0 else -1]
        excess_count = larger.count - larger.total * (smaller.share or 0)
        for exclusion in entry.exclusions:
            excluded_count = sum(periods[usage_id] in larger.periods for usage_id in exclusion.usages)
            if exclusion.sense == event.sense and 2 * excluded_count >= excess_count:
                # A phrase or a formula rises or falls; it is not a sense that the word gains or loses.
                kind = event.kind if exclusion.kind == "author" else "shift"
                yield event.model_copy(
                    update={"kind": kind, "candidate": True, "confined_to": exclusion.kind}
                )
                break


def _find_author_repeats(
    members: Sequence[AnnotatedUsage], usages: Sequence[AnnotatedUsage]
) -> list[AnnotatedUsage]:
    """If one author wrote most of the documents of ``members``, return theirs outside one document.

    The author then counts as one witness of the sense. ``usages`` is all usages of the word.
    """
    authors = {get_document_key(usage): usage.author for usage in members}
    for author, document_count in Counter(filter(None, authors.values())).most_common(1):
        own_usages = [usage for usage in members if usage.author == author]
        is_dominant = document_count >= MIN_DOCUMENTS and 2 * document_count > len(authors)
        if is_dominant and not _has_few_authors({usage.period for usage in own_usages}, usages):
            kept_key = min(map(get_document_key, own_usages))
            return [usage for usage in own_usages if get_document_key(usage) != kept_key]
    return []


def _has_few_authors(periods: set[str], usages: Sequence[AnnotatedUsage]) -> bool:
    """Return whether one or two authors supply all ``usages`` in ``periods``, and much of the series."""
    authors = {usage.author or get_document_key(usage) for usage in usages if usage.period in periods}
    if len(authors) > MAX_SOLE_AUTHORS:
        return False
    is_theirs_by_period = defaultdict(list)
    for usage in usages:
        is_theirs_by_period[usage.period].append(usage.author in authors)
    return fmean(map(fmean, is_theirs_by_period.values())) >= MIN_SOLE_AUTHOR_SHARE
