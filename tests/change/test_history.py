import numpy as np
import pytest

from lscd_gen import InputError
from lscd_gen.change import detect_changes, resolve_stratum_column
from lscd_gen.change.curves import fit_curve
from lscd_gen.change.resampling import draw_permutations
from tests.support.count_tables import (
    build_entry,
    build_findings,
    build_usage,
    detect_entry_changes,
    get_period_label,
    list_events,
)


@pytest.mark.parametrize("slope", [0.08, -0.2])
def test_logistic_curve_is_recovered_from_uneven_periods(slope):
    years = np.array([1800, 1850, 1880, 1890, 1900, 1910, 1920, 1950, 2000.0])
    curve = fit_curve(years, 0.1 + 0.6 / (1 + np.exp(-slope * (years - 1900))), np.ones(len(years)))
    assert (curve.midpoint, curve.floor, curve.ceiling) == pytest.approx((1900, 0.1, 0.7), abs=0.02)
    assert curve.slope == pytest.approx(slope, rel=0.15)


def test_only_monotonic_sense_has_curve():
    trajectory = detect_entry_changes(
        [[30, 0], [30, 0], [25, 5], [15, 15], [10, 20], [10, 20]]
    ).history.trajectories[1]
    assert 1925 < trajectory.curve.midpoint < 1935
    assert (
        detect_entry_changes([[30, 0], [30, 0], [10, 20], [30, 0], [30, 0]]).history.trajectories[1].curve
        is None
    )
    assert detect_entry_changes([[20, 10]] * 5).history.trajectories[1].curve is None


def test_trajectory_has_attestations_novelty_and_conventionality():
    trajectory = detect_entry_changes([[10, 0], [5, 5], [10, 0], [5, 5]]).history.trajectories[1]
    assert (trajectory.first, trajectory.last, trajectory.novelty) == ("1-2-0", "3-2-4", 0.5)
    assert trajectory.conventionality == pytest.approx(1 / 4 * 3 / 4 * 2 / 4)


def test_frequency_change_does_not_affect_verdict():
    entry = build_entry([[10, 10], [10, 10], []]).model_copy(
        update={"occurrences": {get_period_label(0): 20, get_period_label(1): 400}}
    )
    entry = detect_changes(
        build_findings(
            [entry],
            3,
            tokens={get_period_label(0): 10**6, get_period_label(1): 2 * 10**6, get_period_label(2): 5},
        )
    ).entries[0]
    assert entry.changes[0].verdict == "stable"
    assert [(snapshot.per_million, snapshot.entropy) for snapshot in entry.history.snapshots] == [
        (20, 1),
        (200, 1),
        (0, None),
    ]


def detect_change_by_genre(cells, within, column="genre"):
    usages = [
        build_usage(
            "mouse",
            f"{period_index}{genre}{sense}-{usage_index}",
            get_period_label(period_index),
            sense,
            metadata={column: genre},
        )
        for (period_index, genre), counts in cells.items()
        for sense, count in enumerate(counts, 1)
        for usage_index in range(count)
    ]
    return (
        detect_changes(build_findings([build_entry([], extra=usages)], signature={"within": within}))
        .entries[0]
        .changes[0]
    )


GENRE_IMBALANCED_COUNTS = {
    (0, "farm"): [36, 4],
    (0, "tech"): [1, 9],
    (1, "farm"): [9, 1],
    (1, "tech"): [4, 36],
}


def test_stratification_removes_change_caused_by_genre_proportions():
    assert detect_change_by_genre(GENRE_IMBALANCED_COUNTS, "").verdict == "changed"
    stratified = detect_change_by_genre(GENRE_IMBALANCED_COUNTS, "genre")
    assert (stratified.verdict, stratified.score) == ("stable", 0)


def test_stratification_detects_change_masked_by_genre_proportions():
    cells = {(0, "farm"): [30, 0], (0, "tech"): [30, 60], (1, "farm"): [55, 35], (1, "tech"): [0, 30]}
    assert detect_change_by_genre(cells, "").verdict == "stable"
    assert list_events(detect_change_by_genre(cells, "genre")) == {("shift", 1), ("shift", 2)}


def test_strata_confined_to_one_period_are_untestable():
    change = detect_change_by_genre({(0, "farm"): [30, 0], (1, "tech"): [0, 30]}, "genre")
    assert change.verdict == "too_few"
    assert "groups that occur in one period only" in change.reason


def test_unnamed_column_is_not_a_stratum():
    assert detect_change_by_genre(GENRE_IMBALANCED_COUNTS, "", column="").verdict == "changed"


def test_permutations_start_with_identity_and_stay_within_strata():
    strata = np.array([1, 0, 2, 1, 0, 0, 1])
    permutations = draw_permutations(strata, 50, seed=0)
    assert permutations[0].tolist() == list(range(7))
    assert (strata[permutations] == strata).all() and (np.sort(permutations) == permutations[0]).all()
    assert len(np.unique(permutations, axis=0)) > 20


def test_stratum_column_matches_case_insensitively_or_raises():
    usages = [build_usage("mouse", "1", "", 1, metadata={"Genre": "farm"})]
    assert resolve_stratum_column("genre", usages) == "Genre"
    with pytest.raises(InputError, match="It has: Genre"):
        resolve_stratum_column("party", usages)


@pytest.mark.slow
def test_false_positive_rate_is_controlled_when_senses_correlate_within_documents():
    rng = np.random.default_rng(0)

    def build_correlated_entry(word):
        senses = rng.integers(1, 4, (2, 12))
        usages = [
            build_usage(
                word,
                f"{period_index}-{document_index}-{usage_index}",
                get_period_label(period_index),
                int(sense),
                document=f"{period_index}-{document_index}",
            )
            for (period_index, document_index), sense in np.ndenumerate(senses)
            for usage_index in range(rng.integers(1, 8))
        ]
        return build_entry([], word, extra=usages)

    changes = [
        entry.changes[0]
        for entry in detect_changes(
            build_findings([build_correlated_entry(f"w{index}") for index in range(200)])
        ).entries
    ]
    assert np.mean([change.p_value < 0.05 for change in changes]) <= 0.05
    assert not any(change.verdict == "changed" for change in changes)
