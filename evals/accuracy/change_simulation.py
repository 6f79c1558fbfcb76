"""False positive rate, change point accuracy, interval coverage and speed, on simulated corpora.

python -m evals.accuracy.change_simulation [alarms] [points] [coverage] [scale]
"""

import sys
import time
from collections import Counter

import numpy as np

from lscd_gen.change import detect_changes, jsd
from lscd_gen.schemas.findings import Entry, Findings, Signature
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.schemas.text import Period

TRIAL_COUNT = 1000


def simulate_entry(word, shares, period_size, rng, concentration=None, mean_document_sizes=None):
    """Draw ``period_size`` usages per period. Low ``concentration`` correlates senses within documents."""
    usages = []
    for period, distribution in enumerate(shares):
        senses = rng.choice(len(distribution), period_size, p=distribution)
        documents = np.arange(period_size)
        if concentration:
            documents = (rng.random(period_size) < 1 / mean_document_sizes[period]).cumsum()
            for document in np.unique(documents):
                is_member = documents == document
                senses[is_member] = rng.choice(
                    len(distribution), is_member.sum(), p=rng.dirichlet(concentration * distribution)
                )
        usages += [
            AnnotatedUsage(
                id=f"{period}-{usage_index}",
                word=word,
                context=word,
                start=0,
                end=1,
                period=str(period),
                document=f"{period}-{document}",
                sense=sense + 1,
            )
            for usage_index, (sense, document) in enumerate(
                zip(senses.tolist(), documents.tolist(), strict=True)
            )
        ]
    return Entry(word=word, usages=usages, senses=[Sense(id=index + 1) for index in range(len(shares[0]))])


def build_findings(entries, period_count):
    dated_periods = [
        Period(label=str(index), start=1800 + 10 * index, end=1809 + 10 * index)
        for index in range(period_count)
    ]
    return Findings(signature=Signature(version="", language="en"), periods=dated_periods, entries=entries)


def summarise_false_positives(changes):
    tested = [change for change in changes if change.p_value is not None]
    false_positive_rate = np.mean([change.p_value < 0.05 for change in tested])
    binary = np.mean([change.binary for change in tested])
    verdicts = Counter(change.verdict for change in tested)
    return (
        f"p < .05 {false_positive_rate:.1%}, changed {verdicts['changed']}, "
        f"k/n {binary:.1%}, of {len(tested)} tested"
    )


def draw_sense_distribution(rng):
    return rng.dirichlet(np.ones(rng.integers(2, 6)))


def report_false_positive_rate(rng):
    designs = [(period_size, (4, 4)) for period_size in (20, 50, 100)] + [(50, (1, 6)), (50, (4,) * 10)]
    for period_size, document_sizes in designs:
        entries = [
            simulate_entry(
                f"w{word_index}",
                [draw_sense_distribution(rng)] * len(document_sizes),
                period_size,
                rng,
                concentration=1,
                mean_document_sizes=document_sizes,
            )
            for word_index in range(TRIAL_COUNT)
        ]
        changes = [
            entry.changes[0] for entry in detect_changes(build_findings(entries, len(document_sizes))).entries
        ]
        print(
            f"{period_size} usages per period, {document_sizes} per document: "
            f"{summarise_false_positives(changes)}"
        )


def report_change_point_accuracy(rng):
    """Count a series as correct if its detected and true change points match to within one period."""
    for shape in ("new sense", "shift", "rise and fall", "S-curve"):
        expected_points_by_word, entries = [], []
        for word_index in range(TRIAL_COUNT // 5):
            start, period_indices = int(rng.integers(2, 9)), np.arange(10)
            expected, target_shares = [start], 0.25 * (period_indices >= start)
            if shape == "shift":
                target_shares = 0.2 + 0.3 * (period_indices >= start)
            elif shape == "rise and fall":
                expected = [start := int(rng.integers(1, 7)), start + 3]
                target_shares = 0.25 * ((period_indices >= start) & (period_indices < start + 3))
            elif shape == "S-curve":
                target_shares = 0.5 / (1 + np.exp(-2 * (period_indices - start + 0.5)))
            # A model misassigns a few usages, so a sense is never entirely absent.
            shares = [
                np.array([0.7 * (1 - share), 0.3 * (1 - share), share]) for share in target_shares + 0.02
            ]
            expected_points_by_word.append(expected)
            entries.append(
                simulate_entry(
                    f"w{word_index}", shares, 50, rng, concentration=4, mean_document_sizes=[2] * 10
                )
            )
        is_correct = []
        for expected, entry in zip(
            expected_points_by_word, detect_changes(build_findings(entries, 10)).entries, strict=True
        ):
            is_near = (
                np.abs(np.subtract.outer(expected, [int(index) for index in entry.history.change_points]))
                <= 1
            )
            is_correct.append(is_near.any(1).all() and is_near.any(0).all())
        print(f"{shape}: {np.mean(is_correct):.0%} of {len(is_correct)} series")


def report_interval_coverage(rng):
    for period_size in (20, 50):
        for new_share in (0, 0.25, 0.6):
            distributions = [draw_sense_distribution(rng) for _ in range(TRIAL_COUNT // 2)]
            cases = [
                [np.append(distribution, 0), np.append(distribution * (1 - new_share), new_share)]
                for distribution in distributions
            ]
            entries = [
                simulate_entry(f"w{word_index}", shares, period_size, rng)
                for word_index, shares in enumerate(cases)
            ]
            changes = [entry.changes[0] for entry in detect_changes(build_findings(entries, 2)).entries]
            expected = jsd(*cases[0])
            coverage = np.mean([change.interval[0] <= expected <= change.interval[1] for change in changes])
            score, mean_jsd = np.mean([(change.score, change.jsd) for change in changes], axis=0)
            print(
                f"{period_size} usages, truth {expected:.2f}: score {score:.2f}, "
                f"jsd {mean_jsd:.2f}, covered {coverage:.0%}"
            )


def report_running_time(rng, word_count=1000):
    entries = []
    for word_index in range(word_count):
        early, late = rng.dirichlet(np.ones(rng.integers(2, 7)), 2)
        entries.append(
            simulate_entry(f"w{word_index}", [early] * 10 + [late if word_index % 2 else early] * 10, 50, rng)
        )
    findings, start, cpu_start = build_findings(entries, 20), time.perf_counter(), time.process_time()
    detect_changes(findings)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    print(
        f"{word_count} words, half of them changed, 20 periods of 50 usages: "
        f"{seconds:.0f} s ({cpu_seconds:.0f} s of CPU)"
    )


if __name__ == "__main__":
    experiments = {
        "alarms": report_false_positive_rate,
        "points": report_change_point_accuracy,
        "coverage": report_interval_coverage,
        "scale": report_running_time,
    }
    for name in sys.argv[1:] or experiments:
        experiments[name](np.random.default_rng(0))
