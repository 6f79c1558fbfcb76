"""Generalising from the usages that a user has assigned, and selecting the usages to ask about next.

Each sense's indicator is a Gaussian process (Rasmussen and Williams 2006, chapter 2). Its prior mean is the
model's clustering, and its observations are the usages in move and split steps.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from lscd_gen.corrections.usage_vectors import decode_usage_vectors
from lscd_gen.schemas.arrays import Floats, Integers, Mask, normalise_vectors
from lscd_gen.schemas.correction import Move, Split
from lscd_gen.schemas.findings import Entry

# Selected with evals/accuracy/teaching.py.
_PRIOR_WEIGHT = 0.3
_LENGTH_SCALE = 0.5
_NOISE_VARIANCE = 0.1
_UNCONFIRMED_NOISE_VARIANCE = 15.0
_MARGIN_SCALE = 1.0
_MAX_REFERENCE_USAGES = 500
"""The number of unanswered usages that stand for all of them, so that memory is linear."""


@dataclass(frozen=True)
class Suggestions:
    """What the user's assignments imply for the other usages.

    Attributes:
        moves: Usage id → the sense that fits it better than its own. The most confident is first.
        questions: The ids of the usages that the user has not assigned. The most informative is first.
    """

    moves: dict[str, int]
    questions: list[str]


def suggest_assignments(entry: Entry) -> Suggestions:
    """Return the suggestions that follow from the corrections of ``entry``. No model is needed.

    Raises:
        InputError: ``entry`` stores no vectors.
    """
    vectors = decode_usage_vectors(entry)
    rows = [index for index, usage in enumerate(entry.usages) if usage.sense is not None]
    steps = entry.revision.steps if entry.revision else []
    answered_ids = {usage_id for step in steps if isinstance(step, Move | Split) for usage_id in step.usages}
    usage_ids = [entry.usages[row].id for row in rows]
    is_answered = np.array([usage_id in answered_ids for usage_id in usage_ids], dtype=bool)
    if is_answered.all():
        return Suggestions({}, [])
    sense_ids, labels = np.unique([entry.usages[row].sense or 0 for row in rows], return_inverse=True)
    clusters = np.array([(entry.uncorrected or entry).usages[row].sense or 0 for row in rows])
    vectors = normalise_vectors(vectors[rows] - vectors[rows].mean(0))
    scores = _compute_scores(vectors, _find_prior_labels(clusters, labels, is_answered), labels, is_answered)
    gains = _compute_question_gains(vectors, scores, is_answered)
    advantages = scores.max(1) - scores[np.arange(len(rows)), labels]
    return Suggestions(
        moves={
            usage_ids[index]: int(sense_ids[scores[index].argmax()])
            for index in np.argsort(-advantages, kind="stable")
            if advantages[index] > 0 and not is_answered[index]
        },
        questions=[usage_ids[index] for index in np.argsort(-gains, kind="stable") if not is_answered[index]],
    )


def _compute_scores(vectors: Floats, prior_labels: Integers, labels: Integers, is_answered: Mask) -> Floats:
    """Return the posterior mean of each label's indicator, with one row per usage."""
    references = _select_references(is_answered)
    # The members of a sense that no answer names are weak observations of it. Without them, a few usages that
    # are moved out of a large sense would attract all the others.
    unconfirmed = references[~np.isin(labels[references], labels[is_answered])]
    observed = np.concatenate([np.flatnonzero(is_answered), unconfirmed])
    noise_variances = np.where(is_answered[observed], _NOISE_VARIANCE, _UNCONFIRMED_NOISE_VARIANCE)
    indicators = np.eye(labels.max() + 1)
    prior = _PRIOR_WEIGHT * indicators[prior_labels]
    kernel = _compute_kernel(vectors, observed)
    residuals = indicators[labels[observed]] - prior[observed]
    scores: Floats = prior + kernel @ np.linalg.solve(kernel[observed] + np.diag(noise_variances), residuals)
    return scores


def _compute_question_gains(vectors: Floats, scores: Floats, is_answered: Mask) -> Floats:
    """Return the variance that an answer about each usage would remove from the doubtful usages."""
    answered, references = np.flatnonzero(is_answered), _select_references(is_answered)
    kernel = _compute_kernel(vectors, answered)
    weights = np.linalg.solve(kernel[answered] + _NOISE_VARIANCE * np.eye(len(answered)), kernel.T).T
    covariances = _compute_kernel(vectors, references) - weights @ kernel[references].T
    variances = 1 - (weights * kernel).sum(1)
    # The padding is the score of a sense that does not exist yet.
    sorted_scores = np.sort(np.pad(scores, ((0, 0), (0, 1))), axis=1)
    doubts = np.exp((sorted_scores[:, -2] - sorted_scores[:, -1]) / _MARGIN_SCALE)
    gains: Floats = doubts * (covariances**2 @ doubts[references]) / (variances + _NOISE_VARIANCE)
    return gains


def _compute_kernel(vectors: Floats, columns: Integers) -> Floats:
    kernel: Floats = np.exp((vectors @ vectors[columns].T - 1) / _LENGTH_SCALE)
    return kernel


def _select_references(is_answered: Mask) -> Integers:
    indices = np.flatnonzero(~is_answered)
    return indices[:: 1 + len(indices) // _MAX_REFERENCE_USAGES]


def _find_prior_labels(clusters: Integers, labels: Integers, is_answered: Mask) -> Integers:
    """Return ``labels`` with each answer replaced by the label of the rest of its cluster, if it has any."""
    counts: dict[int, Counter[int]] = defaultdict(Counter)
    for cluster, label in zip(clusters[~is_answered].tolist(), labels[~is_answered].tolist(), strict=True):
        counts[cluster][label] += 1
    prior_labels = labels.copy()
    for cluster, label_counts in counts.items():
        prior_labels[is_answered & (clusters == cluster)] = label_counts.most_common(1)[0][0]
    return prior_labels
