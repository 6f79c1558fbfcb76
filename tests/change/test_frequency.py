import numpy as np
import pytest

from lscd_gen.change import detect_changes
from lscd_gen.change.frequency import compute_frequencies, find_frequency_shifts
from lscd_gen.corpus.sampling import compute_sampling_order
from lscd_gen.report.wording import format_finding
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import Sense
from tests.support.count_tables import build_entry, build_findings, build_usage, get_period_label


def build_frequency_findings(counts, per_document=1, token_counts=None, dated=True):
    """Build findings on one word with ``counts`` occurrences by period, of which up to 20 are sampled."""
    labels = [get_period_label(index) for index in range(len(counts))]
    entry = build_entry([[min(count, 20)] for count in counts], per_document=per_document)
    entry = entry.model_copy(update={"occurrences": dict(zip(labels, counts, strict=True))})
    tokens = dict(zip(labels, token_counts or [10**6] * len(counts), strict=True))
    return build_findings([entry], len(counts), dated, tokens=tokens)


def compute_word_frequencies(*arguments, **options):
    findings = build_frequency_findings(*arguments, **options)
    return compute_frequencies(findings.entries[0], findings)


def test_independent_occurrences_get_exact_poisson_interval():
    present, absent = compute_word_frequencies([10, 0])
    assert (present.per_million, absent.per_million) == (10, 0)
    assert present.interval == pytest.approx((4.795, 18.390), abs=1e-3)
    assert absent.interval == pytest.approx((0, 3.689), abs=1e-3)


def test_occurrences_in_one_document_count_as_one_observation():
    (frequency,) = compute_word_frequencies([10], per_document=10)
    assert frequency.interval == pytest.approx((0.253, 55.716), abs=1e-3)


def test_period_without_tokens_has_no_frequency():
    assert [item.period for item in compute_word_frequencies([5, 0], token_counts=[100, 0])] == ["1900"]


def sample_clustered_usages(rng, period, mean_document_count):
    """Return the occurrence count and a sample of 20 of a word that has a mean of 3 usages per document."""
    sizes = rng.geometric(1 / 3, rng.poisson(mean_document_count))
    documents = np.repeat(np.arange(len(sizes), dtype=np.uint64), sizes)
    order = compute_sampling_order(rng.integers(2**62, size=len(documents), dtype=np.uint64), documents, 0)
    return len(documents), [
        build_usage("w", f"{period}-{index}", period, 1, document=f"{documents[index]}")
        for index in order[:20]
    ]


@pytest.mark.slow
@pytest.mark.parametrize("mean_document_count", [4, 12, 60])
def test_interval_covers_rate_of_clustered_word(mean_document_count):
    rng, labels, is_covered = np.random.default_rng(0), ["1900", "1910"], []
    for _ in range(300):
        counts, samples = zip(
            *(sample_clustered_usages(rng, label, mean_document_count) for label in labels), strict=True
        )
        occurrences = dict(zip(labels, counts, strict=True))
        entry = Entry(word="w", usages=samples[0] + samples[1], senses=[Sense(id=1)], occurrences=occurrences)
        for frequency in compute_frequencies(
            entry, build_findings([entry], tokens=dict.fromkeys(labels, 10**6))
        ):
            is_covered.append(frequency.interval[0] <= 3 * mean_document_count <= frequency.interval[1])
    assert np.mean(is_covered) >= 0.92


@pytest.mark.parametrize(
    ("counts", "options", "expected_shifts"),
    [
        ([2, 300], {}, [("1900", "1910")]),
        ([0, 300, 1], {}, [("1900", "1910"), ("1910", "1920")]),
        ([100, 400], {}, []),
        ([0, 5], {}, []),
        ([0, 20], {"per_document": 20}, []),
        ([2, 300], {"token_counts": [10**4, 10**6]}, []),
    ],
)
def test_shift_requires_large_ratio_and_disjoint_intervals(counts, options, expected_shifts):
    shifts = find_frequency_shifts(compute_word_frequencies(counts, **options))
    assert [(earlier.period, later.period) for earlier, later in shifts] == expected_shifts


@pytest.mark.parametrize(
    ("counts", "dated", "expected_ending"),
    [
        ([300, 2], True, "to 2 in 1910, which leaves only 2 usages in 1910 to compare senses by."),
        ([0, 300], True, "to 300 in 1910, which leaves no usage in 1900 to compare senses by."),
        ([900, 30], True, "frequency collapsed, from 900 per million words in 1900 to 30 in 1910."),
        ([30, 900], True, "frequency took off, from 30 per million words in 1900 to 900 in 1910."),
        ([30, 900], False, "frequency differs, from 30 per million words in 1900 to 900 in 1910."),
    ],
)
def test_finding_states_frequency_shift(counts, dated, expected_ending):
    findings = detect_changes(build_frequency_findings(counts, dated=dated))
    assert format_finding(findings.entries[0], findings).endswith(expected_ending)
