"""``substitutes``: the distance between the periods' distributions of substitutes (Card 2023)."""

from lscd_gen.scoring.distributions import compare_features
from lscd_gen.scoring.protocol import ChangeScore, WordComparison


def score_substitutes(comparison: WordComparison) -> ChangeScore:
    """Return the Jensen-Shannon distance between the substitute counts of the periods in ``comparison``."""
    substitutes = [[word.lower() for word in reading.substitutes] for reading in comparison.readings]
    return compare_features(comparison, substitutes)
