"""Describing each sense by a definition, a part of speech, distinctive substitutes and quotations."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.sense import MIN_SENSE_SIZE, AnnotatedUsage, Sense
from lscd_gen.senses.quotations import select_quotations

MAX_SUBSTITUTES = 5
"""Per sense."""
_OVERLAP_PENALTY = 0.3
"""The weight of a definition's similarity to the nearest other sense."""
_MIN_POS_SHARE = 0.7
"""The share of a sense's definitions that must indicate the same part of speech."""
_POS_PATTERNS = {
    "adverb": re.compile(r"in an? .* (manner|way)\b|to an? .*\b(degree|extent)\b"),
    "verb": re.compile(r"to "),
    "noun": re.compile(
        r"(an?|the(?! same)|any|one|someone|something) |\w{3,}([st]ion|ness|ity|ment|[ae]nce|ship)\b"
    ),
    "adjective": re.compile(
        r"(having|relating|characteri[sz]ed|lacking|full of|not|able|very|of or|the same) "
    ),
}


def describe_senses(
    usages: Sequence[AnnotatedUsage], embeddings: Mapping[str, Vectors], language: str
) -> list[Sense]:
    """Describe the senses to which one word's usages are assigned.

    Args:
        usages: The usages, with sense ids.
        embeddings: Definition → its sentence embedding, for every definition in ``usages``.
        language: The language code of the corpus.

    Returns:
        The senses, the largest first.
    """
    clusters: dict[int, list[AnnotatedUsage]] = defaultdict(list)
    for usage in usages:
        if usage.sense is not None:
            clusters[usage.sense].append(usage)
    centroids = {
        sense_id: np.mean([embeddings[usage.definition] for usage in members if usage.definition], axis=0)
        for sense_id, members in clusters.items()
        if any(usage.definition for usage in members)
    }
    substitute_totals = Counter(word for usage in usages for word in usage.substitutes)
    senses: list[Sense] = []
    for sense_id, members in sorted(clusters.items(), key=lambda cluster: -len(cluster[1])):
        definition = ""
        if sense_id in centroids:
            other_centroids = [
                centroid
                for other_id, centroid in centroids.items()
                if other_id != sense_id and len(clusters[other_id]) >= MIN_SENSE_SIZE
            ]
            used_definitions = {sense.definition for sense in senses}
            definition = _select_definition(
                members, embeddings, centroids[sense_id], other_centroids, used_definitions
            )
        senses.append(
            Sense(
                id=sense_id,
                definition=definition,
                pos=_infer_part_of_speech(members, language),
                substitutes=_select_substitutes(members, substitute_totals),
                quotations=select_quotations(members),
            )
        )
    return senses


def _select_definition(
    members: Sequence[AnnotatedUsage],
    embeddings: Mapping[str, Vectors],
    centroid: Vectors,
    other_centroids: list[Vectors],
    used_definitions: set[str],
) -> str:
    """Return the members' definition that is nearest to ``centroid`` and furthest from other senses."""

    def score_definition(definition: str) -> tuple[bool, float]:
        vector = embeddings[definition]
        overlap = max((float(vector @ other_centroid) for other_centroid in other_centroids), default=0.0)
        return definition not in used_definitions, float(vector @ centroid) - _OVERLAP_PENALTY * overlap

    return max(dict.fromkeys(usage.definition for usage in members if usage.definition), key=score_definition)


def _select_substitutes(members: Sequence[AnnotatedUsage], totals: Counter[str]) -> list[str]:
    """Return the substitutes that are frequent in ``members`` and rare in the word's other senses."""
    counts = Counter(word for usage in members for word in usage.substitutes)
    min_count = 2 if max(counts.values(), default=0) > 2 else 1
    candidates = [word for word, count in counts.items() if count >= min_count]
    return sorted(candidates, key=lambda word: -(counts[word] ** 2) / totals[word])[:MAX_SUBSTITUTES]


def _infer_part_of_speech(members: Sequence[AnnotatedUsage], language: str) -> str:
    """Return the most frequent input tag, or else the one that the English definitions' wording implies."""
    if tags := Counter(usage.pos for usage in members if usage.pos):
        return tags.most_common(1)[0][0]
    patterns = _POS_PATTERNS.items() if language == "en" else ()
    counts = Counter(
        next((pos for pos, pattern in patterns if pattern.match(usage.definition.lower())), "")
        for usage in members
        if usage.definition
    )
    return next((pos for pos, count in counts.items() if count >= _MIN_POS_SHARE * counts.total()), "")
