"""Change detection for all the words of an analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from scipy.stats import false_discovery_control
from threadpoolctl import threadpool_limits

from lscd_gen.change.comparison import Comparison, PeriodComparer
from lscd_gen.change.counts import SenseCountMatrix
from lscd_gen.change.exclusions import find_exclusions, select_tested_usages
from lscd_gen.change.history import build_history
from lscd_gen.change.laws import evaluate_laws
from lscd_gen.change.quotations import attach_quotations
from lscd_gen.change.significance import SIGNIFICANCE_LEVEL
from lscd_gen.progress import track_progress
from lscd_gen.schemas.change import Change
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.senses.relatedness import refresh_entry_statistics


def detect_changes(findings: Findings) -> Findings:
    """Test each word for change.

    Args:
        findings: Entries whose usages are assigned to senses.

    Returns:
        A copy with ``laws``, and each entry's ``exclusions``, ``changes`` and ``history``, recomputed. So are
        the densities and typicalities that corrections affect.
    """
    return ChangeDetector().detect_changes(findings)


@dataclass
class _WordTest:
    """What depends on one word alone, and its latest result.

    Attributes:
        source: The entry that was tested.
        prepared: ``source`` with its statistics and exclusions recomputed.
        matrix: The counts of all its sampled usages.
        tested: The counts without its exclusions.
        comparisons: The overall comparison, followed by the pairwise ones.
        result: ``prepared`` with its latest verdicts and history.
    """

    source: Entry
    prepared: Entry
    matrix: SenseCountMatrix
    tested: SenseCountMatrix
    comparisons: list[Comparison]
    result: Entry | None = None


class ChangeDetector:
    """Detects changes in successive versions of an analysis, and retests only the words that differ.

    A word is unchanged if its entry is the object that the previous call received or returned.
    """

    def __init__(self) -> None:
        self._tests: dict[str, _WordTest] = {}
        self._settings: object = None

    def detect_changes(self, findings: Findings, *, with_laws: bool = True) -> Findings:
        """Return the result of ``detect_changes(findings)``. Its ``laws`` are empty unless ``with_laws``."""
        settings = findings.signature, findings.periods, findings.tokens, findings.misassignment
        if settings != self._settings:
            self._tests, self._settings = {}, settings
        # The matrices are small, and multithreaded BLAS is several times slower on them.
        with threadpool_limits(1, "blas"):
            tests = [
                self._get_test(entry, findings)
                for entry in track_progress(findings.entries, "Testing", unit="word")
            ]
            # The pairwise comparisons are a separate family, so that they do not reduce the overall tests'
            # power.
            overall_changes = _assign_verdicts([test.comparisons[0] for test in tests])
            pairwise_changes = iter(
                _assign_verdicts([comparison for test in tests for comparison in test.comparisons[1:]])
            )
            for test, overall_change in zip(tests, overall_changes, strict=True):
                changes = [overall_change, *islice(pairwise_changes, len(test.comparisons) - 1)]
                test.result = _build_result(test, changes, findings)
            has_laws = with_laws and _has_dated_periods(findings)
            laws = evaluate_laws(findings, [test.tested for test in tests]) if has_laws else []
        return findings.model_copy(update={"entries": [test.result for test in tests], "laws": laws})

    def _get_test(self, entry: Entry, findings: Findings) -> _WordTest:
        test = self._tests.get(entry.word)
        if test is None or not (entry is test.source or entry is test.result):
            test = self._tests[entry.word] = _test_word(entry, findings)
        return test


def _has_dated_periods(findings: Findings) -> bool:
    return bool(findings.periods) and all(period.start is not None for period in findings.periods)


def _test_word(source: Entry, findings: Findings) -> _WordTest:
    labels = [period.label for period in findings.periods] or [""]
    # Two undated periods, as in a shared task, are treated as earlier and later.
    ordered = _has_dated_periods(findings) or len(labels) <= 2
    seed, within = findings.signature.seed, findings.signature.within
    entry = refresh_entry_statistics(source)
    entry = entry.model_copy(update={"exclusions": find_exclusions(entry)})
    matrix = tested = SenseCountMatrix.from_usages(entry.usages, labels, within)
    if entry.exclusions:
        tested = SenseCountMatrix.from_usages(select_tested_usages(entry), labels, within)
    comparer = PeriodComparer(ordered, seed, findings.misassignment, entry)
    return _WordTest(source, entry, matrix, tested, comparer.build_comparisons(matrix, tested))


def _build_result(test: _WordTest, changes: list[Change], findings: Findings) -> Entry:
    """Return the entry of ``test`` with ``changes``, which have their verdicts, and with its history."""
    changes = [attach_quotations(change, test.prepared) for change in changes]
    entry = test.prepared.model_copy(update={"changes": changes})
    # The history depends on the other words only through the overall verdict.
    if test.result and test.result.changes[0].verdict == changes[0].verdict:
        return entry.model_copy(update={"history": test.result.history})
    is_changed = changes[0].verdict == "changed"
    stage_bounds = test.comparisons[0].stage_bounds if is_changed else [0, len(test.matrix.labels)]
    history = build_history(
        entry, findings, test.matrix, stage_bounds if _has_dated_periods(findings) else []
    )
    return entry.model_copy(update={"history": history})


def _assign_verdicts(family: Sequence[Comparison]) -> list[Change]:
    """Assign verdicts that control the false discovery rate of ``family`` (Benjamini and Hochberg 1995)."""
    p_values = [comparison.change.p_value for comparison in family if comparison.change.p_value is not None]
    q_values = false_discovery_control(p_values).tolist() if p_values else []
    discovery_count = sum(q_value < SIGNIFICANCE_LEVEL for q_value in q_values)
    p_threshold = SIGNIFICANCE_LEVEL * min(1, (discovery_count + 1) / max(len(q_values), 1))
    remaining_q_values = iter(q_values)
    return [
        comparison.change
        if comparison.change.p_value is None
        else comparison.assign_verdict(next(remaining_q_values), p_threshold)
        for comparison in family
    ]
