"""Building a corrected entry from the result of a replay."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from lscd_gen.corrections.replay import Replay
from lscd_gen.corrections.snapshots import build_snapshot, find_most_common_sense
from lscd_gen.schemas.change import EntryAttributes
from lscd_gen.schemas.correction import Revision
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.senses.description import MAX_SUBSTITUTES
from lscd_gen.senses.quotations import select_quotations
from lscd_gen.senses.relatedness import refresh_entry_statistics


def build_corrected_entry(replay: Replay) -> Entry:
    """Return the entry that ``replay`` describes. The caller must run change detection on it."""
    original = replay.original
    if not replay.applied_steps and replay.seen == build_snapshot(original):
        return original

    def correct_usage(usage: AnnotatedUsage) -> AnnotatedUsage:
        doubtful = usage.doubtful and usage.id not in replay.reviewed_ids
        return usage.model_copy(update={"sense": replay.assignments[usage.id], "doubtful": doubtful})

    corrected = original.model_copy(
        update={
            "usages": [correct_usage(usage) for usage in original.usages],
            "beyond": [correct_usage(usage) for usage in original.beyond],
            "revision": Revision(word=original.word, steps=replay.applied_steps, seen=replay.seen),
            "uncorrected": original,
        }
    )
    # Quotations are selected by typicality, which must be that in the corrected sense.
    corrected = refresh_entry_statistics(corrected)
    original_senses = match_original_senses(replay)
    senses = _describe_corrected_senses(corrected, original, original_senses, replay)
    new_ids = {original_senses[sense.id].id: sense.id for sense in senses if sense.id in original_senses}
    return corrected.model_copy(
        update={"senses": senses, "traits": _renumber_attributes(corrected.traits, new_ids)}
    )


def match_original_senses(replay: Replay) -> dict[int, Sense]:
    """Map the sense ids of ``replay`` to the model's senses, which a rerun renumbers.

    If several of the model's senses match one id, the largest is used.
    """
    members = replay.original.members()
    sense_ids = {
        usage_id: sense_id for usage_id, (sense_id, _) in replay.seen.items()
    } | replay.inferred_senses
    return {
        sense_id: sense
        for sense in sorted(replay.original.senses, key=lambda sense: len(members[sense.id]))
        if (sense_id := find_most_common_sense(sense_ids[usage.id] for usage in members[sense.id])[0])
    }


def _renumber_attributes(attributes: EntryAttributes, new_ids: dict[int, int]) -> EntryAttributes:
    """Apply ``new_ids`` (old id → new id), and drop the senses that it lacks."""
    meanings = []
    for meaning in attributes.meanings:
        if meaning.sense in new_ids:
            relations = {
                new_ids[old_id]: relation
                for old_id, relation in meaning.relations.items()
                if old_id in new_ids
            }
            meanings.append(
                meaning.model_copy(update={"sense": new_ids[meaning.sense], "relations": relations})
            )
    return attributes.model_copy(update={"meanings": meanings})


def _describe_corrected_senses(
    corrected: Entry, original: Entry, original_senses: dict[int, Sense], replay: Replay
) -> list[Sense]:
    """Describe each sense, reusing the model's description if there is one."""
    members: dict[int, list[AnnotatedUsage]] = defaultdict(list)
    for usage in corrected.all_usages:
        if usage.sense is not None:
            members[usage.sense].append(usage)
    sampled_ids = {usage.id for usage in original.usages}
    senses = []
    for sense_id, usages in sorted(members.items()):
        sense = original_senses.get(sense_id) or _create_sense(sense_id, usages, original)
        update: dict[str, object] = {"id": sense_id}
        original_ids = {usage.id for usage in original.all_usages if usage.sense == sense.id}
        if sense_id not in original_senses or original_ids != {usage.id for usage in usages}:
            quotations = select_quotations([usage for usage in usages if usage.id in sampled_ids])
            update |= {"quotations": quotations, "searched": False}
        if sense_id in replay.definitions:
            update |= {"definition": replay.definitions[sense_id], "model_definition": sense.definition}
        if sense_id in replay.pos_tags:
            update["pos"] = replay.pos_tags[sense_id]
        senses.append(sense.model_copy(update=update))
    return senses


def _create_sense(sense_id: int, members: Sequence[AnnotatedUsage], original: Entry) -> Sense:
    """Describe a sense from its members' stored definitions and substitutes, without running a model."""
    definition_counts = Counter(usage.definition for usage in members)
    representative = max(
        members, key=lambda usage: (bool(usage.definition), definition_counts[usage.definition])
    )
    substitute_counts = Counter(word for usage in members for word in usage.substitutes)
    # Plain text has no tags, so its usages take the part of speech of the sense that they came from.
    sense_tags: dict[int | None, str] = {sense.id: sense.pos for sense in original.senses}
    inherited_tags = {usage.id: sense_tags.get(usage.sense, "") for usage in original.all_usages}
    tag_counts = Counter(filter(None, (usage.pos or inherited_tags[usage.id] for usage in members)))
    return Sense(
        id=sense_id,
        definition=representative.definition,
        pos=max(tag_counts, key=tag_counts.__getitem__, default=""),
        substitutes=[word for word, _ in substitute_counts.most_common(MAX_SUBSTITUTES)],
    )
