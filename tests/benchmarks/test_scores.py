from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from lscd_gen.annotation.agreement import compute_agreement, compute_ordinal_alpha
from lscd_gen.benchmarks.metrics import compute_bcubed_f
from lscd_gen.benchmarks.scores import RESAMPLE_COUNT, compute_mean_score, compute_rank_score

LABEL_PAIRS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=3, max_size=30)


@given(LABEL_PAIRS)
def test_bcubed_matches_per_usage_definition(rows):
    gold, predicted = np.array(rows).T
    precision = np.mean([(gold[predicted == cluster] == sense).mean() for sense, cluster in rows])
    recall = np.mean([(predicted[gold == sense] == cluster).mean() for sense, cluster in rows])
    assert compute_bcubed_f(gold, predicted) == pytest.approx(2 * precision * recall / (precision + recall))


@given(LABEL_PAIRS)
def test_spearman_with_ties_matches_scipy_or_is_undefined(rows):
    first, second = np.array(rows).T
    score = compute_rank_score("", first, second, ["word"] * len(rows))
    if np.ptp(first) and np.ptp(second):
        assert score.value == pytest.approx(spearmanr(first, second).statistic)
    else:
        assert score.value is None and "equal" in str(score)


def test_repeated_items_do_not_narrow_interval():
    values, words = np.arange(6) / 5, np.arange(6)
    small_score, large_score = (
        compute_mean_score("", values, words),
        compute_mean_score("", values.repeat(100), words.repeat(100)),
    )
    assert large_score.interval == pytest.approx(small_score.interval)
    assert small_score.interval[0] < 0.35 < 0.65 < small_score.interval[1]


def test_missing_values_are_not_counted():
    assert compute_mean_score("", [1, None, 0], list("abc")).items == 2
    assert str(compute_mean_score("", [None], ["a"])) == "undefined: there is nothing to score"


@given(st.lists(st.lists(st.integers(1, 4), min_size=2, max_size=4), min_size=2, max_size=12))
def test_alpha_matches_coincidence_matrix_definition(units):
    coincidences = np.zeros((5, 5))
    for unit in units:
        for first, second in permutations(unit, 2):
            coincidences[first, second] += 1 / (len(unit) - 1)
    totals = coincidences.sum(0)
    distance = np.array(
        [
            [(totals[min(c, k) : max(c, k) + 1].sum() - (totals[c] + totals[k]) / 2) ** 2 for k in range(5)]
            for c in range(5)
        ]
    )
    expected = (np.outer(totals, totals) * distance).sum() / (totals.sum() - 1)
    alpha = pytest.approx(1 - (coincidences * distance).sum() / expected) if expected > 1e-9 else None
    assert compute_ordinal_alpha(units) == alpha


def test_undefined_agreement_has_reason():
    assert compute_agreement([{"A": 4}, {"B": 1}])[0].reason == "no pair has two annotators"
    overall, pairwise = compute_agreement([{"A": 4, "B": 1}, {"A": 4, "B": 4}])
    assert (overall.spearman, pairwise.spearman) == (None, None) and "same judgment" in pairwise.reason


@pytest.mark.slow
def test_spearman_interval_matches_scipy_on_explicit_resamples():
    predicted, gold = np.random.default_rng(1).integers(0, 5, (2, 40))
    words = np.arange(8).repeat(5)
    draws = np.random.default_rng(0).multinomial(8, np.full(8, 1 / 8), RESAMPLE_COUNT)
    statistics = [
        spearmanr(predicted.repeat(draw[words]), gold.repeat(draw[words])).statistic for draw in draws
    ]
    expected = np.percentile(statistics, [2.5, 97.5])
    assert compute_rank_score("", predicted, gold, words).interval == pytest.approx(expected)
