"""``definitions``: the distance between the periods' distributions of definitions (Fedorova et al. 2024)."""

from collections import Counter

import numpy as np

from lscd_gen.scoring.distributions import compare_features
from lscd_gen.scoring.protocol import ChangeScore, WordComparison

PARAPHRASE_SIMILARITY = 0.6
"""The minimum cosine similarity at which a definition is merged into a more frequent one."""


def score_definitions(comparison: WordComparison) -> ChangeScore:
    """Return the Jensen-Shannon distance between the merged definitions of the periods in ``comparison``."""
    merged = comparison.get_cached(_merge_paraphrases)
    features = [[merged[reading.definition]] if reading.definition else [] for reading in comparison.readings]
    return compare_features(comparison, features)


def _merge_paraphrases(comparison: WordComparison) -> dict[str, str]:
    """Map each definition to itself, or to the most similar of the more frequent unmerged definitions."""
    definitions = [reading.definition for reading in comparison.readings]
    vectors = dict(zip(definitions, comparison.definition_vectors, strict=True))
    exemplars: list[str] = []
    merged = {}
    for definition, _ in Counter(filter(None, definitions)).most_common():
        similarities = np.array([vectors[exemplar] @ vectors[definition] for exemplar in exemplars])
        if similarities.max(initial=-1) >= PARAPHRASE_SIMILARITY:
            merged[definition] = exemplars[similarities.argmax()]
        else:
            merged[definition] = definition
            exemplars.append(definition)
    return merged
