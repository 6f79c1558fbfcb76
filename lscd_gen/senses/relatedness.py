"""Density and typicality, and the compact vectors from which they are recomputed after corrections."""

import base64
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from lscd_gen.schemas.arrays import Floats, Vectors
from lscd_gen.schemas.change import UsageVectors
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.profile import Profile

type RelatednessLookup = Callable[[Sequence[int], Sequence[int]], Floats]
"""Takes two lists of indices into ``Entry.usages``, and returns their relatedness, or NaN where unknown."""

MAX_STORED_DIMENSIONS = 128
"""With at most this many usages, the stored vectors lose only rounding: about .01 on the DURel scale."""
_MAX_REFERENCE_USAGES = 500
"""The number of usages that a mean relatedness or the principal components are estimated from."""
_QUANTISATION_SCALE = 127


def compress_vectors(vectors: Vectors, profile: Profile) -> UsageVectors:
    """Return the unit ``vectors`` in a compact form that preserves their relatedness under ``profile``."""
    reference_vectors = vectors[_thin_indices(range(len(vectors)))]
    components = np.linalg.svd(reference_vectors, full_matrices=False)[2][:MAX_STORED_DIMENSIONS]
    quantised = np.round(_QUANTISATION_SCALE * vectors @ components.T).astype(np.int8)
    return UsageVectors(
        data=base64.b64encode(quantised.tobytes()).decode(),
        dimension=len(components),
        similarities=profile.similarities,
        judgments=profile.judgments,
    )


def compute_densities(entry: Entry, score_pairs: RelatednessLookup) -> dict[str, float]:
    """Return period → the mean relatedness, by ``score_pairs``, of the usages of ``entry`` that have a sense.

    DURel calls this measure EARLIER and LATER.
    """
    densities = {}
    for period, indices in _group_by_period(entry).items():
        if len(indices) > 1:
            reference_indices = _thin_indices(indices)
            relatedness = score_pairs(reference_indices, reference_indices)
            densities[period] = round(float(relatedness[np.triu_indices(len(relatedness), 1)].mean()), 3)
    return densities


def refresh_entry_statistics(entry: Entry) -> Entry:
    """Recompute the densities and typicalities that corrections to ``entry`` affect. No model is needed.

    Returns:
        The updated entry. An affected figure is removed if the entry does not store what it derives from.
    """
    original = entry.uncorrected
    if original is None:
        return entry
    vector_scorer = _build_vector_scorer(entry)
    score_pairs = vector_scorer or _build_graph_scorer(entry)
    original_groups = list(_group_by_sense(original).values())
    typicalities: dict[int, float | None] = {}
    for indices in _group_by_sense(entry).values():
        if indices in original_groups:
            typicalities |= {index: original.usages[index].typicality for index in indices}
        elif score_pairs:
            typicalities |= zip(indices, _compute_typicalities(indices, score_pairs), strict=True)
    usages = [
        usage.model_copy(update={"typicality": typicalities.get(index)})
        for index, usage in enumerate(entry.usages)
    ]
    original_periods, periods = _group_by_period(original), _group_by_period(entry)
    densities = (compute_densities(entry, vector_scorer) if vector_scorer else {}) | {
        period: density
        for period, density in original.traits.density.items()
        if period in periods and periods[period] == original_periods.get(period)
    }
    traits = entry.traits.model_copy(update={"density": densities})
    return entry.model_copy(update={"usages": usages, "traits": traits})


def _compute_typicalities(indices: list[int], score_pairs: RelatednessLookup) -> list[float | None]:
    reference_indices = _thin_indices(indices)
    relatedness = score_pairs(indices, reference_indices)
    is_counted = np.not_equal.outer(indices, reference_indices) & ~np.isnan(relatedness)
    totals, counts = relatedness.sum(1, where=is_counted).tolist(), is_counted.sum(1).tolist()
    return [round(total / count, 3) if count else None for total, count in zip(totals, counts, strict=True)]


def _build_vector_scorer(entry: Entry) -> RelatednessLookup | None:
    stored = entry.traits.vectors
    if stored is None:
        return None
    values = np.frombuffer(base64.b64decode(stored.data), np.int8)
    if len(values) != len(entry.usages) * stored.dimension:
        return None
    vectors = values.reshape(-1, stored.dimension) / _QUANTISATION_SCALE
    return lambda rows, columns: np.asarray(
        np.interp(vectors[rows] @ vectors[columns].T, stored.similarities, stored.judgments)
    )


def _build_graph_scorer(entry: Entry) -> RelatednessLookup | None:
    """Return a scorer of the judged pairs, or None unless the entry's graph stores all of them."""
    graph = entry.graph
    if graph is None or len(graph.edges) < graph.judged:
        return None
    node_indices = {usage_id: index for index, usage_id in enumerate(graph.nodes)}
    # The last row and column stand for every usage that is not a node.
    nodes = np.array([node_indices.get(usage.id, -1) for usage in entry.usages])
    weights = np.full((len(node_indices) + 1, len(node_indices) + 1), np.nan)
    for first, second, weight in graph.edges:
        weights[first, second] = weight
    weights = np.fmax(weights, weights.T)
    return lambda rows, columns: weights[np.ix_(nodes[rows], nodes[columns])]


def _group_by_sense(entry: Entry) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for index, usage in enumerate(entry.usages):
        if usage.sense is not None:
            groups[usage.sense].append(index)
    return dict(groups)


def _group_by_period(entry: Entry) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index, usage in enumerate(entry.usages):
        if usage.sense is not None:
            groups[usage.period].append(index)
    return dict(groups)


def _thin_indices(indices: Sequence[int]) -> list[int]:
    return list(indices[:: 1 + len(indices) // _MAX_REFERENCE_USAGES])
