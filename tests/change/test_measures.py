import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from scipy.stats import binomtest

from lscd_gen.change import binary_change, jsd
from lscd_gen.change.intervals import compute_wilson_interval
from lscd_gen.change.measures import compute_entropy

SENSE_COUNTS = st.lists(st.integers(0, 50), min_size=4, max_size=4).filter(any)


@given(SENSE_COUNTS, SENSE_COUNTS)
def test_jsd_is_symmetric_and_matches_scipy(before, after):
    assert 0 <= jsd(before, after) == pytest.approx(jsd(after, before))
    assert jsd(before, after) == pytest.approx(np.nan_to_num(jensenshannon(before, after, 2)), abs=1e-6)


def test_jsd_is_zero_for_equal_shares_and_none_for_empty_period():
    assert jsd([1, 2, 7], [3, 6, 21]) == pytest.approx(0, abs=1e-7)
    assert jsd([0, 0], [3, 6]) is None


@pytest.mark.parametrize(
    ("before", "after", "options", "expected"),
    [
        ([19, 1], [17, 3], {}, 1),
        ([18, 2], [10, 10], {}, 0),
        ([17, 3], [19, 1], {}, 1),
        ([20, 0], [17, 3], {"noise": (0, 20)}, 0),
        ([18, 2], [15, 5], {"k": 2, "n": 5}, 1),
        ([20, 0], [16, 4], {"k": 2, "n": 5}, 0),
    ],
)
def test_binary_change_applies_k_n_rule(before, after, options, expected):
    assert binary_change(before, after, **options) == expected


@pytest.mark.parametrize("benchmark", ["dwug_en", "dwug_de"])
def test_measures_reproduce_published_gold_scores(shared_data, benchmark):
    with (shared_data / benchmark / "stats/opt/stats_groupings.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows
    for row in rows:
        before, after = (json.loads(row[f"cluster_freq_dist{side}"]) for side in "12")
        noise = int(row["nodes1"]) - sum(before), int(row["nodes2"]) - sum(after)
        assert jsd(before, after) == pytest.approx(float(row["change_graded"]), abs=1e-6)
        assert binary_change(before, after, noise=noise) == int(row["change_binary"])


def test_entropy_is_in_bits_and_zero_for_empty_rows():
    bits = compute_entropy(np.array([[5.0, 5, 5, 5], [2, 1, 1, 0], [7, 0, 0, 0], [0, 0, 0, 0]]))
    assert bits == pytest.approx([2, 1.5, 0, 0])
    assert not np.signbit(bits).any()


@pytest.mark.slow
def test_documented_measures_are_available_after_importing_only_the_package():
    # Only a new interpreter is certain not to have imported the subpackage already.
    script = (
        "import lscd_gen;"
        "print(lscd_gen.change.jsd(before=[4, 0], after=[0, 4]),"
        " lscd_gen.change.binary_change(before=[18, 2], after=[15, 5], k=2, n=5))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, timeout=120
    )
    assert result.stdout.split() == ["1.0", "1"]


@pytest.mark.parametrize("count", [0, 7, 20])
def test_wilson_interval_matches_scipy(count):
    expected = binomtest(count, 20).proportion_ci(method="wilson")
    assert compute_wilson_interval(count / 20, 20) == pytest.approx(tuple(expected), abs=1e-4)
