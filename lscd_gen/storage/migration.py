"""Converting format 1 corrections, whose steps have no ids, to a log."""

import hashlib

from lscd_gen.schemas.correction import Revision, SenseKey, Split, get_sense_keys

_MIGRATED_ID_PREFIX = "v1-"


def migrate_revision(revision: Revision) -> Revision:
    """Give the steps of a format 1 revision deterministic ids and times.

    An id is a hash of the word and of the steps up to that one, so files that share a history share its
    ids. ``seen`` is not hashed, because a rerun extends it. A step's time is its position, from 1.

    Args:
        revision: A revision in any format.

    Returns:
        The revision in the current format.
    """
    if all(step.id for step in revision.steps):
        return revision
    digest, steps = hashlib.sha256(revision.word.encode()), []
    split_ids: dict[SenseKey | None, str] = {}
    for position, step in enumerate(revision.steps, 1):
        digest.update(step.model_dump_json().encode())
        step_id = step.id or f"{_MIGRATED_ID_PREFIX}{digest.hexdigest()[:16]}"
        sense_keys = {name: split_ids.get(key, key) for name, key in get_sense_keys(step).items()}
        steps.append(step.model_copy(update={"id": step_id, "time": step.time or position, **sense_keys}))
        if isinstance(step, Split):
            split_ids[step.sense] = step_id
    # Format 1 put a larger sample's new usages directly in split-off senses. The replay infers that.
    seen = {usage_id: record for usage_id, record in revision.seen.items() if record[0] not in split_ids}
    return Revision(word=revision.word, steps=steps, seen=seen)
