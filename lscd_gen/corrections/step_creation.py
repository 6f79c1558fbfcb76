"""Creating a step that follows everything in a word's log."""

import secrets
import time
from collections.abc import Mapping

from pydantic import TypeAdapter, ValidationError

from lscd_gen.corrections.replay import Replay
from lscd_gen.errors import InputError
from lscd_gen.schemas.correction import Revision, Step, get_sense_keys
from lscd_gen.storage.loading import describe_validation_error

_STEP_ADAPTER: TypeAdapter[Step] = TypeAdapter(Step)


def create_revision(replay: Replay, fields: Mapping[str, object]) -> Revision:
    """Create one step, to be merged into the log.

    Args:
        replay: The word's current state.
        fields: The step's ``action`` and arguments, with the sense ids that the entry shows.

    Returns:
        A revision that contains only the new step, which has a random id.

    Raises:
        InputError: ``fields`` is invalid, or names an unknown sense or usage.
    """
    word = replay.original.word
    # A hybrid logical clock: the step follows all known steps, even if the system clock is behind.
    step_time = max([time.time_ns() // 1_000_000, *(step.time + 1 for step in replay.steps)])
    try:
        step = _STEP_ADAPTER.validate_python({**fields, "id": secrets.token_hex(8), "time": step_time})
    except ValidationError as error:
        raise InputError(f"Cannot correct {word!r}, {describe_validation_error(error)}.") from error
    sense_keys = {
        # A sense id from a table or a form is a string.
        name: replay.get_sense_key(int(key)) if str(key).isdecimal() else key
        for name, key in get_sense_keys(step).items()
    }
    step = step.model_copy(update=sense_keys)
    if reason := replay.find_skip_reason(step):
        raise InputError(f"Cannot {step.action}: {reason}.")
    return Revision(word=word, steps=[step], seen=replay.seen)
