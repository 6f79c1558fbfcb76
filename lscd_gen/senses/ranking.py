"""Ranking unread usages by how likely they are to have a sense, without running the language model."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest
from math import log

import numpy as np

from lscd_gen.annotation.valence import TextEmbedder
from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.tokens import mask_non_word_characters
from lscd_gen.schemas.text import Usage

MAX_EMBEDDED_USAGES = 256
"""Only the best lexical matches are embedded."""
_MAX_EMBEDDED_EXAMPLES = 32
_WINDOW_CHARACTERS = 50
"""On each side of the target."""


def rank_usages(
    candidates: Sequence[Usage], members: Sequence[Usage], others: Sequence[Usage], embed: TextEmbedder | None
) -> list[Usage]:
    """Sort usages by their resemblance to a sense.

    Args:
        candidates: The usages to rank.
        members: The sense's usages.
        others: The usages of the word's other senses.
        embed: The sentence embedder, or None to rank by forms and neighbouring words alone.

    Returns:
        ``candidates``, the likeliest first. The lexical and the embedding ranking alternate, since a sense
        may show in its form and neighbours, or only in its topic.
    """
    features = [_extract_features(usage) for usage in candidates]
    background_counts = Counter(chain(*features, *map(_extract_features, others)))
    background_size = len(candidates) + len(others)
    # A feature's weight is its term in the Kullback-Leibler divergence of the sense from the background.
    weights = {
        feature: count
        * max(log(count / len(members) * background_size / (background_counts[feature] + 1)), 0)
        for feature, count in Counter(chain(*map(_extract_features, members))).items()
    }
    scores = [sum(weights.get(feature, 0) for feature in row) for row in features]
    order = sorted(range(len(candidates)), key=lambda index: -scores[index])
    if embed and others:
        pool = order[:MAX_EMBEDDED_USAGES]
        member_centroid, other_centroid = (
            embed(
                [_extract_snippet(usage) for usage in group[:: 1 + len(group) // _MAX_EMBEDDED_EXAMPLES]]
            ).mean(0)
            for group in (members, others)
        )
        margins = embed([_extract_snippet(candidates[index]) for index in pool]) @ (
            member_centroid - other_centroid
        )
        embedding_order = [pool[rank] for rank in np.argsort(-margins, kind="stable")]
        alternating = chain.from_iterable(zip_longest(order, embedding_order))
        order = [index for index in dict.fromkeys(alternating) if index is not None]
    return [candidates[index] for index in order]


def _split_window(usage: Usage) -> tuple[str, str]:
    return (
        usage.context[max(usage.start - _WINDOW_CHARACTERS, 0) : usage.start],
        usage.context[usage.end : usage.end + _WINDOW_CHARACTERS],
    )


def _extract_snippet(usage: Usage) -> str:
    return usage.form.join(_split_window(usage))


def _extract_features(usage: Usage) -> list[tuple[str, str]]:
    """Return the distinct (role, word) pairs of the target's form, its neighbours and its window."""
    before, after = (mask_non_word_characters(fold_word(side)).split() for side in _split_window(usage))
    roles = {
        "form": [fold_word(usage.form)],
        "previous": before[-1:],
        "next": after[:1],
        "near": before + after,
    }
    return [(role, word) for role, words in roles.items() for word in dict.fromkeys(words)]
