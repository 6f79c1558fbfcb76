"""Fits a profile on sense-labelled usages. Also holds the steps that fitting on judgments shares."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from lscd_gen.annotation.calibrated_model import build_sense_vectors
from lscd_gen.annotation.custom_models import UsageEncoder
from lscd_gen.annotation.features import FeatureExtractor
from lscd_gen.calibration.feature_sources import get_default_sources
from lscd_gen.calibration.reference_sets import SenseSet
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD, FeatureSource, Profile, ScaledFeatureSource
from lscd_gen.schemas.text import Usage
from lscd_gen.senses.induction import induce_senses

# The threshold's position between the median similarity of different-sense (0) and same-sense (1) pairs.
_DECODER_THRESHOLD_POSITION, _ENCODER_THRESHOLD_POSITION = 0.35, 0.5
# The share of same-sense pairs allowed below the threshold. More would fragment a noisy model's senses.
_MAX_FALSE_SPLIT_RATE = 0.08
_CANDIDATE_WEIGHTS = [0.125, 0.25, 0.5, 1.0]
_MIN_OBJECTIVE_GAIN = 0.003


def fit_to_senses(
    extractor: FeatureExtractor, sense_set: SenseSet, sources: Sequence[FeatureSource] = ()
) -> Profile:
    """Fit a profile on sense-labelled usages.

    Args:
        extractor: The model.
        sense_set: Usages of many words, with their senses.
        sources: The features to use. Defaults to ``get_default_sources``.

    Returns:
        The profile, with its ROC AUC on ``sense_set`` as ``check``.
    """
    sources = sources or get_default_sources(extractor)
    raw_vectors = extractor.extract_features(sense_set.usages, sources, describe=False).vectors
    scaled_sources = _scale_sources(extractor, sources, raw_vectors)
    vectors = build_sense_vectors(raw_vectors, scaled_sources)
    word_rows = sense_set.group_rows_by_word()
    senses = np.array(sense_set.senses)
    first, second = np.array([(i, j) for rows in word_rows for i in rows for j in rows if i < j]).T
    similarities = (vectors[first] * vectors[second]).sum(1)
    is_same_sense = senses[first] == senses[second]

    different_median = float(np.median(similarities[~is_same_sense]))
    separation = float(np.median(similarities[is_same_sense])) - different_median
    if extractor.supports_generation:
        max_threshold = float(np.quantile(similarities[is_same_sense], _MAX_FALSE_SPLIT_RATE))
        threshold = min(different_median + separation * _DECODER_THRESHOLD_POSITION, max_threshold)
    else:
        threshold = different_median + separation * _ENCODER_THRESHOLD_POSITION
    profile = Profile(
        model=extractor.identity.model,
        language=extractor.language,
        prompt=extractor.prompt.digest,
        evidence=scaled_sources,
        **build_durel_mapping(threshold, separation),
        check=round(float(roc_auc_score(is_same_sense, similarities)), 3),
        words=sorted({usage.headword for usage in sense_set.usages}),
    )
    rate = estimate_misassignment_rate(profile, [(vectors[rows], senses[rows]) for rows in word_rows])
    return profile.model_copy(update={"misassignment": rate})


def fit_source_scaling(
    extractor: FeatureExtractor, sources: Sequence[FeatureSource], usages: Sequence[Usage]
) -> list[ScaledFeatureSource]:
    """Estimate the mean and scale of each source's vectors.

    Args:
        extractor: The model.
        sources: The features to scale.
        usages: Usages of many words. Subtracting a single word's mean would remove what its usages share.

    Returns:
        ``sources`` with their means and scales.
    """
    raw_vectors = extractor.extract_features(usages, sources, describe=False).vectors
    return _scale_sources(extractor, sources, raw_vectors)


def select_source_weights(similarities: Vectors, objective: Callable[[Vectors], float]) -> dict[int, float]:
    """Select sources greedily: the best one, then others while each improves the objective enough.

    Args:
        similarities: One row per source, one column per pair.
        objective: The value to maximise, given a weighted sum of rows.

    Returns:
        The weight of each selected row, by row index.
    """

    def evaluate_weights(weights: dict[int, float]) -> float:
        return objective(np.array(list(weights.values()), np.float32) @ similarities[list(weights)])

    selected: dict[int, float] = {}
    best_value = -np.inf
    while len(selected) < len(similarities):
        unused_rows = [row for row in range(len(similarities)) if row not in selected]
        weights = _CANDIDATE_WEIGHTS if selected else [1.0]
        candidates = [selected | {row: weight} for row in unused_rows for weight in weights]
        best_candidate = max(candidates, key=evaluate_weights)
        value = evaluate_weights(best_candidate)
        if selected and not value > best_value + _MIN_OBJECTIVE_GAIN:
            break
        selected, best_value = best_candidate, value
    return selected


def build_durel_mapping(threshold: float, separation: float) -> dict[str, list[float]]:
    """Build the piecewise linear map from similarity to the DURel scale.

    The map keeps increasing below 1.5 and above 3.5, so pairs with the same rounded label remain ordered.

    Args:
        threshold: The similarity that maps to ``SAME_SENSE_THRESHOLD``.
        separation: The median similarity of related pairs minus that of unrelated pairs.

    Returns:
        The ``similarities`` and ``judgments`` fields of a profile.
    """
    step = 0.8 * max(min(separation, 1 - threshold), 1e-3)
    lowest, highest = min(threshold - 2 * step, 0), max(threshold + 1.2 * step, 1)
    return {
        "similarities": [lowest, threshold - step, threshold, threshold + step, highest],
        "judgments": [1, 1.5, SAME_SENSE_THRESHOLD, 3.5, 4],
    }


def estimate_misassignment_rate(
    profile: Profile, labelled_words: Sequence[tuple[Vectors, NDArray[np.generic]]]
) -> float:
    """Estimate the probability that a usage is assigned to one particular wrong cluster.

    Args:
        profile: The profile to cluster with.
        labelled_words: For each word, its usages' sense vectors and true senses.

    Returns:
        The smoothed share of usages that a cluster takes from the senses that belong to other clusters.
    """
    error_count = trial_count = 0
    for vectors, senses in labelled_words:
        labels = induce_senses(vectors, profile).labels
        sense_names, sense_sizes = np.unique(senses, return_counts=True)
        # A true sense belongs to the cluster with most of its usages. Merged senses share a cluster.
        majority_clusters = np.array([np.bincount(labels[senses == name]).argmax() for name in sense_names])
        expected_labels = majority_clusters[np.searchsorted(sense_names, senses)]
        for cluster in np.unique(majority_clusters[sense_sizes >= 3]):
            error_count += int(((labels == cluster) & (expected_labels != cluster)).sum())
            trial_count += int((expected_labels != cluster).sum())
    return round((error_count + 0.5) / (trial_count + 1), 4)


def _scale_sources(
    extractor: FeatureExtractor, sources: Sequence[FeatureSource], raw_vectors: Sequence[Vectors]
) -> list[ScaledFeatureSource]:
    # An encoder's high-variance dimensions carry little sense information, so dividing by the variance gives
    # better clusters. That is not known of a model object's vectors.
    exponent = 1 if extractor.supports_generation or isinstance(extractor.engine, UsageEncoder) else 2
    scaled_sources = []
    for source, vectors in zip(sources, raw_vectors, strict=True):
        # The lower bound keeps nearly constant dimensions from being amplified.
        deviations = vectors.std(0).clip(0.1 * vectors.std(0).mean() + 1e-9)
        scaled_sources.append(
            ScaledFeatureSource(**source.model_dump(), mean=vectors.mean(0), scale=deviations**exponent)
        )
    return scaled_sources
