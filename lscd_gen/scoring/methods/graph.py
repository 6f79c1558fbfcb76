"""``graph``: clusters of a word's collocates that are born, die, split and join (after Mitra et al. 2014)."""

import networkx
import numpy as np

from lscd_gen.schemas.arrays import normalise_vectors
from lscd_gen.scoring.corpus_counts import CorpusCounts
from lscd_gen.scoring.methods.ppmi import get_associations, select_largest
from lscd_gen.scoring.protocol import MAX_EVIDENCE_ITEMS, ChangeScore, WordComparison
from lscd_gen.scoring.word_spaces import NO_CONTEXT_SCORE, compute_period_ppmi, locate_word

MAX_COLLOCATES = 40
MIN_OVERLAP = 0.3
"""Two clusters are linked if they share this part of the smaller one."""
_EDGES_PER_NODE = 4
_MIN_CLUSTER_SIZE = 2
_WORDS_PER_LABEL = 4

type Cluster = list[str]


def score_graph(comparison: WordComparison) -> ChangeScore:
    """Compare the clusters in the collocate graphs of the two periods of ``comparison``."""
    corpus, row = locate_word(comparison)
    before, after = (
        _cluster_collocates(corpus, period, row, comparison.seed) for period in comparison.periods
    )
    return compare_partitions(before, after) if before and after else NO_CONTEXT_SCORE


def compare_partitions(before: list[Cluster], after: list[Cluster]) -> ChangeScore:
    """Return 1 minus the size-weighted mean of each cluster's best Jaccard index in the other period.

    Clusters only in ``after`` are gained, those only in ``before`` are lost, and the detail lists the rest of
    the events.
    """
    overlaps = np.array([[len(set(old) & set(new)) for new in after] for old in before])
    old_sizes, new_sizes = (np.array([len(cluster) for cluster in side]) for side in (before, after))
    jaccard = overlaps / (old_sizes[:, None] + new_sizes - overlaps)
    similarity = (jaccard.max(1) @ old_sizes + jaccard.max(0) @ new_sizes) / (
        old_sizes.sum() + new_sizes.sum()
    )
    is_linked = overlaps >= MIN_OVERLAP * np.minimum.outer(old_sizes, new_sizes)
    old_labels, new_labels = (
        np.array([" ".join(cluster[:_WORDS_PER_LABEL]) for cluster in side]) for side in (before, after)
    )
    events = [
        f"split: {label} → {' | '.join(new_labels[links])}"
        for label, links in zip(old_labels, is_linked, strict=True)
        if links.sum() > 1
    ] + [
        f"joined: {' | '.join(old_labels[links])} → {label}"
        for label, links in zip(new_labels, is_linked.T, strict=True)
        if links.sum() > 1
    ]
    return ChangeScore(
        1 - float(similarity),
        new_labels[~is_linked.any(0)][:MAX_EVIDENCE_ITEMS].tolist(),
        old_labels[~is_linked.any(1)][:MAX_EVIDENCE_ITEMS].tolist(),
        "; ".join(events),
    )


def _cluster_collocates(corpus: CorpusCounts, period: int, row: int, seed: int) -> list[Cluster]:
    """Return the Louvain communities of the strongest collocates, which are linked by similar contexts."""
    columns = select_largest(get_associations(corpus, period, row)[1], MAX_COLLOCATES)
    if len(columns) < _MIN_CLUSTER_SIZE:
        return []
    vectors = normalise_vectors(corpus.get_cached(compute_period_ppmi, period)[columns].toarray())
    similarities = vectors @ vectors.T
    np.fill_diagonal(similarities, 0)
    graph = networkx.Graph()
    graph.add_weighted_edges_from(
        (node, neighbour, float(weights[neighbour]))
        for node, weights in enumerate(similarities)
        for neighbour in select_largest(weights, _EDGES_PER_NODE)
    )
    communities = sorted(map(sorted, networkx.community.louvain_communities(graph, seed=seed)))
    return [
        [corpus.vocabulary.words[columns[node]] for node in nodes]
        for nodes in communities
        if len(nodes) >= _MIN_CLUSTER_SIZE
    ]
