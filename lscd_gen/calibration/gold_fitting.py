"""Fits a profile on human judgments: source weights, the DURel mapping and the cluster-splitting gap."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score, roc_auc_score
from threadpoolctl import threadpool_limits

from lscd_gen.annotation.calibrated_model import build_sense_vectors
from lscd_gen.annotation.features import FeatureExtractor
from lscd_gen.annotation.pair_scoring import compute_pair_similarities
from lscd_gen.benchmarks.change_scores import split_rows_by_word
from lscd_gen.benchmarks.gold import Gold
from lscd_gen.calibration.feature_sources import get_candidate_sources
from lscd_gen.calibration.fitting import (
    build_durel_mapping,
    estimate_misassignment_rate,
    fit_source_scaling,
    select_source_weights,
)
from lscd_gen.calibration.reference_sets import SenseSet
from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Labels, Mask, Vectors
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD, FeatureSource, Profile, ScaledFeatureSource
from lscd_gen.senses.clustering import NOISE_LABEL
from lscd_gen.senses.induction import induce_senses

MIN_PAIR_COUNT = 100
MIN_WORD_COUNT = 3
# Candidate thresholds, from the median similarity of related pairs (0) to that of unrelated pairs (1).
_THRESHOLD_POSITIONS = np.linspace(0.3, 1.3, 11)
# The candidate for ``Profile.gap``, on the same scale.
_RELATIVE_GAP = 0.58
# Sparse judgments, as in WiC, connect two or three usages of a word: too few to evaluate a clustering.
_MIN_LABELLED_USAGES_PER_WORD = 5

type _LabelledWords = list[tuple[Vectors, Labels]]


def fit_to_gold(
    extractor: FeatureExtractor, gold: Gold, reference: SenseSet, sources: Sequence[FeatureSource] = ()
) -> Profile:
    """Fit a profile on human judgments.

    The threshold maximises the agreement of the clusters with the gold senses. If most usages have none,
    it maximises the balanced accuracy on the judged pairs, and ``reference`` gives the misassignment rate.

    Args:
        extractor: The model.
        gold: The judged pairs, by word.
        reference: The usages that give each source's mean and scale, which never come from ``gold``.
        sources: Candidates; those that improve the correlation are kept. Defaults to all that are supported.

    Returns:
        The profile, with its ROC AUC on the judged pairs as ``check``.

    Raises:
        InputError: There are too few pairs or words, or all pairs are related, or none are.
    """
    gold = replace(gold, words=[word for word in gold.words if len(word.pairs)])
    judgments = np.array([judgment for word in gold.words for judgment in word.judgments])
    is_related = judgments > SAME_SENSE_THRESHOLD
    _validate_gold_size(len(gold.words), is_related)
    usages = [usage for word in gold.words for usage in word.usages]
    candidates = fit_source_scaling(extractor, sources or get_candidate_sources(extractor), reference.usages)
    raw_vectors = extractor.extract_features(usages, candidates, describe=False).vectors

    source_similarities = [
        _compute_gold_similarities(gold, build_sense_vectors([source_vectors], [source]))
        for source_vectors, source in zip(raw_vectors, candidates, strict=True)
    ]
    weights = select_source_weights(
        np.array(source_similarities), lambda combined: spearmanr(combined, judgments).statistic
    )
    selected = [candidates[index].model_copy(update={"weight": weight}) for index, weight in weights.items()]
    vectors = build_sense_vectors([raw_vectors[index] for index in weights], selected)
    similarities = _compute_gold_similarities(gold, vectors)
    base_profile = Profile(
        model=extractor.identity.model,
        language=extractor.language,
        prompt=extractor.prompt.digest,
        evidence=selected,
        similarities=[-1, 1],
        judgments=[1, 4],
        check=round(float(roc_auc_score(is_related, similarities)), 3),
        words=sorted({usage.headword for usage in (*usages, *reference.usages)}),
    )

    labelled_words = _collect_labelled_words(gold, vectors)
    sizes = [len(senses) for _, senses in labelled_words]
    if 2 * sum(size for size in sizes if size >= _MIN_LABELLED_USAGES_PER_WORD) >= len(usages):
        objective = partial(_compute_mean_ari, labelled_words)
        # Splitting an encoder's clusters gave worse senses on held-out words.
        allow_splitting = extractor.supports_generation
    else:
        objective = partial(_compute_pair_accuracy, similarities, is_related)
        allow_splitting = False
        labelled_words = _embed_reference_words(extractor, reference, selected)
    with threadpool_limits(1, "blas"):
        profile = _select_threshold(base_profile, similarities, is_related, objective, allow_splitting)
        rate = estimate_misassignment_rate(profile, labelled_words)
    return profile.model_copy(update={"misassignment": rate})


def _validate_gold_size(word_count: int, is_related: Mask) -> None:
    pair_count, related_count = len(is_related), int(is_related.sum())
    if word_count < MIN_WORD_COUNT or pair_count < MIN_PAIR_COUNT or related_count in (0, pair_count):
        raise InputError(
            f"Calibration requires at least {MIN_PAIR_COUNT} pairs of {MIN_WORD_COUNT} words, "
            f"both related and unrelated. These are {pair_count:,} pairs of "
            f"{word_count} words, and {related_count:,} are related."
        )


def _compute_gold_similarities(gold: Gold, vectors: Vectors) -> Vectors:
    word_vectors, word_pairs = split_rows_by_word(gold, vectors), (word.pairs for word in gold.words)
    return np.concatenate(list(map(compute_pair_similarities, word_vectors, word_pairs, strict=True)))


def _collect_labelled_words(gold: Gold, vectors: Vectors) -> _LabelledWords:
    """Return the vectors and senses of the usages that have a gold sense, by word."""
    return [
        (word_vectors[has_sense], word.senses[has_sense])
        for word, word_vectors in zip(gold.words, split_rows_by_word(gold, vectors), strict=True)
        if (has_sense := word.senses != NOISE_LABEL).any()
    ]


def _embed_reference_words(
    extractor: FeatureExtractor, reference: SenseSet, sources: Sequence[ScaledFeatureSource]
) -> _LabelledWords:
    raw_vectors = extractor.extract_features(reference.usages, sources, describe=False).vectors
    vectors = build_sense_vectors(raw_vectors, sources)
    _, senses = np.unique(reference.senses, return_inverse=True)
    return [(vectors[rows], senses[rows]) for rows in reference.group_rows_by_word()]


def _compute_mean_ari(labelled_words: _LabelledWords, profile: Profile) -> float:
    scores = [
        adjusted_rand_score(senses, induce_senses(vectors, profile).labels)
        for vectors, senses in labelled_words
    ]
    return float(np.mean(scores))


def _compute_pair_accuracy(similarities: Vectors, is_related: Mask, profile: Profile) -> float:
    predictions = profile.compute_relatedness(similarities) > SAME_SENSE_THRESHOLD
    return float(balanced_accuracy_score(is_related, predictions))


def _select_threshold(
    base_profile: Profile,
    similarities: Vectors,
    is_related: Mask,
    objective: Callable[[Profile], float],
    allow_splitting: bool,
) -> Profile:
    """Return ``base_profile`` with the threshold and gap that maximise ``objective`` in a grid search."""
    related_median = float(np.median(similarities[is_related]))
    separation = related_median - float(np.median(similarities[~is_related]))
    mappings = [
        build_durel_mapping(related_median - position * separation, separation)
        for position in _THRESHOLD_POSITIONS
    ]
    gaps = (None, _RELATIVE_GAP * separation) if allow_splitting else (None,)
    grid = [[base_profile.model_copy(update=mapping | {"gap": gap}) for mapping in mappings] for gap in gaps]
    # A change in one word's clusters causes a spike, so each threshold is averaged with its neighbours.
    values = [np.convolve(np.pad(list(map(objective, row)), 1, "edge"), [1, 2, 1], "valid") for row in grid]
    gap_index, threshold_index = divmod(int(np.argmax(values)), len(mappings))
    return grid[gap_index][threshold_index]
