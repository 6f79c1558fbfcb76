"""The items of the dictionary-matching benchmarks, and a model's predictions for them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.benchmarks.scores import BenchmarkResult, Score
from lscd_gen.dictionary.matching import (
    MATCH_WEIGHTS,
    build_glossed_usage,
    compute_log_odds,
    compute_match_features,
    get_model_kind,
    locate_word,
    pool_by_cluster,
)
from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.schemas.text import Usage
from lscd_gen.senses.induction import induce_senses

_TRAINING_DATA_NOTE = (
    "The weights of dictionary matching were fitted on WSsim and the dev splits of WiC-TSV and "
    "AXOLOTL-24. For cross-validated scores, run `python -m evals.training.dictionary_matching`."
)


@dataclass(frozen=True)
class MatchingItem:
    """Usages of one word, with its dictionary senses.

    Attributes:
        usages: The usages.
        senses: The candidate senses.
        gold: A usages × senses matrix: 1 or 0, or the mean rating scaled to the range 0 to 1.
        labels: Each usage's gold sense id, which need not be in ``senses``.
    """

    usages: list[Usage]
    senses: list[ListedSense]
    gold: Floats
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class MatchedItem:
    """A model's features for one item.

    Attributes:
        item: The item.
        clues: A usages × senses × features array, in the order of ``MATCH_FEATURES``.
        clusters: Each usage's induced sense.
    """

    item: MatchingItem
    features: Floats
    clusters: list[int]

    @property
    def word(self) -> str:
        """The item's word."""
        return self.item.usages[0].word

    def compute_log_odds(self, weights: Sequence[float]) -> Floats:
        """Return the usages × senses log odds under the feature ``weights``, pooled by cluster."""
        return pool_by_cluster(compute_log_odds(self.features, weights), self.clusters)


def match_items(items: Sequence[MatchingItem], model: CalibratedModel) -> list[MatchedItem]:
    """Return the match features and the usage clusters that ``model`` gives for each of ``items``."""
    features = compute_match_features([(item.usages, item.senses) for item in items], model)
    readings = iter(model.annotate_usages([usage for item in items for usage in item.usages], describe=False))
    vectors = [np.stack([next(readings).vector for _ in item.usages]) for item in items]
    return [
        MatchedItem(item, item_features, induce_senses(item_vectors, model.profile).labels.tolist())
        for item, item_features, item_vectors in zip(items, features, vectors, strict=True)
    ]


def predict_log_odds(
    items: Sequence[MatchingItem], model: CalibratedModel
) -> tuple[list[MatchedItem], list[Floats]]:
    """Match usages to senses with the bundled weights.

    Args:
        items: The items of a data set.
        model: The model to evaluate.

    Returns:
        Each item's features, and its usages × senses log odds.

    Raises:
        InputError: If ``items`` is empty.
    """
    if not items:
        raise InputError("The benchmark has no usage with a candidate sense.")
    matches = match_items(items, model)
    return matches, [match.compute_log_odds(MATCH_WEIGHTS[get_model_kind(model)]) for match in matches]


def build_matching_result(scores: list[Score], matches: Sequence[MatchedItem]) -> BenchmarkResult:
    """Return ``scores`` with the words of ``matches`` and a note on the weights' training data."""
    return BenchmarkResult(scores, sorted({match.word for match in matches}), [_TRAINING_DATA_NOTE])


def build_target_usage(word: str, text: str, language: str, approximate_start: int = 0) -> Usage:
    """Build a usage from a text whose offsets are missing or unreliable.

    Args:
        word: The lemma.
        text: The context.
        language: Its language code.
        approximate_start: A character offset that selects the nearest occurrence.

    Returns:
        The usage. Every item needs a prediction, so ``word`` is prepended if ``text`` lacks it.
    """
    return locate_word(word, text, language, approximate_start) or build_glossed_usage(word, text)
