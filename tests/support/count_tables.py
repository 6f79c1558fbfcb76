"""Builders of entries and findings from period × sense count tables."""

from lscd_gen.change import detect_changes
from lscd_gen.schemas.findings import Entry, Findings, Signature
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.schemas.text import Period


def build_usage(word, name, period, sense, **fields):
    return AnnotatedUsage(
        id=name, word=word, context=word, start=0, end=len(word), period=period, sense=sense, **fields
    )


def get_period_label(place):
    return str(1900 + 10 * place)


def build_entry(table, word="mouse", per_document=1, extra=()):
    """Build an entry with ``table[period][sense - 1]`` usages, ``per_document`` of one sense per document."""
    usages = [
        build_usage(
            word,
            f"{period_index}-{sense}-{usage_index}",
            get_period_label(period_index),
            sense,
            document=f"{period_index}-{sense}-{usage_index // per_document}",
        )
        for period_index, counts in enumerate(table)
        for sense, count in enumerate(counts, 1)
        for usage_index in range(count)
    ] + list(extra)
    senses = sorted({usage.sense for usage in usages} - {None})
    return Entry(word=word, usages=usages, senses=[Sense(id=sense) for sense in senses])


def build_findings(entries, periods=2, dated=True, signature=None, **fields):
    years = [
        {"start": 1900 + 10 * period_index, "end": 1909 + 10 * period_index} if dated else {}
        for period_index in range(periods)
    ]
    return Findings(
        signature=Signature(version="0", language="en", **(signature or {})),
        periods=[
            Period(label=get_period_label(period_index), **span) for period_index, span in enumerate(years)
        ],
        entries=entries,
        **fields,
    )


def detect_entry_changes(table, dated=True, misassignment=0.0, **options):
    return detect_changes(
        build_findings([build_entry(table, **options)], len(table), dated, misassignment=misassignment)
    ).entries[0]


def detect_overall_change(table, **options):
    return detect_entry_changes(table, **options).changes[0]


def list_events(change, candidate=False):
    return {(event.kind, event.sense) for event in change.events if event.candidate == candidate}
