"""``apd`` and ``prt``: distances between the periods' usage vectors (Kutuzov and Giulianelli 2020)."""

from collections.abc import Callable

import numpy as np

from lscd_gen.schemas.arrays import Vectors, normalise_vectors
from lscd_gen.scoring.contexts import format_excerpt
from lscd_gen.scoring.protocol import ChangeScore, WordComparison


def compute_apd(before: Vectors, after: Vectors) -> float:
    """Return the mean cosine distance between a row of ``before`` and a row of ``after``."""
    return 1 - float(normalise_vectors(before).mean(0) @ normalise_vectors(after).mean(0))


def compute_prt(before: Vectors, after: Vectors) -> float:
    """Return the cosine distance between the mean vectors of ``before`` and ``after``."""
    return 1 - float(normalise_vectors(before.mean(0)) @ normalise_vectors(after.mean(0)))


def score_apd(comparison: WordComparison) -> ChangeScore:
    """Return the average pairwise distance in ``comparison``, with each period's most distinctive usage."""
    return _score_vectors(comparison, compute_apd)


def score_prt(comparison: WordComparison) -> ChangeScore:
    """Return the prototype distance in ``comparison``, with each period's most distinctive usage."""
    return _score_vectors(comparison, compute_prt)


def _score_vectors(comparison: WordComparison, measure: Callable[[Vectors, Vectors], float]) -> ChangeScore:
    before, after = comparison.vectors[comparison.before], comparison.vectors[comparison.after]
    projections = comparison.vectors @ (after.mean(0) - before.mean(0))
    later_usage = comparison.usages[int(np.where(comparison.after, projections, -np.inf).argmax())]
    earlier_usage = comparison.usages[int(np.where(comparison.before, projections, np.inf).argmin())]
    return ChangeScore(measure(before, after), [format_excerpt(later_usage)], [format_excerpt(earlier_usage)])
