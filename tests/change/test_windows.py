import tracemalloc

import pytest

from lscd_gen.change.windows import MAX_EXHAUSTIVE_PERIODS, build_windows
from tests.support.count_tables import detect_entry_changes, get_period_label


@pytest.mark.parametrize("period_count", [1, 2, 5, MAX_EXHAUSTIVE_PERIODS])
def test_short_series_has_every_window(period_count):
    expected = [
        [start, end] for start in range(1, period_count) for end in range(start + 1, period_count + 1)
    ]
    assert build_windows(period_count).tolist() == expected


@pytest.mark.parametrize("period_count", [65, 800, 3200])
def test_long_series_has_linearly_many_windows_and_every_single_change_point(period_count):
    windows = build_windows(period_count)
    assert len(windows) < 13 * period_count
    assert windows[windows[:, 1] == period_count, 0].tolist() == list(range(1, period_count))


@pytest.mark.slow
def test_800_periods_need_little_memory_and_locate_the_change():
    tracemalloc.start()
    try:
        entry = detect_entry_changes([[1, 0]] * 503 + [[1, 1]] * 297)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (entry.changes[0].types, entry.history.change_points) == (
        ["gained", "broadened"],
        [get_period_label(503)],
    )
    assert peak_bytes < 100e6


@pytest.mark.slow
def test_only_the_largest_groups_are_compared_pairwise():
    entry = detect_entry_changes([[1, 0]] * 100 + [[0, 20]], dated=False)
    assert (entry.changes[0].verdict, entry.changes[0].after) == ("changed", get_period_label(100))
    assert len(entry.changes) == 1 + 50 * 49 // 2
