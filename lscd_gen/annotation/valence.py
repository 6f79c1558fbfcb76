"""Estimates the valence of a text from the similarity of its embedding to anchor words."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import softmax

from lscd_gen.schemas.arrays import Vectors

type TextEmbedder = Callable[[Sequence[str]], Vectors]

# English anchors work for every language: a multilingual embedder gives translations similar vectors.
_ANCHOR_WORDS_BY_VALENCE = {
    1: """good excellent wonderful admirable splendid superb delightful lovely beautiful pleasant kind
    generous honest brave wise virtuous worthy honourable gentle friendly loving happy skilful gifted graceful
    charming praise success benefit virtue delight kindness blessing triumph admire cherish improve reward""",
    -1: """bad dreadful horrible disgusting vile nasty evil cruel dishonest stupid foolish ugly rude offensive
    harmful worthless shameful corrupt selfish cowardly miserable hostile deceitful scoundrel criminal fool
    liar crime disgrace failure harm misery hatred cheat insult destroy despise abuse""",
    0: """table road window number metal paper water vehicle building machine animal vegetable clerk farmer
    resident committee method distance surface container document region colour sound wooden annual narrow
    electrical northern usual move carry measure contain describe arrange send divide""",
}
TEMPERATURE = 0.05
NEUTRAL_MARGIN = 0.1
"""The half-width of the range that maps to 0. Neutral senses vary this much, which is not a change."""


class ValenceScale:
    """A softmax-weighted mean of the anchor words' valences.

    Args:
        embed: Returns unit-length sentence embeddings.
        temperature: The softmax temperature for cosine similarities.
        neutral_margin: Raw valences within this distance of 0 become 0.
    """

    def __init__(
        self, embed: TextEmbedder, temperature: float = TEMPERATURE, neutral_margin: float = NEUTRAL_MARGIN
    ) -> None:
        valences = {
            word: value for value, words in _ANCHOR_WORDS_BY_VALENCE.items() for word in words.split()
        }
        self._anchor_vectors = embed(list(valences))
        self._anchor_valences = np.array(list(valences.values()))
        self._temperature, self._neutral_margin = temperature, neutral_margin

    def compute_valence(self, embedding_groups: Sequence[Vectors]) -> float:
        """Compute the valence of a sense.

        Args:
            embedding_groups: Groups of embeddings, such as definitions and substitutes, weighted equally.

        Returns:
            A value from -1 (negative) to 1 (positive).
        """
        anchor_weights = (
            softmax(vectors @ self._anchor_vectors.T / self._temperature, axis=1)
            for vectors in embedding_groups
        )
        mean = float(np.mean([(weights @ self._anchor_valences).mean() for weights in anchor_weights]))
        margin = self._neutral_margin
        return (mean - max(-margin, min(margin, mean))) / (1 - margin)
