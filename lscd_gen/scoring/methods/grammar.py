"""``grammar``: profiles of morphology and syntax (after Giulianelli et al. 2021), without a parser.

The inflected form represents morphology. The frequent adjacent tokens, which are mostly determiners,
prepositions and punctuation, represent syntax.
"""

from collections import Counter

import regex

from lscd_gen.corpus.language import fold_word
from lscd_gen.schemas.text import Usage
from lscd_gen.scoring.contexts import split_context
from lscd_gen.scoring.distributions import compare_features
from lscd_gen.scoring.protocol import MAX_EVIDENCE_ITEMS, ChangeScore, WordComparison

MIN_FEATURE_SHARE = 0.05
"""Rarer values of a category are pooled."""
_TOKEN_PATTERN = regex.compile(r"\w+|\S")


def score_grammar(comparison: WordComparison) -> ChangeScore:
    """Return the mean Jensen-Shannon distance over the grammatical categories of ``comparison``."""
    scores = [compare_features(comparison, values) for values in comparison.get_cached(_build_profiles)]
    scores.sort(key=lambda score: -(score.value or 0))
    return ChangeScore(
        sum(score.value or 0 for score in scores) / len(scores),
        [item for score in scores for item in score.gained][:MAX_EVIDENCE_ITEMS],
        [item for score in scores for item in score.lost][:MAX_EVIDENCE_ITEMS],
    )


def _build_profiles(comparison: WordComparison) -> list[list[list[str]]]:
    """Return each usage's feature in each category. The part of speech counts only if every usage has one."""
    features = list(map(_extract_features, comparison.usages))
    profiles = []
    for category in features[0]:
        values = [usage_features[category] for usage_features in features]
        counts, min_count = Counter(values), max(2, MIN_FEATURE_SHARE * len(values))
        if all(values):
            profiles.append(
                [[f"{category}: {value if counts[value] >= min_count else '(other)'}"] for value in values]
            )
    return profiles


def _extract_features(usage: Usage) -> dict[str, str]:
    left, right = (_TOKEN_PATTERN.findall(fold_word(text)) for text in split_context(usage, 60))
    return {
        "form": fold_word(usage.form),
        "part of speech": usage.pos,
        "previous": left[-1] if left else "(start)",
        "next": right[0] if right else "(end)",
    }
