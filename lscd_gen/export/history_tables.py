"""The rows of the events, periods, trajectories, laws and similarity tables."""

from collections.abc import Mapping
from typing import Any

from lscd_gen.schemas.change import (
    Absence,
    Curve,
    Event,
    Interval,
    Law,
    PeriodStatistics,
    Share,
    SimilarityTrend,
    Trajectory,
)
from lscd_gen.schemas.findings import Findings

type Row = dict[str, Any]


def build_history_rows(findings: Findings) -> dict[str, tuple[list[str], list[Row]]]:
    """Return the columns and rows of each history table of ``findings``, by table name."""
    events: list[Row] = []
    periods: list[Row] = []
    trajectories: list[Row] = []
    for entry in findings.entries:
        word_column, history = {"word": entry.word}, entry.history
        stage_numbers = {label: number for number, stage in enumerate(history.stages, 1) for label in stage}
        dates = {usage.id: usage.year or usage.period for usage in entry.usages}
        events += [word_column | _build_event_row(event) for event in entry.changes[0].events]
        periods += [
            word_column | snapshot.model_dump() | {"stage": stage_numbers.get(snapshot.period)}
            for snapshot in history.snapshots
        ]
        trajectories += [
            word_column | _build_trajectory_row(trajectory, dates) for trajectory in history.trajectories
        ]
    # Placeholder records supply the columns, so that an empty table has a header too.
    return {
        "events": (["word", *_build_event_row(Event(kind="shift"))], events),
        "periods": (["word", *PeriodStatistics.model_fields, "stage"], periods),
        "trajectories": (["word", *_build_trajectory_row(Trajectory(sense=0, shares=[]), {})], trajectories),
        "laws": (
            [*_build_law_row(Law(name="analogy", words=0))],
            [_build_law_row(law) for law in findings.laws],
        ),
    }


def build_trend_rows(trend: SimilarityTrend) -> list[Row]:
    """Return one row per period of ``trend``, each with the trend's summary statistics."""
    summary = trend.model_dump(exclude={"words", "overlaps"})
    return [
        {
            "first": trend.words[0],
            "second": trend.words[1],
            **overlap.model_dump(include={"period", "similarity"}),
        }
        | build_interval_columns("similarity", overlap.interval)
        | dict(zip(("first_sense", "second_sense"), overlap.glosses, strict=True))
        | summary
        for overlap in trend.overlaps
    ]


def build_interval_columns(name: str, interval: Interval | None) -> Row:
    """Return the bounds of ``interval`` as the columns ``{name}_low`` and ``{name}_high``."""
    low, high = interval or (None, None)
    return {f"{name}_low": low, f"{name}_high": high}


def _build_event_row(event: Event) -> Row:
    valence_before, valence_after = event.valence or (None, None)
    return {
        **event.model_dump(include={"kind", "sense", "source", "relation"}),
        "candidate": int(event.candidate),
        **_build_share_columns("before", event.before),
        **_build_share_columns("after", event.after),
        "valence_before": valence_before,
        "valence_after": valence_after,
        "quotations": "; ".join(event.quotations),
        "counterexamples": "; ".join(event.counterexamples),
        "confined_to": event.confined_to,
        **{name: getattr(event.absence, name, None) for name in Absence.model_fields},
    }


def _build_share_columns(name: str, share: Share | None) -> Row:
    counts = {f"{name}_{field}": share and getattr(share, field) for field in ("count", "total", "documents")}
    return {
        name: share and "; ".join(share.periods),
        **counts,
        **build_interval_columns(f"{name}_share", share.interval if share else None),
    }


def _build_trajectory_row(trajectory: Trajectory, dates: Mapping[str, int | str]) -> Row:
    return {
        **trajectory.model_dump(include={"sense", "novelty", "conventionality"}),
        "first": dates.get(trajectory.first),
        "last": dates.get(trajectory.last),
        **{name: getattr(trajectory.curve, name, None) for name in Curve.model_fields},
    }


def _build_law_row(law: Law) -> Row:
    return (
        law.model_dump(exclude={"interval"})
        | {"supported": int(law.supported)}
        | build_interval_columns("excess", law.interval)
    )
