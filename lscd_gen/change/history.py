"""A word's time series: sense trajectories, and entropy, valence and frequency by period."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lscd_gen.change.counts import SenseCountMatrix
from lscd_gen.change.curves import fit_curve
from lscd_gen.change.measures import compute_entropy, compute_shares
from lscd_gen.change.semantic_events import get_valences, select_described_senses
from lscd_gen.schemas.change import History, PeriodStatistics, Trajectory
from lscd_gen.schemas.findings import Entry, Findings


def build_history(
    entry: Entry, findings: Findings, matrix: SenseCountMatrix, stage_bounds: Sequence[int]
) -> History:
    """Return a word's time series.

    Args:
        entry: The word, with its ``changes`` set.
        findings: The source of the periods and their token counts.
        matrix: The word's sense counts.
        stage_bounds: The result of ``find_stage_bounds``, or empty if the periods have no dates.
    """
    shares_by_period = [matrix.compute_sense_shares(index, index + 1) for index in range(len(matrix.labels))]
    trajectories = [
        Trajectory(sense=sense, shares=[shares[column] for shares in shares_by_period])
        for column, sense in enumerate(matrix.senses)
    ]
    if stage_bounds:
        trajectories = _add_temporal_statistics(trajectories, entry, findings, matrix)
    return History(
        snapshots=_compute_period_statistics(entry, findings, matrix),
        trajectories=trajectories,
        stages=[list(matrix.labels[start:end]) for start, end in pairwise(stage_bounds)],
    )


def _compute_period_statistics(
    entry: Entry, findings: Findings, matrix: SenseCountMatrix
) -> list[PeriodStatistics]:
    token_counts = findings.tokens
    described, sense_attributes = select_described_senses(matrix, entry.traits)
    valences = get_valences(sense_attributes)
    entropies = compute_entropy(matrix.period_counts)
    return [
        PeriodStatistics(
            period=label,
            usages=int(matrix.usage_counts[index]),
            documents=int(matrix.document_counts[index]),
            entropy=float(entropies[index]) if matrix.document_counts[index] else None,
            density=entry.traits.density.get(label),
            valence=float(compute_shares(described.period_counts[index]) @ valences)
            if valences is not None and described.document_counts[index]
            else None,
            per_million=1e6 * entry.occurrences.get(label, 0) / token_counts[label]
            if token_counts.get(label)
            else None,
        )
        for index, label in enumerate(matrix.labels)
    ]


def _add_temporal_statistics(
    trajectories: list[Trajectory], entry: Entry, findings: Findings, matrix: SenseCountMatrix
) -> list[Trajectory]:
    """Add the statistics that require dated periods: attestations, novelty, conventionality and the curve."""
    label_indices = {label: index for index, label in enumerate(matrix.labels)}
    usages = sorted(
        (usage for usage in entry.usages if usage.period in label_indices),
        key=lambda usage: (label_indices[usage.period], usage.year or 0, usage.date, usage.id),
    )
    first_usage_ids = {usage.sense: usage.id for usage in reversed(usages)}
    last_usage_ids = {usage.sense: usage.id for usage in usages}
    is_nonempty = matrix.document_counts > 0
    years = np.array([((period.start or 0) + (period.end or 0) + 1) / 2 for period in findings.periods])
    weights = matrix.document_counts[is_nonempty].astype(float)
    directions = {
        (event.sense, event.share_change > 0) for event in entry.changes[0].events if not event.candidate
    }
    updated_trajectories = []
    shares_by_sense = compute_shares(matrix.period_counts[is_nonempty]).T
    for trajectory, shares in zip(trajectories, shares_by_sense, strict=True):
        # A logistic curve fits only a sense whose share moved in one direction.
        is_monotonic = ((trajectory.sense, True) in directions) != ((trajectory.sense, False) in directions)
        attested_indices = np.flatnonzero(shares)
        span_fraction = (attested_indices[-1] - attested_indices[0] + 1) / len(shares)
        attested_fraction = len(attested_indices) / len(shares)
        statistics = {
            "first": first_usage_ids[trajectory.sense],
            "last": last_usage_ids[trajectory.sense],
            "novelty": float(shares[-1] - shares[0]) if len(shares) > 1 else None,
            "conventionality": float(shares.mean() * span_fraction * attested_fraction),
            "curve": fit_curve(years[is_nonempty], shares, weights) if is_monotonic else None,
        }
        updated_trajectories.append(trajectory.model_copy(update=statistics))
    return updated_trajectories
