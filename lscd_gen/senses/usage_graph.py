"""A word's usage graph, built from annotators' judgments by the rules of DWUG (Schlechtweg et al. 2021)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from lscd_gen.corpus.judgments import Rating
from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Labels, Mask
from lscd_gen.schemas.graph import Relatedness
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD
from lscd_gen.schemas.text import Usage
from lscd_gen.senses.clustering import NOISE_LABEL, Weights, find_correlation_clusters

MAX_GRAPH_USAGES = 50_000
"""Per word. The saved results and the report hold every usage."""
MAX_DENSE_NODES = 3000
"""A graph with more non-noise usages gets a sparse weight matrix, and with it a shorter search."""


@dataclass(frozen=True)
class UsageGraph:
    """The judged usage pairs of one word. A judgment of 0 means that the annotator could not decide.

    Attributes:
        usages: The nodes.
        pairs: A row for each edge, with two indices into ``usages``.
        medians: Each edge's weight: the median of its annotators' non-zero judgments.
        means: The mean of the same judgments.
        judgments: For each edge, annotator → non-zero judgment.
        noise: True for a usage with no judgments, or with at least half of them 0.
    """

    usages: list[Usage]
    pairs: NDArray[np.intp]
    medians: NDArray[np.float64]
    means: NDArray[np.float64]
    judgments: list[dict[str, float]]
    noise: Mask

    @classmethod
    def from_ratings(cls, usages: list[Usage], ratings: Sequence[Rating]) -> Self:
        """Return the graph of ``usages``. An annotator's repeated ``ratings`` count as their median."""
        ratings_by_pair: dict[tuple[int, int], dict[str, list[float]]] = defaultdict(dict)
        for first, second, annotator, value in ratings:
            if first != second:
                ratings_by_pair[min(first, second), max(first, second)].setdefault(annotator, []).append(
                    value
                )
        # Per usage: the number of non-zero judgments minus the number of zero judgments.
        net_counts = [0] * len(usages)
        edges = {}
        for pair, ratings_by_annotator in ratings_by_pair.items():
            values = {annotator: median(repeats) for annotator, repeats in ratings_by_annotator.items()}
            if judgments := {annotator: value for annotator, value in values.items() if value}:
                edges[pair] = judgments
            for node in pair:
                net_counts[node] += len(judgments) - (len(values) - len(judgments))
        return cls(
            usages=usages,
            pairs=np.array(list(edges), dtype=np.intp).reshape(-1, 2),
            medians=np.array([median(judgments.values()) for judgments in edges.values()]),
            means=np.array([fmean(judgments.values()) for judgments in edges.values()]),
            judgments=list(edges.values()),
            noise=np.array(net_counts) <= 0,
        )

    def build_weight_matrix(self, tie_weight: float = 0) -> Weights:
        """Return the signed weights of the non-noise usages, with ``tie_weight`` for a median of 2.5."""
        values = self.medians - SAME_SENSE_THRESHOLD + tie_weight * (self.medians == SAME_SENSE_THRESHOLD)
        first, second = self.pairs.T
        triangle = csr_array((values, (first, second)), shape=(len(self.usages), len(self.usages)))
        nodes = np.flatnonzero(~self.noise)
        weights = csr_array(triangle + triangle.T)[nodes][:, nodes]
        return weights if len(nodes) > MAX_DENSE_NODES else weights.toarray()

    def find_senses(self, seed: int = 0) -> Labels:
        """Return each usage's cluster, or ``NOISE_LABEL``, by correlation clustering with ``seed``."""
        labels = np.full(len(self.usages), NOISE_LABEL)
        # An edge of exactly 2.5 adds no loss either way, but it does connect its usages.
        labels[~self.noise] = find_correlation_clusters(self.build_weight_matrix(tie_weight=1e-6), seed=seed)
        return labels

    def compute_typicality(self, labels: Labels) -> list[float | None]:
        """Return the mean weight of each usage's edges within its cluster in ``labels``, or None."""
        first, second = labels[self.pairs].T
        is_internal = (first == second) & (first != NOISE_LABEL)
        endpoints, node_count = self.pairs[is_internal].ravel(), len(self.usages)
        totals = np.bincount(endpoints, self.medians[is_internal].repeat(2), node_count).tolist()
        degrees = np.bincount(endpoints, minlength=node_count).tolist()
        return [
            round(total / degree, 3) if degree else None
            for total, degree in zip(totals, degrees, strict=True)
        ]

    def compute_relatedness(self, before: str, after: str) -> Relatedness:
        """Return EARLIER, LATER and COMPARE for the periods ``before`` and ``after``, including noise."""
        first, second = np.array([usage.period for usage in self.usages])[self.pairs].T

        def compute_mean_weight(source: str, target: str) -> float | None:
            mask = ((first == source) & (second == target)) | ((first == target) & (second == source))
            return float(self.medians[mask].mean()) if mask.any() else None

        return Relatedness(
            before=before,
            after=after,
            earlier=compute_mean_weight(before, before),
            later=compute_mean_weight(after, after),
            compare=compute_mean_weight(before, after),
        )


def check_graph_sizes(usages: Sequence[Usage]) -> None:
    """Raise ``InputError`` if a word has more than ``MAX_GRAPH_USAGES`` of ``usages``."""
    for word, usage_count in Counter(usage.word for usage in usages).items():
        if usage_count > MAX_GRAPH_USAGES:
            raise InputError(
                f"{word} has {usage_count:,} usages; the limit for a usage graph is {MAX_GRAPH_USAGES:,}."
            )


def build_usage_graphs(
    all_usages: Sequence[Usage], ratings: Sequence[Rating], selected_usages: Sequence[Usage]
) -> dict[str, UsageGraph]:
    """Build a usage graph for each word.

    Args:
        all_usages: The usages that the indices in ``ratings`` refer to.
        ratings: The judgments. Those of a usage outside ``selected_usages`` are ignored.
        selected_usages: The usages that become nodes.

    Returns:
        Word → its graph.

    Raises:
        InputError: If a word has more than ``MAX_GRAPH_USAGES`` usages.
    """
    check_graph_sizes(selected_usages)
    usages_by_word: dict[str, list[Usage]] = defaultdict(list)
    nodes_by_id = {}
    for usage in selected_usages:
        nodes_by_id[usage.word, usage.id] = len(usages_by_word[usage.word])
        usages_by_word[usage.word].append(usage)
    nodes = [nodes_by_id.get((usage.word, usage.id)) for usage in all_usages]
    ratings_by_word: dict[str, list[Rating]] = defaultdict(list)
    for rating in ratings:
        first, second = nodes[rating.first], nodes[rating.second]
        if first is not None and second is not None:
            word = all_usages[rating.first].word
            ratings_by_word[word].append(Rating(first, second, rating.annotator, rating.value))
    return {
        word: UsageGraph.from_ratings(usages, ratings_by_word[word])
        for word, usages in usages_by_word.items()
    }
