"""Replaying a word's log on its entry. The report's ``replay.js`` has the same logic, for previews."""

from collections.abc import Sequence

from lscd_gen.corrections.log import find_active_revisions, list_active_steps
from lscd_gen.corrections.snapshots import (
    build_snapshot,
    extend_snapshot,
    find_most_common_sense,
    group_usage_ids,
    has_enough_support,
)
from lscd_gen.schemas.correction import (
    Define,
    Discard,
    Merge,
    Move,
    Revision,
    SenseKey,
    SetPos,
    Snapshot,
    Split,
    Step,
    Undo,
    get_sense_keys,
    get_step_sort_key,
)
from lscd_gen.schemas.findings import Entry


class Replay:
    """The state of one word after its steps.

    Attributes:
        original: The uncorrected entry.
        seen: The snapshot that the steps start from. It covers every usage of ``original``.
        steps: All steps in order, with the sense ids of ``seen``.
        active_steps: The steps that are neither undos nor undone.
        applied_steps: The active steps that took effect, with final sense ids and without step ids.
        skip_reasons: Step id → why that active step did not take effect.
        assignments: Usage id → sense id.
        definitions: Sense id → the user's definition.
        pos_tags: Sense id → the user's part of speech.
        reviewed_ids: The usages that the user moved, split off or discarded.
        inferred_usages: Step id → the usages of a larger sample that moved with the step's usages.
        inferred_senses: Usage id → the sense that such a usage moved to.
    """

    def __init__(self, original: Entry, seen: Snapshot, steps: list[Step]) -> None:
        self.original, self.seen, self.steps = original, seen, steps
        self.active_steps = list_active_steps(steps)
        self.applied_steps: list[Step] = []
        self.skip_reasons: dict[str, str] = {}
        self.assignments = {usage_id: sense_id for usage_id, (sense_id, _) in seen.items()}
        self.definitions: dict[int, str] = {}
        self.pos_tags: dict[int, str] = {}
        self.reviewed_ids: set[str] = set()
        self.inferred_usages: dict[str, list[str]] = {}
        self.inferred_senses: dict[str, int] = {}
        self._snapshot_ids = {sense_id for sense_id in self.assignments.values() if sense_id}
        self._split_ids = _number_splits(steps, self._snapshot_ids)
        self._applied_split_ids: dict[str, int] = {}

    @property
    def next_sense_id(self) -> int:
        """A sense id that is larger than those of the snapshot and of all applied splits."""
        return 1 + max([0, *self._snapshot_ids, *self._applied_split_ids.values()])

    def get_sense_key(self, sense_id: int) -> SenseKey:
        """Return the key by which a new step must refer to ``sense_id``."""
        return next((key for key, value in self._applied_split_ids.items() if value == sense_id), sense_id)

    def get_sense_label(self, key: SenseKey) -> str:
        """Return the id of the sense ``key`` for a message, even if the sense does not exist."""
        return str(self._split_ids.get(key, key) if isinstance(key, str) else key)

    def find_skip_reason(self, step: Step) -> str:
        """Return why ``step`` cannot be applied to the current state, or an empty string if it can."""
        for key in get_sense_keys(step).values():
            if self._resolve_sense(key) not in self.assignments.values():
                return f"{self.original.word!r} has no sense {self.get_sense_label(key)}"
        for usage_id in step.usages if isinstance(step, Split | Move | Discard) else []:
            if usage_id not in self.assignments:
                return f"{self.original.word!r} has no usage {usage_id!r}"
        return ""

    def apply_step(self, step: Step, author_snapshot: Snapshot) -> None:
        """Apply ``step``, which was made on ``author_snapshot``, or record why it is skipped."""
        if reason := self.find_skip_reason(step):
            self.skip_reasons[step.id] = reason
            return
        sense_ids = {name: self._resolve_sense(key) for name, key in get_sense_keys(step).items()}
        if isinstance(step, Split):
            sense_ids["sense"] = self._applied_split_ids[step.id] = self._split_ids[step.id]
        self.applied_steps.append(step.model_copy(update={"id": "", "time": 0, **sense_ids}))
        if isinstance(step, Define | Split) and step.definition:
            self.definitions[sense_ids["sense"]] = step.definition
        if isinstance(step, SetPos):
            self.pos_tags[sense_ids["sense"]] = step.pos
        if isinstance(step, Merge):
            self.assignments |= {
                usage_id: sense_ids["into"]
                for usage_id, sense_id in self.assignments.items()
                if sense_id == sense_ids["sense"]
            }
        if isinstance(step, Split | Move | Discard):
            self.assignments |= dict.fromkeys(step.usages, sense_ids.get("sense"))
            self.reviewed_ids.update(step.usages)
        if isinstance(step, Split | Move) and len(author_snapshot) < len(self.seen):
            self._move_unseen_usages(step, sense_ids["sense"], author_snapshot)

    def _resolve_sense(self, key: SenseKey) -> int:
        """Return the id of the sense ``key``, or 0, which no sense has, if its split is not in effect."""
        return self._applied_split_ids.get(key, 0) if isinstance(key, str) else key

    def _move_unseen_usages(self, step: Split | Move, sense_id: int, author_snapshot: Snapshot) -> None:
        """Move the usages that the author never saw, if most of those seen in their cluster have moved."""
        sense_size = sum(self.assignments.get(usage_id) == sense_id for usage_id in author_snapshot)
        inferred_ids = self.inferred_usages[step.id] = []
        for members in group_usage_ids(build_snapshot(self.original)).values():
            unseen_ids = sorted(set(members) - author_snapshot.keys() - self.reviewed_ids)
            majority_id, support = find_most_common_sense(
                self.assignments[usage_id] for usage_id in members if usage_id in author_snapshot
            )
            is_majority = majority_id == sense_id and not set(members).isdisjoint(step.usages)
            if is_majority and has_enough_support(support, sense_size, len(unseen_ids)):
                inferred_ids += unseen_ids
        self.inferred_senses |= dict.fromkeys(inferred_ids, sense_id)
        self.assignments |= dict.fromkeys(inferred_ids, sense_id)


def replay_log(entry: Entry, revisions: Sequence[Revision]) -> Replay:
    """Replay the corrections to one word.

    Args:
        entry: The entry, corrected or not.
        revisions: The word's part of a merged log. The result does not depend on its order.

    Returns:
        The state after all steps. A step that does not fit is skipped.
    """
    original = entry.uncorrected or entry
    # The sense ids are those of the largest sample, and among equals of the one corrected last.
    active_revisions = sorted(
        find_active_revisions(revisions),
        key=lambda revision: (len(revision.seen), max(map(get_step_sort_key, revision.steps))),
        reverse=True,
    )
    steps = {step.id: step for revision in revisions for step in revision.steps}
    reserved_ids = {
        step.sense for revision in active_revisions for step in revision.steps if isinstance(step, Split)
    }
    seen: Snapshot = {}
    author_snapshots = {}
    for revision in active_revisions:
        seen, new_ids = extend_snapshot(seen, revision.seen, reserved_ids)
        for step in revision.steps:
            steps[step.id], author_snapshots[step.id] = _translate_step(step, new_ids), revision.seen
    seen, _ = extend_snapshot(seen, build_snapshot(original), reserved_ids)
    replay = Replay(original, seen, sorted(steps.values(), key=get_step_sort_key))
    for step in replay.active_steps:
        replay.apply_step(step, author_snapshots[step.id])
    return replay


def _translate_step(step: Step, new_ids: dict[int, int]) -> Step:
    """Apply ``new_ids`` to ``step``. An id that it lacks becomes a string key, which matches no sense."""
    sense_keys = get_sense_keys(step).items()
    return step.model_copy(
        update={name: new_ids.get(key, str(key)) for name, key in sense_keys if isinstance(key, int)}
    )


def _number_splits(steps: Sequence[Step], snapshot_ids: set[int]) -> dict[str, int]:
    """Return each split's sense id, by step id: the one that it requests, unless that is in use."""
    sense_ids: dict[str, int] = {}
    current_splits: dict[str, Split] = {}
    for step in steps:
        if isinstance(step, Undo):
            current_splits.pop(step.target, None)
        elif isinstance(step, Split):
            used_ids = snapshot_ids | {sense_ids[step_id] for step_id in current_splits}
            # A script that is run again repeats its splits, which must not renumber the senses.
            duplicate_ids = (
                sense_ids[split.id]
                for split in current_splits.values()
                if (split.sense, split.usages) == (step.sense, step.usages)
            )
            sense_ids[step.id] = next(
                duplicate_ids, max(used_ids) + 1 if step.sense in used_ids else step.sense
            )
            current_splits[step.id] = step
    return sense_ids
