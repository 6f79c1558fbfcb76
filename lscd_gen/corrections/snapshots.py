"""Snapshots of a word's sense assignments, which relate the samples and sense ids of different runs."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from lscd_gen.errors import InputError
from lscd_gen.schemas.correction import Revision, Snapshot
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import MIN_SENSE_SIZE
from lscd_gen.schemas.text import Usage


def build_snapshot(entry: Entry) -> Snapshot:
    """Return the sense and the checksum of each usage of ``entry``."""
    return {usage.id: (usage.sense, _compute_checksum(usage)) for usage in entry.all_usages}


def validate_same_analysis(entry: Entry, revision: Revision) -> None:
    """Raise ``InputError`` unless ``revision`` was made on a sample that overlaps that of ``entry``."""
    shared_usages = [usage for usage in entry.all_usages if usage.id in revision.seen]
    for usage in shared_usages:
        if revision.seen[usage.id][1] != _compute_checksum(usage):
            raise InputError(
                f"The corrections belong to another analysis: usage {usage.id!r} of {entry.word!r} "
                "has different text in this one."
            )
    if not shared_usages or len(shared_usages) * 2 < min(len(revision.seen), len(entry.all_usages)):
        raise InputError(
            f"The corrections belong to another analysis: this one has {len(shared_usages)} "
            f"of the {len(revision.seen)} usages of {entry.word!r} that they were made on."
        )


def extend_snapshot(
    base: Snapshot, other: Snapshot, reserved_ids: Collection[int]
) -> tuple[Snapshot, dict[int, int]]:
    """Add the usages of another snapshot, each to the majority sense of the known usages in its cluster.

    Args:
        base: The snapshot whose assignments are kept.
        other: A snapshot of another run.
        reserved_ids: Sense ids that a new cluster must not get.

    Returns:
        The extended snapshot, and its sense id for each sense id of ``other``.
    """
    if not base:
        return other, {sense_id: sense_id for sense_id, _ in other.values() if sense_id}
    sense_sizes = Counter(sense_id for sense_id, _ in base.values() if sense_id)
    used_ids, new_ids = {*sense_sizes, *reserved_ids}, {}
    for cluster_id, members in group_usage_ids(other).items():
        new_count = sum(usage_id not in base for usage_id in members)
        sense_id, support = find_most_common_sense(
            base[usage_id][0] for usage_id in members if usage_id in base
        )
        if sense_id is None or not has_enough_support(support, sense_sizes[sense_id], new_count):
            sense_id = max(used_ids) + 1 if cluster_id in used_ids else cluster_id
            used_ids.add(sense_id)
        new_ids[cluster_id] = sense_id
    additions = {
        usage_id: (new_ids[cluster_id] if cluster_id else None, checksum)
        for usage_id, (cluster_id, checksum) in other.items()
        if usage_id not in base
    }
    return base | additions, new_ids


def has_enough_support(support: int, sense_size: int, new_count: int) -> bool:
    """Return True if a cluster's new usages may join a sense. One outlier must not absorb a new sense.

    Args:
        support: The number of the cluster's known usages that are in the sense.
        sense_size: The number of known usages in the sense.
        new_count: The number of the cluster's new usages.
    """
    return support >= min(MIN_SENSE_SIZE, sense_size, new_count)


def group_usage_ids(snapshot: Snapshot) -> dict[int, list[str]]:
    """Return the sorted usage ids of each sense in ``snapshot``, in order of sense id."""
    members = defaultdict(list)
    for usage_id, (sense_id, _) in sorted(snapshot.items()):
        if sense_id is not None:
            members[sense_id].append(usage_id)
    return dict(sorted(members.items()))


def find_most_common_sense(sense_ids: Iterable[int | None]) -> tuple[int | None, int]:
    """Return the most frequent of ``sense_ids`` other than None and its count, or (None, 0)."""
    counts = Counter(sense_id for sense_id in sense_ids if sense_id is not None)
    return next(iter(counts.most_common(1)), (None, 0))


def _compute_checksum(usage: Usage) -> int:
    """Hash the text around the target, because ids such as row numbers recur across corpora."""
    return zlib.crc32(usage.context[max(usage.start - 20, 0) : usage.end + 20].encode())
