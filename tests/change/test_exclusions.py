import numpy as np
import pytest

from lscd_gen.change import detect_changes, resolve_stratum_column
from lscd_gen.report.wording import format_event_name, format_finding, list_evidence_notes
from tests.support.count_tables import build_entry, build_findings, list_events

GAIN = [[20, 0], [12, 12]]


def detect_with_fields(table, get_fields, **options):
    """Test a count table whose usages are updated with ``get_fields(period index, sense, usage index)``."""
    entry = build_entry(table)
    usages = [usage.model_copy(update=get_fields(*map(int, usage.id.split("-")))) for usage in entry.usages]
    findings = detect_changes(
        build_findings([entry.model_copy(update={"usages": usages})], len(table), **options)
    )
    return findings.entries[0], findings


def build_phrase_fields(neighbour="field"):
    return {"context": f"mouse {neighbour}"}


@pytest.mark.parametrize(
    ("fields", "name", "scope"),
    [
        ({"is_formula": True}, "formula rose", "in formulas"),
        (build_phrase_fields("pad"), "phrase rose", "in the phrase “mouse pad”"),
        ({"author": "Ann Angler"}, "perhaps gained, in one author", "by Ann Angler"),
    ],
)
def test_dependent_usages_are_shown_but_do_not_change_the_word(fields, name, scope):
    entry, findings = detect_with_fields(
        [[20, 0], [20, 15]], lambda _, sense, __: fields if sense == 2 else {}
    )
    change = entry.changes[0]
    assert (change.verdict, change.types, change.binary) == ("stable", [], 1)
    assert [(format_event_name(event), event.after.count) for event in change.events] == [(name, 15)]
    assert f"Sense 2, used mainly {scope}, rose from 0 of 20 usages" in format_finding(entry, findings)
    assert entry.history.trajectories[1].shares[1].count == 15


def test_phrase_that_falls_does_not_narrow_the_word():
    entry, _ = detect_with_fields(
        [[20, 15], [20, 0]], lambda _, sense, __: build_phrase_fields() if sense == 2 else {}
    )
    assert (entry.changes[0].verdict, list(map(format_event_name, entry.changes[0].events))) == (
        "stable",
        ["phrase fell"],
    )


def test_phrase_that_two_senses_share_is_excluded_from_both():
    entry, _ = detect_with_fields(
        [[20, 0, 0], [20, 9, 9]], lambda _, sense, __: build_phrase_fields() if sense > 1 else {}
    )
    assert (entry.changes[0].verdict, [exclusion.sense for exclusion in entry.exclusions]) == (
        "stable",
        [2, 3],
    )


def test_true_gain_is_found_beside_a_phrase():
    entry, _ = detect_with_fields(
        [[20, 0, 0], [10, 12, 12]], lambda _, sense, __: build_phrase_fields() if sense == 3 else {}
    )
    assert list_events(entry.changes[0]) == {("gained", 2), ("broadened", None)}
    assert list_events(entry.changes[0], candidate=True) == {("shift", 3)}


def test_formula_in_the_earlier_period_disproves_a_gain():
    entry, _ = detect_with_fields(
        [[20, 1], [8, 12]], lambda period, sense, _: {"is_formula": (period, sense) == (0, 2)}
    )
    assert (entry.changes[0].verdict, entry.changes[0].types) == ("changed", ["shift"])


@pytest.mark.parametrize(
    ("own_count", "other_count", "verdict"), [(12, 0, "stable"), (12, 2, "stable"), (12, 10, "changed")]
)
def test_main_author_counts_as_one_document(own_count, other_count, verdict):
    entry, _ = detect_with_fields(
        [[20, 0], [20, own_count + other_count]],
        lambda period, sense, index: {
            "author": "Ann" if sense == 2 and index < own_count else f"{period} {index}"
        },
    )
    assert entry.changes[0].verdict == verdict


def test_excluding_an_author_creates_no_change():
    entry, _ = detect_with_fields(
        [[20, 14], [20, 15]], lambda period, sense, _: {"author": "Ann"} if (period, sense) == (1, 2) else {}
    )
    assert (len(entry.exclusions), entry.changes[0].verdict) == (1, "stable")


def test_period_of_one_speaker_yields_findings_that_name_the_speaker():
    entry, findings = detect_with_fields(
        GAIN[::-1], lambda period, _, index: {"author": ["Bea", "Carl"][index % 2] if period else "Ann"}
    )
    assert entry.changes[0].types == ["lost", "narrowed"]
    assert format_finding(entry, findings).endswith(
        "All usages in 1900 are by Ann. All usages in 1910 are by Bea and Carl."
    )
    assert (
        list_evidence_notes(entry, findings)[-1] == "These findings describe the usage of Ann, Bea and Carl."
    )


def test_sense_of_one_speaker_in_a_long_succession_is_a_candidate():
    entry, _ = detect_with_fields(
        [[15, 0]] * 7 + [[5, 10]], lambda period, *_: {"author": f"Speaker {period}"}
    )
    assert (entry.changes[0].verdict, list_events(entry.changes[0], candidate=True)) == (
        "stable",
        {("gained", 2)},
    )


def test_within_author_separates_change_from_a_changing_mix_of_authors():
    def get_fields(_, sense, index):
        return {"author": f"Author {sense} {index % 3}"}

    table = [[30, 6], [6, 30]]
    entry, _ = detect_with_fields(table, get_fields)
    within = resolve_stratum_column("Author", entry.usages)
    stratified, _ = detect_with_fields(table, get_fields, signature={"within": within})
    assert (within, entry.changes[0].verdict, stratified.changes[0].verdict) == (
        "author",
        "changed",
        "stable",
    )


@pytest.mark.parametrize("seed", range(8))
def test_absence_is_claimed_only_where_a_sense_has_no_usage(seed):
    rng = np.random.default_rng(seed)
    table = rng.choice([0, 0, 1, 6, 15], (rng.integers(2, 5), 3)).tolist()

    def draw_fields(*_):
        return {"author": rng.choice(["Ann", "Ann", "Bea", ""]).item(), "is_formula": rng.random() < 0.2}

    entry, findings = detect_with_fields(table, draw_fields, misassignment=0.05)
    assert detect_changes(findings) == findings and format_finding(entry, findings)
    attested = {(usage.sense, usage.period) for usage in entry.usages}
    for event in (
        event for change in entry.changes for event in change.events if event.kind in ("gained", "lost")
    ):
        assert not attested & {(event.sense, period) for period in event.absent_share.periods}
