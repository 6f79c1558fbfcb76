"""Comparison of one word's periods: the statistics that depend on that word alone, and its verdict."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from lscd_gen.change.absence import attach_absence
from lscd_gen.change.change_points import find_stage_bounds
from lscd_gen.change.counts import SenseCountMatrix
from lscd_gen.change.events import Attestations, detect_scope_events, detect_sense_events
from lscd_gen.change.exclusions import iter_confined_events
from lscd_gen.change.measures import binary_change, jsd
from lscd_gen.change.power import compute_detectable_share
from lscd_gen.change.semantic_events import (
    assign_source_sense,
    detect_valence_events,
    select_described_senses,
)
from lscd_gen.change.significance import (
    MIN_DOCUMENTS,
    MIN_USAGES,
    SIGNIFICANCE_LEVEL,
    compute_g_statistic,
    has_enough_data,
    run_permutation_test,
    select_contrasts,
)
from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.change import Change
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import MIN_SENSE_SIZE

MAX_DETECTABLE_SHARE = 0.5
"""A sample that could miss a new sense with a larger share has too little power to be ``stable``."""
MAX_PAIRED_GROUPS = 50
"""Only the largest groups are compared pairwise, since the number of pairs is quadratic."""


@dataclass(frozen=True)
class Comparison:
    """A test result before the correction for multiple comparisons.

    Attributes:
        change: The statistics and events. The verdict is provisional, since it depends on the other words.
        document_counts: The number of tested documents before and after the median period boundary.
        stage_bounds: The result of ``find_stage_bounds``.
    """

    change: Change
    document_counts: tuple[int, int] = (0, 0)
    stage_bounds: Sequence[int] = ()

    def assign_verdict(self, q_value: float, p_threshold: float) -> Change:
        """Return the change with its final verdict.

        Args:
            q_value: The p-value, adjusted for the false discovery rate.
            p_threshold: The p-value below which this word would be significant, given the other words.
        """
        change = self.change.model_copy(update={"q_value": q_value})
        if q_value < SIGNIFICANCE_LEVEL:
            events = [*change.events, *detect_scope_events(change.events)]
            return change.model_copy(update={"verdict": "changed", "events": events})
        events = [event.model_copy(update={"candidate": True}) for event in change.events]
        min_share = compute_detectable_share(*self.document_counts, p_threshold) or 1.0
        if min_share > MAX_DETECTABLE_SHARE:
            before, after = self.document_counts
            reason = f"only {before} and {after} documents could be tested, which could hide a large change"
            if p_threshold < SIGNIFICANCE_LEVEL:
                reason += " in a run with this many tests"
            return change.model_copy(update={"events": events, "reason": reason})
        return change.model_copy(update={"verdict": "stable", "events": events, "detectable": min_share})


@dataclass(frozen=True)
class PeriodComparer:
    """Compares the periods of one word.

    Attributes:
        ordered: True if the periods are chronological; False for groups such as genres or regions.
        seed: The seed of the permutations and resamples.
        misassignment_rate: The probability that the model assigns a usage to the wrong sense.
        entry: The word, with its ``exclusions``.
    """

    ordered: bool
    seed: int
    misassignment_rate: float
    entry: Entry

    def build_comparisons(self, matrix: SenseCountMatrix, tested: SenseCountMatrix) -> list[Comparison]:
        """Return the overall comparison, followed by the pairwise ones.

        Pairs are compared only if there are more than two periods: adjacent periods, or all pairs of groups.

        Args:
            matrix: The counts of all sampled usages.
            tested: The counts without the entry's exclusions.
        """
        overall = self._compare_periods(matrix, tested)
        if len(matrix.labels) <= 2:
            return [overall]
        # Empty periods are skipped, so that a change across one is still tested.
        indices = matrix.nonempty_period_indices
        indices_by_size = sorted(indices, key=lambda index: -matrix.document_counts[index])
        pairs = (
            pairwise(indices)
            if self.ordered
            else combinations(sorted(indices_by_size[:MAX_PAIRED_GROUPS]), 2)
        )
        comparisons = [overall]
        for pair in pairs:
            selected = matrix.select_periods(pair)
            comparisons.append(
                self._compare_periods(selected, selected if tested is matrix else tested.select_periods(pair))
            )
        return comparisons

    @cached_property
    def _attestations(self) -> Attestations:
        usage_ids = defaultdict(list)
        for usage in self.entry.all_usages:
            if usage.sense is not None:
                usage_ids[usage.sense, usage.period].append(usage.id)
        return usage_ids

    @cached_property
    def _noise_counts(self) -> Counter[str]:
        return Counter(usage.period for usage in self.entry.usages if usage.sense is None)

    def _compare_periods(self, matrix: SenseCountMatrix, tested: SenseCountMatrix) -> Comparison:
        endpoints = self._select_endpoints(matrix if self.ordered else tested)
        untested_change = self._build_untested_change(matrix, endpoints)
        comparison = self._test_periods(tested, endpoints, untested_change)
        change = comparison.change
        if tested.counts.sum() < matrix.counts.sum():
            change = self._add_exclusions(
                change, self._test_periods(matrix, endpoints, untested_change).change
            )
        events = [attach_absence(event, self.entry) for event in change.events]
        return replace(comparison, change=change.model_copy(update={"events": events}))

    def _add_exclusions(self, change: Change, inclusive_change: Change) -> Change:
        """Add what ``inclusive_change``, the result on all usages, shows about the excluded ones."""
        confirmed_senses = {event.sense for event in change.events if not event.candidate}
        confined_events = [
            event
            for event in iter_confined_events(inclusive_change.events, self.entry)
            if event.sense not in confirmed_senses
        ]
        confined_senses = {event.sense for event in confined_events}
        events = [event for event in change.events if event.sense not in confined_senses] + confined_events
        update: dict[str, object] = {"events": events}
        if change.p_value is None:
            update["reason"] = f"apart from the usages that are in no test, {change.reason}"
        elif any(exclusion.kind == "author" for exclusion in self.entry.exclusions):
            # Omitting an author's usages from one period must not itself create a difference.
            update["p_value"] = max(change.p_value, inclusive_change.p_value or 0)
        return change.model_copy(update=update)

    def _test_periods(self, matrix: SenseCountMatrix, endpoints: list[int], change: Change) -> Comparison:
        windows = select_contrasts(matrix.testable, self.ordered)
        if not len(windows):
            return Comparison(change.model_copy(update={"reason": _describe_insufficient_data(matrix)}))
        result = run_permutation_test(matrix.testable, windows, self.seed)
        is_significant = result.p_value < SIGNIFICANCE_LEVEL
        critical_value = result.critical_value if is_significant else np.inf
        if self.ordered:
            stage_bounds = find_stage_bounds(matrix.testable.period_weights, critical_value)
        else:
            matrix = matrix.select_periods(endpoints)
            stage_bounds = [0, 1, 2] if is_significant else [0, 2]
        events = detect_sense_events(
            matrix, stage_bounds, critical_value, self.misassignment_rate, self._attestations
        )
        if events and self.entry.traits.meanings:
            described, sense_attributes = select_described_senses(matrix, self.entry.traits)
            events = [assign_source_sense(event, described, sense_attributes) for event in events]
            events += detect_valence_events(described, sense_attributes, stage_bounds, self.seed)
        statistics = {"score": result.score, "interval": result.interval, "p_value": result.p_value}
        earlier_count = matrix.testable.median_row_offset
        document_counts = earlier_count, len(matrix.testable.counts) - earlier_count
        change = change.model_copy(update={**statistics, "events": events})
        return Comparison(change, document_counts, stage_bounds)

    def _select_endpoints(self, matrix: SenseCountMatrix) -> list[int]:
        """Return the indices of the first and last nonempty periods, or of the two most different groups."""
        indices = matrix.nonempty_period_indices
        if len(indices) < 2:
            return [0, len(matrix.labels) - 1]
        if self.ordered:
            return [indices[0], indices[-1]]
        weights = matrix.testable.period_weights[indices]

        def compute_later_g(row: int) -> Floats:
            g_statistics: Floats = compute_g_statistic(weights[row], weights[row + 1 :]).max(1, initial=0)
            return g_statistics

        first_row = max(range(len(indices) - 1), key=lambda row: compute_later_g(row).max())
        return [indices[first_row], indices[first_row + 1 + int(compute_later_g(first_row).argmax())]]

    def _build_untested_change(self, matrix: SenseCountMatrix, endpoints: list[int]) -> Change:
        before, after = (matrix.labels[index] for index in endpoints)
        before_counts, after_counts = matrix.period_counts[endpoints]
        distance = jsd(before_counts, after_counts) if before != after else None
        noise = self._noise_counts[before], self._noise_counts[after]
        return Change(
            before=before,
            after=after,
            overall=len(matrix.labels) > 2,
            verdict="too_few",
            jsd=distance,
            binary=None if distance is None else binary_change(before_counts, after_counts, noise=noise),
        )


def _describe_insufficient_data(matrix: SenseCountMatrix) -> str:
    if len(matrix.labels) < 2:
        return "there is only one period, and nothing to compare it with"
    if not matrix.period_counts.any():
        return "no usages in any period"
    exclusions = ""
    if has_enough_data(matrix.document_counts, matrix.usage_counts).all():
        exclusions = f", not counting senses of fewer than {MIN_SENSE_SIZE} usages"
        if matrix.strata.any():
            exclusions += " or groups that occur in one period only"
        matrix = matrix.testable
    usage_counts, document_counts = matrix.usage_counts.astype(int), matrix.document_counts
    is_listed = usage_counts > 0 if len(usage_counts) > 2 else ~has_enough_data(document_counts, usage_counts)
    sample_sizes = " and ".join(
        _format_sample_size(int(usage_counts[index]), int(document_counts[index]), matrix.labels[index])
        for index in np.flatnonzero(is_listed).tolist()
    )
    requirement = f"a test needs {MIN_USAGES} usages from {MIN_DOCUMENTS} documents on each side"
    return f"{sample_sizes or 'no usages'}{exclusions}; {requirement}"


def _format_sample_size(usage_count: int, document_count: int, period: str) -> str:
    if not usage_count:
        return f"no usages in {period}"
    text = f"only {usage_count} usage{'s' * (usage_count > 1)}"
    if document_count < usage_count:
        text += f" from {document_count} document{'s' * (document_count > 1)}"
    return f"{text} in {period}"
