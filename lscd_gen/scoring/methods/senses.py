"""``jsd``: the Jensen-Shannon distance between the shares of senses from correlation clustering."""

from lscd_gen.schemas.arrays import Labels
from lscd_gen.scoring.distributions import compare_clusters
from lscd_gen.scoring.protocol import ChangeScore, WordComparison
from lscd_gen.senses.induction import induce_senses


def induce_sense_labels(comparison: WordComparison) -> Labels:
    """Return the sense of each usage of ``comparison``, in any period."""
    assert comparison.profile is not None
    return induce_senses(comparison.vectors, comparison.profile, comparison.seed).labels


def score_jsd(comparison: WordComparison) -> ChangeScore:
    """Return the distance between the sense distributions of the periods in ``comparison``."""
    return compare_clusters(comparison, comparison.get_cached(induce_sense_labels))
