import numpy as np
import pytest

from lscd_gen.report.chart_layout import list_year_ticks, spread_labels


@pytest.mark.parametrize(
    ("years", "expected"),
    [((1790, 2026), [1800, 1850, 1900, 1950, 2000]), ((2020, 2023), [2020, 2021, 2022, 2023])],
)
def test_year_ticks_are_round(years, expected):
    assert list_year_ticks(*years) == expected


def test_separate_labels_keep_their_positions():
    assert spread_labels([0.9, 0.1, 0.5], 0.1) == pytest.approx([0.9, 0.1, 0.5])


def test_spread_labels_keep_gap_within_bounds():
    rng = np.random.default_rng(0)
    for label_count in range(2, 20):
        positions = np.sort(spread_labels(rng.beta(0.2, 0.5, label_count).tolist(), 0.12))
        assert np.diff(positions).min() >= min(0.12, 1 / (label_count - 1)) - 1e-9
        assert positions[0] >= 0 and positions[-1] <= 1 + 1e-9
