"""The table of pair scorers, and the ROC AUC check that a model must pass to be prompted with pairs."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.pair_prompting import PromptedPairScorer
from lscd_gen.annotation.pair_scoring import PairScorer, VectorPairScorer, score_usage_pairs
from lscd_gen.calibration.validation import load_reference_set
from lscd_gen.errors import Argument, InputError, ModelError
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD
from lscd_gen.schemas.text import Usage
from lscd_gen.senses.pair_refinement import MAX_PAIRS_PER_WORD, refine_with_pair_scores

logger = logging.getLogger(__name__)

_PAIRS_PER_CLASS = 50
# Higher than the minimum for vectors: on 100 pairs, chance alone reaches 0.62.
_MIN_PAIR_ROC_AUC = 0.75


def calibrate_prompted_scorer(model: CalibratedModel) -> PromptedPairScorer:
    """Return a prompting scorer for ``model``, with its threshold fitted on pairs of the reference set.

    Raises:
        ModelError: The model's ROC AUC on those pairs is too low.
    """
    # scikit-learn takes over a second to import, which would slow a fully cached run.
    from sklearn.metrics import roc_auc_score

    reference = load_reference_set(model.language)
    pairs_by_class: dict[bool, list[tuple[int, int]]] = {False: [], True: []}
    for first, second in combinations(range(len(reference.usages)), 2):
        if reference.usages[first].word == reference.usages[second].word:
            pairs_by_class[reference.senses[first] == reference.senses[second]].append((first, second))
    rng = np.random.default_rng(0)
    indices = np.vstack(
        [rng.choice(pairs, _PAIRS_PER_CLASS, replace=False) for pairs in pairs_by_class.values()]
    )
    scores = PromptedPairScorer(model).compute_scores(reference.usages, indices)
    scores = np.nan_to_num(scores, nan=SAME_SENSE_THRESHOLD)
    is_same_sense = np.repeat(list(pairs_by_class), _PAIRS_PER_CLASS)
    roc_auc = roc_auc_score(is_same_sense, scores)
    if roc_auc < _MIN_PAIR_ROC_AUC:
        raise ModelError(
            f"{model.identity.model} can't judge pairs: its ROC AUC is {roc_auc:.2f}, where 0.50 is chance "
            f"and {_MIN_PAIR_ROC_AUC} is required.",
            t"Omit {Argument('judge', 'pairs')}.",
            t"Choose a stronger {Argument('model')}.",
        )
    threshold = float(np.median(scores[is_same_sense]) + np.median(scores[~is_same_sense])) / 2
    logger.info("Pair prompts: ROC AUC %.2f, threshold %.2f", roc_auc, threshold)
    return PromptedPairScorer(model, threshold)


PAIR_SCORERS: dict[str, Callable[[CalibratedModel], PairScorer]] = {
    "vectors": VectorPairScorer,
    "pairs": calibrate_prompted_scorer,
}
"""The factory for each value of ``judge``."""


def load_pair_scorer(model: CalibratedModel, judge: str) -> PairScorer:
    """Return the scorer named ``judge`` for ``model``.

    Raises:
        InputError: ``judge`` is not a key of ``PAIR_SCORERS``.
        ModelError: The model is unsuitable for that scorer.
    """
    if judge not in PAIR_SCORERS:
        names = " or ".join(map(repr, PAIR_SCORERS))
        raise InputError(t"{Argument('judge')} must be {names}, not {judge!r}.")
    return PAIR_SCORERS[judge](model)


def attach_pair_scorer(model: CalibratedModel, judge: str) -> CalibratedModel:
    """Return ``model`` set to refine relatedness matrices with the scorer named ``judge``."""
    scorer = load_pair_scorer(model, judge)
    # The matrices are computed from the vectors, so that scorer cannot refine them.
    if isinstance(scorer, VectorPairScorer):
        return model

    def refine_relatedness(relatedness: NDArray[np.float64], usages: Sequence[Usage]) -> NDArray[np.float64]:
        return refine_with_pair_scores(relatedness, usages, partial(score_usage_pairs, scorer))

    note = f"The model was also prompted with up to {MAX_PAIRS_PER_WORD} pairs of each word's usages."
    return replace(model, refine_relatedness=refine_relatedness, notes=(*model.notes, note))
