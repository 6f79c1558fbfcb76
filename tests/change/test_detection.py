import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from lscd_gen.change import detect_changes
from lscd_gen.schemas.findings import Findings
from tests.support.count_tables import (
    build_entry,
    build_findings,
    build_usage,
    detect_entry_changes,
    detect_overall_change,
    get_period_label,
    list_events,
)


@pytest.mark.parametrize(
    ("table", "verdict", "events"),
    [
        ([[50, 0], [37, 13]], "changed", {("gained", 2), ("broadened", None)}),
        ([[37, 13], [50, 0]], "changed", {("lost", 2), ("narrowed", None)}),
        ([[30, 0], [0, 30]], "changed", {("gained", 2), ("lost", 1)}),
        ([[40, 10], [10, 40]], "changed", {("shift", 1), ("shift", 2)}),
        ([[15, 15, 0], [4, 4, 32]], "changed", {("gained", 3), ("broadened", None)}),
        ([[20], [20]], "stable", set()),
        ([[10, 10], [10, 10]], "stable", set()),
        ([[6, 0], [0, 6]], "changed", {("gained", 2), ("lost", 1)}),
        ([[6], [6]], "too_few", set()),
    ],
)
def test_count_table_gives_expected_verdict_and_events(table, verdict, events):
    change = detect_overall_change(table)
    assert (change.verdict, list_events(change)) == (verdict, events)


@pytest.mark.parametrize(
    ("table", "options", "reason"),
    [
        ([[], []], {}, "no usages in any period"),
        ([[30], [0]], {}, "no usages in 1910"),
        ([[2], [30]], {}, "only 2 usages in 1900"),
        ([[30, 0], [0, 30]], {"per_document": 30}, "only 30 usages from 1 document in 1900"),
        ([[30]], {}, "only one period"),
        ([[1] * 9 + [0] * 9, [0] * 9 + [1] * 9], {}, "senses of fewer than 3"),
    ],
)
def test_too_few_verdict_states_reason(table, options, reason):
    change = detect_overall_change(table, **options)
    assert (change.verdict, change.p_value) == ("too_few", None)
    assert reason in change.reason


def test_tiny_senses_affect_jsd_but_not_verdict():
    change = detect_overall_change([[40] + [0] * 12, [22] + [1, 2] * 6])
    assert (change.verdict, change.score, change.p_value) == ("stable", 0, 1)
    assert change.jsd > 0.5


def test_sense_from_one_document_is_only_a_candidate():
    single_document_usages = [
        build_usage("mouse", f"b{index}", get_period_label(1), 2, document="book") for index in range(20)
    ]
    change = detect_overall_change([[30], [30]], extra=single_document_usages)
    assert (change.verdict, list_events(change), list_events(change, candidate=True)) == (
        "stable",
        set(),
        {("gained", 2)},
    )


def test_sense_with_earlier_usages_rises_and_is_not_gained():
    table = [[48, 2], [20, 30]]
    assert list_events(detect_overall_change(table)) == {("shift", 1), ("shift", 2)}
    change = detect_overall_change(table, misassignment=0.03)
    assert (change.verdict, list_events(change)) == ("changed", {("shift", 2)})
    assert change.events[0].counterexamples == ["0-2-0", "0-2-1"]


def test_gain_is_dated_before_the_first_usage():
    table = [[50, 0], [50, 0], [50, 0], [49, 1], [25, 25], [25, 25]]
    gain = detect_overall_change(table, misassignment=0.03).events[0]
    assert (gain.kind, gain.before.count, gain.after.periods[0]) == ("gained", 0, get_period_label(3))


@pytest.mark.parametrize(
    ("document_count", "word_count", "verdict"),
    [(13, 1, "stable"), (13, 50, "too_few"), (18, 50, "too_few"), (25, 50, "stable")],
)
def test_stable_requires_power_at_the_threshold_of_the_run(document_count, word_count, verdict):
    entries = [build_entry([[document_count]] * 2, f"w{index}") for index in range(word_count)]
    change = detect_changes(build_findings(entries)).entries[0].changes[0]
    assert change.verdict == verdict
    assert change.detectable <= 0.5 if verdict == "stable" else "this many tests" in change.reason


def test_sense_with_remaining_usages_is_not_lost():
    assert detect_overall_change([[11, 9], [2, 18]], misassignment=0.05).types == ["shift"]


def test_unassigned_usages_affect_only_binary_change():
    noise = [build_usage("mouse", f"n{index}", get_period_label(1), None) for index in range(20)]
    clean, noisy = (
        detect_overall_change([[20, 0], [17, 3]]),
        detect_overall_change([[20, 0], [17, 3]], extra=noise),
    )
    assert (clean.binary, noisy.binary) == (1, 0)
    assert noisy.model_copy(update={"binary": 1}) == clean


def test_gain_has_counts_interval_and_quotations():
    gain = detect_overall_change([[50, 0], [30, 20]], per_document=2).events[0]
    assert (gain.before.count, gain.after.count, gain.after.total, gain.after.documents) == (0, 20, 50, 10)
    assert gain.after.interval[0] < 0.4 < gain.after.interval[1]
    assert gain.quotations == ["1-2-0", "1-2-10", "1-2-12"]


def test_detectable_share_decreases_with_sample_size():
    assert (
        0.05
        < detect_overall_change([[100], [100]]).detectable
        < detect_overall_change([[20], [20]]).detectable
        < 0.4
    )


def test_score_removes_sampling_bias_from_jsd():
    noise, signal = (
        detect_overall_change([[8, 5, 4, 3], [6, 7, 3, 4]]),
        detect_overall_change([[50, 0], [25, 25]]),
    )
    assert noise.score == 0 < 0.1 < noise.jsd
    assert signal.interval[0] < signal.score < signal.jsd < signal.interval[1]


@pytest.mark.parametrize(
    "table", [[[20, 0], [15, 5]], [[10, 0], [0, 10]], [[50, 0], [37, 13]], [[30, 10], [20, 20]]]
)
def test_p_value_approximates_fisher_test_and_is_conservative_in_tail(table):
    exact, estimate = fisher_exact(table).pvalue, detect_overall_change(table).p_value
    assert 0.6 * exact < estimate < max(1.4 * exact, 1e-3)


def test_statistics_are_independent_of_other_words_and_usage_order():
    entry = build_entry([[15, 5], [8, 12]])
    reversed_entry = entry.model_copy(update={"usages": entry.usages[::-1]})
    other_entries = [build_entry([[20], [20]], name) for name in "abc"]
    single_change, batch_change = (
        detect_changes(build_findings([entry])).entries[0].changes[0],
        detect_changes(build_findings([*other_entries, reversed_entry])).entries[3].changes[0],
    )
    assert (single_change.score, single_change.interval, single_change.p_value) == (
        batch_change.score,
        batch_change.interval,
        batch_change.p_value,
    )
    assert batch_change.q_value == pytest.approx(4 * single_change.q_value)


def test_q_values_follow_benjamini_hochberg_and_skip_untested_words():
    count_tables = [[[20], [20]], [[15, 5], [8, 12]], [[2], [2]], [[15, 5], [8, 12]], [[30, 0], [0, 30]]]
    entries = [build_entry(table, f"w{index}") for index, table in enumerate(count_tables)]
    changes = [entry.changes[0] for entry in detect_changes(build_findings(entries)).entries]
    tied_q_value = changes[1].p_value * 4 / 3
    assert changes.pop(2).q_value is None
    expected = [1, tied_q_value, tied_q_value, changes[3].p_value * 4]
    assert [change.q_value for change in changes] == pytest.approx(expected, rel=1e-9, abs=0)


def test_sense_that_rises_and_falls_is_detected():
    entry = detect_entry_changes([[30, 0]] * 3 + [[18, 12]] * 2 + [[30, 0]] * 3)
    change = entry.changes[0]
    assert (change.overall, change.verdict, change.jsd) == (True, "changed", 0)
    assert list_events(change) == {("gained", 2), ("lost", 2)}
    assert entry.history.change_points == [get_period_label(3), get_period_label(5)]
    assert [change.verdict == "changed" for change in entry.changes[1:]] == [0, 0, 1, 0, 1, 0, 0]


def test_empty_period_is_skipped():
    entry = detect_entry_changes([[0, 0], [30, 0], [0, 0], [10, 20]])
    assert [(change.before, change.after) for change in entry.changes] == [
        (get_period_label(1), get_period_label(3))
    ] * 2
    assert [share.share for share in entry.history.trajectories[0].shares] == [None, 1, None, 1 / 3]
    assert entry.history.change_points == [get_period_label(3)]


def test_groups_are_compared_pairwise_with_most_different_pair_first():
    entry = detect_entry_changes([[25, 5], [30, 0], [8, 22]], dated=False)
    assert [(change.before, change.after) for change in entry.changes] == [
        (get_period_label(before), get_period_label(after))
        for before, after in [(1, 2), (0, 1), (0, 2), (1, 2)]
    ]
    assert (entry.changes[0].verdict, entry.history.stages) == ("changed", [])


COUNT_TABLES = st.lists(
    st.lists(st.sampled_from([0, 0, 1, 2, 5, 20]), min_size=3, max_size=3), min_size=1, max_size=5
)


@pytest.mark.slow
@given(COUNT_TABLES, st.booleans(), st.sampled_from([1, 3, 20]))
def test_detection_is_consistent_serialisable_and_idempotent_for_any_table(table, dated, per_document):
    findings = detect_changes(
        build_findings([build_entry(table, per_document=per_document)], len(table), dated, misassignment=0.02)
    )
    assert Findings.model_validate_json(findings.model_dump_json()) == findings == detect_changes(findings)
    for change in findings.entries[0].changes:
        assert (change.verdict == "too_few") == bool(change.reason)
        assert (change.verdict == "changed") == bool(change.types)
        if change.score is not None:
            assert 0 <= change.interval[0] <= change.score <= change.interval[1] <= 1
            assert 0 < change.p_value <= change.q_value + 1e-12 <= 1 + 1e-12
