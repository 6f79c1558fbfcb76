"""The distance between two periods' distributions over categories, with the categories that changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np

from lscd_gen.change.measures import compute_shares, jsd
from lscd_gen.schemas.arrays import Floats, Labels, Mask
from lscd_gen.scoring.contexts import format_excerpt
from lscd_gen.scoring.protocol import MAX_EVIDENCE_ITEMS, ChangeScore, WordComparison

_MIN_SHARE_DIFFERENCE = 0.02


def compare_distributions(before: Floats, after: Floats, describe: Callable[[int], str]) -> ChangeScore:
    """Return the Jensen-Shannon distance of the counts ``before`` and ``after``, with the largest shifts.

    ``describe`` returns the name of the category at an index.
    """
    if (distance := jsd(before, after)) is None:
        return ChangeScore(None, detail="A period has no usage with the features that the method compares.")
    old_shares, new_shares = compute_shares(before), compute_shares(after)

    def list_largest(differences: Floats) -> list[str]:
        return [
            f"{describe(index)} ({old_shares[index]:.0%} → {new_shares[index]:.0%})"
            for index in np.argsort(-differences, kind="stable")[:MAX_EVIDENCE_ITEMS].tolist()
            if differences[index] >= _MIN_SHARE_DIFFERENCE
        ]

    return ChangeScore(distance, list_largest(new_shares - old_shares), list_largest(old_shares - new_shares))


def compare_features(comparison: WordComparison, features: Sequence[Iterable[str]]) -> ChangeScore:
    """Compare the periods of ``comparison`` by ``features``, which lists the categories of each usage."""
    counters = [
        Counter(name for names in compress(features, mask) for name in names)
        for mask in (comparison.before, comparison.after)
    ]
    names = list(counters[0] | counters[1])
    before, after = (np.array([counter[name] for name in names], float) for counter in counters)
    return compare_distributions(before, after, names.__getitem__)


def compare_clusters(comparison: WordComparison, labels: Labels) -> ChangeScore:
    """Compare the periods of ``comparison`` by each usage's cluster in ``labels``, ignoring label -1.

    A cluster is described by its most central usage.
    """

    def count_labels(mask: Mask) -> Floats:
        return np.bincount(labels[mask & (labels >= 0)], minlength=labels.max() + 1).astype(float)

    def describe_cluster(label: int) -> str:
        members = np.flatnonzero((labels == label) & (comparison.before | comparison.after))
        vectors = comparison.vectors[members]
        return format_excerpt(comparison.usages[members[(vectors @ vectors.mean(0)).argmax()]])

    return compare_distributions(
        count_labels(comparison.before), count_labels(comparison.after), describe_cluster
    )
