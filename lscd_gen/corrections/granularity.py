"""Proposing the merge that makes an entry's senses coarser, or the split that makes them finer."""

from itertools import combinations

import numpy as np

from lscd_gen.corrections.usage_vectors import decode_usage_vectors
from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Floats, Integers
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import MIN_SENSE_SIZE

_MIN_SPLIT_GAIN = 1e-9


def propose_merge(entry: Entry) -> tuple[int, int]:
    """Find the two senses of ``entry`` whose usages have the highest mean cosine similarity.

    Returns:
        The id of the smaller sense, and that of the larger.

    Raises:
        InputError: ``entry`` has no vectors, or fewer than two senses.
    """
    vectors, groups = decode_usage_vectors(entry), _group_indices_by_sense(entry)
    if len(groups) < 2:
        raise InputError(f"{entry.word!r} has fewer than two senses.")
    means = {sense_id: vectors[indices].mean(0) for sense_id, indices in groups.items()}
    sense_ids = sorted(groups, key=lambda sense_id: (len(groups[sense_id]), -sense_id))
    return max(combinations(sense_ids, 2), key=lambda pair: float(means[pair[0]] @ means[pair[1]]))


def propose_split(entry: Entry) -> list[str]:
    """Find the bisection of one sense of ``entry`` that most reduces the within-sense sum of squares.

    Returns:
        The usage ids of the smaller part. Each part has at least ``MIN_SENSE_SIZE`` usages.

    Raises:
        InputError: ``entry`` has no vectors, or no sense that can be split.
    """
    vectors = decode_usage_vectors(entry)
    bisections = [
        _bisect_group(vectors, indices)
        for indices in _group_indices_by_sense(entry).values()
        if len(indices) >= 2 * MIN_SENSE_SIZE
    ]
    gain, indices = max(bisections, default=(0.0, []))
    if gain < _MIN_SPLIT_GAIN:
        raise InputError(f"{entry.word!r} has no sense with {2 * MIN_SENSE_SIZE} usages that differ.")
    return [entry.usages[index].id for index in indices]


def _bisect_group(vectors: Floats, indices: Integers) -> tuple[float, list[int]]:
    """Cut along the first principal axis. Return the between-part sum of squares and the smaller part."""
    centred = vectors[indices] - vectors[indices].mean(0)
    order = np.argsort(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1], kind="stable")
    sizes = np.arange(MIN_SENSE_SIZE, len(indices) - MIN_SENSE_SIZE + 1)
    gains = (centred[order].cumsum(0)[sizes - 1] ** 2).sum(1) * (1 / sizes + 1 / (len(indices) - sizes))
    parts = np.split(indices[order], [sizes[gains.argmax()]])
    return float(gains.max()), sorted(min(parts, key=len).tolist())


def _group_indices_by_sense(entry: Entry) -> dict[int, Integers]:
    labels = np.array([usage.sense or 0 for usage in entry.usages])
    return {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist() if label}
