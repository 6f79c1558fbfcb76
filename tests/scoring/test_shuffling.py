import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen.scoring.shuffling import shuffle_periods


@given(st.lists(st.integers(0, 3), max_size=60), st.integers(0, 100))
def test_shuffle_keeps_period_sizes_and_spreads_each_period_evenly(indices, seed):
    period_indices = np.array(indices, int)
    shuffled_indices = shuffle_periods(period_indices, np.random.default_rng(seed))
    assert sorted(shuffled_indices) == sorted(indices)
    table = np.zeros((4, 4))
    np.add.at(table, (period_indices, shuffled_indices), 1)
    expected = np.outer(table.sum(1), table.sum(0)) / max(len(indices), 1)
    assert abs(table - expected).max() < 3
