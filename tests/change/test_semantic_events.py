"""Statistics that use sense vectors, valences and relations, which these tests supply without a model."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from lscd_gen.change import compute_similarity_trend, detect_changes
from lscd_gen.change.laws import compute_partial_correlation
from lscd_gen.schemas.change import EntryAttributes, SenseAttributes
from tests.support.count_tables import build_entry, build_findings, get_period_label, list_events


def build_described_entry(table, word="mouse", vectors=None, valence=(0, 0, 0), relations=None, **fields):
    vectors = np.eye(3, dtype=int) if vectors is None else vectors
    sense_attributes = [
        SenseAttributes(
            sense=index + 1,
            vector=list(vector),
            valence=value,
            relations=(relations or {}).get(index + 1, {}),
        )
        for index, (vector, value) in enumerate(zip(vectors, valence, strict=False))
    ]
    return build_entry(table, word).model_copy(
        update={"traits": EntryAttributes(meanings=sense_attributes), **fields}
    )


def detect_overall_change(table, **attributes):
    return (
        detect_changes(build_findings([build_described_entry(table, **attributes)], len(table)))
        .entries[0]
        .changes[0]
    )


def test_source_of_new_sense_is_most_similar_older_sense():
    table, vectors = [[20, 20, 0], [10, 10, 20]], [[9, 0], [0, 9], [1, 8]]
    gain = detect_overall_change(
        table, vectors=vectors, relations={3: {1: "unrelated", 2: "metaphor"}}
    ).events[0]
    assert (gain.kind, gain.source, gain.relation) == ("gained", 2, "metaphor")
    assert detect_overall_change(table, vectors=vectors).events[0].relation == "unclear"


@pytest.mark.parametrize(
    ("relation", "scope"),
    [("generalisation", ["broadened"]), ("specialisation", ["narrowed"]), ("metaphor", [])],
)
def test_scope_of_replaced_sense_follows_relation(relation, scope):
    assert detect_overall_change([[30, 0], [0, 30]], relations={2: {1: relation}}).types == [
        "gained",
        "lost",
        *scope,
    ]


@pytest.mark.parametrize(
    ("table", "valence", "kinds"),
    [
        ([[40, 0], [20, 20]], (0, -0.8), ["pejorated"]),
        ([[40, 0], [20, 20]], (0, 0.8), ["ameliorated"]),
        ([[20, 20], [40, 0]], (0, -0.8), ["ameliorated"]),
        ([[40, 0], [0, 40]], (0, -0.3), []),
        ([[40, 0], [0, 40]], (None, None), []),
        ([[20, 20], [17, 23]], (1, -1), []),
    ],
)
def test_valence_event_requires_significance_and_minimum_change(table, valence, kinds):
    events = [event for event in detect_overall_change(table, valence=valence).events if event.valence]
    assert [event.kind for event in events if not event.candidate] == kinds
    assert all(event.quotations[0].split("-")[1] == "2" for event in events)


def test_user_added_sense_is_detected_without_attributes():
    change = detect_overall_change([[40, 0], [20, 20]], vectors=[[1, 0]])
    assert list_events(change) == {("gained", 2), ("broadened", None)}
    assert change.events[0].relation is None


@pytest.mark.parametrize(
    ("table", "verdict"),
    [
        ([[30, 0], [20, 10], [5, 25]], "diverged"),
        ([[5, 25], [0, 0], [30, 0]], "converged"),
        ([[15, 15], [16, 14], [14, 16]], "stable"),
        ([[30, 0], [2, 0], [0, 0]], "too_few"),
        ([[], [], []], "too_few"),
    ],
)
def test_similarity_trend_gives_expected_verdict_and_cosines(table, verdict):
    trend = compute_similarity_trend(
        build_described_entry([[30]] * 3, "rat"),
        build_described_entry(table),
        [get_period_label(index) for index in range(3)],
    )
    assert trend.verdict == verdict
    for overlap, counts in zip(trend.overlaps, table, strict=True):
        expected = counts[0] / np.hypot(*counts) if sum(counts) >= 5 else None
        assert overlap.similarity == pytest.approx(expected)


def test_partial_correlation_matches_formula_with_tied_ranks():
    values = np.random.default_rng(0).integers(0, 9, (3, 40)).cumsum(0).astype(float)
    (_, xy, xz), (_, _, yz), _ = spearmanr(values, axis=1).statistic
    assert compute_partial_correlation(*values) == pytest.approx(
        (xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2))
    )
    assert compute_partial_correlation(values[0], np.ones(40), values[2]) == 0


def evaluate_simulated_laws(get_shares, get_sample_size=lambda word_index: 40):
    rng = np.random.default_rng(0)
    entries = [
        build_described_entry(
            [
                rng.multinomial(get_sample_size(word_index), shares).tolist()
                for shares in get_shares(word_index, rng)
            ],
            f"w{word_index}",
            vectors=rng.integers(-99, 99, (3, 8)).tolist(),
            occurrences={get_period_label(0): 100 + word_index},
        )
        for word_index in range(80)
    ]
    return {
        law.name: law
        for law in detect_changes(build_findings(entries, tokens={get_period_label(0): 10**6})).laws
    }


@pytest.mark.slow
def test_sampling_artefact_does_not_support_law():
    laws = evaluate_simulated_laws(
        lambda word_index, rng: [rng.dirichlet([0.5] * 3)] * 2,
        get_sample_size=lambda word_index: 10 + 2 * word_index,
    )
    assert laws["conformity"].observed < -0.2 < 0.2 < laws["innovation"].observed
    assert not any(law.supported for law in laws.values())


@pytest.mark.slow
def test_injected_law_is_supported():
    laws = evaluate_simulated_laws(
        lambda word_index, rng: [[0.8, 0.2, 0], [0.8 * word_index / 80, 0.2, 0.8 - 0.8 * word_index / 80]]
    )
    assert laws["conformity"].supported and not laws["innovation"].supported


def test_laws_are_skipped_with_too_few_words():
    assert detect_changes(build_findings([build_described_entry([[20, 5], [5, 20]])])).laws == []
