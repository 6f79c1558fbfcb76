"""Merging and querying logs of corrections. A log is a grow-only set of steps."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from lscd_gen.schemas.correction import Revision, Snapshot, Step, Undo, get_step_sort_key


def merge_logs(*logs: Iterable[Revision]) -> list[Revision]:
    """Return the union of ``logs`` in canonical order. Merging is commutative, associative and idempotent."""
    snapshots: dict[str, Snapshot] = {}
    copies: dict[tuple[str, str], list[tuple[str, Step]]] = defaultdict(list)
    for revision in chain(*logs):
        snapshot_id = get_snapshot_id(revision.seen)
        snapshots.setdefault(snapshot_id, revision.seen)
        for step in revision.steps:
            copies[revision.word, step.id].append((snapshot_id, step))
    steps: dict[tuple[str, str], list[Step]] = defaultdict(list)
    for (word, _), candidates in copies.items():
        # Format 1 repeats a step with each larger sample. The smallest is the one that its author saw.
        snapshot_id, step = min(
            candidates, key=lambda copy: (len(snapshots[copy[0]]), copy[0], copy[1].model_dump_json())
        )
        steps[word, snapshot_id].append(step)
    return [
        Revision(word=word, steps=sorted(steps[word, key], key=get_step_sort_key), seen=snapshots[key])
        for word, key in sorted(steps)
    ]


def get_snapshot_id(snapshot: Snapshot) -> str:
    """Return a digest of ``snapshot`` that does not depend on the order of its usages."""
    return hashlib.sha256(json.dumps(snapshot, sort_keys=True).encode()).hexdigest()[:16]


def group_revisions(log: Iterable[Revision]) -> dict[str, list[Revision]]:
    """Return the revisions of ``log`` by word."""
    revisions: dict[str, list[Revision]] = {}
    for revision in log:
        revisions.setdefault(revision.word, []).append(revision)
    return revisions


def list_active_steps(steps: Sequence[Step]) -> list[Step]:
    """Return those of one word's ``steps`` that are neither undos nor undone."""
    undone_ids = {step.target for step in steps if isinstance(step, Undo)}
    return [step for step in steps if not isinstance(step, Undo) and step.id not in undone_ids]


def find_active_revisions(log: Iterable[Revision]) -> list[Revision]:
    """Return the revisions of ``log`` that have a step that is neither an undo nor undone."""
    active_revisions = []
    for revisions in group_revisions(log).values():
        steps = [step for revision in revisions for step in revision.steps]
        active_ids = {step.id for step in list_active_steps(steps)}
        active_revisions += [
            revision for revision in revisions if any(step.id in active_ids for step in revision.steps)
        ]
    return active_revisions
