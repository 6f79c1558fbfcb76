"""Context drift scores, measured in a subspace that discriminates between words rather than periods."""

import numpy as np
from scipy.linalg import eigh

from lscd_gen.discovery.context_vectors import ContextVectors
from lscd_gen.discovery.lexicon import Lexicon
from lscd_gen.discovery.token_stream import TokenStream
from lscd_gen.discovery.word_samples import WordSample, draw_word_samples
from lscd_gen.progress import track_progress
from lscd_gen.schemas.arrays import Floats, Mask, normalise_vectors

MAX_FITTED_WORDS = 1500
PROJECTION_DIMENSIONS = 100
SHARED_DRIFT_PENALTY = 100
"""The penalty on a direction along which all words move together, as they do with style and topic."""
WORD_DRIFT_PENALTY = 2
"""The penalty on a direction along which words move independently. Sense changes do too, so it is small."""
LATER_PERIOD_WEIGHT = 0.25
"""The later side's weight in the within-side similarity, which a new topic or stock phrase often inflates."""
STANDARD_ERROR_PENALTY = 2
"""The number of standard errors subtracted from each score."""


def compute_drift_scores(
    stream: TokenStream, lexicon: Lexicon, is_screened: Mask, rng: np.random.Generator
) -> dict[str, float]:
    """Score how much each word's contexts changed.

    Args:
        stream: The corpus.
        lexicon: Its words.
        is_screened: For each text, whether its usages may contribute to the scores.
        rng: The generator that samples the usages.

    Returns:
        The score of each word that has enough usages. Higher scores mean more change.
    """
    samples = draw_word_samples(stream, lexicon, is_screened, rng)
    if not samples:
        return {}
    contexts = ContextVectors.from_stream(stream)
    stride = -(-len(samples) // MAX_FITTED_WORDS)
    mean_vector, projection = _fit_projection(contexts, samples[::stride])
    scores = {}
    for sample in track_progress(samples, "Screening", len(samples), "word"):
        vectors = normalise_vectors((contexts.embed_contexts(sample.positions) - mean_vector) @ projection)
        scores[lexicon.words[sample.word_id]] = _compute_drift_score(vectors, sample)
    return {word: score for word, score in scores.items() if np.isfinite(score)}


def _fit_projection(contexts: ContextVectors, samples: list[WordSample]) -> tuple[Floats, Floats]:
    """Return the mean context vector, and a linear discriminant projection with the words as classes."""
    dimension_count = contexts.embed_contexts(samples[0].positions[:1]).shape[1]
    within_covariance = np.zeros((dimension_count, dimension_count))
    centroids = []
    for sample in samples:
        vectors = contexts.embed_contexts(sample.positions)
        is_later = sample.period_indices >= sample.splits[len(sample.splits) // 2]
        centroids.append(np.stack([vectors[~is_later].mean(0), vectors[is_later].mean(0)]))
        vectors -= centroids[-1][is_later.astype(int)]
        within_covariance += vectors.T @ vectors
    within_covariance /= sum(len(sample.positions) for sample in samples)
    mean_vector = np.mean(centroids, axis=(0, 1))
    before, after = (np.array(centroids) - mean_vector).transpose(1, 0, 2)
    # The cross-covariance of the two sides is unbiased, since their sampling errors are independent.
    between_covariance = (before.T @ after + after.T @ before) / (2 * len(samples))
    displacements = after - before
    drift_penalty = SHARED_DRIFT_PENALTY * np.outer(displacements.mean(0), displacements.mean(0))
    drift_penalty += WORD_DRIFT_PENALTY * displacements.T @ displacements / len(samples)
    eigenvalues, eigenvectors = eigh(
        between_covariance, within_covariance + drift_penalty + 1e-3 * np.eye(dimension_count)
    )
    eigenvalues = eigenvalues[-PROJECTION_DIMENSIONS:].clip(1e-4)
    projection = eigenvectors[:, -PROJECTION_DIMENSIONS:] * np.sqrt(eigenvalues / (eigenvalues + 0.1))
    return mean_vector, projection.astype(np.float32)


def _compute_drift_score(vectors: Floats, sample: WordSample) -> float:
    """Return the largest relative drop in context similarity across a split, compared with within a side.

    Only pairs of distinct documents are compared. The estimate is therefore unbiased: it does not grow for
    rare words, or when one document repeats a word.
    """
    document_ids, first_indices, usage_counts = np.unique(
        sample.document_ids, return_index=True, return_counts=True
    )
    indicator = np.equal.outer(document_ids, sample.document_ids).astype(np.float32)
    document_vectors = indicator @ vectors / usage_counts[:, None]
    # Nine usages in one document are about as informative as three in separate documents.
    weights = np.sqrt(usage_counts)
    pair_weights = np.outer(weights, weights) * ~np.eye(len(weights), dtype=bool)
    similarities = document_vectors @ document_vectors.T * pair_weights
    centred = document_vectors - weights @ document_vectors / weights.sum()
    noise_scale = np.sqrt(
        2 * ((centred @ centred.T * pair_weights) ** 2).sum() / max((pair_weights**2).sum(), 1)
    )
    scores = [-np.inf]
    for split in sample.splits:
        is_later = sample.period_indices[first_indices] >= split
        sides = np.stack([~is_later, is_later]).astype(float)
        weight_totals = sides @ pair_weights @ sides.T
        if weight_totals.all():
            (before, across), (_, after) = sides @ similarities @ sides.T / weight_totals
            standard_error = noise_scale * (sides @ usage_counts / weight_totals.diagonal()).sum()
            within = before + LATER_PERIOD_WEIGHT * (after - before)
            # The constant bounds the score of a word whose within-side similarity is near 0.
            scores.append(
                (within - across - STANDARD_ERROR_PENALTY * standard_error) / (max(within, 0) + 0.02)
            )
    return float(max(scores))
