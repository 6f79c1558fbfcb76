"""Classifying the relation between two senses by logistic regression on their English definitions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from lscd_gen.annotation.valence import TextEmbedder
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.base import Record
from lscd_gen.schemas.change import Relation

MODEL_FILE = Path(__file__).with_name("relations.json")
_CONCRETE_CATEGORIES = "person animal plant device container building substance food place body clothing"
_ABSTRACT_CATEGORIES = "act event feeling idea quality state time"
_OTHER_CATEGORIES = "group amount language money move change make"
_FUNCTION_WORD_PATTERN = re.compile(
    "an?|the|of|or|and|to|in|that|is|for|with|by|as|on|at|any|who|which|from|be|are|its?"
)
_NEGATIONS = {"no", "not", "non", "never", "without", "lack", "lacking", "free", "remove"}
_GENUS_WORD_COUNT = 3
"""A definition starts with its genus: "a small boat" that is moved with oars."""


class RelationModel(Record):
    """A multinomial logistic model. ``python -m evals.training.sense_relations`` fits and evaluates it.

    Attributes:
        embedder: The sentence embedder that the weights were fitted for.
        relations: The classes.
        weights: For each relation, a weight for each feature.
        thresholds: The minimum probability of each relation. Unreliable relations are absent.
    """

    embedder: str
    relations: list[Relation]
    weights: list[list[float]]
    thresholds: dict[Relation, float]

    @classmethod
    def load_bundled(cls) -> Self:
        """Return the model that ships with the package."""
        return cls.model_validate_json(MODEL_FILE.read_bytes())

    def predict_probabilities(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the probability of each of ``relations`` for each row of ``features``."""
        return np.asarray(softmax(features @ np.array(self.weights).T, axis=1))

    def predict_relations(self, features: NDArray[np.float64]) -> list[Relation]:
        """Return the most probable relation for each row of ``features``, or "unclear" below threshold."""
        probabilities = self.predict_probabilities(features)
        best_relations = [self.relations[column] for column in probabilities.argmax(1)]
        return [
            relation if probability >= self.thresholds.get(relation, np.inf) else "unclear"
            for relation, probability in zip(best_relations, probabilities.max(1), strict=True)
        ]


def compute_relation_features(pairs: Sequence[tuple[str, str]], embed: TextEmbedder) -> NDArray[np.float64]:
    """Compute the input of ``RelationModel``.

    Args:
        pairs: Pairs of a new sense's definition and an old sense's definition.
        embed: The sentence embedder.

    Returns:
        A row of features for each pair. The first column is the constant 1.
    """
    tokens = {definition: _tokenise_definition(definition) for pair in pairs for definition in pair}
    categories = f"{_CONCRETE_CATEGORIES} {_ABSTRACT_CATEGORIES} {_OTHER_CATEGORIES}".split()
    genera = (" ".join(words[:_GENUS_WORD_COUNT]) for words in tokens.values())
    texts = sorted({*categories, *tokens, *genera, *(word for words in tokens.values() for word in words)})
    embeddings = dict(zip(texts, embed(texts), strict=True))
    category_vectors = np.array([embeddings[category] for category in categories])
    concrete, abstract = (
        np.mean([embeddings[category] for category in group.split()], 0)
        for group in (_CONCRETE_CATEGORIES, _ABSTRACT_CATEGORIES)
    )
    parsed = {
        text: _parse_definition(text, embeddings, category_vectors, concrete - abstract) for text in tokens
    }
    rows = [
        [
            1,
            *_compute_directed_features(parsed[new], parsed[old]),
            *_compute_directed_features(parsed[old], parsed[new]),
            *_compute_symmetric_features(parsed[new], parsed[old]),
        ]
        for new, old in pairs
    ]
    return np.array(rows, float)


@dataclass(frozen=True)
class _ParsedDefinition:
    words: list[str]
    vector: Vectors
    genus_vector: Vectors
    content_vectors: Vectors
    """A row for each content word."""
    category_probabilities: Vectors
    """The probability that it defines a person, a place, an act, and so on."""
    concreteness: float
    generality_features: list[float]


def _tokenise_definition(definition: str) -> list[str]:
    return re.findall(r"[\w-]+", re.sub(r"\(.*?\)", "", definition).lower()) or [definition]


def _parse_definition(
    text: str, embeddings: Mapping[str, Vectors], category_vectors: Vectors, concreteness_axis: Vectors
) -> _ParsedDefinition:
    words, vector = _tokenise_definition(text), embeddings[text]
    genus_vector = embeddings[" ".join(words[:_GENUS_WORD_COUNT])]
    content_vectors = np.array(
        [embeddings[word] for word in words if not _FUNCTION_WORD_PATTERN.fullmatch(word)] or [vector]
    )
    category_similarities = category_vectors @ vector
    return _ParsedDefinition(
        words=words,
        vector=vector,
        genus_vector=genus_vector,
        content_vectors=content_vectors,
        category_probabilities=softmax(10 * category_vectors @ (vector + genus_vector)),
        concreteness=float(vector @ concreteness_axis),
        generality_features=[
            np.log(len(words)),
            ("any" in words) + ("or" in words),
            category_similarities.max(),
            category_similarities.mean(),
            (content_vectors @ category_vectors.T).mean(),
        ],
    )


def _compute_directed_features(source: _ParsedDefinition, target: _ParsedDefinition) -> list[float]:
    """Return how general ``source`` is, and how much of it ``target`` covers."""
    coverage = source.content_vectors @ target.vector
    best_matches = (source.content_vectors @ target.content_vectors.T).max(1)
    return [
        *source.generality_features,
        source.concreteness,
        float(source.genus_vector @ target.vector),
        coverage.max(),
        coverage.mean(),
        best_matches.mean(),
    ]


def _compute_symmetric_features(first: _ParsedDefinition, second: _ParsedDefinition) -> list[float]:
    first_words, second_words = set(first.words), set(second.words)
    # The definitions of antonyms and co-hyponyms differ in words that are themselves similar.
    similarities = first.content_vectors @ second.content_vectors.T
    is_shared = similarities > 0.999
    unshared_similarities = similarities[~is_shared.any(1)][:, ~is_shared.any(0)]
    return [
        float(first.vector @ second.vector),
        float(first.genus_vector @ second.genus_vector),
        len(first_words & second_words) / len(first_words | second_words),
        first_words.isdisjoint(_NEGATIONS) != second_words.isdisjoint(_NEGATIONS),
        unshared_similarities.max(initial=0),
        unshared_similarities.sum() / max(unshared_similarities.size, 1),
        abs(np.log(len(first.words) / len(second.words))),
        float(np.sqrt(first.category_probabilities * second.category_probabilities).sum()),
        abs(first.concreteness - second.concreteness),
    ]
