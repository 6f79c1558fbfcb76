"""Descriptions of the steps that a merge added or that a replay skipped."""

from collections.abc import Iterable

from lscd_gen.corrections.replay import Replay
from lscd_gen.schemas.correction import Define, Discard, Merge, Move, Revision, SetPos, Split, Step, Undo


def describe_added_steps(replay: Replay, previous: Iterable[Revision]) -> list[str]:
    """Return a line for each step of ``replay`` that is not in ``previous`` and was not skipped."""
    excluded_ids = {step.id for revision in previous for step in revision.steps} | replay.skip_reasons.keys()
    return [
        f"Added to {replay.original.word}: {_describe_step(step, replay)}."
        for step in replay.steps
        if step.id not in excluded_ids
    ]


def describe_skipped_steps(replay: Replay) -> list[str]:
    """Return a line for each step that ``replay`` skipped, with the reason."""
    return [
        f"Skipped: {_describe_step(step, replay)}, because {replay.skip_reasons[step.id]}."
        for step in replay.steps
        if step.id in replay.skip_reasons
    ]


def _describe_step(step: Step, replay: Replay) -> str:
    get_label = replay.get_sense_label
    match step:
        case Define():
            return f"define sense {get_label(step.sense)} as {step.definition!r}"
        case SetPos():
            return f"set the part of speech of sense {get_label(step.sense)} to {step.pos!r}"
        case Merge():
            return f"merge sense {get_label(step.sense)} into sense {get_label(step.into)}"
        case Split():
            return f"split off {_format_usage_count(step)} as sense {get_label(step.id)}"
        case Move():
            return f"move {_format_usage_count(step)} to sense {get_label(step.sense)}"
        case Discard():
            return f"discard {_format_usage_count(step)}"
        case Undo():
            targets = (other for other in replay.steps if other.id == step.target and other.action != "undo")
            target = next(targets, None)
            return f"undo ({_describe_step(target, replay) if target else f'step {step.target}'})"


def _format_usage_count(step: Split | Move | Discard) -> str:
    return f"{len(step.usages)} usage{'' if len(step.usages) == 1 else 's'}"
