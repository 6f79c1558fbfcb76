"""Events that follow from sense counts: gained, lost and shifted senses; broadening and narrowing."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import bdtrc

from lscd_gen.change.counts import SenseCountMatrix
from lscd_gen.change.measures import compute_shares
from lscd_gen.change.significance import MIN_DOCUMENTS, SIGNIFICANCE_LEVEL, compute_g_statistic
from lscd_gen.change.windows import build_windows, compute_prefix_sums
from lscd_gen.schemas.change import Event, EventKind

type Span = tuple[int, int, int]
"""Period indices ``(start, split, end)``: ``start:split`` precedes a change and ``split:end`` follows it."""
type Attestations = Mapping[tuple[int, str], Sequence[str]]
"""(Sense id, period) → the ids of all its known usages, tested or not, in or outside the sample."""

MIN_CANDIDATE_G = 2.5
"""The minimum G statistic of a candidate event: two documents against none, in periods of equal size."""
MIN_CANDIDATE_SHARE = 0.2
"""A sense with this share is a candidate whatever its G statistic."""
MAX_ABSENT_SHARE_RATIO = 0.1
"""A sense with more than this fraction of its later share was not rare, whatever the misassignment rate."""
UNATTESTED_WEIGHT = 2
"""A span in which the sense has no usage at all is preferred to one with up to this multiple of its G."""


def detect_sense_events(
    matrix: SenseCountMatrix,
    stage_bounds: Sequence[int],
    critical_value: float,
    misassignment_rate: float,
    attestations: Attestations,
) -> list[Event]:
    """Find the senses that were gained or lost, or whose share shifted.

    Args:
        matrix: The word's sense counts.
        stage_bounds: The result of ``find_stage_bounds``.
        critical_value: The G statistic that a significant event must exceed.
        misassignment_rate: The probability that the model assigns a usage to the wrong sense.
        attestations: One usage in a period disproves a gain or a loss there, which is then a shift.

    Returns:
        The significant events, followed by the candidates.
    """
    events = [
        *_detect_presence_events(matrix, "gained", critical_value, misassignment_rate, attestations),
        *_detect_presence_events(matrix, "lost", critical_value, misassignment_rate, attestations),
    ]
    gained_or_lost = [event.sense for event in events if event.sense is not None and not event.candidate]
    # A new sense reduces the share of all the others, which is not a shift among them.
    persistent = matrix.testable.select_senses(~np.isin(matrix.testable.senses, gained_or_lost))
    shifts = list(_detect_shifts(persistent, stage_bounds, critical_value, at_least_one=not gained_or_lost))
    shifted_senses = {sense for sense, _ in shifts}
    events = [event for event in events if event.sense not in shifted_senses]
    events += [_build_event("shift", matrix, matrix.senses.index(sense), span) for sense, span in shifts]
    return sorted(events, key=lambda event: event.candidate)


def detect_scope_events(events: Sequence[Event]) -> list[Event]:
    """Return the ``broadened`` or ``narrowed`` event that a word's sense ``events`` imply, if any.

    A word that gains one sense and loses another has neither, unless the new sense is a generalisation or a
    specialisation of the old one.
    """
    significant = [event for event in events if not event.candidate]
    ever_gained, ever_lost = (
        {event.sense for event in significant if event.kind == kind} for kind in ("gained", "lost")
    )
    gained, lost = ever_gained - ever_lost, ever_lost - ever_gained
    is_broadened = bool(gained)
    if gained and lost:
        derivations = {(event.source, event.relation) for event in significant if event.sense in gained}
        is_broadened = all((sense, "generalisation") in derivations for sense in lost)
        if not is_broadened and not derivations <= {(sense, "specialisation") for sense in lost}:
            return []
    return [Event(kind="broadened" if is_broadened else "narrowed")] if gained or lost else []


def _detect_presence_events(
    matrix: SenseCountMatrix,
    kind: EventKind,
    critical_value: float,
    misassignment_rate: float,
    attestations: Attestations,
) -> Iterator[Event]:
    """Yield the senses that are absent or rare up to a period, and common after it. Losses reverse time."""
    period_count, direction = len(matrix.labels), 1 if kind == "gained" else -1
    splits, ends = build_windows(period_count).T
    cumulative_counts, cumulative_weights, cumulative_documents = (
        compute_prefix_sums(table[::direction])
        for table in (matrix.period_counts, matrix.period_weights, matrix.sum_by_period(matrix.counts > 0))
    )
    before, after = cumulative_counts[splits], cumulative_counts[ends] - cumulative_counts[splits]
    totals_before = before.sum(1, keepdims=True).astype(int)
    fits_misassignment = bdtrc(before - 1, totals_before, misassignment_rate) >= SIGNIFICANCE_LEVEL
    shares_after = compute_shares(after)
    is_absent = fits_misassignment & (compute_shares(before) <= MAX_ABSENT_SHARE_RATIO * shares_after + 1e-9)
    if not (is_absent & (after >= 2)).any():
        return
    weights_before = cumulative_weights[splits]
    g_statistics = compute_g_statistic(weights_before, cumulative_weights[ends] - weights_before) * is_absent
    documents_after = cumulative_documents[ends] - cumulative_documents[splits]
    significant_g = g_statistics * (g_statistics > critical_value) * (documents_after >= MIN_DOCUMENTS)
    # Short bursts of usages are common in a long series, so a candidate is scored on all later periods.
    ends_at_last_period = (ends == period_count)[:, None]
    is_notable = (g_statistics >= MIN_CANDIDATE_G) | (shares_after >= MIN_CANDIDATE_SHARE)
    candidate_g = g_statistics * ends_at_last_period * (after >= 2) * is_notable
    for column in np.flatnonzero((significant_g + candidate_g).max(0) > 0).tolist():
        is_significant = significant_g[:, column].any()
        usage_ids = [
            attestations.get((matrix.senses[column], label), ()) for label in matrix.labels[::direction]
        ]
        is_unattested = compute_prefix_sums(np.array([len(ids) for ids in usage_ids]))[splits] == 0
        scores = (significant_g if is_significant else candidate_g)[:, column]
        best_index = (scores * np.where(is_unattested, UNATTESTED_WEIGHT, 1)).argmax()
        split, end = int(splits[best_index]), int(ends[best_index])
        span = (0, split, end) if direction == 1 else (period_count - end, period_count - split, period_count)
        event = _build_event(kind, matrix, column, span, candidate=not is_significant)
        if counterexamples := sorted(usage_id for ids in usage_ids[:split] for usage_id in ids):
            event = event.model_copy(update={"kind": "shift", "counterexamples": counterexamples})
        yield event


def _detect_shifts(
    matrix: SenseCountMatrix, stage_bounds: Sequence[int], critical_value: float, at_least_one: bool
) -> Iterator[tuple[int, Span]]:
    """Yield each sense whose share differs between adjacent stages, with the span of those stages."""
    if len(matrix.senses) < 2 or len(stage_bounds) < 3:
        return
    weights = matrix.period_weights
    for (start, split), (_, end) in pairwise(pairwise(stage_bounds)):
        g_statistics = compute_g_statistic(weights[start:split].sum(0), weights[split:end].sum(0))
        threshold = min(critical_value, float(g_statistics.max()) - 1e-6) if at_least_one else critical_value
        for column in np.flatnonzero(g_statistics > threshold).tolist():
            yield matrix.senses[column], (start, split, end)


def _build_event(
    kind: EventKind, matrix: SenseCountMatrix, column: int, span: Span, candidate: bool = False
) -> Event:
    before, after = (matrix.compute_sense_shares(start, end)[column] for start, end in pairwise(span))
    return Event(kind=kind, sense=matrix.senses[column], candidate=candidate, before=before, after=after)
